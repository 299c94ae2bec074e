#include "db/store/spelling.h"
#include "scheduler/plan/duration.h"
#include "scheduler/plan/values.h"
#include "tests/unit/unit.h"

#include <float.h>
#include <math.h>

TEST(only_decimal_numbers_are_numbers)
{
    g_auto(GStrv) numbers = g_strsplit("-3|+010|1.10|.5|5.|2e-6", "|", -1);
    g_auto(GStrv) others = g_strsplit("|-|.|e5|1e|0x1f|4k|nan|1.2.3| 1", "|", -1);
    for (char **text = numbers; *text; text++)
        assert_true(value_is_number(*text));
    for (char **text = others; *text; text++)
        assert_false(value_is_number(*text));
    int64_t integer;
    assert_true(value_to_integer("-010", &integer) && integer == -10);
    assert_false(value_to_integer("9223372036854775808", &integer));
}

TEST(random_doubles_and_times_read_back_from_their_text)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 2000; round++) {
        const double number = ldexp(g_rand_double_range(random, -1, 1), round % 160 - 80);
        g_autofree char *text = value_from_double(number);
        assert_true(value_is_number(text) && g_ascii_strtod(text, NULL) == number);
        const int64_t seconds = g_rand_int_range(random, 1, 2 << round % 27);
        g_autofree char *duration = duration_text(seconds);
        int64_t parsed = 0;
        assert_true(duration_parse(duration, &parsed, NULL));
        assert_int_equal(parsed, seconds);
    }
}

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

static char *size(const char *input, GError **error G_GNUC_UNUSED)
{
    double bytes;
    return value_to_bytes(input, &bytes) ? value_from_double(bytes) : g_strdup("no size");
}

TEST(sizes_are_binary_unless_they_say_otherwise)
{
    CHECK_EXAMPLES(size, {"64 B", "64"}, {"4k", "4096"}, {"1.5MiB", "1572864"}, {"4kB", "4000"},
                   {"k", "no size"}, {"4x", "no size"}, {"-1", "no size"});
}

static char *in_seconds(const char *input, GError **error)
{
    int64_t seconds;
    return duration_parse(input, &seconds, error) ? value_from_double((double)seconds) : NULL;
}

TEST(a_time_needs_units_or_a_whole_clock)
{
    CHECK_EXAMPLES(in_seconds, {"1h30m", "5400"}, {"2 Hours 5 min", "7500"}, {"1.1h", "3960"},
                   {"0.2s", "1"}, {"01:30:00", "5400"}, {"1-00:00:01", "86401"}, {"1-12", "129600"},
                   {"90", "!ambiguous"}, {"1:30", "!ambiguous"}, {"1m30", "!not a time"},
                   {"-5s", "!not a time"}, {"0s", "!from 1s"}, {"9999d", "!from 1s"});
}

static char *filled(const char *input, GError **error)
{
    SCOPED(forest) forest = forest_new();
    g_autoptr(json_t) parameters = json_pack("{ss}", "n", "010");
    g_autoptr(json_t) vars = json_pack("{ss ss}", "n", "hidden", "path", "$n");
    const struct bindings bindings = bindings_of(NULL, parameters, vars);
    return value_text(parse_yaml(forest, input, error), &bindings, error);
}

TEST(names_in_values_are_filled_in_once)
{
    g_setenv("UNIT_SITE", "east", TRUE);
    CHECK_EXAMPLES(filled, {"$n/${n}k/$path", "010/010k/$n"}, {"$$n $5 $", "$n $5 $"},
                   {"${env:UNIT_SITE}", "east"}, {"$UNIT_SITE", "!write ${env:UNIT_SITE}"},
                   {"${env:UNIT_UNSET}", "!not set"}, {"a $pth", "!t.yaml:1:3: unknown name 'pth'"},
                   {"${n", "!never closed"});
}

TEST(counts_flags_and_times_are_read_or_refused)
{
    SCOPED(forest) forest = forest_new();
    const struct node *map = parse_yaml(forest, "{a: 010, b: 1.5, c: Yes, d: none}", NULL);
    const struct bindings none = bindings_of(NULL, NULL, NULL);
    int64_t number = 7;
    bool flag = false;
    assert_true(value_count_at(map, "absent", &none, 1, &number, NULL) && number == 7);
    assert_true(value_count_at(map, "a", &none, 1, &number, NULL) && number == 10);
    assert_false(value_count_at(map, "a", &none, 11, &number, NULL));
    assert_false(value_count_at(map, "b", &none, 1, &number, NULL));
    assert_true(value_flag_at(map, "c", &none, &flag, NULL) && flag);
    assert_false(value_flag_at(map, "d", &none, &flag, NULL));
    assert_true(value_seconds_at(map, "d", &none, &number, NULL) && number == 0);
}

static char *mentioned(const char *input, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) mentions = script_mentions(input);
    GString *names = g_string_new(NULL);
    for (unsigned i = 0; i < mentions->len; i++)
        g_string_append(names, g_array_index(mentions, struct mention, i).name);
    return g_string_free(names, FALSE);
}

TEST(a_script_mentions_the_variables_that_it_reads)
{
    CHECK_EXAMPLES(mentioned, {"x $a ${b}x ${#c} ${d:-x}", "abcd"}, {"$(( (a) * b )) x $(x)", "ab"},
                   {"${a[b]} x[x]", "ab"});
}
