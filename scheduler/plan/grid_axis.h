/* One axis of a grid: a parameter, or several that move together, and their values. */
#ifndef SCHEDULER_PLAN_GRID_AXIS_H
#define SCHEDULER_PLAN_GRID_AXIS_H

#include "scheduler/plan/range.h"

enum { MOST_RUNS = 20000000 };

struct grid_axis_context {
    struct forest *forest;        /* counts the values that are listed */
    const struct node *vars;      /* for `$var` axes */
    const struct node *overrides; /* --set */
    struct bindings bindings;
    GStringChunk *texts; /* owns the values */
};

struct grid_axis {
    char **names;
    unsigned width;
    GPtrArray *values;  /* `width` at a time */
    struct range range; /* in their place, where it has a count */
    unsigned at;
};

/* `names` are joined by commas, and stand at `place`. */
struct grid_axis *grid_axis_new(const struct grid_axis_context *context, const char *names,
                                struct place place, const struct node *node, GError **error);
void grid_axis_free(struct grid_axis *axis);
SCOPED_TYPE(grid_axis)

unsigned grid_axis_size(const struct grid_axis *axis);

/* Moves to the next values; false when it comes round to the first. */
bool grid_axis_turn(struct grid_axis *axis);
void grid_axis_put_values(const struct grid_axis *axis, json_t *point);

/* The values of an axis or var as text: a list's or a range's are joined by spaces. */
char *grid_axis_text(struct forest *forest, const struct node *axis, json_t *var_texts,
                     GError **error);

#endif
