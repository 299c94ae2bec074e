#include "db/store/spelling.h"
#include "tests/unit/unit.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static void check_spellings(double number)
{
    struct spelling room;
    struct spelling expected;
    snprintf(expected.text, sizeof expected.text, "%.15g", number);
    assert_string_equal(spell_rounded(number, &room), expected.text);
    for (int digits = 16; digits <= 17 && strtod(expected.text, NULL) != number; digits++)
        snprintf(expected.text, sizeof expected.text, "%.*g", digits, number);
    if (number == floor(number) && fabs(number) < 1e18)
        snprintf(expected.text, sizeof expected.text, "%.0f", number + 0.0);
    assert_string_equal(spell_exactly(number, &room), expected.text);
}

TEST(numbers_are_spelt_as_by_printf)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 30000; round++) {
        const double power = pow(10, round % 31 - 12);
        const double digits = floor(g_rand_double_range(random, 1e14, 1e15));
        check_spellings(g_rand_double_range(random, -1, 1) * power);
        check_spellings(g_rand_int_range(random, -9999, 9999) / power);
        /* Near a tie, exactly at one, and around a power of ten. */
        check_spellings((digits + 0.5) / 1e14 * power);
        check_spellings(ldexp(g_rand_int(random), -(round % 24)));
        check_spellings(power * (1 + g_rand_int_range(random, -30, 30) * DBL_EPSILON));
    }
    const double odd_ones[] = {0, -0.0, INFINITY, -DBL_MAX, DBL_MIN};
    for (size_t i = 0; i < G_N_ELEMENTS(odd_ones); i++)
        check_spellings(odd_ones[i]);
    assert_string_equal(spell_integer(INT64_MIN, &(struct spelling){0}), "-9223372036854775808");
}

TEST(times_are_spelt_as_in_the_views)
{
    struct spelling room;
    assert_string_equal(spell_time(0, &room), "1970-01-01T00:00:00Z");
    assert_string_equal(spell_time(1709251199, &room), "2024-02-29T23:59:59Z");
    assert_string_equal(spell_time(253402300799, &room), "9999-12-31T23:59:59Z");
    assert_null(spell_time(253402300800, &room));
    assert_null(spell_time(INT64_MIN, &room));
}
