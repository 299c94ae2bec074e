/* What Cobalt's commands print and log, read into the terms of a back end. */
#ifndef SCHEDULER_BACKENDS_COBALT_REPLIES_H
#define SCHEDULER_BACKENDS_COBALT_REPLIES_H

#include "scheduler/backends/qsub.h"

enum submit_outcome cobalt_read_qsub(const struct reply *reply, char **id);

/* The option of `qstat -l` that gives what the next reads. */
#define COBALT_COLUMNS "--header=JobID:JobName:State:Command"

/* False if the lines list jobs in another form; a site's notices are skipped. */
bool cobalt_read_jobs(const char *lines, GPtrArray *jobs);

/* Sets the news of a job that has left the queue, if its log tells how it ended. */
void cobalt_read_log(const char *log, const char *user, struct job *job);

/* The state of a queued job in plain words; or NULL. */
const char *cobalt_explain(const char *state);

/* From `qstat -Q -l`. */
struct queue cobalt_read_queue(const char *lines, const char *name);

/* From `nodelist`, those of one queue or, for NULL, all. NULL if it is no cluster's table. */
GPtrArray *cobalt_read_hosts(const char *lines, const char *queue);

#endif
