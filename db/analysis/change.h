/* The change from one sample to another, its interval, and a verdict. See docs/analysis.md. */
#ifndef DB_ANALYSIS_CHANGE_H
#define DB_ANALYSIS_CHANGE_H

#include "db/store/better.h"

#include <stdbool.h>
#include <stddef.h>

#define USUAL_WITHIN 0.05

enum ruling {
    RULING_WORSE,
    RULING_BETTER,
    RULING_CHANGED, /* of a metric that has no `better` */
    RULING_SAME,
    RULING_UNSURE,
    RULING_MISSING,
    RULINGS
};
extern const char *const ruling_names[RULINGS];

enum method { METHOD_NONE, METHOD_WELCH, METHOD_TRIMMED, METHOD_PAIRED };
/* NULL for METHOD_NONE. */
extern const char *const method_names[];

/* The values must be finite. With `is_paired`, a[i] goes with b[i]. */
struct contrast {
    const double *a, *b;
    size_t n_a, n_b;
    bool is_paired;
    enum better better;
};

struct interval {
    double middle, low, high;
};

/* What can't be known is NAN. */
struct change {
    size_t n_a, n_b;
    double a, b;                /* the means that were compared */
    struct interval difference; /* b - a, in the metric's unit */
    struct interval share;      /* of |a|; unknown if a is 0 or its values have both signs */
    enum ruling verdict;
    enum method method;
    unsigned repeats_needed; /* to settle one that is unsure; 0 if none would */
};

/* It is one of `comparisons`. `within` is the share by which one that is `same` may differ. */
struct change change_of(const struct contrast *contrast, size_t comparisons, double within);

/* Whether it is `worse`, and by more than that share. */
bool change_is_worse_by(const struct change *change, double share);

#endif
