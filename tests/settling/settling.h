/* The stopping rule on made-up grids, where one point in five is noisy and the truth is known. */
#ifndef TESTS_SETTLING_SETTLING_H
#define TESTS_SETTLING_SETTLING_H

#include <glib.h>
#include <stdbool.h>

struct noisy_grid {
    unsigned points;
    double quiet, noisy; /* standard deviations, as shares of the mean */
    bool is_skewed;      /* exponential noise, not normal */
    size_t least, most;
    double within;
    guint32 seed;
};

/* Over some points. Each is a mean for one point. */
struct record {
    double runs;
    double settled; /* its interval is within the target */
    double covered; /* and holds the true value */
    double error;   /* of its mean: the root of the mean square */
};

struct outcome {
    struct record all, noisy;
    unsigned most_rounds;
};

/* The least count at which a noisy point's interval, at its true spread, is within the target. */
size_t settling_fixed_count(const struct noisy_grid *grid);

/* With `least` equal to `most`, that is a fixed count. */
struct outcome settling_simulate(const struct noisy_grid *grid);

#endif
