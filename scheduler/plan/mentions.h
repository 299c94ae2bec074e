/* The variables that a script or value reads: after `$`, or bare in bash's arithmetic. */
#ifndef SCHEDULER_PLAN_MENTIONS_H
#define SCHEDULER_PLAN_MENTIONS_H

#include "db/store/value.h"

struct mention {
    char *name;
    size_t offset;
};

/* Of struct mention, in their order. */
GArray *script_mentions(const char *script);

/* Adds to `named` the members of `values` that the script mentions. */
void script_pick_named(const char *script, json_t *values, json_t *named);

#endif
