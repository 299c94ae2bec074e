/* Putting waiting runs into blocks, and writing those for the workers. */
#include "db/store/durable.h"
#include "scheduler/control/block_text.h"
#include "scheduler/control/cohorts.h"
#include "scheduler/control/pass.h"
#include "scheduler/control/retry.h"
#include "scheduler/control/taper.h"
#include "scheduler/worker/protocol.h"

enum {
    LARGEST_BLOCK = 10000,
    /* Each run has its own copy of the values and files of its recipe. */
    LARGEST_BLOCK_BYTES = 32 << 20,
    /* Fewer runs are cheaper one by one. */
    SHORTEST_STRETCH = 8,
    /* Each holds a file open, and Linux stalls a threaded process as it opens its 65th. */
    BLOCKS_AT_ONCE = 48,
};

#define UNPLACED                                                                                   \
    " WHERE pool = ? AND state IN ('waiting', 'running') AND block IS NULL AND is_gated = 0"
#define TO_START                                                                                   \
    " FROM run WHERE pool = ?1 AND state IN ('waiting', 'running') AND state <> 'running' AND is_gated <= ?2"

static struct workload workload_at(const struct cursor *row)
{
    return (struct workload){cursor_integer(row, 0), cursor_integer(row, 1), cursor_integer(row, 2),
                             cursor_integer(row, 3)};
}

struct workload pool_workload(struct store *store, int64_t pool, bool gated_ones_too)
{
    /* The tallies know the longest limit only where runs are unpaired and their limits alike. */
    SQL_EACH (
        row, store,
        "SELECT sum(runs), sum(seconds), max(longest), (SELECT has_hooks FROM pool WHERE id = ?1)"
        " FROM tally WHERE pool = ?1 AND state = 'waiting' AND is_gated <= ?2 AND runs"
        " GROUP BY pool HAVING min(seconds = runs * longest)"
        " AND NOT EXISTS (SELECT 1 FROM run WHERE cohort <> 0)",
        pool, gated_ones_too)
        return workload_at(&row);
    SQL_EACH (
        row, store,
        "SELECT count(*), sum(seconds), max(seconds), (SELECT has_hooks FROM pool WHERE id = ?1)"
        " FROM (SELECT seconds" TO_START " AND NOT cohort"
        " UNION ALL SELECT sum(seconds)" TO_START " AND cohort GROUP BY cohort)",
        pool, gated_ones_too)
        return workload_at(&row);
    return (struct workload){0};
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

char *block_path(const struct pass *pass, int64_t block, const char *ending)
{
    g_autofree char *stem =
        SQL_STRING(pass->store, "SELECT pool || '/' || number FROM block WHERE id = ?", block);
    return campaign_path(pass->campaign, "pools/%s%s", stem ? stem : "", ending);
}

static bool draft_block(const struct pass *pass, struct drafts *drafts, int64_t block,
                        GError **error)
{
    g_autofree char *path = block_path(pass, block, BLOCK_ENDING);
    g_autoptr(GString) text = block_text(pass->campaign, block);
    SQL_RUN(pass->store, "UPDATE block SET is_written = 1 WHERE id = ?", block);
    if (!store_ok(pass->store, error))
        return false;
    /* If it is there, an earlier pass was cut off after writing it, and a worker may have it. */
    return g_file_test(path, G_FILE_TEST_EXISTS) ? name_sync(path, error)
                                                 : drafts_add(drafts, path, text, error);
}

static bool write_blocks(const struct pass *pass, GError **error)
{
    g_autoptr(GArray) blocks =
        SQL_NUMBERS(pass->store, "SELECT id FROM block WHERE NOT is_written ORDER BY pool, id");
    for (unsigned next = 0; next < blocks->len;) {
        SCOPED(drafts) drafts = drafts_new();
        for (const unsigned end = MIN(blocks->len, next + BLOCKS_AT_ONCE); next < end; next++)
            if (!draft_block(pass, drafts, id_at(blocks, next), error))
                return false;
        if (!store_ok(pass->store, error) || !drafts_publish(drafts, error))
            return false;
    }
    return true;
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
    return announce_more(pass, true, error) && write_blocks(pass, error)
           && announce_more(pass, false, error) && store_commit(pass->store, error);
}
