#include "db/analysis/verdict_losses.h"

#include "db/analysis/statistics.h"

#include <math.h>

/* Where a ratio means nothing, as when one side is zero. */
static const double BOUNDLESS = 20;

double lower_quantile(GArray *values, double share)
{
    sort_values((double *)values->data, values->len);
    return g_array_index(values, double, (unsigned)(share * (values->len - 1)));
}

double loss_tolerated(const struct judge *judge)
{
    return judge->is_higher_better ? -log1p(-judge->tolerance) : log1p(judge->tolerance);
}

double loss_as_deviation(const struct judge *judge, double amount)
{
    return expm1(judge->is_higher_better ? -amount : amount);
}

static int compare_samples(const void *left_data, const void *right_data)
{
    const struct sample *left = left_data;
    const struct sample *right = right_data;
    RETURN_IF_UNEQUAL(left->judge, right->judge);
    RETURN_IF_UNEQUAL(left->series, right->series);
    RETURN_IF_UNEQUAL(left->trial, right->trial);
    RETURN_IF_UNEQUAL(left->a, right->a);
    RETURN_IF_UNEQUAL(left->b, right->b);
    return 0;
}

/* Sorted, with repeats averaged, and with signs such that lower is better. */
static GArray *average_costs(const struct trials *trials)
{
    GArray *costs = g_array_new(FALSE, FALSE, sizeof(struct sample));
    g_array_append_vals(costs, trials->samples->data, trials->samples->len);
    g_array_sort(costs, compare_samples);
    struct sample *all = (struct sample *)costs->data;
    unsigned kept = 0;
    for (unsigned from = 0, to; from < costs->len; from = to) {
        double sum = 0;
        for (to = from; to < costs->len && !compare_samples(&all[from], &all[to]); to++)
            sum += all[to].value;
        all[kept] = all[from];
        all[kept++].value =
            (judge_at(trials, all[from].judge)->is_higher_better ? -sum : sum) / (to - from);
    }
    return g_array_set_size(costs, kept);
}

static void add_loss(GArray *losses, const struct sample *cost, double median)
{
    const double size = cost->value == median      ? 0
                        : cost->value * median > 0 ? fabs(log(cost->value / median))
                                                   : BOUNDLESS;
    const struct loss loss = {cost->trial, MIN(cost->a, cost->b), MAX(cost->a, cost->b),
                              cost->judge, cost->value > median ? size : -size};
    g_array_append_val(losses, loss);
}

struct entry {
    unsigned group;
    unsigned round;
    double value;
    const struct sample *cost;
};

static int compare_entries(const void *left_data, const void *right_data)
{
    const struct entry *left = left_data;
    const struct entry *right = right_data;
    RETURN_IF_UNEQUAL(left->group, right->group);
    RETURN_IF_UNEQUAL(left->round, right->round);
    RETURN_IF_UNEQUAL(left->value, right->value);
    return 0;
}

/* Where the sorted entries of that one's group and round end. */
static unsigned end_of_run(const GArray *entries, unsigned from)
{
    const struct entry *all = (const struct entry *)entries->data;
    unsigned to = from;
    while (to < entries->len && all[to].group == all[from].group
           && all[to].round == all[from].round)
        to++;
    return to;
}

static double middle_of(const GArray *entries, unsigned from, unsigned to)
{
    return g_array_index(entries, struct entry, (from + to - 1) / 2).value;
}

/*
 * The median of one retest's links between sound hosts, if that is worse than the fleet's: what
 * slows them all says nothing of the suspect among them.
 */
static double retest_median(const struct sample *costs, unsigned count, const bool *is_sound,
                            double of_fleet)
{
    /* Those of four hosts, so that one which has gone bad since cannot set the median. */
    enum { FEWEST_LINKS = 6 };
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (unsigned i = 0; i < count; i++)
        if (is_sound[costs[i].a] && is_sound[costs[i].b])
            g_array_append_val(values, costs[i].value);
    return values->len < FEWEST_LINKS ? of_fleet : fmax(of_fleet, lower_quantile(values, 0.5));
}

