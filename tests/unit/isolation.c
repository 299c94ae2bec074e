#include "db/analysis/isolation.h"
#include "tests/fleet/fleet.h"
#include "tests/unit/unit.h"

static struct fleet fleet_of(unsigned hosts, int64_t size, int64_t least, enum symptom symptom)
{
    return (struct fleet){.hosts = hosts,
                          .rule = {.size = size, .least = least, .is_even = size % 2 == 0},
                          .symptom = symptom,
                          .seed = SEED,
                          .least_loss = 0.3,
                          .most_loss = 0.7};
}

static struct score scan_fairly(const struct fleet *fleet)
{
    const struct score score = fleet_scan(fleet);
    assert_int_equal(score.blamed_wrongly, 0);
    assert_int_equal(score.links_blamed_wrongly, 0);
    assert_int_equal(score.rules_broken, 0);
    return score;
}

TEST(of_ten_thousand_hosts_the_bad_hundred_are_found_within_six_rounds)
{
    for (enum symptom symptom = 0; symptom < SYMPTOMS; symptom++) {
        struct fleet fleet = fleet_of(10000, 18, 2, symptom);
        fleet.bad_hosts = 100;
        fleet.noise = symptom == SYMPTOM_CRASH ? 0 : 0.05;
        const struct score score = scan_fairly(&fleet);
        assert_in_range(score.found, 99, 100);
        assert_in_range(score.rounds, 1, 6);
    }
}

TEST(any_one_or_two_of_eight_hosts_are_named_and_the_rest_cleared)
{
    static const int64_t rules[][2] = {{8, 2}, {4, 2}, {4, 4}, {2, 2}, {3, 2}, {1, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        for (unsigned both = 0; both < 8 * 8 * 2; both++) {
            struct fleet fleet = fleet_of(8, rules[i][0], rules[i][1],
                                          both < 64 ? SYMPTOM_CRASH : SYMPTOM_SLOW_PAIRS);
            fleet.chosen_bad = 1U << both % 8 | 1U << both / 8 % 8;
            if (fleet.symptom == SYMPTOM_SLOW_PAIRS && fleet.rule.size == 1)
                continue;
            const struct score score = scan_fairly(&fleet);
            if (score.found != score.bad || score.unsure || score.blames_command)
                fail_msg("batch %d to %d, symptom %d, bad hosts 0x%02x: %u found, %u unsure",
                         (int)rules[i][1], (int)rules[i][0], fleet.symptom, fleet.chosen_bad,
                         score.found, score.unsure);
        }
    }
}

TEST(a_slow_host_is_found_in_a_lone_batch_and_in_a_smaller_last_one)
{
    static const unsigned counts[] = {8, 18, 36 + 10};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        for (guint32 seed = 0; seed < 30; seed++) {
            struct fleet fleet = fleet_of(counts[i], 18, 2, SYMPTOM_SLOW_BATCH);
            fleet.seed = seed;
            fleet.bad_hosts = 1;
            const struct score score = scan_fairly(&fleet);
            assert_int_equal(score.found, 1);
            assert_int_equal(score.unsure, 0);
        }
    }
}

TEST(a_bad_link_is_named_and_its_hosts_are_not)
{
    for (int64_t size = 2; size <= 8; size++) {
        struct fleet fleet = fleet_of(48, size, 2, SYMPTOM_SLOW_PAIRS);
        fleet.bad_links = 2;
        fleet.bad_hosts = 1;
        const struct score score = scan_fairly(&fleet);
        assert_int_equal(score.links_found, 2);
        assert_int_equal(score.found, 1);
        assert_int_equal(score.unsure, 0);
    }
}

TEST(noise_as_large_as_the_tolerance_blames_nobody_and_hides_no_gross_fault)
{
    unsigned cleared = 0;
    unsigned found = 0;
    for (guint32 seed = 0; seed < 400; seed++) {
        struct fleet fleet = fleet_of(8, seed % 2 ? 4 : 8, 2, SYMPTOM_SLOW_PAIRS);
        fleet.seed = seed;
        fleet.noise = 0.25;
        cleared += !scan_fairly(&fleet).unsure;
        fleet.bad_hosts = 1;
        fleet.least_loss = 0.9;
        fleet.most_loss = 0.95;
        found += scan_fairly(&fleet).found;
    }
    assert_in_range(cleared, 396, 400);
    assert_in_range(found, 396, 400);
}

