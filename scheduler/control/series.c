/* The stage that repeats the points which are still noisy. */
#include "scheduler/control/series.h"

#include "db/analysis/stopping.h"
#include "scheduler/control/pass.h"
#include "scheduler/control/runs.h"
#include "templates/words.h"

#include <math.h>

/* Other commands wait for the lock meanwhile. */
enum { EXTEND_MICROSECONDS = G_USEC_PER_SEC };

/* Paired points are decided together. */
#define FAMILY                                                                                     \
    "SELECT ?1 UNION SELECT id FROM series WHERE family <> 0"                                      \
    " AND family = (SELECT family FROM series WHERE id = ?1)"

struct series_state {
    int64_t id;
    int64_t runs, done, failed;
    int64_t least, most;
    double within;
    bool can_grow;
    int64_t wanted;  /* runs, for its own sake */
    double width;    /* of its widest interval */
    char *shortfall; /* why it has not settled, should it end here */
};

static void clear_state(void *state)
{
    g_free(((struct series_state *)state)->shortfall);
}

static char *describe_width(const struct keyed_sample *sample)
{
    const double width = stopping_width(&sample->moments);
    g_autofree char *words = isfinite(width)         ? g_strdup_printf("+/-%.3g%%", 100 * width)
                             : sample->moments.n < 2 ? g_strdup("no interval")
                                                     : g_strdup("a mean of 0");
    return g_strdup_printf("%s from %zu result%s%s%s", words, sample->moments.n,
                           plural((int64_t)sample->moments.n), *sample->keys ? ", at " : "",
                           sample->keys);
}

static void weigh(struct store *store, struct series_state *series)
{
    g_autoptr(GArray) samples = series_samples(store, series->id);
    const struct keyed_sample *widest = NULL;
    for (unsigned i = 0; i < samples->len; i++) {
        const struct keyed_sample *sample = &g_array_index(samples, struct keyed_sample, i);
        const int64_t wanted = (int64_t)stopping_next_count(
            &sample->moments, series->within, (size_t)series->runs, (size_t)series->most);
        const double width = stopping_width(&sample->moments);
        series->wanted = MAX(series->wanted, wanted);
        if (!widest || width > series->width) {
            widest = sample;
            series->width = width;
        }
    }
    const bool mostly_fails = series->failed > series->done;
    series->can_grow = widest && !mostly_fails;
    if (series->width <= series->within)
        return;
    series->shortfall = mostly_fails ? g_strdup("most of its runs failed")
                        : widest     ? describe_width(widest)
                                     : series_describe_lack(store, series->id);
}

static GArray *load_family(struct store *store, int64_t id)
{
    GArray *family = g_array_new(FALSE, FALSE, sizeof(struct series_state));
    g_array_set_clear_func(family, clear_state);
    SQL_EACH (row, store,
              "SELECT series.id, count(run.id), sum(state = 'done'), sum(state = 'failed'), least,"
              " most, within FROM series LEFT JOIN run ON run.series = series.id AND is_named"
              " WHERE series.id IN (" FAMILY ") GROUP BY series.id",
              id) {
        const struct series_state series = {cursor_integer(&row, 0), cursor_integer(&row, 1),
                                            cursor_integer(&row, 2), cursor_integer(&row, 3),
                                            cursor_integer(&row, 4), cursor_integer(&row, 5),
                                            cursor_real(&row, 6),    .width = INFINITY};
        g_array_append_val(family, series);
    }
    return family;
}

/* It is like the model in all but its number. An earlier spec may have had it, and dropped it. */
static void add_repeat(struct store *store, int64_t model, const struct planned_run *run)
{
    SQL_RUN(
        store,
        "INSERT OR IGNORE INTO run (name, sweep, parameters, position, repeat, batch, turn, recipe,"
        " pool, home_pool, seconds, tries, captures) SELECT ?, sweep, parameters, 0, ?, 0, 0,"
        " recipe, pool, home_pool, 0, tries, '' FROM run WHERE id = ?",
        run->name, run->repeat, model);
    SQL_RUN(store,
            "UPDATE run SET is_named = 1, turn = ?3, cohort = ?4, memory_mib = 0, is_suspect = 0,"
            " (series, position, batch, recipe, pool, home_pool, seconds, ladder, tries, gate,"
            " is_gated, captures) = (SELECT series, position, batch, recipe, home_pool, home_pool,"
            " seconds, ladder, tries, gate, is_gated, replace(replace(series.captures,"
            " '" HOLE_FOR_RUN_ID "', ?1), '" HOLE_FOR_REPEAT "', ?5)"
            " FROM run AS model JOIN series ON series.id = series WHERE model.id = ?2)"
            " WHERE name = ?1",
            run->name, model, run->turn, run->cohort, run->repeat);
    const int64_t id = SQL_NUMBER(store, "SELECT id FROM run WHERE name = ?", run->name);
    run_reset(store, id);
    SQL_RUN(store, "INSERT OR IGNORE INTO need SELECT gate, ? FROM need WHERE run = ?", id, model);
}

