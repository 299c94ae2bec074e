#include "scheduler/plan/duration.h"
#include "db/store/value.h"
#include "tests/unit/unit.h"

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

TEST(random_times_read_back_from_their_text)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 2000; round++) {
        const int64_t seconds = g_rand_int_range(random, 1, 2 << round % 27);
        g_autofree char *duration = duration_text(seconds);
        int64_t parsed = 0;
        assert_true(duration_parse(duration, &parsed, NULL));
        assert_int_equal(parsed, seconds);
    }
}
