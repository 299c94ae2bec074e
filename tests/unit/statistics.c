#include "db/analysis/statistics.h"
#include "tests/unit/unit.h"

#include <math.h>

static void assert_near(double found, double wanted)
{
    if (!(fabs(found - wanted) <= 1e-9 * fabs(wanted)))
        fail_msg("%.17g should be %.17g", found, wanted);
}

TEST(students_t_has_its_closed_forms)
{
    for (int power = -12; power < 24; power++) {
        const double t = pow(1.5, power);
        const double root = sqrt(2 + t * t);
        assert_near(student_tail(t, 1), atan(1 / t) / M_PI);
        assert_near(student_tail(t, 2), 1 / (root * (root + t)));
    }
    assert_near(student_tail(0, 7.5), 0.5);
    assert_true(student_tail(INFINITY, 3) == 0);
    assert_true(fabs(student_tail(2, 1e7) - erfc(M_SQRT2) / 2) < 1e-7);
}

TEST(the_quantile_undoes_the_tail)
{
    static const double tails[] = {1e-12, 1e-6, 0.00025, 0.025, 0.3, 0.4999, 0.5};
    for (int power = 0; power < 26; power++)
        for (size_t i = 0; i < G_N_ELEMENTS(tails); i++) {
            const double freedom = pow(1.7, power);
            assert_near(student_tail(student_quantile(tails[i], freedom), freedom), tails[i]);
        }
}

TEST(a_large_offset_costs_the_spread_no_digits)
{
    const struct statistics found = statistics_of((double[]){1e12 + 3, 1e12 + 1, 1e12 + 2}, 3);
    assert_near(found.stdev, 1);
    assert_true(found.median == 1e12 + 2 && found.min == 1e12 + 1 && found.max == 1e12 + 3);
}

TEST(one_value_has_no_spread_and_none_has_no_mean)
{
    const struct statistics one = statistics_of((double[]){4}, 1);
    assert_true(one.mean == 4 && one.median == 4 && isnan(one.stdev) && isnan(one.ci_low));
    const struct statistics none = statistics_of(NULL, 0);
    assert_true(isnan(none.mean) && isnan(none.median) && isnan(none.max));
}