/* Host 0 has half of the others' speed at first, and `share` of it in three far slower retests. */
static enum standing standing_after_slow_retests(double share)
{
    static const unsigned hosts[] = {0, 1, 2, 3, 4, 5};
    SCOPED(trials) trials = trials_new();
    trials->host_count = G_N_ELEMENTS(hosts);
    g_array_append_vals(trials->judges, &(struct judge){0.2, true, true}, 1);
    for (unsigned round = 0; round < 4; round++) {
        const unsigned trial = trials_add(trials, round, TRIAL_DONE, hosts, trials->host_count);
        for (unsigned b = 1; b < trials->host_count; b++) {
            for (unsigned a = 0; a < b; a++) {
                const double value = round ? 100 * (a ? 1 : share) : 1000 * (a ? 1 : 0.5);
                g_array_append_vals(trials->samples, &(struct sample){trial, 0, 0, a, b, value}, 1);
            }
        }
    }
    SCOPED(verdicts) verdicts = verdicts_new(trials);
    for (unsigned host = 1; host < trials->host_count; host++)
        assert_int_equal(verdicts->hosts[host].standing, STANDING_GOOD);
    return verdicts->hosts[0].standing;
}

TEST(retests_that_are_slow_for_all_hosts_still_tell_a_good_one_from_a_bad_one)
{
    assert_int_equal(standing_after_slow_retests(1), STANDING_GOOD);
    assert_int_equal(standing_after_slow_retests(0.5), STANDING_BAD);
}

TEST(three_slow_hosts_of_eight_are_retested_in_one_whole_batch)
{
    struct fleet fleet = fleet_of(8, 8, 2, SYMPTOM_SLOW_PAIRS);
    fleet.chosen_bad = 0x13;
    const struct score score = scan_fairly(&fleet);
    assert_int_equal(score.found, 3);
    assert_int_equal(score.extra_runs, 3);
}

TEST(a_command_that_crashes_now_and_then_blames_no_good_host)
{
    unsigned found = 0;
    for (guint32 seed = 0; seed < 20; seed++) {
        struct fleet fleet = fleet_of(1800, 18, 2, SYMPTOM_CRASH);
        fleet.seed = seed;
        fleet.bad_hosts = 5;
        fleet.noise = 0.1;
        found += scan_fairly(&fleet).found;
    }
    assert_in_range(found, 90, 100);
}

TEST(a_healthy_fleet_costs_no_retest)
{
    for (enum symptom symptom = 0; symptom < SYMPTOMS; symptom++) {
        const struct fleet fleet = fleet_of(180, 18, 2, symptom);
        const struct score score = scan_fairly(&fleet);
        assert_int_equal(score.extra_runs + score.unsure, 0);
    }
}

TEST(a_command_that_always_fails_is_blamed_after_a_few_small_retests)
{
    struct fleet fleet = fleet_of(10000, 18, 2, SYMPTOM_CRASH);
    fleet.is_broken = true;
    const struct score score = scan_fairly(&fleet);
    assert_true(score.blames_command);
    assert_in_range(score.extra_runs, 1, 32);
}

TEST(a_command_that_breaks_during_the_retests_gets_no_suspect_blamed)
{
    for (unsigned round = 1; round <= 3; round++) {
        struct fleet fleet = fleet_of(360, 18, 2, SYMPTOM_CRASH);
        fleet.bad_hosts = 3;
        fleet.breaks_in_round = round;
        const struct score score = scan_fairly(&fleet);
        assert_true(score.blames_command);
        assert_int_equal(score.rounds, round + 1);
    }
}

TEST(random_fleets_get_lawful_batches_and_no_wrong_verdict)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (guint32 seed = 0; seed < 1000; seed++) {
        const int size = g_rand_int_range(random, 1, 13);
        const int least = size % 2 ? g_rand_int_range(random, 1, size + 1)
                                   : 2 * g_rand_int_range(random, 1, size / 2 + 1);
        struct fleet fleet =
            fleet_of((unsigned)g_rand_int_range(random, least, 40), size, least, SYMPTOM_CRASH);
        fleet.seed = seed;
        fleet.bad_hosts = (unsigned)g_rand_int_range(random, 0, (int)fleet.hosts / 3 + 1);
        const struct score score = scan_fairly(&fleet);
        assert_int_equal(score.cleared_wrongly, 0);
        assert_true(score.rounds <= isolation_most_rounds((unsigned)size));
    }
}
