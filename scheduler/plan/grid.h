/* A `grid`, expanded as a stream of points. */
#ifndef SCHEDULER_PLAN_GRID_H
#define SCHEDULER_PLAN_GRID_H

#include "scheduler/plan/grid_axis.h"

struct grid_source {
    const struct node *grid; /* NULL gives one point without parameters */
    const struct node *vars; /* for `$var` axes, and for what one map of a union lacks */
    json_t *var_texts;
    const struct node *overrides; /* --set */
    struct forest *forest;        /* counts the values that are listed */
};

struct grid;

struct grid *grid_new(const struct grid_source *source, GError **error);
void grid_free(struct grid *grid);
SCOPED_TYPE(grid)

/* An object whose keys are the parameters, in order of first appearance. Borrowed. */
json_t *grid_parameters(const struct grid *grid);

/* Its points, where one that several parts of a union have counts for each. */
int64_t grid_size(const struct grid *grid);

void grid_rewind(struct grid *grid);

/* The next point in grid order, or NULL at the end. Borrowed until the next call. */
json_t *grid_next(struct grid *grid);

#endif
