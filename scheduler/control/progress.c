#include "scheduler/control/progress.h"

#include "scheduler/control/cohorts.h"
#include "scheduler/control/pool_sql.h"
#include "scheduler/control/series.h"

enum { PACE_SAMPLE = 1000 };

const char *const stage_names[STAGES] = {"waiting", "queued",  "running",  "done",
                                         "failed",  "blocked", "cancelled"};

static void clear_tally(void *tally)
{
    g_free(((struct tally *)tally)->experiment);
}

static void clear_setback(void *data)
{
    struct setback *setback = data;
    g_free(setback->cause);
    g_free(setback->example);
}

/* It repeats the condition of the index run_set_back, or SQLite would not use that. */
static const char FIRST_SET_BACK[] =
    "SELECT id FROM run INDEXED BY run_set_back"
    " WHERE sweep = ? AND state = ? AND coalesce(cause, '') = ? AND is_named"
    " AND state <> 'waiting' AND state <> 'done' AND state <> 'running' ORDER BY id LIMIT 1";

/* With 0 for an example, it is the sweep's first such run. */
static void add_setback(struct store *store, GArray *setbacks, int64_t sweep, enum stage stage,
                        const char *cause, int64_t runs, int64_t example)
{
    for (unsigned i = 0; i < setbacks->len; i++) {
        struct setback *known = &g_array_index(setbacks, struct setback, i);
        if (known->stage == stage && g_str_equal(known->cause, cause)) {
            known->runs += runs;
            return;
        }
    }
    if (!example)
        example = SQL_NUMBER(store, FIRST_SET_BACK, sweep, stage_names[stage], cause);
    const struct setback setback = {
        stage, g_strdup(cause), runs,
        SQL_STRING(store, "SELECT name FROM run WHERE id = ?", example),
        SQL_NUMBER(store,
                   "SELECT id FROM attempt WHERE run = ? ORDER BY cause IS ? DESC, number DESC",
                   example, cause)};
    g_array_append_val(setbacks, setback);
}

#define HAS_JOB                                                                                    \
    "NOT is_gated AND EXISTS (SELECT 1 FROM pool WHERE pool.id = counted.pool"                     \
    " AND EXISTS (SELECT 1" OWN_JOBS " AND job.state IN ('queued', 'running'))) AS has_job"

/* Each row of these two is a group of runs that stand alike. */
static const char GROUPS_OF_SWEEP[] =
    "SELECT state, cause, sum(runs), 0, sweep, " HAS_JOB
    " FROM tally AS counted WHERE sweep = ? AND is_named AND runs GROUP BY state, cause, has_job";
static const char GROUP_OF_RUN[] = "SELECT state, coalesce(cause, ''), 1, id, sweep, " HAS_JOB
                                   " FROM run AS counted WHERE sweep = ? AND is_named AND id = ?";

static void count_groups(struct store *store, struct cursor groups, struct progress_report *report,
                         struct tally *tally)
{
    while (cursor_next(&groups)) {
        enum stage stage = STAGE_WAITING;
        while (stage < STAGE_CANCELLED && !g_str_equal(stage_names[stage], cursor_text(&groups, 0)))
            stage++;
        if (stage == STAGE_WAITING && cursor_integer(&groups, 5))
            stage = STAGE_QUEUED;
        const int64_t runs = cursor_integer(&groups, 2);
        tally->at[stage] += runs;
        tally->total += runs;
        report->all.at[stage] += runs;
        report->all.total += runs;
        if (stage > STAGE_DONE)
            add_setback(store, report->setbacks, cursor_integer(&groups, 4), stage,
                        cursor_text(&groups, 1), runs, cursor_integer(&groups, 3));
    }
    cursor_close(&groups);
}

static void add_inquiry(struct store *store, int64_t sweep, struct progress_report *report)
{
    SQL_EACH (
        row, store,
        "SELECT is_open, is_alarming AND NOT is_open, name || ': ' || note FROM inquiry"
        " JOIN sweep ON sweep.id = sweep JOIN experiment ON experiment.id = experiment WHERE sweep = ?",
        sweep) {
        report->all.may_grow |= cursor_integer(&row, 0);
        report->has_alarm |= cursor_integer(&row, 1);
        if (cursor_text(&row, 2))
            g_ptr_array_add(report->findings, g_strdup(cursor_text(&row, 2)));
    }
}

