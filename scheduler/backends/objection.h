/* Why a scheduler can't be asked for an allocation. Each gives no words if there is no such fault.
 */
#ifndef SCHEDULER_BACKENDS_OBJECTION_H
#define SCHEDULER_BACKENDS_OBJECTION_H

#include "db/store/value.h"

struct objection {
    const char *key; /* of the spec, or under its `job` */
    char *words;     /* with the next step */
};

/* Sets it and returns true, so that the first in a chain of || counts. */
bool object_to(struct objection *objection, const char *key, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* A setting that the scheduler has no words for. Lists of these end with an empty one. */
struct lack {
    const char *key;
    const char *hole; /* its name in an allocation and in templates */
    const char *advice;
};

/* Unless a template of the user's own has found a way to say it. */
bool object_to_lacks(const json_t *allocation, const struct lack *lacks,
                     struct objection *objection);

/* An option that would be ignored, or would hide the job. Lists end with an empty one. */
struct barred_option {
    const char *pattern; /* as in the shell, for the option with a space before it */
    const char *why;
};

#define SET_BY_CAMPAIGN "campaign sets that itself, to follow the job; remove it"

bool object_to_options(const json_t *allocation, const struct barred_option *barred,
                       struct objection *objection);

/* A `nodelist` must name a host for each node. */
bool object_to_nodelist(const json_t *allocation, int64_t nodes, struct objection *objection);

/* The hosts of the batch, or else of `nodelist`, one by one. Empty if there are none. */
GPtrArray *allocation_hosts(const json_t *allocation);

#endif
