/* Made-up measurements with a known change, on which the real comparison is tried. */
#ifndef TESTS_NOISE_TRIALS_H
#define TESTS_NOISE_TRIALS_H

#include <glib.h>

#include "db/analysis/change.h"

enum { TRIAL_POINTS = 100 };

struct trials {
    unsigned count;
    guint32 seed;
    unsigned repeats;
    double noise;    /* its standard deviation, as a share */
    bool is_skewed;  /* exponential, not normal */
    double outliers; /* the share of runs that take 1.2 to 2 times as long */
    double spread;   /* between nodes; each repeat meets a new one */
    bool is_paired;  /* both sides meet the same node */
    double slowdown;
};

/* The share of trials in which any point is `worse`, though none was slowed. */
double trials_false_alarms(const struct trials *trials);
/* The share in which the one slowed point is `worse`. */
double trials_catches(const struct trials *trials);
/* Of those in which it is `unsure`, the share that a new trial with `repeats_needed` settles. */
double trials_settled(const struct trials *trials);

#endif
