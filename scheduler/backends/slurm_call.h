/* Calling Slurm's commands by argv, without the variables that would change what they do. */
#ifndef SCHEDULER_BACKENDS_SLURM_CALL_H
#define SCHEDULER_BACKENDS_SLURM_CALL_H

#include "scheduler/backends/backend.h"
#include "scheduler/backends/replies.h"

/* Whether an entry "NAME=VALUE" is kept from sbatch, and so from the job, for that script. */
bool slurm_withholds(const char *entry, const char *script);

/* `mode` is --parsable or --test-only. */
struct reply *slurm_call_sbatch(const struct submission *submission, const char *mode,
                                GError **error);

/* The clusters that the script or else the environment sends jobs to; NULL for the usual one. */
char *slurm_cluster_of(const struct submission *submission);

/* Any other command. A NULL site is this process's. Fails only if it can't be started. */
struct reply *slurm_call(const struct site *site, const char *const *argv, GError **error);

/* The same, giving its stdout if it succeeds. */
char *slurm_ask(const struct site *site, const char *const *argv, GError **error);

#endif
