#include "scheduler/control/moulds.h"

#include "db/analysis/isolation.h"
#include "scheduler/control/forecast.h"
#include "scheduler/plan/judging.h"
#include "scheduler/plan/needs.h"

enum { MOST_MOULDED_RUNS = 100000, MOST_MOULDED_MIB = 64 };

struct moulder {
    struct run_visitor visitor;
    struct plan plan;
    const struct planned_sweep *sweep;
    bool will_submit;
    json_t *stored;
    json_t *numbers;        /* text -> its place in "texts" */
    GArray *node_seconds;   /* by size: of one batch, with all attempts */
    struct forecast *first; /* which has asked the scheduler */
    int64_t total;
    size_t bytes;

    json_t *runs;
    GPtrArray *pools; /* beside the runs */
    struct forecast *forecast;
    int64_t most_tries;
};

json_t *moulds_of_size(const json_t *stored, unsigned size)
{
    g_autofree char *key = g_strdup_printf("%u", size);
    return json_object_get(json_object_get(stored, "sizes"), key);
}

static int64_t number_text(struct moulder *moulder, const char *text)
{
    json_t *texts = json_object_get(moulder->stored, "texts");
    if (!json_object_get(moulder->numbers, text)) {
        json_object_set_new(moulder->numbers, text,
                            json_integer((json_int_t)json_array_size(texts)));
        json_array_append_new(texts, json_string(text));
        moulder->bytes += strlen(text);
    }
    return json_integer_at(moulder->numbers, text);
}

static bool is_past_limit(const struct moulder *moulder)
{
    return moulder->total > MOST_MOULDED_RUNS || moulder->bytes > (size_t)MOST_MOULDED_MIB << 20;
}

static bool mould_run(struct run_visitor *visitor, const struct planned_run *run, GError **error)
{
    struct moulder *moulder = (struct moulder *)visitor;
    const struct settings *settings = run->settings;
    moulder->total++;
    if (is_past_limit(moulder))
        return input_fail_at(
            error, node_get(run->sweep->experiment->keys, "hosts")->place,
            "with 'isolate' or 'good', one batch of each size is past the limit of %d runs "
            "or %d MiB; shrink the grid, or raise 'min_batch'",
            MOST_MOULDED_RUNS, MOST_MOULDED_MIB);
    json_t *mould = json_pack("{sO}", "parameters", run->parameters);
    json_put_integer(mould, "position", run->position);
    json_put_integer(mould, "repeat", run->repeat);
    json_put_integer(mould, "kin", run->kin);
    json_put_integer(mould, "recipe", number_text(moulder, settings->recipe));
    json_put_integer(mould, "seconds", settings->seconds);
    json_put_integer(mould, "tries", settings->tries);
    json_put_text(mould, "ladder", settings->ladder);
    json_put_text(mould, "captures", run->captures);
    json_array_append_new(moulder->runs, mould);
    forecast_add(moulder->forecast, run, true);
    g_ptr_array_add(moulder->pools, g_hash_table_lookup(moulder->forecast->by_allocation,
                                                        settings->allocation_text));
    moulder->most_tries = MAX(moulder->most_tries, settings->tries);
    return true;
}

static void add_pool_terms(struct moulder *moulder)
{
    size_t index;
    json_t *mould;
    json_array_foreach (moulder->runs, index, mould) {
        const struct pool_forecast *pool = moulder->pools->pdata[index];
        g_autoptr(json_t) allocation = json_copy(pool->allocation);
        json_object_del(allocation, "hosts");
        g_autofree char *text = json_text(allocation);
        json_put_integer(mould, "allocation", number_text(moulder, text));
        json_put_integer(mould, "max_jobs", pool->max_jobs);
        json_put_integer(mould, "poll_seconds", pool->poll_seconds);
        json_put_integer(mould, "partition_seconds", pool->partition_seconds);
        json_put_integer(mould, "has_hooks", pool->work.has_hooks);
    }
}

static char *stand_in_hosts(unsigned size)
{
    GString *hosts = g_string_new("h");
    for (unsigned i = 1; i < size; i++)
        g_string_append(hosts, ",h");
    return g_string_free(hosts, FALSE);
}

static bool add_size(struct moulder *moulder, unsigned size, GError **error)
{
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(batches, stand_in_hosts(size));
    g_autoptr(GPtrArray) demands = demand_list_new();
    struct planned_sweep sweep = *moulder->sweep;
    sweep.batches = batches;
    sweep.demands = demands;
    sweep.is_mould = true;
    g_autoptr(json_t) runs = json_array();
    g_autoptr(GPtrArray) pools = g_ptr_array_new();
    moulder->runs = runs;
    moulder->pools = pools;
    moulder->forecast = forecast_new();
    const bool is_made =
        plan_expand(&moulder->plan, &sweep, &moulder->visitor, error)
        && (!moulder->will_submit || forecast_check(moulder->forecast, moulder->first, error));
    if (is_made) {
        g_autofree char *key = g_strdup_printf("%u", size);
        add_pool_terms(moulder);
        json_object_set(json_object_get(moulder->stored, "sizes"), key, runs);
        g_array_index(moulder->node_seconds, double, size) =
            forecast_cost(moulder->forecast).node_seconds * (double)moulder->most_tries;
    }
    if (moulder->first)
        forecast_free(moulder->forecast);
    else
        moulder->first = moulder->forecast;
    return is_made;
}

