/* What Slurm's commands print, read into the terms of a back end. */
#ifndef SCHEDULER_BACKENDS_SLURM_REPLIES_H
#define SCHEDULER_BACKENDS_SLURM_REPLIES_H

#include "scheduler/backends/backend.h"
#include "scheduler/backends/replies.h"

/* Sets `id`, to "N" or "N;CLUSTER", where the outcome is SUBMIT_ACCEPTED. */
enum submit_outcome slurm_read_sbatch(const struct reply *reply, char **id);

/*
 * Reads lines of "ID|STATE|HOSTS|START|PARTITION|REASON|NAME|SCRIPT" from squeue into the jobs.
 * False if they list jobs in another form; a site's notices are skipped.
 */
bool slurm_read_jobs(const char *lines, GPtrArray *jobs);

/* The same from sacct, less the script, for jobs that are over. Only a record's end counts. */
void slurm_read_accounts(const struct reply *reply, GPtrArray *jobs);

/* Whether sacct says that the site keeps no accounts, which is not an outage. */
bool slurm_lacks_accounting(const struct reply *reply);

/* The ids of the jobs that have one, with each array's elements in one word: "7_[1,3]". */
char **slurm_join_ids(const GPtrArray *jobs);

/* Whether `scancel --quiet` reached every job that was left. For one that is over, it fails without
 * a word. */
bool slurm_has_signalled(const struct reply *reply);

/* Whether `scontrol update` reached every job that was still pending. */
bool slurm_has_updated(const struct reply *reply);

enum complaint slurm_read_complaint(const char *errors);

/* Reads lines of "NODE|PARTITION|STATE". With `default_only`, from the partition marked '*'. */
GPtrArray *slurm_read_hosts(const char *lines, bool default_only);

/* Reads lines of "PARTITION|LIMIT" into the shortest limit; 0 for none. */
int64_t slurm_read_limit(const char *lines, bool default_only);

/* Adds up the steps of that name in "TotalCPU|MaxRSS|JobName" lines. False if none was measured. */
bool slurm_read_usage(const char *lines, const char *step_name, struct rank_usage *usage);

#endif
