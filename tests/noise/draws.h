/* The random numbers of the simulations. A seed gives the same ones with any compiler. */
#ifndef TESTS_NOISE_DRAWS_H
#define TESTS_NOISE_DRAWS_H

#include <glib.h>
#include <math.h>
#include <stdbool.h>

/* With a mean and a standard deviation of 1. */
static inline double draw_exponential(GRand *random)
{
    return -log1p(-g_rand_double(random));
}

/* With a mean of 0 and a standard deviation of 1. */
static inline double draw_normal(GRand *random)
{
    const double radius = sqrt(2 * draw_exponential(random));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

/* Likewise, but exponential if it is skewed. */
static inline double draw_noise(GRand *random, bool is_skewed)
{
    return is_skewed ? draw_exponential(random) - 1 : draw_normal(random);
}

#endif
