#include "tests/fleet/fleet.h"

#include "db/analysis/isolation.h"
#include "tests/noise/draws.h"

struct world {
    const struct fleet *fleet;
    GRand *random;
    double *speeds;     /* by host: 1 for a sound one */
    unsigned *partners; /* by host: the higher end of its bad link; or 0 */
    struct trials *trials;
};

static double faulty_speed(const struct world *world)
{
    return 1
           - g_rand_double_range(world->random, world->fleet->least_loss, world->fleet->most_loss);
}

static unsigned pick(const struct world *world, unsigned count)
{
    return (unsigned)g_rand_int_range(world->random, 0, (gint32)count);
}

static void plant_faults(const struct world *world)
{
    const struct fleet *fleet = world->fleet;
    for (unsigned i = 0; i < fleet->hosts; i++)
        world->speeds[i] = i < 32 && fleet->chosen_bad >> i & 1 ? faulty_speed(world) : 1;
    for (unsigned planted = 0; planted < fleet->bad_hosts;) {
        const unsigned host = pick(world, fleet->hosts);
        planted += world->speeds[host] == 1;
        world->speeds[host] = faulty_speed(world);
    }
    const unsigned size = (unsigned)fleet->rule.size;
    for (unsigned planted = 0; planted < fleet->bad_links;) {
        const unsigned a = pick(world, fleet->hosts / size * size);
        const unsigned b = a / size * size + pick(world, size);
        if (a < b && !world->partners[a] && world->speeds[a] == 1 && world->speeds[b] == 1) {
            world->partners[a] = b;
            planted++;
        }
    }
}

static void measure(const struct world *world, unsigned trial, unsigned a, unsigned b, double speed)
{
    const double normal = draw_normal(world->random);
    const struct sample sample = {trial, 0, 0, a, b, speed * exp(world->fleet->noise * normal)};
    g_array_append_val(world->trials->samples, sample);
}

static void run_batch(const struct world *world, unsigned round, const unsigned *hosts,
                      unsigned size)
{
    const struct fleet *fleet = world->fleet;
    double slowest = 1;
    for (unsigned i = 0; i < size; i++)
        slowest = MIN(slowest, world->speeds[hosts[i]]);
    const bool crashes = fleet->is_broken
                         || (fleet->breaks_in_round && round >= fleet->breaks_in_round)
                         || (fleet->symptom == SYMPTOM_CRASH
                             && (slowest < 1 || g_rand_double(world->random) < fleet->noise));
    const unsigned trial =
        trials_add(world->trials, round, crashes ? TRIAL_FAILED : TRIAL_DONE, hosts, size);
    /* As with HPL, a larger batch has a larger figure. */
    if (!crashes && fleet->symptom == SYMPTOM_SLOW_BATCH)
        measure(world, trial, NO_HOST, NO_HOST, slowest * size);
    for (unsigned i = 0; !crashes && fleet->symptom == SYMPTOM_SLOW_PAIRS && i < size; i++)
        for (unsigned k = i + 1; k < size; k++)
            measure(world, trial, hosts[i], hosts[k],
                    world->partners[hosts[i]] == hosts[k]
                        ? faulty_speed(world)
                        : MIN(world->speeds[hosts[i]], world->speeds[hosts[k]]));
}

static void run_first_round(const struct world *world)
{
    const struct fleet *fleet = world->fleet;
    const unsigned covered = batch_rule_covers(&fleet->rule, fleet->hosts);
    g_autofree unsigned *hosts = g_new0(unsigned, fleet->hosts);
    for (unsigned i = 0; i < fleet->hosts; i++)
        hosts[i] = i;
    for (unsigned from = 0; from < covered; from += (unsigned)fleet->rule.size)
        run_batch(world, 0, hosts + from, MIN((unsigned)fleet->rule.size, covered - from));
    world->trials->host_count = fleet->hosts;
}

static void run_retests(const struct world *world, const GPtrArray *batches, struct score *score)
{
    const struct batch_rule *rule = &world->fleet->rule;
    g_autofree bool *is_busy = g_new0(bool, world->fleet->hosts);
    score->rounds++;
    score->extra_runs += batches->len;
    for (unsigned i = 0; i < batches->len; i++) {
        const GArray *batch = batches->pdata[i];
        const unsigned *hosts = &g_array_index(batch, unsigned, 0);
        score->rules_broken += batch->len < rule->least || batch->len > rule->size
                               || (rule->is_even && batch->len % 2);
        for (unsigned k = 0; k < batch->len; k++) {
            score->rules_broken += is_busy[hosts[k]];
            is_busy[hosts[k]] = true;
        }
        run_batch(world, score->rounds, hosts, batch->len);
    }
}

static void mark_verdicts(const struct world *world, const struct verdicts *verdicts,
                          struct score *score)
{
    for (unsigned i = 0; i < world->fleet->hosts; i++) {
        const enum standing standing = verdicts->hosts[i].standing;
        const bool is_bad = world->speeds[i] < 1;
        score->bad += is_bad;
        score->found += is_bad && standing == STANDING_BAD;
        score->blamed_wrongly += !is_bad && standing == STANDING_BAD;
        score->cleared_wrongly += is_bad && standing == STANDING_GOOD;
        score->unsure += standing == STANDING_UNSURE;
    }
    for (unsigned i = 0; i < verdicts->links->len; i++) {
        const struct link_verdict *link = &g_array_index(verdicts->links, struct link_verdict, i);
        const bool is_bad = world->partners[link->a] == link->b;
        score->links_found += is_bad && link->standing == STANDING_BAD;
        score->links_blamed_wrongly += !is_bad && link->standing == STANDING_BAD;
    }
    score->blames_command = verdicts->has_only_failures || verdicts->has_broken_down;
}

struct score fleet_scan(const struct fleet *fleet)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(fleet->seed);
    g_autofree double *speeds = g_new(double, fleet->hosts);
    g_autofree unsigned *partners = g_new0(unsigned, fleet->hosts);
    SCOPED(trials) trials = trials_new();
    const struct world world = {fleet, random, speeds, partners, trials};
    const struct judge judge = {0.2, true, fleet->symptom == SYMPTOM_SLOW_PAIRS};
    if (fleet->symptom != SYMPTOM_CRASH)
        g_array_append_val(trials->judges, judge);
    plant_faults(&world);
    run_first_round(&world);
    g_autoptr(GArray) sizes = isolation_sizes(trial_at(trials, 0)->size,
                                              (unsigned)fleet->rule.least, fleet->rule.is_even);
    for (struct score score = {0};;) {
        SCOPED(verdicts) verdicts = verdicts_new(trials);
        g_autoptr(GPtrArray) batches = isolation_next_round(trials, verdicts, sizes, NULL);
        if (!batches->len) {
            mark_verdicts(&world, verdicts, &score);
            return score;
        }
        run_retests(&world, batches, &score);
    }
}
