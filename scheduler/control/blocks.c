/* Putting waiting runs into blocks, and writing those for the workers. */
#include "scheduler/control/cohorts.h"
#include "scheduler/control/output.h"
#include "scheduler/control/pass.h"
#include "scheduler/control/retry.h"
#include "scheduler/control/taper.h"
#include "scheduler/plan/inputs.h"
#include "scheduler/plan/recipe.h"
#include "scheduler/worker/protocol.h"

enum {
    LARGEST_BLOCK = 10000,
    /* Each run has its own copy of the values and files of its recipe. */
    LARGEST_BLOCK_BYTES = 32 << 20,
    /* Fewer runs are cheaper one by one. */
    SHORTEST_STRETCH = 8,
};

/* A run's name is a hash, so it orders a cohort by chance, and the same way each time. */
#define IN_TURN " ORDER BY sweep.position, turn, cohort, CASE WHEN cohort THEN run.name END, run.id"
#define UNPLACED                                                                                   \
    " WHERE pool = ? AND state IN ('waiting', 'running') AND block IS NULL AND is_gated = 0"
#define TO_START                                                                                   \
    " FROM run WHERE pool = ?1 AND state IN ('waiting', 'running') AND state <> 'running' AND is_gated <= ?2"

struct workload pool_workload(struct store *store, int64_t pool, bool gated_ones_too)
{
    struct workload work = {0};
    SQL_EACH (
        row, store,
        "SELECT count(*), sum(seconds), max(seconds), (SELECT has_hooks FROM pool WHERE id = ?1)"
        " FROM (SELECT seconds" TO_START " AND NOT cohort"
        " UNION ALL SELECT sum(seconds)" TO_START " AND cohort GROUP BY cohort)",
        pool, gated_ones_too)
        work = (struct workload){cursor_integer(&row, 0), cursor_integer(&row, 1),
                                 cursor_integer(&row, 2), cursor_integer(&row, 3)};
    return work;
}

/* A grid's ids come at even steps, so one statement in the store's journal can stand for many. */
static void make_block(struct store *store, int64_t pool, const GArray *runs)
{
    const int64_t block =
        SQL_INSERT(store,
                   "INSERT INTO block (pool, number, state) SELECT ?1,"
                   " coalesce(max(number), 0) + 1, 'open' FROM block WHERE pool = ?1",
                   pool);
    for (unsigned first = 0, end; first < runs->len; first = end) {
        const int64_t step =
            first + 1 < runs->len ? id_at(runs, first + 1) - id_at(runs, first) : 0;
        for (end = first + 1; end < runs->len && id_at(runs, end) - id_at(runs, end - 1) == step;)
            end++;
        if (end - first < SHORTEST_STRETCH) {
            end = first + 1;
            SQL_RUN(store, "UPDATE run SET block = ? WHERE id = ?", block, id_at(runs, first));
        } else {
            SQL_RUN(
                store,
                "WITH RECURSIVE stretch (id) AS (SELECT ?2 UNION ALL SELECT id + ?3 FROM stretch LIMIT ?4)"
                " UPDATE run SET block = ?1 WHERE id IN stretch",
                block, id_at(runs, first), step, end - first);
        }
    }
}

struct sizing {
    struct taper taper;
    int64_t unplaced;
    int64_t largest;
    int64_t units_per_job; /* 0: any number. A unit is a cohort, or a lone run. */
};

static struct sizing size_up(struct store *store, int64_t pool)
{
    const int64_t recipe_bytes = SQL_NUMBER(store, "SELECT max(length(body)) FROM recipe");
    struct sizing sizing = {
        .taper =
            {SQL_NUMBER(
                 store,
                 "SELECT sum(runs) FROM tally WHERE pool = ? AND state = 'waiting' AND NOT is_gated",
                 pool),
             1},
        .unplaced = SQL_NUMBER(store, "SELECT count(*) FROM run" UNPLACED, pool),
        .largest = CLAMP(LARGEST_BLOCK_BYTES / MAX(1, recipe_bytes), 1, LARGEST_BLOCK)};
    SQL_EACH (row, store, "SELECT allocation, max_jobs FROM pool WHERE id = ?", pool) {
        g_autoptr(json_t) allocation = cursor_json(&row, 0);
        const struct workload work = {.runs = sizing.taper.waiting};
        sizing.taper.workers = workload_width(&work, allocation, cursor_integer(&row, 1))
                               * allocation_slots(allocation);
        sizing.units_per_job = json_integer_at(allocation, "runs_per_job");
    }
    return sizing;
}

static bool is_full(const struct sizing *sizing, int64_t runs, int64_t units)
{
    return runs >= sizing->largest
           || (sizing->units_per_job ? units >= sizing->units_per_job
                                     : runs >= taper_block_size(sizing->taper, sizing->unplaced));
}

