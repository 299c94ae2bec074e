/* From a sweep's grid to its runs: batches, `let`, `where`, settings and repeats. */
#include "scheduler/plan/needs.h"
#include "scheduler/plan/pairing.h"
#include "scheduler/plan/reading.h"
#include "scheduler/plan/repeats.h"
#include "scheduler/plan/script.h"
#include "scheduler/worker/protocol.h"

#include <inttypes.h>

enum { MOST_CACHED_SETTINGS = 4096, MOST_REMEMBERED_PATHS = 100000 };

struct expansion {
    struct plan *plan;
    const struct planned_sweep *sweep;
    const struct experiment *experiment;
    struct run_visitor *visitor;
    json_t *deciding; /* the parameters on which the settings depend */
    GHashTable *settings;
    GPtrArray *file_sources;
    GHashTable *paths; /* of the files that runs so far are read from */
    int64_t position;
    int64_t runs;
    int64_t lone_batch; /* see struct settings_request */
    struct pairing *pairing;
};

static struct settings_request request_for(const struct expansion *expansion, json_t *parameters,
                                           const char *hosts)
{
    return (struct settings_request){expansion->plan->spec,
                                     expansion->experiment,
                                     parameters,
                                     hosts,
                                     expansion->plan->usual_scheduler,
                                     expansion->plan->digests,
                                     expansion->lone_batch};
}

static bool fail_at_point(json_t *parameters, const struct node *node, GError **error)
{
    g_autofree char *point = json_text(parameters);
    g_prefix_error(error, "at the point %s: ", point);
    return input_locate(error, node->place);
}

/* Sets NP only for an expression that uses it, as it may depend on a `let` still to come. */
static bool prepare_batch(const struct expansion *expansion, const struct expression *expression,
                          const struct bindings *scope, const char *hosts, GError **error)
{
    const char *name;
    for (unsigned i = 0; hosts && (name = expression_name(expression, i)); i++) {
        if (g_str_equal(name, "NODES"))
            json_put_digits(scope->run, name, hosts_count(hosts));
        if (!g_str_equal(name, "NP"))
            continue;
        const struct settings_request request = request_for(expansion, scope->parameters, hosts);
        const int64_t ranks = settings_ranks(&request, error);
        if (!ranks)
            return false;
        json_put_digits(scope->run, name, ranks);
    }
    return true;
}

static bool derive_point(const struct expansion *expansion, json_t *parameters, const char *hosts,
                         bool *is_kept, GError **error)
{
    const struct experiment *experiment = expansion->experiment;
    g_autoptr(json_t) batch = hosts ? json_object() : NULL;
    const struct bindings scope = bindings_of(batch, parameters, expansion->plan->spec->vars);
    const struct node *lets = node_get(experiment->keys, "let");
    for (unsigned i = 0; i < experiment->lets->len; i++) {
        if (!prepare_batch(expansion, experiment->lets->pdata[i], &scope, hosts, error))
            return false;
        g_autofree char *value = expression_value(experiment->lets->pdata[i], &scope.scope, error);
        if (!value)
            return fail_at_point(parameters, node_item(lets, i), error);
        json_put_text(parameters, node_key(lets, i)->text, value);
    }
    *is_kept = true;
    return !experiment->where
           || (prepare_batch(expansion, experiment->where, &scope, hosts, error)
               && (expression_test(experiment->where, &scope.scope, is_kept, error)
                   || fail_at_point(parameters, node_get(experiment->keys, "where"), error)));
}

static const struct settings *settings_for(struct expansion *expansion, json_t *parameters,
                                           const char *hosts, GError **error)
{
    g_autoptr(GString) key = g_string_new(hosts);
    if (expansion->lone_batch)
        g_string_append_printf(key, "\xff%" PRId64, expansion->lone_batch);
    const char *name;
    json_t *unused;
    json_object_foreach (expansion->deciding, name, unused)
        g_string_append(g_string_append_c(key, '\xff'), json_text_at(parameters, name));
    struct settings *settings = g_hash_table_lookup(expansion->settings, key->str);
    const struct settings_request request = request_for(expansion, parameters, hosts);
    if (settings || !(settings = settings_new(&request, error)))
        return settings;
    g_hash_table_insert(expansion->settings, g_strdup(key->str), settings);
    if (!settings->backend->command && !hosts && json_integer_at(settings->allocation, "nodes") > 1)
        plan_note(expansion->plan, "without a scheduler, all ranks run on this machine");
    return settings;
}

