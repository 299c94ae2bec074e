/* The state of one start of the worker, and what its parts offer each other. */
#ifndef SCHEDULER_WORKER_WORKER_H
#define SCHEDULER_WORKER_WORKER_H

#include "scheduler/worker/block.h"
#include "scheduler/worker/protocol.h"

#include <limits.h>
#include <stdio.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum stream { STREAM_OUT, STREAM_ERR, STREAMS };

struct log {
    int file;
    long long size;
};

struct worker {
    /* From the command line. */
    const char *pool;
    const char *submission;
    const char *element;
    const char *shell;
    char *hosts;   /* separated by commas */
    char *kernels; /* the folder that this program is in */
    long first_block;
    long job_seconds; /* 0: no limit */
    long max_runs;    /* 0: no limit */
    double job_start;

    char stem[PATH_MAX]; /* the path of its own files, less their endings */
    FILE *journal;
    struct log logs[STREAMS];
    double synced_at;
    bool has_unsynced_result;
    int signals; /* a signalfd */

    long block;
    char *revoked; /* the text of that block's N.revoked, if it has one */
    double revoked_read_at;
    long runs_started;
    bool must_stop; /* told to, or unable to write */
};

/* files.c */
double clock_now(void); /* monotonic */
/* Says why on stderr, which is the job's log, and returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1);
bool make_path(char path[PATH_MAX], const char *format, ...) PRINTF_LIKE(2);
/* To the end, with a NUL added. NULL on failure; otherwise the caller frees it. */
char *read_all(int file, size_t *length);
char *read_file(const char *path, size_t *length);
bool write_all(int file, const char *bytes, size_t length);

/* journal.c: an event is begun, given its members, and ended. A failure sets must_stop. */
bool journal_open(struct worker *worker);
void journal_begin(struct worker *worker, const char *event);
void journal_add(struct worker *worker, const char *format, ...) PRINTF_LIKE(2);
void journal_add_string(struct worker *worker, const char *text);
void journal_add_time(struct worker *worker);
void journal_end(struct worker *worker);
void log_append(struct worker *worker, enum stream stream, const char *bytes, size_t length);
/* Output before journal, so that no record outlives a crash without its output. */
void journal_sync(struct worker *worker);
bool journal_sync_is_due(const struct worker *worker);

/* claims.c */
enum claim { CLAIM_WON, CLAIM_LOST, CLAIM_FAILED };
bool claims_begin(struct worker *worker);
void claims_end(struct worker *worker);
bool block_is_claimed(const struct worker *worker, long number);
enum claim claim_block(struct worker *worker, long number);
bool task_is_revoked(struct worker *worker, const struct task *task, bool look_now);

/* shell.c: how a run's bash is started. */
bool shell_prepare(struct worker *worker, int functions);
void shell_clean_up(const struct worker *worker);
/* These two are for a child, and do not return. `run_dir` may be NULL. */
_Noreturn void shell_exec_task(const struct worker *worker, const struct task *task, long attempt,
                               const char *run_dir);
_Noreturn void shell_exec_stop_steps(const struct worker *worker);

/* supervise.c */
struct ending {
    const char *how; /* HOW_* */
    int code;
    double seconds;
};
bool signals_open(struct worker *worker);
/* Takes note of a request to stop, waiting that long for one. */
void signals_check(struct worker *worker, double seconds);
struct ending supervise(struct worker *worker, const struct task *task, long attempt,
                        const char *run_dir);

/* attempt.c: makes and records one attempt. Returns whether the worker means to make another. */
bool attempt_make(struct worker *worker, const struct task *task, long attempt);

#endif
