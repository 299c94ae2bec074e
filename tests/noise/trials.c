#include "tests/noise/trials.h"

#include "tests/noise/draws.h"

static double run_time(const struct trials *trials, GRand *random)
{
    const double noise = draw_noise(random, trials->is_skewed);
    const bool is_outlier = g_rand_double(random) < trials->outliers;
    return (1 + trials->noise * noise) * (is_outlier ? g_rand_double_range(random, 1.2, 2) : 1);
}

static struct change try_point(const struct trials *trials, unsigned repeats, double slowdown,
                               GRand *random)
{
    g_autofree double *a = g_new(double, repeats);
    g_autofree double *b = g_new(double, repeats);
    for (unsigned i = 0; i < repeats; i++) {
        const double node = exp(trials->spread * draw_normal(random));
        const double other = trials->is_paired ? node : exp(trials->spread * draw_normal(random));
        a[i] = node * run_time(trials, random);
        b[i] = other * run_time(trials, random) * (1 + slowdown);
    }
    return change_of(&(struct contrast){a, b, repeats, repeats, trials->is_paired, BETTER_LOWER},
                     TRIAL_POINTS, USUAL_WITHIN);
}

double trials_false_alarms(const struct trials *trials)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(trials->seed);
    double alarms = 0;
    for (unsigned i = 0; i < trials->count; i++) {
        bool is_any_worse = false;
        for (unsigned point = 0; point < TRIAL_POINTS; point++)
            is_any_worse |= try_point(trials, trials->repeats, 0, random).verdict == RULING_WORSE;
        alarms += is_any_worse;
    }
    return alarms / trials->count;
}

/* The other points bear on this one only by their number, so they need not be drawn. */
double trials_catches(const struct trials *trials)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(trials->seed);
    double catches = 0;
    for (unsigned i = 0; i < trials->count; i++)
        catches +=
            try_point(trials, trials->repeats, trials->slowdown, random).verdict == RULING_WORSE;
    return catches / trials->count;
}

double trials_settled(const struct trials *trials)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(trials->seed);
    double unsure = 0;
    double settled = 0;
    for (unsigned i = 0; i < trials->count; i++) {
        const unsigned needed =
            try_point(trials, trials->repeats, trials->slowdown, random).repeats_needed;
        unsure += needed > 0;
        settled +=
            needed && try_point(trials, needed, trials->slowdown, random).verdict != RULING_UNSURE;
    }
    return settled / unsure;
}
