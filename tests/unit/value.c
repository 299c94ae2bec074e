#include "db/store/value.h"
#include "tests/unit/unit.h"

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

TEST(random_doubles_read_back_from_their_text)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 2000; round++) {
        const double number = ldexp(g_rand_double_range(random, -1, 1), round % 160 - 80);
        g_autofree char *text = value_from_double(number);
        assert_true(value_is_number(text) && g_ascii_strtod(text, NULL) == number);
    }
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