/*
 * One bad host in four spoils half of the pairs, so the median is of each host's own median.
 * Retests are full of suspects, so only the earliest round counts.
 */
static void compare_pairs(const struct trials *trials, const struct sample *costs, unsigned count,
                          GArray *losses)
{
    const unsigned round = trial_at(trials, costs->trial)->round;
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(struct entry));
    for (unsigned i = 0; i < count && trial_at(trials, costs[i].trial)->round == round; i++) {
        const struct entry both[] = {{.group = costs[i].a, .value = costs[i].value},
                                     {.group = costs[i].b, .value = costs[i].value}};
        g_array_append_vals(ends, both, 2);
    }
    g_array_sort(ends, compare_entries);
    g_autoptr(GArray) of_hosts = g_array_new(FALSE, FALSE, sizeof(double));
    for (unsigned from = 0, to; from < ends->len; from = to) {
        const double middle = middle_of(ends, from, to = end_of_run(ends, from));
        g_array_append_val(of_hosts, middle);
    }
    const double median = lower_quantile(of_hosts, 0.5);
    const double tolerance = judge_at(trials, costs->judge)->tolerance;
    g_autofree bool *is_sound = g_new0(bool, trials->host_count);
    for (unsigned from = 0, to; from < ends->len; from = to)
        is_sound[g_array_index(ends, struct entry, from).group] =
            middle_of(ends, from, to = end_of_run(ends, from)) <= median + fabs(median) * tolerance;
    for (unsigned from = 0, to = 0; from < count; from = to) {
        while (to < count && costs[to].trial == costs[from].trial)
            to++;
        const double own = trial_at(trials, costs[from].trial)->round == round
                               ? median
                               : retest_median(&costs[from], to - from, is_sound, median);
        for (unsigned i = from; i < to; i++)
            add_loss(losses, &costs[i], own);
    }
}

/* Each size has a median of its own, from the earliest round that had two such batches. */
static void compare_batches(const struct trials *trials, const struct sample *costs, unsigned count,
                            GArray *losses)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    for (unsigned i = 0; i < count; i++) {
        const struct trial *trial = trial_at(trials, costs[i].trial);
        const struct entry entry = {trial->size, trial->round, costs[i].value, &costs[i]};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    const struct entry *all = (const struct entry *)entries->data;
    for (unsigned from = 0, to, first = 0; from < count; from = to) {
        first = all[first].group == all[from].group ? first : from;
        if ((to = end_of_run(entries, from)) - from < 2)
            continue;
        const double median = middle_of(entries, from, to);
        for (to = first; to < count && all[to].group == all[first].group; to++)
            add_loss(losses, all[to].cost, median);
    }
}

static int compare_losses(const void *left_data, const void *right_data)
{
    const struct loss *left = left_data;
    const struct loss *right = right_data;
    RETURN_IF_UNEQUAL(left->trial, right->trial);
    RETURN_IF_UNEQUAL(left->a, right->a);
    RETURN_IF_UNEQUAL(left->b, right->b);
    RETURN_IF_UNEQUAL(left->judge, right->judge);
    return 0;
}

static GArray *keep_worst(GArray *losses)
{
    g_array_sort(losses, compare_losses);
    struct loss *all = (struct loss *)losses->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < losses->len; i++) {
        if (kept && !compare_losses(&all[kept - 1], &all[i]))
            all[kept - 1].amount = MAX(all[kept - 1].amount, all[i].amount);
        else
            all[kept++] = all[i];
    }
    return g_array_set_size(losses, kept);
}

GArray *losses_find(const struct trials *trials)
{
    g_autoptr(GArray) costs = average_costs(trials);
    const struct sample *all = (const struct sample *)costs->data;
    GArray *losses = g_array_new(FALSE, FALSE, sizeof(struct loss));
    for (unsigned from = 0, to = 0; from < costs->len; from = to) {
        while (to < costs->len && all[to].judge == all[from].judge
               && all[to].series == all[from].series)
            to++;
        if (judge_at(trials, all[from].judge)->is_of_pairs)
            compare_pairs(trials, &all[from], to - from, losses);
        else
            compare_batches(trials, &all[from], to - from, losses);
    }
    return keep_worst(losses);
}
