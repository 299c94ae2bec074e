/* Choosing a spec's experiments and their hosts; expand.c makes the runs. */
#include "scheduler/plan/plan.h"

#include "scheduler/plan/inputs.h"
#include "scheduler/plan/judging.h"
#include "scheduler/plan/lint.h"
#include "scheduler/plan/needs.h"
#include "scheduler/plan/size.h"

static void sweep_free(void *data)
{
    struct planned_sweep *sweep = data;
    json_decref(sweep->hosts);
    json_decref(sweep->judging);
    g_ptr_array_unref(sweep->batches);
    g_ptr_array_unref(sweep->demands);
    g_free(sweep);
}

void plan_note(struct plan *plan, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(plan->notes, note, g_str_equal, NULL))
        g_ptr_array_add(plan->notes, g_steal_pointer(&note));
}

static bool add_batches(struct plan *plan, struct planned_sweep *sweep, struct store *store,
                        bool will_submit, GError **error)
{
    if (!node_get(sweep->experiment->keys, "hosts")) {
        g_ptr_array_add(sweep->batches, NULL);
        return true;
    }
    const struct settings_request of_sweep = {.spec = plan->spec,
                                              .experiment = sweep->experiment,
                                              .usual_scheduler = plan->usual_scheduler};
    const struct backend *backend = settings_backend(&of_sweep, error);
    g_autoptr(json_t) frozen = NULL;
    bool has_started = false;
    if (store) {
        SQL_EACH (
            row, store,
            "SELECT hosts, EXISTS (SELECT 1 FROM run WHERE sweep = sweep.id AND attempts)"
            " FROM sweep JOIN tag ON tag.id = tag JOIN experiment ON experiment.id = experiment"
            " WHERE tag.name = ? AND experiment.name = ?",
            plan->tag, sweep->experiment->name) {
            frozen = cursor_json(&row, 0);
            has_started = cursor_integer(&row, 1);
        }
    }
    const struct batch_request request = {
        plan->spec, sweep->experiment, sweep->source, backend,
        frozen,     !has_started,      will_submit,   plan->notes};
    return backend && (sweep->hosts = batches_make(&request, &sweep->rule, sweep->batches, error))
           && (sweep->judging = judging_read(plan->spec, sweep->experiment, &sweep->rule, error));
}

static bool knows_names(const struct plan *plan, const struct experiment *experiment,
                        GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    json_list_keys(experiment->parameters, names);
    json_list_keys(plan->spec->vars, names);
    static const char *const of_run[] = {"experiment", "repeat", "run_id", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(of_run); i++)
        g_ptr_array_add(names, (char *)of_run[i]);
    return expression_check_names(plan->where, (const char *const *)names->pdata, NULL, error);
}

static void mark_needed(const struct spec *spec, const struct experiment *experiment,
                        GHashTable *planned)
{
    if (!g_hash_table_add(planned, experiment->name))
        return;
    const char *name;
    json_t *unused;
    json_object_foreach (experiment->needs, name, unused)
        mark_needed(spec, spec_find_experiment(spec, name), planned);
}

/* Its runs are not known yet, so it takes the whole of each experiment that it waits for. */
static void select_forerunners(const struct spec *spec, const struct experiment *experiment,
                               GHashTable *selected)
{
    const struct experiment *source = judging_source(spec, experiment);
    if (!g_hash_table_add(selected, experiment->name) || !source)
        return;
    select_forerunners(spec, source, selected);
    const char *name;
    json_t *unused;
    json_object_foreach (experiment->needs, name, unused)
        select_forerunners(spec, spec_find_experiment(spec, name), selected);
}

