/* The state of one start of the worker, and what its parts offer each other. */
#ifndef SCHEDULER_WORKER_WORKER_H
#define SCHEDULER_WORKER_WORKER_H

#include "scheduler/worker/block.h"
#include "scheduler/worker/protocol.h"

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum stream { STREAM_OUT, STREAM_ERR, STREAMS };

struct log {
    int file;
    long long size;
    bool is_synced;
};

/* In memory that all slots of a job share. */
struct siblings {
    atomic_long busy;
    atomic_bool has_lost_one; /* which may count as busy for ever */
    atomic_long idle_since;   /* whole seconds on the monotonic clock */
    atomic_long failed_witnesses;
    atomic_bool has_passed_run;
    atomic_long blamed_memory_kills; /* the count of them when a run last died of one */
};

struct worker {
    /* From the command line. */
    const char *pool;
    const char *submission;
    const char *element;
    const char *shell;
    char *hosts;        /* separated by commas */
    char *kernels;      /* the folder that this program is in */
    const char *job_id; /* NULL without a scheduler */
    const char *mpi_version;
    const char *scheduler_version;
    long slots;
    long first_block;
    long job_seconds; /* 0: no limit */
    long max_runs;    /* 0: no limit */
    double job_start;

    long slot; /* from 1; 0 in their parent */
    struct siblings *siblings;
    long long prologue_bytes; /* of the job's log, when the worker began */
    char stem[PATH_MAX];      /* the path of its own files, less their endings */
    FILE *journal;
    bool is_journal_synced;
    struct log logs[STREAMS];
    double synced_at;
    bool has_unsynced_result;
    int signals; /* a signalfd */
    sigset_t ignored_signals;
    int memory_events;    /* the file that counts memory kills; or -1 */
    char *first_children; /* what the prologue left running, as strays.c lists it */

    long block;
    long bookmark; /* the pool's, as last seen */
    char *revoked; /* the text of that block's N.revoked, if it has one */
    double revoked_read_at;
    long runs_started;   /* a cohort counts once */
    double hook_seconds; /* the most that an attempt has taken beyond its run */
    struct checked_input *checked_inputs;
    size_t checked_input_count;
    bool cannot_write;
    bool must_stop; /* told to, or unable to write */
};

/* One try at a task. */
struct attempt {
    const struct task *task;
    long number;
    const char *run_dir; /* NULL if it needs none */
};

/* files.c */
double clock_now(void); /* monotonic */
/* Says why on stderr, which is the job's log, and returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1);
bool make_path(char path[PATH_MAX], const char *format, ...) PRINTF_LIKE(2);
/* A relative name starts at the task's folder. */
bool task_path(const struct task *task, const char *name, char path[PATH_MAX]);
bool file_is_unchanged(const struct stat *before, const struct stat *after);
/* To the end, with a NUL added. NULL on failure; otherwise the caller frees it. */
char *read_all(int file, size_t *length);
char *read_file(const char *path, size_t *length);
bool write_all(int file, const char *bytes, size_t length);

/* journal.c: an event is begun, given its members, and ended. A failure sets must_stop. */
bool journal_open(struct worker *worker);
/* In a further slot: files of its own, in place of the first slot's. */
bool journal_open_for_slot(struct worker *worker);
void journal_begin(struct worker *worker, const char *event);
void journal_add(struct worker *worker, const char *format, ...) PRINTF_LIKE(2);
void journal_add_string(struct worker *worker, const char *text);
/* A member whose value is text; none where that is NULL. */
void journal_add_member(struct worker *worker, const char *name, const char *text);
void journal_add_time(struct worker *worker);
void journal_end(struct worker *worker);
void log_append(struct worker *worker, enum stream stream, const char *bytes, size_t length);
/* Output before journal, so that no record outlives a crash without its output. */
void journal_sync(struct worker *worker);
bool journal_sync_is_due(const struct worker *worker);

/* claims.c */
enum claim { CLAIM_WON, CLAIM_LOST, CLAIM_FAILED };
/* False if another job has this one's place, as when a site's wrapper submits a script twice. */
bool claim_element(const struct worker *worker);
bool claims_begin(struct worker *worker);
void claims_end(struct worker *worker);
bool block_is_claimed(const struct worker *worker, long number);
enum claim claim_block(struct worker *worker, long number);
/* The next to try, once that one is known to have an owner. */
long block_after(struct worker *worker, long number);
bool task_is_revoked(struct worker *worker, const struct task *task, bool look_now);

/* slots.c */
enum role { ROLE_SLOT, ROLE_FINISHED, ROLE_FAILED };
/* Returns at once in each slot's process, and in their parent at their end. */
enum role slots_start(struct worker *worker);
void slots_note_busy(struct worker *worker, bool is_busy);
/* 0 while any slot of the job is busy. */
double slots_idle_seconds(const struct worker *worker);

/* memory.c: how many processes the kernel has killed for memory in the worker's cgroup. */
void memory_watch(struct worker *worker);
long memory_kills(const struct worker *worker);

/* strays.c: processes that have left their run's group, and have become the worker's children. */
void strays_spare_present(struct worker *worker);
/* Whether there were any. */
bool strays_signal(const struct worker *worker, int number);

/* provenance.c: writes the journal's first record. */
void provenance_greet(struct worker *worker);

/* inputs.c: the path of an input that is not as the task expects, or NULL. */
const char *inputs_find_changed(struct worker *worker, const struct task *task);
void inputs_forget(struct worker *worker);

/* shell.c: how a run's bash is started. */
extern const char *const stage_names[STAGES];
bool shell_prepare(struct worker *worker, int functions);
void shell_clean_up(const struct worker *worker);
/* These two give what spawn() does. */
pid_t shell_start_stage(const struct worker *worker, const struct attempt *attempt,
                        enum stage stage, int out, int err);
pid_t shell_start_stop_steps(const struct worker *worker, const struct attempt *attempt);

/* run_dir.c: it allocates nothing, as spawn()'s child calls it. */
bool run_dir_fill(const struct attempt *attempt);

/* spawn.c */
struct program {
    const char *const *words; /* ended by NULL */
    char *const *environment;
    int files[3];                     /* to become its stdin, stdout and stderr */
    const char *folder;               /* NULL: the worker's */
    const struct attempt *to_furnish; /* with its RUN_DIR, first; or NULL */
};
/* Once the worker's own signals are set up. */
void spawn_prepare(struct worker *worker);
/* A child's peak memory begins at the worker's, which this lowers to what it holds now. */
void spawn_forget_peak(void);
/* Its id and its group's, or -1. One that can't start says why on its stderr, and exits with 126.
 */
pid_t spawn(const struct worker *worker, const struct program *program);

/* tasks.c: claims and runs a block. Gives the reason to leave, or NULL to go on. */
const char *block_run(struct worker *worker, long number, const struct block *block);
bool has_had_its_runs(const struct worker *worker);

/* watch.c */
bool signals_open(struct worker *worker);
/* Takes note of a request to stop, waiting that long for one. */
void signals_check(struct worker *worker, double seconds);

/* Returns whether any had to be killed. */
bool strays_stop(struct worker *worker);

/* attempt.c: makes and records one attempt. Returns whether the worker means to make another. */
bool attempt_make(struct worker *worker, const struct task *task, long number);

#endif
