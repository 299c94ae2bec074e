/* Where a key's value comes from: command line, experiment, top level, user or site, in that order.
 */
#ifndef SCHEDULER_PLAN_LAYERS_H
#define SCHEDULER_PLAN_LAYERS_H

#include "scheduler/plan/spec.h"

struct layers {
    struct spec *spec; /* which owns the nodes, and whose snapshot gets the files */
    const struct spec_request *request;
    const struct node *root; /* with the profile laid over it */
    struct node *overrides;  /* --set */
    const struct node *config_job;
    GPtrArray *config_prologues;
};

struct layers *layers_load(struct spec *spec, const struct spec_request *request, GError **error);
void layers_free(struct layers *layers);
SCOPED_TYPE(layers)

/* An experiment's own keys, which may be NULL, with all the others that hold for it. */
const struct node *layers_keys(const struct layers *layers, const struct node *own);

#endif