static void warn_if_shared(struct expansion *expansion, const struct planned_run *run,
                           const struct node *source, const char *path)
{
    if (g_str_has_prefix(path, CAPTURE_IN_RUN_DIR)
        || (run->settings->max_jobs == 1 && allocation_slots(run->settings->allocation) == 1))
        return;
    const char *other = g_hash_table_lookup(expansion->paths, path);
    if (other && !g_str_equal(other, run->name)) {
        g_autofree char *place = place_prefix(source->place);
        plan_note(expansion->plan,
                  "%swarning: runs that may go at the same time are read from the same file; "
                  "write it in $RUN_DIR",
                  place);
    } else if (g_hash_table_size(expansion->paths) < MOST_REMEMBERED_PATHS) {
        g_hash_table_insert(expansion->paths, g_strdup(path), g_strdup(run->name));
    }
}

static char *list_captures(struct expansion *expansion, const struct planned_run *run,
                           GError **error)
{
    if (!expansion->file_sources->len)
        return g_strdup("{}");
    g_autoptr(json_t) captures = json_object();
    g_autoptr(json_t) of_run = json_pack("{ssss}", "RUN_DIR", "$RUN_DIR", "RUN_ID", run->name);
    json_put_digits(of_run, "REPEAT", run->repeat);
    json_put_digits(of_run, "BATCH", run->batch);
    if (expansion->sweep->is_mould) {
        json_put_text(of_run, "RUN_ID", HOLE_FOR_RUN_ID);
        json_put_text(of_run, "BATCH", HOLE_FOR_BATCH);
    } else if (!run->repeat) {
        json_put_text(of_run, "RUN_ID", HOLE_FOR_RUN_ID);
        json_put_text(of_run, "REPEAT", HOLE_FOR_REPEAT);
    }
    const struct bindings scope = bindings_of(of_run, run->parameters, expansion->plan->spec->vars);
    for (unsigned i = 0; i < expansion->file_sources->len; i++) {
        const struct node *source = expansion->file_sources->pdata[i];
        g_autofree char *path = value_text(source, &scope, error);
        if (!path)
            return NULL;
        json_put_text(captures, source->text, path);
        if (run->repeat)
            warn_if_shared(expansion, run, source, path);
    }
    return json_text(captures);
}

static bool is_selected(const struct expansion *expansion, const struct planned_run *run,
                        bool *holds, GError **error)
{
    g_autoptr(json_t) of_run =
        json_pack("{ssss}", "experiment", expansion->experiment->name, "run_id", run->name);
    json_put_digits(of_run, "repeat", run->repeat);
    const struct bindings scope = bindings_of(of_run, run->parameters, expansion->plan->spec->vars);
    return expression_test(expansion->plan->where, &scope.scope, holds, error)
           || input_locate(error, (struct place){"--where", 0, 0});
}

static bool offer_run(struct expansion *expansion, struct planned_run run, GError **error)
{
    plan_name_run(&run, expansion->plan->tag, expansion->experiment->name,
                  expansion->experiment->is_shuffled);
    bool holds = expansion->sweep->is_selected;
    if (holds && expansion->plan->where && !is_selected(expansion, &run, &holds, error))
        return false;
    holds |= demands_meet(expansion->sweep->demands, run.parameters);
    g_autofree char *captures = holds ? list_captures(expansion, &run, error) : NULL;
    run.captures = captures;
    return !holds || (captures && expansion->visitor->visit(expansion->visitor, &run, error));
}

static void clear_run(void *run)
{
    json_decref(((struct planned_run *)run)->parameters);
    g_free(((struct planned_run *)run)->series.captures);
}

/* A series goes by what its repeat 0 would be. */
static bool describe_series(struct expansion *expansion, struct planned_run *run, GError **error)
{
    if (!expansion->experiment->goal.metric)
        return true;
    plan_name_run(run, expansion->plan->tag, expansion->experiment->name, false);
    memcpy(run->series.name, run->name, sizeof run->name);
    run->series.family = run->cohort;
    return (run->series.captures = list_captures(expansion, run, error)) != NULL;
}

static int64_t repeats_of(const struct expansion *expansion, const struct planned_run *run)
{
    return expansion->visitor->takes_spares ? run->settings->most_repeats : run->settings->repeats;
}

