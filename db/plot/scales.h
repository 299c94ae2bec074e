/* From a frame's variables to scales, and to the words for them and their values. */
#ifndef DB_PLOT_SCALES_H
#define DB_PLOT_SCALES_H

#include "db/plot/frame.h"
#include "db/plot/units.h"

#include <math.h>

struct tick {
    double at;
    char *text; /* NULL for a minor one */
};

/* An empty array of them, which owns their texts. */
GArray *ticks_new(void);

/* What one axis, or a heatmap's colours, must show. */
struct scale {
    char *label, *unit; /* the unit may be NULL */
    double least, most; /* least > most while it has no values */
    GArray *levels;     /* of ticks: its values, if they are texts or few; else none */
    bool is_categorical, is_log, is_whole, needs_zero, is_lower_better;
    double zero_at; /* where 0 stands on a log scale; or 0 */
};

/* Without values. */
struct scale *scale_new(const struct plot *plot, const struct variable *variable);
/* With the factor's values: numbers where they all are and it may have them, else categories. */
struct scale *scale_of_factor(const struct plot *plot, const struct factor *factor,
                              bool is_categorical);
void scale_free(struct scale *scale);
SCOPED_TYPE(scale)

void scale_include(struct scale *scale, double value);

/* Where a level of the scale's factor stands; NAN if it has no place. */
double scale_place(const struct scale *scale, const struct factor *factor, unsigned level);

/* A value as a length along its axis. */
static inline double scale_project(const struct scale *scale, double value)
{
    return scale->is_log ? log10(value) : value;
}

#endif
