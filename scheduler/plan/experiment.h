/* One experiment of a spec, from its keys to its grid, expressions and reading. */
#ifndef SCHEDULER_PLAN_EXPERIMENT_H
#define SCHEDULER_PLAN_EXPERIMENT_H

#include "scheduler/plan/layers.h"

/* Adds it to the spec, whose vars must be known. `own` is NULL where the top level is the one. */
bool experiment_add(const struct layers *layers, const char *name, const struct node *own,
                    GError **error);
void experiment_free(struct experiment *experiment);

#endif
