#include "tests/settling/settling.h"

#include "db/analysis/stopping.h"
#include "tests/noise/draws.h"

enum { NOISY_EVERY = 5 };

size_t settling_fixed_count(const struct noisy_grid *grid)
{
    size_t n = 2;
    while (student_quantile(INTERVAL_RISK / 2, (double)(n - 1)) * grid->noisy / sqrt((double)n)
           > grid->within)
        n++;
    return n;
}

static void add_point(struct record *sums, const struct moments *sample, double within)
{
    sums->runs += (double)sample->n;
    sums->settled += stopping_width(sample) <= within;
    sums->covered += fabs(sample->mean - 1) <= moments_margin(sample);
    sums->error += pow(sample->mean - 1, 2);
}

static struct record average(struct record sums, unsigned points)
{
    return (struct record){sums.runs / points, sums.settled / points, sums.covered / points,
                           sqrt(sums.error / points)};
}

struct outcome settling_simulate(const struct noisy_grid *grid)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(grid->seed);
    struct outcome outcome = {0};
    for (unsigned point = 1; point <= grid->points; point++) {
        const bool is_noisy = point % NOISY_EVERY == 0;
        struct moments sample = {0};
        unsigned rounds = 0;
        for (size_t count = grid->least; sample.n < count; rounds++) {
            while (sample.n < count)
                moments_add(&sample, 1
                                         + (is_noisy ? grid->noisy : grid->quiet)
                                               * draw_noise(random, grid->is_skewed));
            count = stopping_next_count(&sample, grid->within, sample.n, grid->most);
        }
        outcome.most_rounds = MAX(outcome.most_rounds, rounds);
        add_point(&outcome.all, &sample, grid->within);
        if (is_noisy)
            add_point(&outcome.noisy, &sample, grid->within);
    }
    outcome.all = average(outcome.all, grid->points);
    outcome.noisy = average(outcome.noisy, grid->points / NOISY_EVERY);
    return outcome;
}
