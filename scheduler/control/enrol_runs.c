#include "scheduler/control/enrol_runs.h"

#include "scheduler/control/cohorts.h"
#include "scheduler/control/runs.h"
#include "scheduler/control/series.h"
#include "scheduler/worker/protocol.h"

enum { MANY_NEW_RUNS = 10000 };

/* A run as it is stored, beside what the plan would store. find_run() relies on this order. */
struct stored_run {
    int64_t id;
    enum { RUN_WAITING, RUN_RUNNING, RUN_DONE, RUN_FAILED, RUN_HALTED } state;
    int64_t result_recipe;
    bool has_same_recipe;
    bool has_same_terms; /* pool, time, attempts and cohort */
    bool has_same_captures;
    bool has_same_place;
    bool failed_in_reading;
    bool was_dropped;
};

static void show_side(GString *changes, const char *label, const json_t *value)
{
    g_autofree char *text = value ? g_strchomp(json_plain_text(value)) : g_strdup("(not set)");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *indented = g_strjoinv("\n         ", lines);
    g_string_append_printf(changes, "    %s %s\n", label, indented);
}

static void describe_change(const struct enroller *enroller, int64_t old_recipe,
                            const char *new_text)
{
    g_autoptr(json_t) before =
        SQL_JSON(enroller->store, "SELECT body FROM recipe WHERE id = ?", old_recipe);
    g_autoptr(json_t) after = json_loads(new_text, 0, NULL);
    g_autoptr(json_t) both = json_copy(after);
    json_object_update(both, before);
    const char *key;
    json_t *unused;
    json_object_foreach (both, key, unused) {
        if (json_equal(json_object_get(before, key), json_object_get(after, key)))
            continue;
        g_string_append_printf(enroller->enrolment->changes, "  %s of %s\n", key,
                               enroller->census.experiment);
        show_side(enroller->enrolment->changes, "was:", json_object_get(before, key));
        show_side(enroller->enrolment->changes, "now:", json_object_get(after, key));
    }
}

struct run_ids {
    int64_t recipe;
    int64_t pool;
    int64_t series;
};

static bool recall(const struct known_text *known, const char *text, int64_t *id)
{
    *id = known->id;
    return known->text && g_str_equal(known->text, text);
}

static void remember(struct known_text *known, const char *text, int64_t id)
{
    g_free(known->text);
    *known = (struct known_text){g_strdup(text), id};
}

static int64_t find_recipe(struct enroller *enroller, const char *body)
{
    int64_t id;
    if (recall(&enroller->last_recipe, body, &id))
        return id;
    id = enroller->writes
             ? recipe_enter(enroller->store, body)
             : SQL_NUMBER(enroller->store, "SELECT id FROM recipe WHERE body = ?", body);
    remember(&enroller->last_recipe, body, id);
    return id;
}

static int64_t find_pool(struct enroller *enroller, const struct planned_run *run)
{
    const struct settings *settings = run->settings;
    int64_t id;
    if (recall(&enroller->last_pool, settings->allocation_text, &id))
        return id;
    id = SQL_NUMBER(enroller->store, "SELECT id FROM pool WHERE tag = ? AND allocation = ?",
                    enroller->enrolment->tag, settings->allocation_text);
    if (!id && enroller->writes)
        id = SQL_INSERT(
            enroller->store,
            "INSERT INTO pool (tag, allocation, scheduler, is_pinned, slots) VALUES (?, ?, ?, ?, ?)",
            enroller->enrolment->tag, settings->allocation_text, settings->backend->name,
            run->hosts != NULL, allocation_slots(settings->allocation));
    remember(&enroller->last_pool, settings->allocation_text, id);
    return id;
}

