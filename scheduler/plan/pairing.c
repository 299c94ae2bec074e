#include "scheduler/plan/pairing.h"

#include "scheduler/plan/duration.h"
#include "scheduler/plan/needs.h"
#include "scheduler/plan/script.h"

enum { MOST_PAIRED_RUNS = 2000000 };

static const struct node *pair_of(const struct experiment *experiment)
{
    return node_get(node_get(experiment->keys, "order"), "pair");
}

/* An axis follows the paired one, as flags follow a compiler, if it has one value for each. */
static json_t *find_kin_axes(struct grid *grid, const char *paired)
{
    g_autoptr(json_t) firsts = json_object();
    g_autoptr(json_t) followers = json_copy(grid_parameters(grid));
    const char *name;
    json_t *value;
    grid_rewind(grid);
    for (json_t *point; json_object_size(followers) > 1 && (point = grid_next(grid));) {
        const json_t *first = json_object_get(firsts, json_text_at(point, paired));
        if (json_object_size(firsts) > MOST_PAIRED_RUNS)
            break;
        if (!first)
            json_object_set_new(firsts, json_text_at(point, paired), json_copy(point));
        json_object_foreach (point, name, value)
            if (first && !json_equal(json_object_get(first, name), value))
                json_object_del(followers, name);
    }
    json_t *axes = json_array();
    json_object_foreach (grid_parameters(grid), name, value)
        if (!json_object_get(followers, name))
            json_array_append_new(axes, json_string(name));
    return axes;
}

/* As a default at the top level, it is meant for the experiments that have the axis. */
static bool is_for_another(const struct spec *spec, const struct experiment *experiment,
                           const char *name)
{
    for (unsigned i = 0; i < spec->experiments->len; i++) {
        const struct experiment *other = spec->experiments->pdata[i];
        if (pair_of(other) == pair_of(experiment)
            && json_object_get(grid_parameters(other->grid), name))
            return true;
    }
    return false;
}

static bool link_experiment(const struct spec *spec, struct experiment *experiment, GError **error)
{
    const struct node *node = pair_of(experiment);
    const struct bindings vars = bindings_of(NULL, NULL, spec->vars);
    g_autofree char *name = node ? value_text(node, &vars, error) : NULL;
    if (!name)
        return !node;
    if (json_object_get(grid_parameters(experiment->grid), name)) {
        experiment->kin_axes = find_kin_axes(experiment->grid, name);
        experiment->paired = g_steal_pointer(&name);
        return true;
    }
    if (json_object_get(experiment->parameters, name))
        return input_fail_at(error, node->place,
                             "'%s' comes from 'let'; pair the axis of the grid that decides it",
                             name);
    g_autofree const char **axes = json_key_names(grid_parameters(experiment->grid));
    return is_for_another(spec, experiment, name)
           || input_unknown(error, node->place, "axis", name, axes);
}

bool pairing_link(struct spec *spec, GError **error)
{
    for (unsigned i = 0; i < spec->experiments->len; i++)
        if (!link_experiment(spec, spec->experiments->pdata[i], error))
            return false;
    return true;
}

struct family {
    int64_t key;
    const char *allocation; /* of its first point */
    const char *value;
    int64_t seconds;
    int64_t members;
};

struct pairing {
    GHashTable *families; /* on each batch */
    GStringChunk *texts;
    int64_t runs;
    bool has_pair;
};

struct pairing *pairing_new(void)
{
    struct pairing *pairing = g_new0(struct pairing, 1);
    pairing->families = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    pairing->texts = g_string_chunk_new(BUFSIZ);
    return pairing;
}

void pairing_free(struct pairing *pairing)
{
    g_hash_table_unref(pairing->families);
    g_string_chunk_free(pairing->texts);
    g_free(pairing);
}

static const char *first_difference(json_t *a, json_t *b)
{
    g_autoptr(json_t) both = json_copy(a);
    json_object_update(both, b);
    const char *key;
    json_t *unused;
    json_object_foreach (both, key, unused)
        if (!json_equal(json_object_get(a, key), json_object_get(b, key)))
            break;
    return g_intern_string(key);
}