struct progress_report *progress_report_new(struct store *store, const struct selection *selection,
                                            GError **error)
{
    SCOPED(progress_report) report = g_new0(struct progress_report, 1);
    report->experiments = g_array_new(FALSE, FALSE, sizeof(struct tally));
    report->setbacks = g_array_new(FALSE, FALSE, sizeof(struct setback));
    report->findings = g_ptr_array_new_with_free_func(g_free);
    report->caveats = g_ptr_array_new_with_free_func(g_free);
    g_array_set_clear_func(report->experiments, clear_tally);
    g_array_set_clear_func(report->setbacks, clear_setback);
    g_autoptr(GArray) runs = selection->where ? selection_runs(store, selection, error) : NULL;
    if (selection->where && !runs)
        return NULL;
    for (unsigned i = 0; i < selection->sweeps->len; i++) {
        const int64_t sweep = id_at(selection->sweeps, i);
        struct tally tally = {0};
        if (!runs)
            count_groups(store, SQL_QUERY(store, GROUPS_OF_SWEEP, sweep), report, &tally);
        for (unsigned k = 0; runs && k < runs->len; k++)
            count_groups(store, SQL_QUERY(store, GROUP_OF_RUN, sweep, id_at(runs, k)), report,
                         &tally);
        add_inquiry(store, sweep, report);
        report->all.may_grow |=
            SQL_NUMBER(store, "SELECT 1 FROM series WHERE is_stale AND +sweep = ?", sweep);
        series_tell_of_unsettled(store, sweep, report->caveats);
        cohorts_tell_of_split(store, sweep, report->caveats);
        if (!tally.total)
            continue;
        tally.experiment = selection_experiment_name(store, sweep);
        g_array_append_val(report->experiments, tally);
    }
    return store_ok(store, error) ? g_steal_pointer(&report) : NULL;
}

struct progress_report *progress_report_whole(struct store *store,
                                              const struct selection *selection, GError **error)
{
    struct selection whole = *selection;
    whole.where = NULL;
    return progress_report_new(store, &whole, error);
}

void progress_report_free(struct progress_report *report)
{
    g_array_unref(report->experiments);
    g_array_unref(report->setbacks);
    g_ptr_array_unref(report->findings);
    g_ptr_array_unref(report->caveats);
    g_free(report);
}

int64_t tally_unfinished(const struct tally *tally)
{
    return tally->at[STAGE_WAITING] + tally->at[STAGE_QUEUED] + tally->at[STAGE_RUNNING];
}

bool tally_is_over(const struct tally *tally)
{
    return !tally_unfinished(tally) && !tally->may_grow;
}

/* Through the workers, which are few, as the runs may lie all over the store. */
static const char LATEST_PACE[] =
    "SELECT avg(seconds) FROM (SELECT seconds FROM attempt NOT INDEXED WHERE outcome = 'done'"
    " AND ((SELECT count(*) FROM tag) = 1 OR (SELECT tag FROM worker CROSS JOIN job ON job.id = job"
    "  CROSS JOIN submission ON submission.id = submission CROSS JOIN pool ON pool.id = pool"
    "  WHERE worker.id = attempt.worker) = ?) ORDER BY id DESC LIMIT ?)";

double progress_seconds_left(struct store *store, int64_t tag)
{
    double seconds = -1;
    SQL_EACH (
        row, store,
        "SELECT sum(runs * (state IN ('waiting', 'running'))), sum(runs * (state = 'running')),"
        " sum(runs * (state = 'done')) FROM pool CROSS JOIN tally ON tally.pool = pool.id"
        " WHERE tag = ?",
        tag) {
        const int64_t running = cursor_integer(&row, 1);
        const int64_t sample = MIN(cursor_integer(&row, 2), PACE_SAMPLE);
        if (!running || !sample)
            continue;
        SQL_EACH (pace, store, LATEST_PACE, tag, sample)
            if (cursor_text(&pace, 0))
                seconds = cursor_real(&pace, 0) * cursor_real(&row, 0) / (double)running;
    }
    return seconds;
}
