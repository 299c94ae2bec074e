/* The process groups of one attempt: started, drained, and all gone before the next. */
#ifndef SCHEDULER_WORKER_WATCH_H
#define SCHEDULER_WORKER_WATCH_H

#include "scheduler/worker/worker.h"

#include <poll.h>
#include <sys/types.h>

struct child {
    pid_t leader; /* 0 until it starts */
    bool has_exited;
    bool is_gone; /* its whole group, whose id may now be another's */
    int status;
    double started_at;
    double ended_at;
    double seconds; /* until it exited, or was to be stopped */
    double cpu_seconds;
    long peak_kib;
    long long bytes;
    /* The output of any but the run, as files in memory; -1 for none. A hook has just the first. */
    int kept[STREAMS];
    /* Its pipes' other ends, held until it exits so that their closing is no further wake-up. */
    int writers[STREAMS];
};

struct watch {
    struct worker *worker;
    const struct attempt *attempt; /* NULL between attempts */
    struct child children[STAGES];
    bool is_revoked;
    bool has_killed;
    struct pollfd files[STAGES * STREAMS + 1]; /* the pipes, then the signals */
};

struct watch watch_new(struct worker *worker, const struct attempt *attempt);
/* Stops what is left of every stage. What they printed stays until watch_close(). */
void watch_stop_all(struct watch *watch);
void watch_close(struct watch *watch);

/* A failure sets must_stop. */
bool watch_start(struct watch *watch, enum stage stage);

/* These wait that long at most: for anything to happen, and for a request to stop. */
void watch_attend(struct watch *watch, double seconds);
void watch_await_stop(struct watch *watch, double seconds);

bool watch_is_flooded(const struct watch *watch, enum stage stage);

/* Sends its group SIGINT, and gives it time to say its last words. */
void watch_interrupt(struct watch *watch, enum stage stage);
/* Sends what is left of its group SIGTERM, and later SIGKILL. */
void watch_stop(struct watch *watch, enum stage stage);

/* stages.c: how an attempt ended, and by which of its scripts. */
struct ending {
    const char *how; /* HOW_* */
    int code;
    enum stage stage;
};
bool ending_is_success(struct ending ending);
/* Whether it is the attempt's own fault, and so costs one of the run's tries. */
bool ending_is_failure(struct ending ending);
/* `before`, then the run with its monitor. */
struct ending stages_run(struct watch *watch);
/* `after`, whatever became of those. Gives the attempt's ending. */
struct ending stages_finish(struct watch *watch, struct ending so_far);

#endif
