#include "scheduler/control/taper.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>

enum { RUNS = 400, WORKERS = 8, TRIALS = 200 };

static int64_t count_blocks(int64_t runs, int64_t workers)
{
    int64_t blocks = 0;
    for (int64_t left = runs, last = runs; left; left -= last, blocks++) {
        const int64_t size = taper_block_size((struct taper){runs, workers}, left);
        assert_in_range(size, 1, MIN(last, left));
        last = size;
    }
    return blocks;
}

TEST(blocks_grow_in_number_with_the_workers_and_not_with_the_runs)
{
    assert_in_range(count_blocks(10000, 2), 8, 20);
    assert_in_range(count_blocks(1000000, 2), 8, 20);
    assert_in_range(count_blocks(1000000, 1000), 4000, 7000);
}

TEST(every_worker_can_get_a_block)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int trial = 0; trial < TRIALS; trial++) {
        const int64_t runs = g_rand_int_range(random, 1, 3000);
        const int64_t workers = g_rand_int_range(random, 1, 300);
        assert_in_range(count_blocks(runs, workers), MIN(runs, workers), workers * 12);
    }
}

TEST(a_few_runs_that_come_back_are_not_split_finer_than_the_rest)
{
    assert_int_equal(taper_block_size((struct taper){1000000, 1000}, 60), 60);
}

/* Whichever worker is free first takes the next block. The first worker starts late. */
static double time_over_ideal(const double *seconds, double lateness)
{
    double work = 0;
    for (int run = 0; run < RUNS; run++)
        work += seconds[run];
    const double delay = lateness * work / WORKERS;
    double free_at[WORKERS] = {delay};
    double end = 0;
    for (int64_t run = 0; run < RUNS;) {
        double *first = free_at;
        for (int worker = 1; worker < WORKERS; worker++)
            first = free_at[worker] < *first ? &free_at[worker] : first;
        for (int64_t n = taper_block_size((struct taper){RUNS, WORKERS}, RUNS - run); n; n--)
            *first += seconds[run++];
        end = MAX(end, *first);
    }
    return end / ((work + delay) / WORKERS);
}

static int shortest_first(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int longest_first(const void *a, const void *b)
{
    return shortest_first(b, a);
}

TEST(uneven_runs_end_together_in_any_order_though_a_worker_starts_late)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int trial = 0; trial < TRIALS; trial++) {
        double seconds[RUNS];
        for (int run = 0; run < RUNS; run++)
            seconds[run] = trial % 2 ? g_rand_double_range(random, 0.05, 2)
                                     : exp(g_rand_double_range(random, log(0.05), log(2)));
        const double lateness = g_rand_double(random);
        assert_true(time_over_ideal(seconds, lateness) <= 1.1);
        qsort(seconds, RUNS, sizeof *seconds, shortest_first);
        assert_true(time_over_ideal(seconds, lateness) <= 1.1);
        qsort(seconds, RUNS, sizeof *seconds, longest_first);
        assert_true(time_over_ideal(seconds, lateness) <= 1.1);
    }
}
