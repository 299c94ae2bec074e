/* What PBS's commands print, read into the terms of a back end. */
#ifndef SCHEDULER_BACKENDS_PBS_REPLIES_H
#define SCHEDULER_BACKENDS_PBS_REPLIES_H

#include "scheduler/backends/qsub.h"

/* The one id, such as "53.server", that stands on a line of its own; or NULL. */
char *pbs_read_id(const char *lines);

enum submit_outcome pbs_read_qsub(const struct reply *reply, char **id);

/* Whether `qstat -x` says that the server keeps no finished jobs, which is not an outage. */
bool pbs_lacks_history(const struct reply *reply);

/*
 * Reads `qstat -f -w IDS` into the jobs, which all have ids. False, with none of them changed, if
 * the reply may leave out a job that PBS knows.
 */
bool pbs_read_jobs(const struct reply *reply, const char *user, GPtrArray *jobs);

/* The comment on a queued job in plain words; or NULL. */
const char *pbs_explain(const char *comment);

/* From `qstat -Q -f`, and the server's record for what the queue leaves open. */
struct queue pbs_read_queue(const char *lines, const char *name, GHashTable *server);

/* From `pbsnodes -a`, those that a queue may use or, for NULL, all. */
GPtrArray *pbs_read_hosts(const char *lines, const char *queue);

#endif