/* SQLite has sorted all the rows before it yields the first, so they can be changed meanwhile. */
static void place_pool(struct store *store, int64_t pool)
{
    struct sizing sizing = size_up(store, pool);
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(int64_t));
    int64_t units = 0;
    int64_t cohort = 0;
    SQL_EACH (row, store,
              "SELECT run.id, cohort FROM run JOIN sweep ON sweep.id = sweep" UNPLACED
              " AND NOT " HAS_PARTNER_IN_BLOCK IN_TURN,
              pool) {
        const bool begins_unit = !cohort || cohort != cursor_integer(&row, 1);
        if (begins_unit && runs->len && is_full(&sizing, runs->len, units)) {
            make_block(store, pool, runs);
            sizing.unplaced -= runs->len;
            g_array_set_size(runs, 0);
            units = 0;
        }
        const int64_t run = cursor_integer(&row, 0);
        g_array_append_val(runs, run);
        units += begins_unit;
        cohort = cursor_integer(&row, 1);
    }
    if (runs->len)
        make_block(store, pool, runs);
}

static void G_GNUC_PRINTF(3, 4) add_field(GString *text, const char *tag, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(text, "%s %zu\n%s\n", tag, strlen(value), value);
}

enum {
    NAME,
    RECIPE,
    BODY,
    PARAMETERS,
    CAPTURES,
    ATTEMPT,
    TRIES,
    SECONDS,
    REPEAT,
    BATCH,
    LADDER,
    COHORT,
    IS_WITNESS
};

/* The worker retries at once, but the last attempt is kept for other hosts, where there can be any.
 */
static void add_retries(GString *text, const struct cursor *run, const json_t *allocation)
{
    const int64_t tries = cursor_integer(run, TRIES) - allocation_can_avoid(allocation);
    add_field(text, FIELD_TRIES, "%" G_GINT64_FORMAT, MAX(1, tries));
    g_autoptr(json_t) ladder = cursor_json(run, LADDER);
    if (ladder_has_more(ladder, WANT_TIME, cursor_integer(run, SECONDS)))
        add_field(text, FIELD_YIELD, HOW_TIMEOUT);
    if (ladder_has_more(ladder, WANT_MEMORY, json_integer_at(allocation, "memory_mib")))
        add_field(text, FIELD_YIELD, HOW_MEMORY);
    if (cursor_integer(run, IS_WITNESS))
        add_field(text, FIELD_WITNESS, "%s", "");
}

static void add_run(const struct pass *pass, GString *text, const struct cursor *run,
                    json_t *recipe)
{
    add_field(text, FIELD_RUN, "%s", cursor_text(run, NAME));
    add_field(text, FIELD_RECIPE, "%s", cursor_text(run, RECIPE));
    add_field(text, FIELD_ATTEMPT, "%s", cursor_text(run, ATTEMPT));
    add_field(text, FIELD_SECONDS, "%s", cursor_text(run, SECONDS));
    g_autoptr(json_t) parameters = cursor_json(run, PARAMETERS);
    g_autoptr(json_t) variables = recipe_environment(recipe, parameters);
    const char *name;
    json_t *value;
    json_object_foreach (variables, name, value)
        add_field(text, FIELD_ENV, "%s=%s", name, json_string_value(value));
    add_field(text, FIELD_ENV, "REPEAT=%s", cursor_text(run, REPEAT));
    add_field(text, FIELD_ENV, "BATCH=%s", cursor_text(run, BATCH));
    g_autoptr(json_t) inputs = recipe_members(recipe, INPUT_KEY_PREFIX);
    json_object_foreach (inputs, name, value)
        add_field(text, FIELD_INPUT, "%s %s", json_string_value(value), name);
    const struct run_counters counters = {cursor_text(run, NAME), cursor_text(run, REPEAT),
                                          cursor_text(run, BATCH)};
    g_autoptr(json_t) files = recipe_files(recipe, parameters, &counters);
    json_object_foreach (files, name, value)
        add_field(text, FIELD_FILE, "%s\n%s", name, json_string_value(value));
    if (json_object_size(files) || strstr(cursor_text(run, BODY), "RUN_DIR")
        || strstr(cursor_text(run, CAPTURES), "RUN_DIR")) {
        g_autofree char *stem = run_dir_stem(pass->campaign, cursor_text(run, NAME));
        add_field(text, FIELD_RUN_DIR, "%s", stem);
    }
    g_autoptr(json_t) captures = cursor_json(run, CAPTURES);
    json_object_foreach (captures, name, value)
        add_field(text, FIELD_CAPTURE, "%s", json_string_value(value));
}

static void add_changed_scripts(GString *text, const json_t *previous, const json_t *recipe)
{
    static const char *const fields[][2] = {{"run", FIELD_SCRIPT},
                                            {"before", FIELD_BEFORE},
                                            {"after", FIELD_AFTER},
                                            {"monitor", FIELD_MONITOR}};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char *script = json_text_at(recipe, fields[i][0]);
        if (g_strcmp0(json_text_at(previous, fields[i][0]), script) != 0)
            add_field(text, fields[i][1], "%s", script ? script : "");
    }
    const int64_t delay = json_integer_at(recipe, "monitor_delay");
    if (delay != json_integer_at(previous, "monitor_delay"))
        add_field(text, FIELD_DELAY, "%" G_GINT64_FORMAT, delay);
}

