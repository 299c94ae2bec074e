#include "db/analysis/stopping.h"
#include "tests/settling/settling.h"
#include "tests/unit/unit.h"

#include <math.h>

static struct moments sample_of(size_t n, double mean, double stdev)
{
    return (struct moments){n, mean, stdev * stdev * (double)(n - 1)};
}

static size_t next_count(size_t n, double mean, double stdev)
{
    const struct moments sample = sample_of(n, mean, stdev);
    return stopping_next_count(&sample, 0.02, n, 100);
}

/* With 9 degrees of freedom t is 2.262, so 10 runs are within 2% up to a spread of 2.796%. */
TEST(a_point_stops_just_when_its_interval_is_within_the_target)
{
    assert_int_equal(next_count(10, 100, 2.79), 10);
    assert_int_equal(next_count(10, -100, 2.79), 10);
    assert_int_equal(next_count(10, 100, 2.80), 13);
    assert_int_equal(next_count(2, 0, 0), 2);
    assert_int_equal(next_count(100, 100, 50), 100);
}

/* t is 2.056 with 26 degrees of freedom, which gives 1.98% at 27 runs; 26 give 2.02%. */
TEST(a_round_aims_at_the_target_within_its_bounds)
{
    assert_int_equal(next_count(10, 100, 5), 27);
    assert_int_equal(next_count(3, 100, 0.9), 5);
    assert_int_equal(next_count(10, 100, 50), 30);
    assert_int_equal(next_count(50, 100, 50), 100);
}

TEST(one_result_or_a_mean_of_zero_never_settles)
{
    const struct moments one = sample_of(1, 5, 0);
    assert_true(isinf(stopping_width(&one)));
    assert_int_equal(stopping_next_count(&one, 0.02, 4, 100), 6);
    assert_int_equal(next_count(10, 0, 1), 30);
}

TEST(adaptive_repeats_take_under_half_the_runs_of_a_fixed_count_as_precise)
{
    struct noisy_grid grid = {1000, 0.01, 0.10, .within = 0.02, .seed = SEED};
    grid.least = grid.most = settling_fixed_count(&grid);
    assert_int_equal(grid.most, 99);
    const struct outcome fixed = settling_simulate(&grid);
    grid.least = 5;
    grid.most = 300;
    const struct outcome adaptive = settling_simulate(&grid);
    assert_true(adaptive.all.runs <= fixed.all.runs / 2);
    assert_true(adaptive.all.settled == 1);
    assert_true(adaptive.noisy.error <= 1.2 * fixed.noisy.error);
    assert_true(adaptive.all.covered >= 0.93);
    assert_in_range(adaptive.most_rounds, 2, 7);
}