static bool fail_apart(const struct family *family, const struct planned_run *run, GError **error)
{
    const struct experiment *experiment = run->sweep->experiment;
    const char *own = json_text_at(run->parameters, experiment->paired);
    g_autoptr(json_t) first = json_loads(family->allocation, 0, NULL);
    json_t *second = run->settings->allocation;
    const char *key = first_difference(first, second);
    const struct place place = pair_of(experiment)->place;
    if (g_str_equal(key, "prologue_values"))
        return input_fail_at(
            error, place,
            "%s '%s' and '%s' are to share a job, but the prologue, which runs once in a job, "
            "names $%s; move those lines (module load) to the start of 'run'",
            experiment->paired, family->value, own,
            first_difference(json_object_get(first, key), json_object_get(second, key)));
    static const char *const spelt[][2] = {{"memory_mib", "memory"}, {"job_seconds", "time"}};
    for (size_t i = 0; i < G_N_ELEMENTS(spelt); i++)
        key = g_str_equal(key, spelt[i][0]) ? spelt[i][1] : key;
    return input_fail_at(error, place,
                         "%s '%s' and '%s' are to share a job, but ask for jobs that differ in "
                         "'%s'; ask for the same for all, and let 'run' use what each needs",
                         experiment->paired, family->value, own, key);
}

static bool check_time(const struct planned_run *run, GError **error)
{
    const int64_t limit = json_integer_at(run->settings->allocation, "job_seconds");
    if (!limit || run->cohort_seconds <= limit)
        return true;
    g_autofree char *needed = duration_text(run->cohort_seconds);
    return input_fail_at(error, pair_of(run->sweep->experiment)->place,
                         "runs that are to share a job may need %s, with its start and end; raise "
                         "the 'time' under 'job', or lower the runs' 'time'",
                         needed);
}

bool pairing_add(struct pairing *pairing, struct planned_run *run, GError **error)
{
    const struct experiment *experiment = run->sweep->experiment;
    const struct settings *settings = run->settings;
    if (!experiment->paired)
        return true;
    if ((pairing->runs += settings->most_repeats) > MOST_PAIRED_RUNS)
        return input_fail_at(error, pair_of(experiment)->place,
                             "'%s' is past the limit of %d paired runs; split it", experiment->name,
                             MOST_PAIRED_RUNS);
    g_autofree char *shared = needs_key(experiment->kin_axes, run->parameters);
    run->kin = plan_digest("%s\xff%s", experiment->name, shared);
    const int64_t key = run->kin + run->batch;
    struct family *family = g_hash_table_lookup(pairing->families, &key);
    const char *allocation = g_string_chunk_insert_const(pairing->texts, settings->allocation_text);
    if (!family) {
        family = g_new(struct family, 1);
        const char *value = json_text_at(run->parameters, experiment->paired);
        const struct workload work = {.has_hooks = settings->has_hooks};
        *family =
            (struct family){key, allocation, g_string_chunk_insert_const(pairing->texts, value),
                            workload_margin_seconds(&work, settings->allocation), 0};
        g_hash_table_add(pairing->families, family);
    }
    pairing->has_pair |= ++family->members > 1;
    run->cohort_seconds = family->seconds += MAX(settings->seconds, settings->most_seconds);
    return (family->allocation == allocation || fail_apart(family, run, error))
           && check_time(run, error);
}

void pairing_warn(const struct pairing *pairing, struct plan *plan,
                  const struct experiment *experiment)
{
    if (!pairing->runs)
        return;
    g_autofree char *place = place_prefix(pair_of(experiment)->place);
    if (!pairing->has_pair)
        plan_note(plan, "%swarning: no two points of '%s' differ in %s alone, so none are paired",
                  place, experiment->name, experiment->paired);
    const char *name;
    for (unsigned i = 0; plan->where && (name = expression_name(plan->where, i)); i++)
        if (g_str_equal(name, experiment->paired))
            plan_note(plan, "warning: the values of %s that --where leaves out won't be paired",
                      name);
}
