/* link-scan: latency and bandwidth between every pair of hosts. */
#include "kernels/common/table.h"
#include "kernels/link-scan/scan.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "usage: mpirun --map-by ppr:1:node link-scan [OPTIONS]\n"
    "\n"
    "Measures every pair of hosts, in rounds of disjoint pairs, and then the slow pairs alone.\n"
    "Prints a row for each pair, with its best one-way latency and its best bandwidth.\n"
    "\n"
    "  --size SIZE     bytes in a message, or fewer on a link too slow for that (1MiB)\n"
    "  --seconds TIME  for each direction of a pair in a trial (10ms)\n"
    "  --trials N      sweeps through all the rounds (3)\n"
    "  --retests N     most times that a slow pair is measured alone (20)\n"
    "  --minutes M     first keep the links under load for so long, checking every byte (0)\n"
    "  --timeout TIME  give up on a host that does not answer for so long (60)\n"
    "  --help          show this text\n"
    "\n" OPTION_SIZE_HELP OPTION_TIME_HELP "M is in minutes, or has such a unit.\n"
    "\n"
    "Example:\n"
    "  srun --nodes 18 --ntasks-per-node 1 link-scan --minutes 10\n";

static const struct table_layout layout = {
    .keys = "host_a host_b",
    .units = "latency_us=us mib_per_s=MiB/s a_to_b=MiB/s b_to_a=MiB/s mean_mib_per_s=MiB/s "
             "round_latency_us=us round_mib_per_s=MiB/s stress_mib_per_s=MiB/s stress_seconds=s",
    .better = "latency_us=lower mib_per_s=higher a_to_b=higher b_to_a=higher mean_mib_per_s=higher "
              "round_latency_us=lower round_mib_per_s=higher stress_mib_per_s=higher corrupt=lower",
    .header =
        "host_a\thost_b\tlatency_us\tmib_per_s\ta_to_b\tb_to_a\tmean_mib_per_s\t"
        "round_latency_us\tround_mib_per_s\tretests\tstress_mib_per_s\tstress_seconds\tcorrupt",
};

/* Every rank holds every pair's results. */
enum { MOST_HOSTS = 1024, MOST_TRIALS = 1000, MIB = 1 << 20, MESSAGE_SIZE = 400 };

static double latency_us(const struct reading *reading)
{
    return 1e6 / reading->peak[ASPECT_LATENCY] / 2;
}

static void add_row(struct table *table, const struct fleet *fleet, const struct results *results,
                    int number)
{
    const struct pair pair = fleet_pair(fleet, number);
    const struct reading *best = &results->best[number], *in_rounds = &results->in_rounds[number];
    const struct traffic *traffic = &results->traffic[number];
    const double stress_rate =
        traffic->stress_seconds > 0 ? traffic->stress_bytes / 2 / traffic->stress_seconds : 0;
    table_add_row(table, "%s\t%s\t%.3f\t%.6g\t%.6g\t%.6g\t%.6g\t%.3f\t%.6g\t%d\t%.6g\t%.3f\t%.0f",
                  fleet_name(fleet, pair.a), fleet_name(fleet, pair.b), latency_us(best),
                  bandwidth_of(best->peak) / MIB, best->peak[ASPECT_A_TO_B] / MIB,
                  best->peak[ASPECT_B_TO_A] / MIB, bandwidth_of(best->mean) / MIB,
                  latency_us(in_rounds), bandwidth_of(in_rounds->peak) / MIB,
                  results->retests[number], stress_rate / MIB, traffic->stress_seconds,
                  traffic->corrupt);
}

/* Gives NULL if every message was intact. */
static const char *describe_damage(const struct fleet *fleet, const struct results *results,
                                   char message[MESSAGE_SIZE])
{
    int damaged = 0, worst = 0;
    for (int number = 0; number < fleet_pairs(fleet); number++) {
        damaged += results->traffic[number].corrupt > 0;
        if (results->traffic[number].corrupt > results->traffic[worst].corrupt)
            worst = number;
    }
    const struct pair pair = fleet_pair(fleet, worst);
    snprintf(message, MESSAGE_SIZE,
             "messages arrived corrupted on %d of %d links, most often between %s and %s; see the "
             "column 'corrupt'",
             damaged, fleet_pairs(fleet), fleet_name(fleet, pair.a), fleet_name(fleet, pair.b));
    return damaged ? message : NULL;
}

int main(int argc, char **argv)
{
    if (options_ask_for_help(argc, argv))
        return world_show_help(help);

    struct settings settings = {.size = MIB,
                                .trial = OPTION_SECOND / 100,
                                .trials = 3,
                                .retests = 20,
                                .timeout = 60 * OPTION_SECOND};
    const struct option_row options[] = {
        {"size", OPTION_SIZE, &settings.size, .minimum = 1, .maximum = INT_MAX},
        {"seconds", OPTION_TIME, &settings.trial, .minimum = OPTION_SECOND / 1000,
         .maximum = 60 * OPTION_SECOND},
        {"trials", OPTION_COUNT, &settings.trials, .minimum = 1, .maximum = MOST_TRIALS},
        {"retests", OPTION_COUNT, &settings.retests, .maximum = MOST_TRIALS},
        {"minutes", OPTION_MINUTES, &settings.stress, .maximum = OPTION_SECOND * 86400 * 7},
        {"timeout", OPTION_TIME, &settings.timeout, .minimum = OPTION_SECOND / 1000,
         .maximum = 86400 * OPTION_SECOND},
        {0},
    };

    struct world world = world_join();
    options_read(&world, options, argc, argv);
    struct fleet fleet = fleet_of(&world);
    if (fleet.count == 1)
        world_refuse(&world, "needs 2 hosts or more, but has only %s; start one rank on each host",
                     fleet_name(&fleet, 0));
    if (fleet.count > MOST_HOSTS)
        world_refuse(&world, "takes %d hosts at most, not %d; scan them in batches", MOST_HOSTS,
                     fleet.count);

    struct results results = survey_run(&fleet, &settings);
    struct table *table = table_open(&world, options, &layout);
    for (int number = 0; world.rank == 0 && number < fleet_pairs(&fleet); number++)
        add_row(table, &fleet, &results, number);
    table_finish(table);

    char message[MESSAGE_SIZE];
    const char *damage = describe_damage(&fleet, &results, message);
    results_free(&results);
    free(fleet.ranks);
    if (damage)
        world_fail(&world, damage);
    world_leave(&world);
    return EXIT_SUCCESS;
}