static void add_repeats(struct store *store, const struct series_state *series, int64_t count)
{
    enum { MODEL, TAG, EXPERIMENT, PARAMETERS, ALLOCATION, POSITION, BATCH, KIN, IS_SHUFFLED };
    struct planned_run run = {0};
    g_autoptr(json_t) parameters = NULL;
    g_autoptr(json_t) allocation = NULL;
    g_autofree char *tag = NULL;
    g_autofree char *experiment = NULL;
    int64_t model = 0;
    bool is_shuffled = false;
    SQL_EACH (row, store,
              "SELECT run.id, tag.name, experiment.name, parameters, allocation, run.position,"
              " batch, kin, is_shuffled FROM series JOIN run ON run.series = series.id"
              " JOIN pool ON pool.id = home_pool JOIN sweep ON sweep.id = run.sweep"
              " JOIN tag ON tag.id = sweep.tag JOIN experiment ON experiment.id = experiment"
              " WHERE series.id = ? AND is_named ORDER BY repeat LIMIT 1",
              series->id) {
        model = cursor_integer(&row, MODEL);
        tag = g_strdup(cursor_text(&row, TAG));
        experiment = g_strdup(cursor_text(&row, EXPERIMENT));
        run.parameters = parameters = cursor_json(&row, PARAMETERS);
        allocation = cursor_json(&row, ALLOCATION);
        run.hosts = json_text_at(allocation, "hosts");
        run.position = cursor_integer(&row, POSITION);
        run.batch = cursor_integer(&row, BATCH);
        run.kin = cursor_integer(&row, KIN);
        is_shuffled = cursor_integer(&row, IS_SHUFFLED);
    }
    for (run.repeat = 1; model && count && run.repeat <= series->most; run.repeat++) {
        if (SQL_NUMBER(store, "SELECT 1 FROM run WHERE series = ? AND repeat = ? AND is_named",
                       series->id, run.repeat))
            continue;
        plan_name_run(&run, tag, experiment, is_shuffled);
        add_repeat(store, model, &run);
        count--;
    }
    /* One that was given up gets a new chance, or nothing would ever end these runs' wait. */
    SQL_RUN(store,
            "UPDATE pool SET stopped = NULL, barren_jobs = 0 WHERE stopped IS NOT NULL"
            " AND id = (SELECT home_pool FROM run WHERE id = ?)",
            model);
}

static void close_series(struct store *store, const struct series_state *series)
{
    SQL_RUN(store,
            "UPDATE series SET is_open = 0, is_stale = 0, width = nullif(?, -1), shortfall = ?"
            " WHERE id = ?",
            isfinite(series->width) ? series->width : -1, series->shortfall, series->id);
    SQL_RUN(store,
            "UPDATE gate SET is_stale = 1 WHERE id IN (SELECT need.gate FROM run"
            " JOIN need ON need.run = run.id WHERE series = ?)",
            series->id);
}

/* Nothing is added to runs that were cancelled or blocked, or of which --where chose a few. */
static bool is_held(const struct series_state *series)
{
    return series->runs && series->done + series->failed < MAX(series->runs, series->least);
}

static void decide_family(struct store *store, int64_t id)
{
    g_autoptr(GArray) family = load_family(store, id);
    struct series_state *const members = &g_array_index(family, struct series_state, 0);
    bool has_held = false;
    for (unsigned i = 0; i < family->len; i++)
        has_held |= is_held(&members[i]);
    int64_t wanted = 0;
    for (unsigned i = 0; !has_held && i < family->len; i++) {
        weigh(store, &members[i]);
        if (members[i].can_grow && members[i].wanted > members[i].runs)
            wanted = MAX(wanted, members[i].wanted);
    }
    for (unsigned i = 0; i < family->len; i++) {
        const int64_t more = MIN(wanted, members[i].most) - members[i].runs;
        if (members[i].can_grow && more > 0)
            add_repeats(store, &members[i], more);
        else
            close_series(store, &members[i]);
    }
}

bool extend_series(struct pass *pass, GError **error)
{
    struct store *store = pass->store;
    const int64_t deadline = g_get_monotonic_time() + EXTEND_MICROSECONDS;
    store_begin(store);
    for (int64_t id; (id = SQL_NUMBER(store, "SELECT id FROM series WHERE is_stale"));) {
        if (g_get_monotonic_time() > deadline) {
            pass->has_more = true;
            break;
        }
        if (SQL_NUMBER(store,
                       "SELECT 1 FROM run WHERE series IN (" FAMILY ") AND is_named"
                       " AND +state IN ('waiting', 'running')",
                       id))
            SQL_RUN(store, "UPDATE series SET is_stale = 0 WHERE id = ?", id);
        else
            decide_family(store, id);
    }
    return store_commit(pass->store, error);
}
