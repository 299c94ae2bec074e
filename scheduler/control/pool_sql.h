/* Parts of queries about a row called `pool`, so that submitting and `status` count jobs alike. */
#ifndef SCHEDULER_CONTROL_POOL_SQL_H
#define SCHEDULER_CONTROL_POOL_SQL_H

/* A condition on `job` may follow these two after AND. */
#define OWN_JOBS                                                                                   \
    " FROM submission CROSS JOIN job ON job.submission = submission.id"                            \
    " WHERE submission.pool = pool.id AND job.state <> 'settled'"
#define UNSETTLED_JOBS                                                                             \
    " FROM job CROSS JOIN submission ON submission.id = job.submission"                            \
    " CROSS JOIN pool AS own ON own.id = submission.pool WHERE job.state <> 'settled'"

/* How many count against its max_jobs. */
#define RIVAL_JOBS                                                                                 \
    "(SELECT count(*)" UNSETTLED_JOBS                                                              \
    " AND own.scheduler = pool.scheduler AND own.is_pinned = pool.is_pinned)"

#endif
