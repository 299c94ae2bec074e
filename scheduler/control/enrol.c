#include "scheduler/control/enrol.h"

#include "db/store/results.h"
#include "scheduler/control/enrol_runs.h"
#include "scheduler/control/gates.h"
#include "scheduler/control/reread.h"
#include "scheduler/control/sickness.h"
#include "scheduler/control/site.h"
#include "templates/words.h"

struct enrolment *enrolment_new(void)
{
    struct enrolment *enrolment = g_new0(struct enrolment, 1);
    enrolment->sweeps = g_array_new(FALSE, FALSE, sizeof(struct sweep_census));
    enrolment->changes = g_string_new(NULL);
    enrolment->forecast = forecast_new();
    enrolment->spares = forecast_new();
    return enrolment;
}

void enrolment_free(struct enrolment *enrolment)
{
    g_array_unref(enrolment->sweeps);
    g_string_free(enrolment->changes, TRUE);
    forecast_free(enrolment->forecast);
    forecast_free(enrolment->spares);
    g_free(enrolment);
}

static void open_sweep(struct enroller *enroller, const struct planned_sweep *sweep)
{
    struct store *store = enroller->store;
    const char *name = sweep->experiment->name;
    if (enroller->writes)
        SQL_RUN(store, "INSERT OR IGNORE INTO sweep (tag, experiment) VALUES (?, ?)",
                enroller->enrolment->tag, results_experiment(store, name));
    enroller->sweep =
        SQL_NUMBER(store,
                   "SELECT sweep.id FROM sweep JOIN experiment ON experiment.id = experiment"
                   " WHERE tag = ? AND name = ?",
                   enroller->enrolment->tag, name);
}