/* A size below the largest is passed over if the spec can't have it, as with a fixed `ranks`. */
static bool add_sizes(struct moulder *moulder, const GArray *sizes, GError **error)
{
    for (unsigned i = 0; i < sizes->len; i++) {
        g_autoptr(GError) fault = NULL;
        if (!add_size(moulder, g_array_index(sizes, unsigned, i), &fault)
            && (!i || fault->domain != INPUT_ERROR || is_past_limit(moulder))) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
    }
    return true;
}

/* In one round, no host is in two batches, apart from those that fill up the last. */
static struct ceiling find_ceiling(const struct moulder *moulder, const GArray *sizes,
                                   unsigned hosts, unsigned rounds, bool rounds_up)
{
    struct ceiling ceiling = {.rounds = rounds};
    for (unsigned i = 0; i < sizes->len; i++) {
        const unsigned size = g_array_index(sizes, unsigned, i);
        const int64_t batches = (int64_t)rounds * ((hosts + (rounds_up ? size - 1 : 0)) / size);
        const int64_t runs =
            batches * (int64_t)json_array_size(moulds_of_size(moulder->stored, size));
        const double node_seconds =
            (double)batches * g_array_index(moulder->node_seconds, double, size);
        ceiling.runs = MAX(ceiling.runs, runs);
        ceiling.node_seconds =
            runs ? MAX(ceiling.node_seconds, node_seconds) : ceiling.node_seconds;
    }
    return ceiling;
}

/* 0 where they can't be listed. */
static unsigned most_hosts(const struct plan *plan, const struct planned_sweep *sweep)
{
    const size_t count = json_array_size(json_object_get(sweep->hosts, "hosts"));
    const struct planned_sweep *source = plan_sweep_of(plan, sweep->source);
    return count || !source ? (unsigned)count : most_hosts(plan, source);
}

static GArray *all_sizes(const struct batch_rule *rule, unsigned largest)
{
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned size = largest; size >= rule->least; size -= rule->is_even ? 2 : 1)
        g_array_append_val(sizes, size);
    return sizes;
}

struct moulds *moulds_make(const struct plan *plan, const struct planned_sweep *sweep,
                           bool will_submit, GError **error)
{
    SCOPED(moulds) moulds = g_new0(struct moulds, 1);
    const bool awaits_hosts = sweep->source && !sweep->batches->len;
    const bool isolates = judging_flag(sweep->judging, "isolate");
    if (!sweep->is_selected || !(awaits_hosts || (isolates && sweep->batches->len)))
        return g_steal_pointer(&moulds);
    const unsigned hosts = most_hosts(plan, sweep);
    const unsigned covered = batch_rule_covers(&sweep->rule, hosts);
    const unsigned largest =
        MIN((unsigned)sweep->rule.size, MAX((unsigned)sweep->rule.least, covered));
    g_autoptr(GArray) sizes = awaits_hosts ? all_sizes(&sweep->rule, largest)
                                           : judging_retest_sizes(sweep->judging, largest);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_t) numbers = json_object();
    g_autoptr(GArray) node_seconds = g_array_new(FALSE, TRUE, sizeof(double));
    moulds->stored =
        json_pack("{s[]sbs{}}", "texts", "is_shuffled", sweep->experiment->is_shuffled, "sizes");
    struct moulder moulder = {.visitor = {.visit = mould_run},
                              .plan = *plan,
                              .sweep = sweep,
                              .will_submit = will_submit,
                              .stored = moulds->stored,
                              .numbers = numbers,
                              .node_seconds = g_array_set_size(node_seconds, largest + 2)};
    moulder.plan.notes = notes;
    /* Retests follow whichever points the tag has, though an earlier `submit` chose some. */
    moulder.plan.where = awaits_hosts ? plan->where : NULL;
    const bool is_made = add_sizes(&moulder, sizes, error);
    forecast_free(moulder.first);
    if (!is_made)
        return NULL;
    g_autoptr(GArray) own_size = g_array_new(FALSE, FALSE, sizeof(unsigned));
    g_array_append_val(own_size, largest);
    if (awaits_hosts)
        moulds->awaited = find_ceiling(&moulder, own_size, hosts, 1, true);
    if (isolates)
        moulds->retests =
            find_ceiling(&moulder, sizes, hosts, isolation_most_rounds(largest), false);
    return g_steal_pointer(&moulds);
}

void moulds_free(struct moulds *moulds)
{
    json_decref(moulds->stored);
    g_free(moulds);
}

GArray *moulds_retest_sizes(const json_t *stored, const json_t *judging, unsigned largest)
{
    GArray *sizes = judging_retest_sizes(judging, largest);
    const size_t whole = json_array_size(moulds_of_size(stored, largest));
    for (unsigned i = sizes->len; i-- > 0;)
        if (!whole
            || json_array_size(moulds_of_size(stored, g_array_index(sizes, unsigned, i))) < whole)
            g_array_remove_index(sizes, i);
    return sizes;
}
