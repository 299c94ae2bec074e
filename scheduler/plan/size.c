#include "scheduler/plan/size.h"

#include "scheduler/backends/hostlist.h"
#include "scheduler/plan/mentions.h"
#include "scheduler/plan/repeats.h"

static int64_t points_of(const struct planned_sweep *sweep)
{
    return grid_size(sweep->experiment->grid) * sweep->batches->len;
}

static bool fail_past(const struct planned_sweep *sweep, int limit, const char *what,
                      const char *advice, GError **error)
{
    return input_fail_at(error, sweep->experiment->keys->place,
                         "with '%s', the campaign is past the limit of %d %s; %s",
                         sweep->experiment->name, limit, what, advice);
}

bool size_add_sweep(struct extent *extent, const struct planned_sweep *sweep, GError **error)
{
    /* The first is the partition. */
    extent->hosts += MAX(1, (int64_t)json_array_size(json_object_get(sweep->hosts, "source"))) - 1;
    extent->batches += sweep->hosts ? sweep->batches->len : 0;
    extent->points += points_of(sweep);
    if (extent->hosts > MOST_HOSTS)
        return fail_past(sweep, MOST_HOSTS, "listed hosts", "split it", error);
    if (extent->batches > MOST_POOLS)
        return fail_past(sweep, MOST_POOLS, "host batches", "raise 'batch'", error);
    return extent->points <= MOST_RUNS
           || fail_past(sweep, MOST_RUNS, "points before 'where'", "split it", error);
}

static int64_t runs_beside(const struct plan *plan, struct store *store)
{
    g_autoptr(GHashTable) planned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < plan->sweeps->len; i++) {
        const struct planned_sweep *sweep = plan->sweeps->pdata[i];
        g_hash_table_add(planned, g_ascii_strdown(sweep->experiment->name, -1));
    }
    int64_t runs = 0;
    SQL_EACH (row, store,
              "SELECT sweep.id, tag.name = ?, lower(experiment.name) FROM sweep"
              " JOIN tag ON tag.id = tag JOIN experiment ON experiment.id = experiment",
              plan->tag)
        if (!cursor_integer(&row, 1)
            || !(plan->has_all_experiments || g_hash_table_contains(planned, cursor_text(&row, 2))))
            runs += SQL_NUMBER(store, "SELECT count(*) FROM run WHERE sweep = ?",
                               cursor_integer(&row, 0));
    return runs;
}

/* Its runs if `where` kept every point; -1 if `repeats` takes a point to tell. */
static int64_t most_runs_of(const struct plan *plan, const struct planned_sweep *sweep)
{
    const struct experiment *experiment = sweep->experiment;
    const struct node *most = repeats_most_node(experiment->keys);
    g_autoptr(json_t) named = json_object();
    script_pick_named(most ? most->text : "", experiment->parameters, named);
    const struct bindings vars = bindings_of(NULL, NULL, plan->spec->vars);
    int64_t least;
    int64_t repeats;
    return !json_object_size(named)
                   && repeats_count(experiment->keys, &vars, &least, &repeats, NULL)
               ? points_of(sweep) * repeats
               : -1;
}

bool size_check_runs(struct plan *plan, struct store *store, GError **error)
{
    const int64_t stored = store ? runs_beside(plan, store) : 0;
    const char *advice = stored ? "that counts its stored runs, so give another --dir" : "split it";
    g_autoptr(GPtrArray) to_count = g_ptr_array_new();
    int64_t runs = stored;
    int64_t runs_in_doubt = 0;
    for (unsigned i = 0; i < plan->sweeps->len; i++) {
        struct planned_sweep *sweep = plan->sweeps->pdata[i];
        const int64_t most = most_runs_of(plan, sweep);
        if (most < 0 || sweep->experiment->where) {
            g_ptr_array_add(to_count, sweep);
            runs_in_doubt += most < 0 ? MOST_RUNS + 1 : most;
        } else if ((runs += most) > MOST_RUNS) {
            return fail_past(sweep, MOST_RUNS, "runs", advice, error);
        }
    }
    /* Counting takes time, and is needed only where the bound is past the limit. */
    for (unsigned i = 0; runs + runs_in_doubt > MOST_RUNS && i < to_count->len; i++) {
        int64_t own;
        if (!plan_count(plan, to_count->pdata[i], MOST_RUNS - runs, &own, error))
            return false;
        if ((runs += own) > MOST_RUNS)
            return fail_past(to_count->pdata[i], MOST_RUNS, "runs", advice, error);
    }
    return true;
}