static struct stored_run find_run(const struct enroller *enroller, const struct planned_run *run,
                                  struct run_ids ids)
{
    /* Runs mostly come in the order in which they were stored, which spares the names' index. */
    SQL_EACH (
        row, enroller->store,
        "SELECT run.id, CASE state WHEN 'waiting' THEN 0 WHEN 'running' THEN 1"
        " WHEN 'done' THEN 2 WHEN 'failed' THEN 3 ELSE 4 END, attempt.recipe,"
        " run.recipe = ?, home_pool = ? AND ladder IS ? AND (ladder IS NOT NULL OR run.seconds = ?)"
        " AND tries = ? AND cohort = ?, captures = ?,"
        " position = ? AND batch = ? AND turn = ? AND series IS nullif(?, 0) AND is_named,"
        " outcome IN ('unreadable', 'rejected') OR result IS NOT NULL, NOT is_named"
        " FROM run LEFT JOIN attempt ON attempt.run = run.id AND number = attempts"
        " WHERE run.id = coalesce((SELECT id FROM run WHERE id = ?12 AND +name = ?13),"
        "  (SELECT id FROM run WHERE name = ?13))",
        ids.recipe, ids.pool, run->settings->ladder, run->settings->seconds, run->settings->tries,
        run->cohort, run->captures, run->position, run->batch, run->turn, ids.series,
        enroller->last_run + 1, run->name)
        return (struct stored_run){
            cursor_integer(&row, 0), (unsigned)cursor_integer(&row, 1), cursor_integer(&row, 2),
            cursor_integer(&row, 3), cursor_integer(&row, 4),           cursor_integer(&row, 5),
            cursor_integer(&row, 6), cursor_integer(&row, 7),           cursor_integer(&row, 8)};
    return (struct stored_run){0};
}

static int64_t insert_run(const struct enroller *enroller, const struct planned_run *run,
                          struct run_ids ids)
{
    g_autofree char *parameters = json_text(run->parameters);
    return SQL_INSERT(
        enroller->store,
        "INSERT OR FAIL INTO run (name, sweep, parameters, position, repeat, batch, turn, recipe,"
        " pool, home_pool, seconds, captures, tries, ladder, cohort, series)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?9, ?9, ?, ?, ?, ?, ?, nullif(?, 0))",
        run->name, enroller->sweep, parameters, run->position, run->repeat, run->batch, run->turn,
        ids.recipe, ids.pool, run->settings->seconds, run->captures, run->settings->tries,
        run->settings->ladder, run->cohort, ids.series);
}

static void update_run(struct store *store, const struct stored_run *stored,
                       const struct planned_run *run, struct run_ids ids)
{
    const bool is_same =
        stored->has_same_recipe && stored->has_same_terms && stored->has_same_captures;
    if (is_same && stored->has_same_place)
        return;
    /* One that is running is stopped only if its result would be outdated. */
    const bool must_leave_block =
        stored->state == RUN_RUNNING ? !stored->has_same_recipe : !is_same;
    SQL_RUN(
        store,
        "UPDATE run SET position = ?, batch = ?, turn = ?, series = nullif(?, 0), is_named = 1 WHERE id = ?",
        run->position, run->batch, run->turn, ids.series, stored->id);
    if (!is_same)
        SQL_RUN(
            store,
            "UPDATE run SET recipe = ?, pool = ?2, home_pool = ?2, seconds = ?, ladder = ?, captures = ?,"
            " tries = ?, cohort = ?, spent = 0, memory_mib = 0, is_suspect = 0, witness_of = NULL,"
            " revoked = CASE WHEN ? AND block IS NOT NULL THEN 1 ELSE revoked END WHERE id = ?",
            ids.recipe, ids.pool, run->settings->seconds, run->settings->ladder, run->captures,
            run->settings->tries, run->cohort, must_leave_block, stored->id);
    if (!stored->has_same_recipe && stored->state <= RUN_RUNNING)
        SQL_RUN(store, "UPDATE run SET first_attempt = attempts + 1 WHERE id = ?", stored->id);
}

/* Counts it, and says whether it gets fresh attempts. */
static bool classify(struct enroller *enroller, const struct stored_run *stored,
                     const struct planned_run *run, struct run_ids ids)
{
    struct sweep_census *census = &enroller->census;
    bool is_fresh = stored->state == RUN_HALTED;
    if (stored->state == RUN_DONE && !stored->has_same_recipe
        && stored->result_recipe != ids.recipe) {
        if (!census->changed)
            describe_change(enroller, stored->result_recipe, run->settings->recipe);
        census->changed++;
        is_fresh = enroller->on_change == CHANGE_RERUN;
    } else if (stored->state == RUN_FAILED) {
        /* More time or another account would not change what its output says. */
        is_fresh = !stored->has_same_recipe
                   || (!stored->has_same_terms && !stored->failed_in_reading)
                   || (!stored->has_same_captures && !strstr(run->captures, CAPTURE_IN_RUN_DIR));
    }
    /* One that comes back has missed any change of reading since it was dropped. */
    enroller->must_reread |= !stored->has_same_captures || (stored->was_dropped && !is_fresh);
    if (is_fresh && stored->state != RUN_HALTED)
        enroller->upheaval = UPHEAVAL_REDONE;
    else if (!stored->has_same_recipe || !stored->has_same_terms || !stored->has_same_captures)
        enroller->upheaval = MAX(enroller->upheaval, UPHEAVAL_EDITED);
    census->fresh += is_fresh;
    census->pending += stored->state <= RUN_RUNNING;
    enroller->enrolment->updated +=
        stored->state <= RUN_RUNNING && !(stored->has_same_recipe && stored->has_same_terms);
    census->done += !is_fresh && stored->state == RUN_DONE;
    census->failed += !is_fresh && stored->state == RUN_FAILED;
    return is_fresh;
}

