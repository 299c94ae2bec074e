/*
 * What is kept of a submit's environment, so that a later controller, with another environment or
 * none, reaches the same scheduler and starts the same jobs. The record is a JSON object.
 */
#ifndef SCHEDULER_BACKENDS_ENVIRONMENT_H
#define SCHEDULER_BACKENDS_ENVIRONMENT_H

#include "db/store/value.h"

/* `mentioned` is an object whose keys are the names that the spec reads. */
json_t *environment_record(char **environment, const json_t *mentioned);

/* Kept values, and from `present` those that the record only names. Ends with NULL. */
GPtrArray *environment_restore(const json_t *record, char **present);

/* Bash that gives a job this environment, but leaves it what describes its own login or job. */
char *environment_script(char **environment);

/* The next two give names joined by ", ", or NULL for none. */

/* Those that the record only names and `present` lacks; or just those that the spec reads. */
char *environment_lacks(const json_t *record, char **present, bool only_mentioned);

/* Those whose kept values differ; or just those that choose a scheduler's installation. */
char *environment_changes(const json_t *before, const json_t *after, bool only_address);

/* Whether an entry "NAME=VALUE" describes the job that the environment's process is in, if any. */
bool environment_is_of_job(char **environment, const char *entry);

/* Equal where two environments lead to the same installation of that command. */
char *environment_address(char **environment, const char *command);

#endif
