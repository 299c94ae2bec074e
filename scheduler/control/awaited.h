/* The hosts that queued batches wait for: busy ones are named, and dead ones end the wait. */
#ifndef SCHEDULER_CONTROL_AWAITED_H
#define SCHEDULER_CONTROL_AWAITED_H

#include "scheduler/control/pass.h"

/* Cluster -> its hosts, for each cluster on which one of these jobs is a queued batch. */
GHashTable *awaited_survey(const struct backend *backend, const GPtrArray *jobs);

/* Inside the poll's transaction. */
void awaited_apply(const struct pass *pass, GHashTable *survey, const struct job *job);

#endif