static struct place place_of_reading(const struct experiment *experiment)
{
    static const char *const keys[] = {"metrics", "parse", "derive", "check", "columns", "monitor"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (node_get(experiment->keys, keys[i]))
            return node_get(experiment->keys, keys[i])->place;
    return experiment->keys->place;
}

static bool reread(struct enroller *enroller, const struct experiment *experiment, GError **error)
{
    struct rereading rereading = {0};
    const bool is_read = reread_sweep(enroller->campaign, enroller->sweep,
                                      enroller->on_change == CHANGE_RERUN, &rereading, error);
    g_autofree char *cause = rereading.cause;
    enroller->enrolment->reread += rereading.runs;
    enroller->census.fresh += rereading.restarted;
    enroller->census.failed = MAX(0, enroller->census.failed - rereading.no_longer_failed);
    if (!is_read || !rereading.spoilt)
        return is_read;
    if (!rereading.readable)
        return input_fail_at(
            error, place_of_reading(experiment),
            "no stored output of '%s' can be read this way: %s\nNothing was changed. "
            "Mend the spec, or give --rerun to run them again.",
            experiment->name, cause);
    plan_note(enroller->plan,
              "%s: %" G_GINT64_FORMAT " run%s can't be read this way, and now %s as failed: %s",
              experiment->name, rereading.spoilt, plural(rereading.spoilt),
              rereading.spoilt == 1 ? "counts" : "count", cause);
    return true;
}

static bool store_sweep(struct enroller *enroller, const struct planned_sweep *sweep,
                        GError **error)
{
    const struct experiment *experiment = sweep->experiment;
    SCOPED(reader) reader = reader_new(experiment->reading, error);
    if (!reader)
        return false;
    g_autofree char *reading = json_text(experiment->reading);
    g_autofree char *hosts = sweep->hosts ? json_text(sweep->hosts) : NULL;
    g_autofree char *plots = experiment->plots ? json_text(experiment->plots) : NULL;
    g_autofree char *needs = json_text(experiment->needs);
    const bool is_changed =
        SQL_NUMBER(enroller->store, "SELECT reading IS NOT ? FROM sweep WHERE id = ?", reading,
                   enroller->sweep)
        || enroller->must_reread;
    SQL_RUN(enroller->store,
            "UPDATE sweep SET position = ?, description = ?, reading = ?, plots = ?, hosts = ?,"
            " needs = nullif(?, '{}') WHERE id = ?",
            sweep->position, node_text_at(experiment->keys, "description"), reading, plots, hosts,
            needs, enroller->sweep);
    SCOPED(rows) declared = reader_declared_columns(reader, experiment->parameters);
    results_declare(enroller->store, enroller->sweep, experiment->parameters,
                    is_changed ? declared : NULL);
    const bool will_refuse = enroller->census.changed && enroller->on_change == CHANGE_REFUSE;
    return !is_changed || will_refuse || reread(enroller, experiment, error);
}

static bool enrol_inquiry(struct enroller *enroller, const struct planned_sweep *sweep,
                          GError **error)
{
    struct sweep_census *census = &enroller->census;
    SCOPED(moulds) moulds = moulds_make(enroller->plan, sweep, enroller->writes, error);
    if (!moulds)
        return false;
    census->awaited = moulds->awaited;
    census->retests = moulds->retests;
    if (enroller->writes)
        enroller->enrolment->resumed_retests += inquiry_enrol(
            enroller->store, enroller->sweep, sweep, moulds->stored, enroller->upheaval);
    return true;
}

static void add_census(struct enrolment *enrolment, const struct sweep_census *census)
{
    g_array_append_vals(enrolment->sweeps, census, 1);
    enrolment->all.total += census->total;
    enrolment->all.fresh += census->fresh;
    enrolment->all.pending += census->pending;
    enrolment->all.done += census->done;
    enrolment->all.failed += census->failed;
    enrolment->all.changed += census->changed;
}

static bool enrol_sweeps(struct enroller *enroller, GError **error)
{
    struct plan *plan = enroller->plan;
    struct store *store = enroller->store;
    g_autoptr(GByteArray) named = g_byte_array_new();
    enroller->named = named;
    g_autoptr(GArray) redone = g_array_new(FALSE, FALSE, sizeof(int64_t));
    enroller->redone = redone;
    enroller->visitor = (struct run_visitor){enroller_visit_run, .takes_spares = true};
    if (store)
        enroller->enrolment->tag =
            SQL_NUMBER(store, "SELECT id FROM tag WHERE name = ?", plan->tag);
    for (unsigned i = 0; i < plan->sweeps->len; i++) {
        const struct planned_sweep *sweep = plan->sweeps->pdata[i];
        enroller->census = (struct sweep_census){.experiment = sweep->experiment->name};
        enroller->must_reread = false;
        enroller->busy_position = -1;
        enroller->upheaval = UPHEAVAL_NONE;
        if (store)
            open_sweep(enroller, sweep);
        if (!plan_expand(plan, sweep, &enroller->visitor, error))
            return false;
        if (store && plan_has_whole(plan, sweep))
            enroller_drop_unnamed(enroller, enroller->sweep);
        enroller_redo_partners(enroller);
        if (!enrol_inquiry(enroller, sweep, error)
            || (enroller->writes && !store_sweep(enroller, sweep, error)))
            return false;
        add_census(enroller->enrolment, &enroller->census);
    }
    if (store && plan->has_all_experiments) {
        g_autoptr(GArray) sweeps =
            SQL_NUMBERS(store, "SELECT id FROM sweep WHERE tag = ?", enroller->enrolment->tag);
        for (unsigned i = 0; i < sweeps->len; i++)
            enroller_drop_unnamed(enroller, id_at(sweeps, i));
        if (enroller->writes)
            inquiries_drop_unplanned(store, enroller->enrolment->tag, plan);
    }
    return !store || store_ok(store, error);
}

static bool fail_if_empty(const struct enrolment *enrolment, const struct plan *plan,
                          GError **error)
{
    for (unsigned i = 0; i < plan->sweeps->len; i++)
        if (!((const struct planned_sweep *)plan->sweeps->pdata[i])->batches->len)
            return true;
    if (enrolment->all.total)
        return true;
    if (plan->where)
        return input_fail(error, "there are no runs: --where keeps no point");
    const struct planned_sweep *first = plan->sweeps->pdata[0];
    return input_fail_at(error, node_get(first->experiment->keys, "where")->place,
                         "there are no runs: 'where' keeps no point of any experiment");
}

static void enroller_clear(struct enroller *enroller)
{
    g_free(enroller->last_recipe.text);
    g_free(enroller->last_pool.text);
}

bool enrol_survey(struct campaign *campaign, struct plan *plan, struct enrolment *enrolment,
                  GError **error)
{
    struct enroller enroller __attribute__((cleanup(enroller_clear))) = {
        .campaign = campaign, .store = campaign->store, .plan = plan, .enrolment = enrolment};
    return enrol_sweeps(&enroller, error) && fail_if_empty(enrolment, plan, error);
}

static void store_pools(struct store *store, const struct enrolment *enrolment)
{
    for (unsigned i = 0; i < enrolment->forecast->pools->len; i++) {
        const struct pool_forecast *pool = enrolment->forecast->pools->pdata[i];
        SQL_RUN(
            store,
            "UPDATE pool SET max_jobs = ?, poll_seconds = ?, stopped = NULL, is_held = 0,"
            " barren_jobs = 0, not_before = 0, largest_array = 0, partition_seconds ="
            " CASE WHEN ? THEN ? ELSE partition_seconds END, has_hooks = ?, cannot_avoid = 0"
            " WHERE id IN (SELECT each.id FROM pool AS own JOIN pool AS each ON each.id = own.id OR each.home = own.id"
            " WHERE own.tag = ? AND own.allocation = ?)",
            pool->max_jobs, pool->poll_seconds, pool->work.runs, pool->partition_seconds,
            pool->work.has_hooks, enrolment->tag, pool->allocation_text);
    }
}

static void note_submission(const struct enroller *enroller)
{
    static const char *const on_change_names[] = {"refuse", "rerun", "keep"};
    const struct plan *plan = enroller->plan;
    g_autofree char *vars = json_text(plan->spec->vars);
    SQL_RUN(enroller->store,
            "UPDATE tag SET keeps_going = 0, submitted = ?, scheduler = ?, vars = ? WHERE id = ?",
            wall_clock(), enroller->scheduler, vars, enroller->enrolment->tag);
    g_autofree char *input = json_text(plan->spec->snapshot);
    SQL_RUN(enroller->store,
            "INSERT INTO request (tag, made, input, condition, on_change) VALUES (?, ?, ?, ?, ?)",
            enroller->enrolment->tag, wall_clock(), input,
            plan->where ? expression_text(plan->where) : NULL,
            on_change_names[enroller->on_change]);
}

bool enrol_plan(struct campaign *campaign, struct plan *plan, enum on_change on_change,
                const struct forecast *checked, struct enrolment *enrolment, GError **error)
{
    struct enroller enroller __attribute__((cleanup(enroller_clear))) = {.campaign = campaign,
                                                                         .store = campaign->store,
                                                                         .plan = plan,
                                                                         .enrolment = enrolment,
                                                                         .writes = true,
                                                                         .on_change = on_change};
    store_begin(campaign->store);
    SQL_RUN(campaign->store, "INSERT OR IGNORE INTO tag (name) VALUES (?)", plan->tag);
    if (!enrol_sweeps(&enroller, error) || !fail_if_empty(enrolment, plan, error))
        return false;
    if (enrolment->all.changed && on_change == CHANGE_REFUSE)
        return input_fail(
            error,
            "%" G_GINT64_FORMAT " run%s of the tag '%s' %s done, but what decides the "
            "result has changed:\n%s"
            "Nothing was submitted. Give --rerun to run them again, --keep-results to "
            "keep them as they are, or a new --tag to have both.",
            enrolment->all.changed, plural(enrolment->all.changed), plan->tag,
            enrolment->all.changed == 1 ? "is" : "are", enrolment->changes->str);
    if (!forecast_check(enrolment->forecast, checked, error)
        || !site_keep(campaign->store, enrolment->tag, plan, error))
        return false;
    store_pools(campaign->store, enrolment);
    sickness_forgive(campaign->store, enrolment->tag);
    gates_rebuild(campaign->store, enrolment->tag, on_change == CHANGE_RERUN);
    note_submission(&enroller);
    return store_commit(campaign->store, error);
}
