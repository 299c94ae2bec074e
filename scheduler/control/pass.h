/* The stages of a pass, and what they share. Each commits its own work, and can be done again. */
#ifndef SCHEDULER_CONTROL_PASS_H
#define SCHEDULER_CONTROL_PASS_H

#include "scheduler/backends/backend.h"
#include "scheduler/control/campaign.h"
#include "scheduler/plan/script.h"
#include "scheduler/worker/protocol.h"

/* So many jobs in a row that start no run, and a pool is given up. */
enum { MOST_BARREN_JOBS = 3 };
#define CAUSE_BARREN "its jobs end before they start a run"

/* One early poll for a pool that has yet to run, in case it never can. */
enum { FIRST_LOOK_SECONDS = 3 };

struct pass {
    struct campaign *campaign;
    struct store *store;
    double now;
    /* How long after a job's end its files may still be on their way. */
    double grace_seconds;
    bool must_poll;
    bool expects_no_news; /* see PASS_NO_NEWS */
    bool has_more;        /* it stopped at its bound */
    bool has_settled_job;
};

bool poll_jobs(struct pass *pass, GError **error);
bool ingest_journals(struct pass *pass, GError **error);
bool adopt_claims(struct pass *pass, GError **error);
bool settle_jobs(struct pass *pass, GError **error);
bool treat_sick_jobs(struct pass *pass, GError **error);
bool extend_series(struct pass *pass, GError **error);
bool pursue_inquiries(struct pass *pass, GError **error);
bool set_gates(struct pass *pass, GError **error);
bool withdraw_runs(struct pass *pass, GError **error);
bool place_runs(struct pass *pass, GError **error);
bool signal_jobs(struct pass *pass, GError **error);
bool submit_pools(struct pass *pass, GError **error);

/* The row of the worker "SUBMISSION/ELEMENT.START[.SLOT]", made if new; 0 if it is of no job. */
int64_t worker_enter(struct store *store, const char *name);

#define OWN_ACCORD "('" WHY_NO_WORK "', '" WHY_FULL "', '" WHY_SICK "')"
#define AT_WORK "at work"
/* Why the workers of `job`'s last start left: AT_WORK unless all have, and NULL if it has none. */
#define JOB_FAREWELL                                                                               \
    "(SELECT coalesce(farewell, '" AT_WORK                                                         \
    "') FROM worker WHERE worker.job = job.id ORDER BY start DESC,"                                \
    " farewell IS NOT NULL, farewell IN " OWN_ACCORD ")"

/* Of the block's file with that ending. */
char *block_path(const struct pass *pass, int64_t block, const char *ending);

/* NULL if there is no such pool, or this version lacks its scheduler. */
const struct backend *pool_backend(struct store *store, int64_t pool);

/* Of a partition, or of all, on the pool's cluster; NULL if its scheduler doesn't say. */
GPtrArray *pool_list_hosts(struct store *store, int64_t pool, const char *partition,
                           bool all_partitions);

/* A pool's waiting runs, with or without those that wait for their needs. */
struct workload pool_workload(struct store *store, int64_t pool, bool gated_ones_too);

/* Selects what jobs_load() needs; a condition on `job` and `pool` may follow after AND. */
#define JOBS_OF_SCHEDULER                                                                          \
    "SELECT job.id, submission, token, element, created, scheduler_id, allocation, pool,"          \
    " cluster, ending IS NOT NULL, tag, is_pinned, job.state = 'settled' FROM job"                 \
    " JOIN submission ON submission.id = submission JOIN pool ON pool.id = pool WHERE scheduler = ?1"
#define OPEN_JOBS_OF_SCHEDULER                                                                     \
    JOBS_OF_SCHEDULER " AND job.state <> 'settled' AND job.state <> 'ended'"
GPtrArray *jobs_load(const struct pass *pass, const char *sql, const char *scheduler);

/* memory.c: a job whose workers have left is settled at once, and asked about a last time later. */
bool review_is_due(const struct pass *pass, const char *scheduler);
void job_review(const struct pass *pass, const struct job *job, bool has_answer);
/* For a job that ended out of memory: no attempt that may have been hit keeps its result. */
void job_blame_memory(struct store *store, int64_t job);

/* Until a poll succeeds, the scheduler is left alone. */
void scheduler_note_failure(const struct pass *pass, const char *scheduler, const GError *failure);

#endif