static bool choose_sweeps(struct plan *plan, const struct selector *selector, GError **error)
{
    const struct spec *spec = plan->spec;
    for (char **name = selector->experiments; name && *name; name++)
        if (!spec_require_experiment(spec, *name, (struct place){0}, error))
            return false;
    g_autoptr(GError) first_unknown = NULL;
    if (selector->where)
        plan->where = expression_new(selector->where, NULL, &first_unknown);
    g_autoptr(GHashTable) selected = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) planned = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < spec->experiments->len; i++) {
        const struct experiment *experiment = spec->experiments->pdata[i];
        if ((!selector->experiments
             || g_strv_contains((const char *const *)selector->experiments, experiment->name))
            && (!selector->where
                || (plan->where
                    && knows_names(plan, experiment, first_unknown ? NULL : &first_unknown))))
            select_forerunners(spec, experiment, selected);
    }
    g_autoptr(GList) names = g_hash_table_get_keys(selected);
    for (const GList *name = names; name; name = name->next)
        mark_needed(spec, spec_find_experiment(spec, name->data), planned);
    for (unsigned i = 0; i < spec->experiments->len; i++) {
        const struct experiment *experiment = spec->experiments->pdata[i];
        if (!g_hash_table_contains(planned, experiment->name))
            continue;
        struct planned_sweep *sweep = g_new(struct planned_sweep, 1);
        *sweep =
            (struct planned_sweep){.experiment = experiment,
                                   .position = i,
                                   .batches = g_ptr_array_new_with_free_func(g_free),
                                   .source = judging_source(spec, experiment),
                                   .is_selected = g_hash_table_contains(selected, experiment->name),
                                   .demands = demand_list_new()};
        g_ptr_array_add(plan->sweeps, sweep);
    }
    if (plan->sweeps->len)
        return true;
    g_propagate_error(error, g_steal_pointer(&first_unknown));
    return input_locate(error, (struct place){"--where", 0, 0});
}

bool plan_has_whole(const struct plan *plan, const struct planned_sweep *sweep)
{
    return sweep->is_selected && !plan->where;
}

struct planned_sweep *plan_sweep_of(const struct plan *plan, const struct experiment *experiment)
{
    for (unsigned i = 0; i < plan->sweeps->len; i++)
        if (((struct planned_sweep *)plan->sweeps->pdata[i])->experiment == experiment)
            return plan->sweeps->pdata[i];
    return NULL;
}

struct plan *plan_new(const struct spec *spec, const struct selector *selector, struct store *store,
                      bool will_submit, GError **error)
{
    SCOPED(plan) plan = g_new(struct plan, 1);
    *plan = (struct plan){.spec = spec,
                          .tag = selector->tag,
                          .sweeps = g_ptr_array_new_with_free_func(sweep_free),
                          .has_all_experiments = !selector->experiments && !selector->where,
                          .digests = input_digests_new(),
                          .notes = g_ptr_array_new_with_free_func(g_free)};
    if (store)
        plan->usual_scheduler = SQL_STRING(
            store, "SELECT scheduler FROM tag ORDER BY is_imported, name = ? DESC, submitted DESC",
            plan->tag);
    if (store && SQL_NUMBER(store, "SELECT is_imported FROM tag WHERE name = ?", plan->tag)) {
        input_fail(error, "the tag '%s' holds imported logs; give another --tag", plan->tag);
        return NULL;
    }
    if (!judging_check_sources(spec, error) || !choose_sweeps(plan, selector, error))
        return NULL;
    struct extent extent = {0};
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < plan->sweeps->len; i++) {
        struct planned_sweep *sweep = plan->sweeps->pdata[i];
        if (!lint_experiment(spec, sweep->experiment, warnings, error)
            || !add_batches(plan, sweep, store, will_submit, error)
            || !size_add_sweep(&extent, sweep, error))
            return NULL;
    }
    if (!size_check_runs(plan, store, error))
        return NULL;
    for (unsigned i = 0; i < warnings->len; i++)
        plan_note(plan, "%s", (const char *)warnings->pdata[i]);
    return needs_trace(plan, error) && (!store || store_ok(store, error)) ? g_steal_pointer(&plan)
                                                                          : NULL;
}

void plan_free(struct plan *plan)
{
    if (plan->where)
        expression_free(plan->where);
    g_ptr_array_unref(plan->sweeps);
    g_ptr_array_unref(plan->notes);
    g_hash_table_unref(plan->digests);
    g_free(plan->usual_scheduler);
    g_free(plan);
}