static void mark_named(GByteArray *named, int64_t id)
{
    const guint8 no = 0;
    while (named->len <= id)
        g_byte_array_append(named, &no, 1);
    named->data[id] = 1;
}

/* A repeat beyond the least is the controller's to add. One that is paid for always counts. */
static bool is_spare(const struct stored_run *stored, const struct planned_run *run)
{
    return run->repeat > run->settings->repeats
           && (!stored->id || (stored->was_dropped && stored->state != RUN_DONE));
}

static void count_spare(const struct enroller *enroller, const struct planned_run *run,
                        struct enrolled_series series)
{
    if (enroller->writes || (series.is_closed && enroller->busy_position != run->position))
        return;
    forecast_add(enroller->enrolment->spares, run, true);
    enroller->enrolment->spare_runs++;
}

bool enroller_visit_run(struct run_visitor *visitor, const struct planned_run *run, GError **error)
{
    struct enroller *enroller = (struct enroller *)visitor;
    struct store *store = enroller->store;
    struct run_ids ids = {0};
    if (store)
        ids = (struct run_ids){find_recipe(enroller, run->settings->recipe),
                               find_pool(enroller, run), 0};
    const struct enrolled_series series =
        series_enrol(store, enroller->sweep, ids.pool, run, enroller->writes);
    ids.series = series.id;
    enroller->enrolment->has_edited_series |= series.is_edited;
    struct stored_run stored =
        enroller->sweep ? find_run(enroller, run, ids) : (struct stored_run){0};
    if (is_spare(&stored, run)) {
        count_spare(enroller, run, series);
        return true;
    }
    enroller->census.total++;
    enroller->scheduler = run->settings->backend->name;
    bool is_to_do = true;
    if (stored.id) {
        const bool is_fresh = classify(enroller, &stored, run, ids);
        is_to_do = is_fresh || stored.state <= RUN_RUNNING;
        if (enroller->writes)
            update_run(store, &stored, run, ids);
        if (enroller->writes && is_fresh)
            run_start_afresh(store, stored.id);
        if (is_fresh && stored.state == RUN_DONE && run->cohort)
            g_array_append_val(enroller->redone, stored.id);
    } else {
        if (++enroller->census.fresh == MANY_NEW_RUNS && enroller->writes)
            store_widen_cache(store);
        stored.id = enroller->writes ? insert_run(enroller, run, ids) : 0;
    }
    if (is_to_do || !stored.has_same_recipe)
        enroller->busy_position = run->position;
    mark_named(enroller->named, stored.id);
    enroller->last_run = stored.id;
    forecast_add(enroller->enrolment->forecast, run, is_to_do);
    if (enroller->enrolment->forecast->pools->len > MOST_POOLS)
        return input_fail_at(error, run->sweep->experiment->keys->place,
                             "the runs need more than the limit of %d kinds of job; keep long axes "
                             "out of resources, 'job' and 'prologue'",
                             MOST_POOLS);
    return !store || store_ok(store, error);
}

void enroller_redo_partners(struct enroller *enroller)
{
    for (unsigned i = 0; i < enroller->redone->len; i++) {
        const int64_t partners = cohort_redo_partners(enroller->store, id_at(enroller->redone, i));
        enroller->census.fresh += partners;
        enroller->census.done = MAX(0, enroller->census.done - partners);
    }
    g_array_set_size(enroller->redone, 0);
}

void enroller_drop_unnamed(struct enroller *enroller, int64_t sweep)
{
    g_autoptr(GArray) runs = SQL_NUMBERS(
        enroller->store, "SELECT id FROM run WHERE sweep = ? AND is_named AND NOT round", sweep);
    for (unsigned i = 0; i < runs->len; i++) {
        const int64_t run = id_at(runs, i);
        if (run < enroller->named->len && enroller->named->data[run])
            continue;
        enroller->enrolment->dropped++;
        /* So that it is counted once, even where nothing is written. */
        mark_named(enroller->named, run);
        enroller->upheaval = UPHEAVAL_REDONE;
        if (enroller->writes)
            run_drop(enroller->store, run);
    }
}
