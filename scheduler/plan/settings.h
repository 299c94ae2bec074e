/* All that a run needs beside its parameters, worked out for one point. */
#ifndef SCHEDULER_PLAN_SETTINGS_H
#define SCHEDULER_PLAN_SETTINGS_H

#include "scheduler/backends/backend.h"
#include "scheduler/plan/spec.h"

/*
 * Both JSON objects are stored and compared as text, so a key that is not set is left out: a
 * later version's new keys must not make old runs look changed.
 */
struct settings {
    /* What decides the result. See recipe.h. */
    char *recipe;
    /* What a job must be; runs with equal ones share a pool. See script.h. */
    json_t *allocation;
    char *allocation_text;
    const struct backend *backend;
    int64_t seconds;      /* 0: no limit */
    int64_t most_seconds; /* the last entry of `time`; 0 where the spec leaves it to the default */
    char *ladder;         /* JSON with the lists "seconds" and "memory_mib"; NULL without a list */
    bool has_hooks;
    int64_t tries;
    int64_t repeats;
    int64_t most_repeats; /* those beyond `repeats` are left to the controller */
    int64_t max_jobs;     /* 0: no limit */
    int64_t poll_seconds;
};

struct settings_request {
    const struct spec *spec;
    const struct experiment *experiment;
    json_t *parameters;
    const char *hosts;           /* its batch; or NULL */
    const char *usual_scheduler; /* what this campaign used before; or NULL */
    GHashTable *digests;         /* see inputs.h; only settings_new() needs it */
    int64_t lone_batch;          /* its number, if it must share a pool with no other; else 0 */
};

struct settings *settings_new(const struct settings_request *request, GError **error);
void settings_free(struct settings *settings);
SCOPED_TYPE(settings)

const struct backend *settings_backend(const struct settings_request *request, GError **error);

/* The rank count of a host batch, as far as the parameters so far tell it. 0 with an error. */
int64_t settings_ranks(const struct settings_request *request, GError **error);

/* An object whose keys are the experiment's parameters on which its settings depend. */
json_t *settings_parameters(const struct experiment *experiment);

unsigned hosts_count(const char *joined);

#endif