static bool expand_point(struct expansion *expansion, json_t *point, GError **error)
{
    if (g_hash_table_size(expansion->settings) > MOST_CACHED_SETTINGS)
        g_hash_table_remove_all(expansion->settings);
    /* The first repeat on each batch. */
    g_autoptr(GArray) firsts = g_array_new(FALSE, FALSE, sizeof(struct planned_run));
    g_array_set_clear_func(firsts, clear_run);
    int64_t most_repeats = 0;
    for (unsigned i = 0; i < expansion->sweep->batches->len; i++) {
        g_autoptr(json_t) parameters = json_copy(point);
        struct planned_run run = {.sweep = expansion->sweep,
                                  .hosts = expansion->sweep->batches->pdata[i],
                                  .position = expansion->position,
                                  .batch = i + 1};
        expansion->lone_batch = expansion->sweep->keeps_batches_apart ? run.batch : 0;
        bool is_kept = false;
        if (!derive_point(expansion, parameters, run.hosts, &is_kept, error)
            || (is_kept && !(run.settings = settings_for(expansion, parameters, run.hosts, error))))
            return false;
        if (!is_kept)
            continue;
        run.parameters = parameters;
        if (!pairing_add(expansion->pairing, &run, error)
            || !describe_series(expansion, &run, error))
            return false;
        json_incref(parameters);
        g_array_append_val(firsts, run);
        most_repeats = MAX(most_repeats, repeats_of(expansion, &run));
        expansion->runs += run.settings->repeats;
    }
    expansion->position++;
    for (int64_t repeat = 1; repeat <= most_repeats; repeat++) {
        for (unsigned i = 0; i < firsts->len; i++) {
            struct planned_run run = g_array_index(firsts, struct planned_run, i);
            run.repeat = repeat;
            if (repeat <= repeats_of(expansion, &run) && !offer_run(expansion, run, error))
                return false;
        }
    }
    return true;
}

bool plan_count(struct plan *plan, const struct planned_sweep *sweep, int64_t most, int64_t *runs,
                GError **error)
{
    const struct experiment *experiment = sweep->experiment;
    const struct expansion expansion = {.plan = plan, .sweep = sweep, .experiment = experiment};
    *runs = 0;
    grid_rewind(experiment->grid);
    for (json_t *point; *runs <= most && (point = grid_next(experiment->grid));) {
        for (unsigned i = 0; i < sweep->batches->len; i++) {
            g_autoptr(json_t) parameters = json_copy(point);
            const struct bindings scope = bindings_of(NULL, parameters, plan->spec->vars);
            bool is_kept = false;
            int64_t least;
            int64_t repeats = 1;
            if (!derive_point(&expansion, parameters, sweep->batches->pdata[i], &is_kept, error)
                || (is_kept && !repeats_count(experiment->keys, &scope, &least, &repeats, error)))
                return false;
            *runs += is_kept ? repeats : 0;
        }
    }
    return true;
}

bool plan_expand(struct plan *plan, const struct planned_sweep *sweep, struct run_visitor *visitor,
                 GError **error)
{
    const struct experiment *experiment = sweep->experiment;
    g_autoptr(json_t) deciding = settings_parameters(experiment);
    g_autoptr(GHashTable) settings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, settings_destroy);
    g_autoptr(GPtrArray) file_sources = reading_file_sources(experiment->keys);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    SCOPED(pairing) pairing = pairing_new();
    struct expansion expansion = {.plan = plan,
                                  .sweep = sweep,
                                  .experiment = experiment,
                                  .visitor = visitor,
                                  .deciding = deciding,
                                  .settings = settings,
                                  .file_sources = file_sources,
                                  .paths = paths,
                                  .pairing = pairing};
    grid_rewind(experiment->grid);
    for (json_t *point; (point = grid_next(experiment->grid));)
        if (!expand_point(&expansion, point, error))
            return false;
    pairing_warn(pairing, plan, experiment);
    if (expansion.runs || !sweep->batches->len)
        return true;
    /* One experiment of several may well be empty, such as one that needs more ranks. */
    const struct place place = node_get(experiment->keys, "where")->place;
    if (plan->spec->experiments->len == 1)
        return input_fail_at(error, place, "'where' keeps no point, so the grid is empty");
    g_autofree char *prefix = place_prefix(place);
    plan_note(plan, "%s'where' keeps no point of '%s'", prefix, experiment->name);
    return true;
}
