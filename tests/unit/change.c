#include "tests/noise/trials.h"
#include "tests/unit/unit.h"

#include <math.h>

static GArray *numbers_in(const char *text)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(double));
    for (char *end; *(text += strspn(text, " ")); text = end) {
        const double number = g_ascii_strtod(text, &end);
        g_array_append_val(numbers, number);
    }
    return numbers;
}

/* The input is "HOW|A'S VALUES|B'S VALUES". The outcome has the verdict, method and percentage. */
static char *judged(const char *input, GError **error G_GNUC_UNUSED)
{
    g_auto(GStrv) parts = g_strsplit(input, "|", 3);
    g_autoptr(GArray) a = numbers_in(parts[1]);
    g_autoptr(GArray) b = numbers_in(parts[2]);
    const struct contrast contrast = {(const double *)a->data,
                                      (const double *)b->data,
                                      a->len,
                                      b->len,
                                      strstr(parts[0], "paired") != NULL,
                                      strstr(parts[0], "lower")    ? BETTER_LOWER
                                      : strstr(parts[0], "higher") ? BETTER_HIGHER
                                                                   : BETTER_UNKNOWN};
    const struct change change =
        change_of(&contrast, strstr(parts[0], "many") ? 100 : 1, USUAL_WITHIN);
    assert_true(change.verdict == RULING_UNSURE || !change.repeats_needed);
    assert_true(!change.repeats_needed || change.repeats_needed > MIN(a->len, b->len));
    g_autofree char *percent = g_strdup_printf(" %+.0f%%", 100 * change.share.middle);
    return g_strconcat(ruling_names[change.verdict], change.method ? " " : "",
                       change.method ? method_names[change.method] : "",
                       isnan(change.share.middle) ? "" : percent,
                       change_is_worse_by(&change, 0.1) ? " gated" : "", NULL);
}

TEST(a_verdict_respects_the_direction_of_its_metric)
{
    CHECK_EXAMPLES(judged, {"lower|99 100 101|119 120 121", "worse welch +20% gated"},
                   {"higher|99 100 101|119 120 121", "better welch +20%"},
                   {"higher|99 100 101|79 80 81", "worse welch -20% gated"},
                   {"|99 100 101|119 120 121", "changed welch +20%"},
                   {"lower|100 100 100|110 110 110", "worse welch +10%"},
                   {"lower|99 100 101|99 101 102", "same welch +1%"}, {"lower|1 2|", "missing"},
                   {"lower||1 2", "missing"});
}

TEST(too_little_evidence_is_unsure)
{
    CHECK_EXAMPLES(judged, {"lower|100|200", "unsure welch +100%"},
                   {"lower|100|100", "unsure welch +0%"}, {"lower|100 100|100", "unsure welch +0%"},
                   {"lower paired|100|200", "unsure paired +100%"},
                   {"lower|80 100 125|81 100 126", "unsure welch +1%"},
                   {"lower|99 100 101|104 105 106", "worse welch +5%"},
                   {"lower many|99 100 101|104 105 106", "unsure welch +5%"});
}

TEST(constant_values_are_as_sure_as_their_last_digit)
{
    CHECK_EXAMPLES(judged, {"lower many|3 3|3 3", "same welch +0%"},
                   {"lower many|3 3 3|4 4 4", "unsure welch +33%"},
                   {"lower many|3.01 3.01 3.01|4.01 4.01 4.01", "worse welch +33% gated"},
                   {"lower many paired|3 4 3|3 4 3", "same paired +0%"},
                   {"lower many paired|3 3 3|4 4 4", "unsure paired +33%"});
}

TEST(zero_and_negative_values_get_a_percentage_only_where_one_has_meaning)
{
    CHECK_EXAMPLES(judged, {"lower|0 0 0|0 0 0", "same welch"}, {"lower|0|0", "unsure welch"},
                   {"lower|0 0 0|5 6 7", "worse welch gated"},
                   {"lower|5 6 7|0 0 0", "better welch -100%"},
                   {"lower|0 0 0 0 0|0 0 0 0 90", "unsure welch"},
                   {"lower|-99 -100 -101|-79 -80 -81", "worse welch +20% gated"},
                   {"lower|-1 0 2|-1 0 2", "unsure welch"},
                   {"lower|1e-300 2e-300|1e300 2e300", "worse welch +inf% gated"});
}

TEST(an_outlier_hides_no_slowdown_and_a_pair_cancels_its_node)
{
    CHECK_EXAMPLES(judged,
                   {"lower|99 100 100 101 300|119 120 120 120 121", "worse trimmed +20% gated"},
                   {"lower|800 1000 1300|824 1031 1338", "unsure welch +3%"},
                   {"lower paired|800 1000 1300|824 1031 1338", "worse paired +3%"});
}

/* tests/bench/compare.sh makes more trials. */
TEST(noise_seldom_raises_an_alarm_and_a_slowdown_nearly_always_does)
{
    struct trials trials = {1000, SEED, .repeats = 10, .noise = 0.02, .slowdown = 0.1};
    assert_true(trials_false_alarms(&trials) <= 0.05);
    assert_true(trials_catches(&trials) >= 0.95);
    trials.is_skewed = true;
    trials.outliers = 0.05;
    assert_true(trials_catches(&trials) >= 0.85);
    trials.count = 200;
    assert_true(trials_false_alarms(&trials) <= 0.05);
}

TEST(pairs_show_a_slowdown_that_the_spread_between_nodes_hides)
{
    struct trials trials = {1000,          SEED,          .repeats = 10,
                            .noise = 0.01, .spread = 0.1, .slowdown = 0.03};
    assert_true(trials_catches(&trials) < 0.02);
    trials.is_paired = true;
    trials.count = 20000;
    assert_true(trials_catches(&trials) >= 0.9);
}

TEST(the_repeats_that_are_asked_for_mostly_do)
{
    const double settled =
        trials_settled(&(struct trials){1000, SEED, .repeats = 5, .noise = 0.02, .slowdown = 0.05});
    assert_in_range(100 * settled, 70, 99);
}
