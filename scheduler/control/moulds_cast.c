/* From moulds to stored runs, just as `submit` would have stored them. */
#include "scheduler/control/gates.h"
#include "scheduler/control/moulds.h"
#include "scheduler/control/runs.h"
#include "scheduler/plan/recipe.h"
#include "scheduler/plan/script.h"

struct caster {
    struct store *store;
    int64_t sweep;
    int64_t tag;
    char *tag_name;
    char *experiment;
    const json_t *stored;
};

static const char *text_of(const struct caster *caster, const json_t *mould, const char *key)
{
    return json_string_value(json_array_get(json_object_get(caster->stored, "texts"),
                                            (size_t)json_integer_at(mould, key)));
}

static int64_t cast_pool(const struct caster *caster, const json_t *mould, const char *hosts)
{
    g_autoptr(json_t) allocation = json_loads(text_of(caster, mould, "allocation"), 0, NULL);
    json_put_text(allocation, "hosts", hosts);
    g_autofree char *text = json_sorted_text(allocation);
    SQL_RUN(caster->store,
            "INSERT OR IGNORE INTO pool (tag, allocation, scheduler, is_pinned, slots, max_jobs,"
            " poll_seconds, partition_seconds, has_hooks) VALUES (?, ?, ?, 1, ?, ?, ?, ?, ?)",
            caster->tag, text, json_text_at(allocation, "scheduler"), allocation_slots(allocation),
            json_integer_at(mould, "max_jobs"), json_integer_at(mould, "poll_seconds"),
            json_integer_at(mould, "partition_seconds"), json_integer_at(mould, "has_hooks"));
    return SQL_NUMBER(caster->store, "SELECT id FROM pool WHERE tag = ? AND allocation = ?",
                      caster->tag, text);
}

static void cast_run(const struct caster *caster, const json_t *mould, struct planned_run run)
{
    struct store *store = caster->store;
    run.parameters = json_object_get(mould, "parameters");
    run.position = json_integer_at(mould, "position");
    run.repeat = json_integer_at(mould, "repeat");
    run.kin = json_integer_at(mould, "kin");
    plan_name_run(&run, caster->tag_name, caster->experiment,
                  json_is_true(json_object_get(caster->stored, "is_shuffled")));
    g_autofree char *parameters = json_text(run.parameters);
    const int64_t recipe_id = recipe_enter(store, text_of(caster, mould, "recipe"));
    const int64_t pool = cast_pool(caster, mould, run.hosts);
    /* An earlier spec may have named it, and been edited before it could start. */
    SQL_RUN(
        store,
        "INSERT INTO run (name, sweep, parameters, repeat, round, recipe, pool, home_pool, tries,"
        " position, batch, turn, seconds, captures) VALUES (?, ?, ?, ?, ?, ?, ?7, ?7, ?8, 0, 0, 0, 0, '')"
        " ON CONFLICT (name) DO NOTHING",
        run.name, caster->sweep, parameters, run.repeat, run.round, recipe_id, pool,
        json_integer_at(mould, "tries"));
    SQL_RUN(
        store,
        "UPDATE run SET is_named = 1, position = ?2, batch = ?3, turn = ?4, recipe = ?5, pool = ?6,"
        " home_pool = ?6, seconds = ?7, tries = ?8, ladder = ?9, cohort = ?11, captures ="
        " replace(replace(?10, '" HOLE_FOR_RUN_ID "', ?1), '" HOLE_FOR_BATCH
        "', ?3) WHERE name = ?1",
        run.name, run.position, run.batch, run.turn, recipe_id, pool,
        json_integer_at(mould, "seconds"), json_integer_at(mould, "tries"),
        json_text_at(mould, "ladder"), json_text_at(mould, "captures"), run.cohort);
    /* Its pool may be one that was given up. */
    run_start_afresh(store, SQL_NUMBER(store, "SELECT id FROM run WHERE name = ?", run.name));
}

static bool has_point(const struct caster *caster, const json_t *mould)
{
    return SQL_NUMBER(
        caster->store,
        "SELECT 1 FROM run WHERE sweep = ? AND position = ? AND repeat = ? AND is_named AND NOT round",
        caster->sweep, json_integer_at(mould, "position"), json_integer_at(mould, "repeat"));
}

int64_t moulds_cast(struct store *store, int64_t sweep, const json_t *stored, int64_t round,
                    const GPtrArray *batches)
{
    const int64_t tag = SQL_NUMBER(store, "SELECT tag FROM sweep WHERE id = ?", sweep);
    g_autofree char *tag_name = SQL_STRING(store, "SELECT name FROM tag WHERE id = ?", tag);
    g_autofree char *experiment = selection_experiment_name(store, sweep);
    const struct caster caster = {store, sweep, tag, tag_name, experiment, stored};
    /* A retest's number is part of its name, so it follows even those that were dropped. */
    const int64_t last_batch =
        round ? SQL_NUMBER(store, "SELECT max(batch) FROM run WHERE sweep = ?", sweep) : 0;
    int64_t count = 0;
    for (unsigned i = 0; tag_name && experiment && i < batches->len; i++) {
        const struct planned_run run = {
            .hosts = batches->pdata[i], .batch = last_batch + i + 1, .round = round};
        const json_t *runs = moulds_of_size(stored, hosts_count(run.hosts));
        for (size_t k = 0; k < json_array_size(runs); k++) {
            if (round && !has_point(&caster, json_array_get(runs, k)))
                continue;
            cast_run(&caster, json_array_get(runs, k), run);
            count++;
        }
    }
    gates_rebuild_sweep(store, sweep, false);
    return count;
}
