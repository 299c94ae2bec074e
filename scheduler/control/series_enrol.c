/* Storing the terms of a series, as `submit` meets its runs. */
#include "scheduler/control/runs.h"
#include "scheduler/control/series.h"

/* A round that was decided on stricter terms is decided anew, as far as it has not begun. */
static void take_back_round(struct store *store, int64_t series, const struct planned_run *run)
{
    const struct goal *goal = &run->sweep->experiment->goal;
    runs_change(SQL_QUERY(store,
                          "SELECT run.id FROM series JOIN run ON run.series = series.id"
                          " WHERE series.id = ? AND (metric <> ? OR within < ?)"
                          " AND is_named AND NOT attempts AND repeat > ?",
                          series, goal->metric, goal->within, run->settings->repeats),
                run_drop);
}

struct enrolled_series series_enrol(struct store *store, int64_t sweep, int64_t pool,
                                    const struct planned_run *run, bool writes)
{
    const struct experiment *experiment = run->sweep->experiment;
    const struct settings *settings = run->settings;
    struct enrolled_series series = {0};
    bool is_same = false;
    if (!store || !experiment->goal.metric)
        return series;
    SQL_EACH (
        row, store,
        "SELECT id, digest <> ? OR least <> ? OR most <> ?, NOT is_open,"
        " pool = ? AND captures = ? AND is_shuffled = ? AND kin = ? FROM series WHERE name = ?",
        experiment->goal.digest, settings->repeats, settings->most_repeats, pool,
        run->series.captures, experiment->is_shuffled, run->kin, run->series.name) {
        series.id = cursor_integer(&row, 0);
        series.is_edited = cursor_integer(&row, 1);
        /* A paired one also goes on for the sake of its partners. */
        series.is_closed = cursor_integer(&row, 2) && !series.is_edited && !run->kin;
        is_same = cursor_integer(&row, 3) && !series.is_edited;
    }
    if (!writes || is_same)
        return series;
    take_back_round(store, series.id, run);
    series.id = SQL_INSERT(
        store,
        "REPLACE INTO series (id, name, sweep, pool, metric, within, digest, least, most, captures,"
        " is_shuffled, kin, family) VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        series.id, run->series.name, sweep, pool, experiment->goal.metric, experiment->goal.within,
        experiment->goal.digest, settings->repeats, settings->most_repeats, run->series.captures,
        experiment->is_shuffled, run->kin, run->series.family);
    return series;
}