static void add_runs(const struct pass *pass, GString *text, int64_t block,
                     const json_t *allocation)
{
    g_autoptr(json_t) recipe = NULL;
    int64_t recipe_id = 0;
    int64_t cohort = 0;
    SQL_EACH (
        run, pass->store,
        "SELECT run.name, recipe, body, parameters, captures, attempts + 1,"
        " tries - spent, seconds, repeat, batch, ladder, cohort,"
        " witness_of IS NULL AND NOT (SELECT keeps_going FROM tag WHERE id = sweep.tag) FROM run"
        " JOIN recipe ON recipe.id = recipe JOIN sweep ON sweep.id = sweep"
        " WHERE block = ? AND NOT revoked" IN_TURN,
        block) {
        if (cursor_integer(&run, RECIPE) != recipe_id) {
            g_autoptr(json_t) previous = recipe;
            recipe = cursor_json(&run, BODY);
            recipe_id = cursor_integer(&run, RECIPE);
            add_changed_scripts(text, previous, recipe);
        }
        add_run(pass, text, &run, recipe);
        add_retries(text, &run, allocation);
        if (cohort && cohort == cursor_integer(&run, COHORT))
            add_field(text, FIELD_PARTNER, "%s", "");
        cohort = cursor_integer(&run, COHORT);
    }
}

static bool write_block(const struct pass *pass, int64_t block, GError **error)
{
    g_autoptr(GString) text = g_string_new(BLOCK_HEADER);
    g_autofree char *path = NULL;
    SQL_EACH (row, pass->store,
              "SELECT pool, number, allocation FROM block JOIN pool ON pool.id = pool"
              " WHERE block.id = ?",
              block) {
        path = campaign_path(pass->campaign, "pools/%s/%s" BLOCK_ENDING, cursor_text(&row, 0),
                             cursor_text(&row, 1));
        g_autoptr(json_t) allocation = cursor_json(&row, 2);
        add_field(text, FIELD_FOLDER, "%s", json_text_at(allocation, "folder"));
        add_runs(pass, text, block, allocation);
    }
    add_field(text, FIELD_END, "%s", "");
    SQL_RUN(pass->store, "UPDATE block SET is_written = 1 WHERE id = ?", block);
    /* If it is there, an earlier pass was cut off after writing it, and a worker may have it. */
    return store_ok(pass->store, error)
           && (g_file_test(path, G_FILE_TEST_EXISTS)
               || file_publish(path, text->str, text->len, error));
}

#define HAS_UNPLACED_RUN                                                                           \
    "EXISTS (SELECT 1 FROM run WHERE pool = pool.id AND state IN ('waiting', 'running') AND block IS NULL AND is_gated = "

/* Tells the workers whether to stay: for runs that wait for their needs, or for further repeats. */
static bool announce_more(const struct pass *pass, bool is_expected, GError **error)
{
    g_autoptr(GArray) pools =
        SQL_NUMBERS(pass->store,
                    "SELECT id FROM pool WHERE expects_more <> ?1 AND (" HAS_UNPLACED_RUN "1)"
                    " OR EXISTS (SELECT 1 FROM series WHERE pool = pool.id AND is_open)) = ?1",
                    is_expected);
    for (unsigned i = 0; i < pools->len; i++) {
        g_autofree char *path =
            campaign_path(pass->campaign, "pools/%" G_GINT64_FORMAT "/" MORE_FILE, id_at(pools, i));
        if (!is_expected)
            remove(path);
        else if (!file_publish(path, "", 0, error))
            return false;
        SQL_RUN(pass->store, "UPDATE pool SET expects_more = ? WHERE id = ?", is_expected,
                id_at(pools, i));
    }
    return true;
}

/* The store learns of a block before any worker can. */
bool place_runs(struct pass *pass, GError **error)
{
    store_begin(pass->store);
    runs_move(pass->store);
    g_autoptr(GArray) pools =
        SQL_NUMBERS(pass->store, "SELECT id FROM pool WHERE " HAS_UNPLACED_RUN "0)");
    for (unsigned i = 0; i < pools->len; i++)
        place_pool(pass->store, id_at(pools, i));
    if (!store_commit(pass->store, error))
        return false;

    store_begin(pass->store);
    if (!announce_more(pass, true, error))
        return false;
    g_autoptr(GArray) blocks =
        SQL_NUMBERS(pass->store, "SELECT id FROM block WHERE NOT is_written ORDER BY pool, id");
    for (unsigned i = 0; i < blocks->len; i++)
        if (!write_block(pass, id_at(blocks, i), error))
            return false;
    return announce_more(pass, false, error) && store_commit(pass->store, error);
}
