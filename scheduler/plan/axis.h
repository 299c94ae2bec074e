/* One axis of a grid: a parameter, or several that move together, and their values. */
#ifndef SCHEDULER_PLAN_AXIS_H
#define SCHEDULER_PLAN_AXIS_H

#include "scheduler/plan/range.h"

enum { MOST_RUNS = 20000000 };

struct axis_context {
    struct forest *forest;        /* counts the values that are listed */
    const struct node *vars;      /* for `$var` axes */
    const struct node *overrides; /* --set */
    struct bindings bindings;
    GStringChunk *texts; /* owns the values */
};

struct axis {
    char **names;
    unsigned width;
    GPtrArray *values;  /* `width` at a time */
    struct range range; /* in their place, where it has a count */
    unsigned at;
};

/* `names` are joined by commas, and stand at `place`. */
struct axis *axis_new(const struct axis_context *context, const char *names, struct place place,
                      const struct node *node, GError **error);
void axis_free(struct axis *axis);
SCOPED_TYPE(axis)

unsigned axis_size(const struct axis *axis);

/* Moves to the next values; false when it comes round to the first. */
bool axis_turn(struct axis *axis);
void axis_put_values(const struct axis *axis, json_t *point);

/* The values of an axis or var as text: a list's or a range's are joined by spaces. */
char *axis_text(struct forest *forest, const struct node *axis, json_t *var_texts, GError **error);

#endif
