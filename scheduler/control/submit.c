/* Submitting jobs for the blocks that no queued job will take. */
#include "scheduler/control/pass.h"
#include "scheduler/control/pool_sql.h"
#include "scheduler/control/programs.h"
#include "scheduler/control/runs.h"
#include "scheduler/control/sickness.h"
#include "scheduler/control/site.h"

#include <unistd.h>

enum {
    /* Under a tag that has never had a job, where the request may be at fault. */
    MOST_HINDRANCES = 3,
    /* Other commands wait for the lock meanwhile. */
    SUBMIT_MICROSECONDS = G_USEC_PER_SEC,
};

struct pool {
    int64_t id;
    json_t *allocation;
    const struct backend *backend;
    int64_t max_jobs;
    int64_t partition_seconds;
    int64_t largest_array;
    int64_t open_jobs;
    int64_t rival_jobs; /* all that count against its max_jobs */
    int64_t untaken_blocks;
    int64_t first_block;
};

#define OPEN_BLOCKS "FROM block WHERE pool = pool.id AND state <> 'released' AND state = 'open')"
/* Open blocks, less those that the jobs which have yet to take their first will take at once. */
#define UNTAKEN_BLOCKS                                                                             \
    "(SELECT count(*) " OPEN_BLOCKS " - pool.slots * (SELECT count(*)" OWN_JOBS                    \
    " AND ending IS NULL"                                                                          \
    " AND NOT EXISTS (SELECT 1 FROM worker WHERE job = job.id AND has_started_run"                 \
    "  AND job.state <> 'queued'))"

static bool load_pool(struct store *store, struct pool *pool, GError **error)
{
    SQL_EACH (
        row, store,
        "SELECT allocation, max_jobs, partition_seconds, largest_array, (SELECT count(*)" OWN_JOBS
        "), CASE WHEN max_jobs THEN " RIVAL_JOBS " END, " UNTAKEN_BLOCKS
        ", (SELECT min(number) " OPEN_BLOCKS " FROM pool WHERE id = ?",
        pool->id) {
        pool->allocation = cursor_json(&row, 0);
        pool->max_jobs = cursor_integer(&row, 1);
        pool->partition_seconds = cursor_integer(&row, 2);
        pool->largest_array = cursor_integer(&row, 3);
        pool->open_jobs = cursor_integer(&row, 4);
        pool->rival_jobs = cursor_integer(&row, 5);
        pool->untaken_blocks = cursor_integer(&row, 6);
        pool->first_block = cursor_integer(&row, 7);
    }
    return store_ok(store, error)
           && (pool->backend = backend_find(json_text_at(pool->allocation, "scheduler"), error));
}

static char *new_token(const struct campaign *campaign)
{
    g_autofree char *stem = g_path_get_basename(campaign->folder);
    *strchrnul(stem, '.') = '\0';
    g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_", '_');
    return g_strdup_printf("%.24s.%08x%04x", stem, g_random_int(), g_random_int() & 0xffff);
}

static void note_accepted(const struct pass *pass, const struct pool *pool, int64_t submission,
                          const struct receipt *receipt)
{
    const GPtrArray *ids = receipt->ids;
    SQL_RUN(
        pass->store,
        "UPDATE submission SET cluster = coalesce(?, cluster), seconds = max(seconds, ?) WHERE id = ?",
        receipt->cluster, receipt->seconds, submission);
    for (unsigned i = 0; i < ids->len; i++)
        SQL_RUN(pass->store,
                "UPDATE job SET scheduler_id = ?, state = 'queued', suspect_since = NULL"
                " WHERE submission = ? AND element = ?",
                (const char *)ids->pdata[i], submission, i);
    SQL_RUN(pass->store, "UPDATE pool SET delay = NULL, hindrances = 0 WHERE id = ?", pool->id);
}

static void delay_pool(struct store *store, int64_t pool, const char *words)
{
    SQL_RUN(store, "UPDATE pool SET delay = ?, not_before = ? + poll_seconds WHERE id = ?", words,
            wall_clock(), pool);
}

static bool is_hindered_for_good(struct store *store, int64_t pool)
{
    SQL_RUN(store, "UPDATE pool SET hindrances = hindrances + 1 WHERE id = ?", pool);
    return SQL_RUN(
        store,
        "UPDATE pool SET hindrances = 0 WHERE id = ?1 AND hindrances >= ?2 AND NOT EXISTS (SELECT 1"
        " FROM submission JOIN job ON job.submission = submission.id WHERE pool IN"
        " (SELECT id FROM pool AS kin WHERE kin.tag = pool.tag) AND scheduler_id IS NOT NULL)",
        pool, MOST_HINDRANCES);
}

static void note_declined(struct pass *pass, const struct pool *pool, int64_t submission,
                          enum submit_outcome outcome, const char *words)
{
    struct store *store = pass->store;
    if (outcome == SUBMIT_UNKNOWN) {
        SQL_RUN(store, "UPDATE job SET reason = ? WHERE submission = ?", words, submission);
        return;
    }
    const int64_t count = SQL_RUN(
        store,
        "UPDATE job SET state = 'settled', ending = 'refused', reason = ? WHERE submission = ?",
        words, submission);
    if (outcome == SUBMIT_HINDERED && is_hindered_for_good(store, pool->id))
        outcome = SUBMIT_REFUSED;
    if (outcome == SUBMIT_TOO_MANY && count > 1) {
        SQL_RUN(store, "UPDATE pool SET largest_array = ? WHERE id = ?", count / 2, pool->id);
        pass->has_more = true;
    } else if (outcome == SUBMIT_REFUSED
               && SQL_NUMBER(store, "SELECT avoided IS NOT NULL FROM submission WHERE id = ?",
                             submission)) {
        SQL_RUN(store, "UPDATE pool SET cannot_avoid = 1 WHERE id = ?", pool->id);
        pass->has_more = true;
    } else if (outcome == SUBMIT_REFUSED && !pool->open_jobs) {
        g_autofree char *cause = g_strdup_printf("its job was refused:\n%s", words);
        pool_stop(pass->campaign, pool->id, cause);
        pass->has_more = true;
    } else {
        g_autofree char *delay =
            g_strconcat(outcome == SUBMIT_TOO_MANY
                            ? "a limit on submitted jobs is reached, so some must end first:\n"
                            : "",
                        words, NULL);
        delay_pool(store, pool->id, delay);
    }
}

static bool hand_over(struct pass *pass, const struct pool *pool, int64_t id,
                      const struct submission *submission, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    struct receipt receipt = {.ids = ids};
    const enum submit_outcome outcome = pool->backend->submit(submission, &receipt);
    store_begin(pass->store);
    if (outcome == SUBMIT_ACCEPTED)
        note_accepted(pass, pool, id, &receipt);
    else
        note_declined(pass, pool, id, outcome, receipt.words);
    g_free(receipt.cluster);
    g_free(receipt.words);
    /* Or days of waiting would leave a folder for each try. */
    if (outcome == SUBMIT_TOO_MANY || outcome == SUBMIT_DEFERRED || outcome == SUBMIT_HINDERED) {
        unlink(submission->script_path);
        rmdir(submission->folder);
    }
    return store_commit(pass->store, error);
}

static bool submit_jobs(struct pass *pass, const struct pool *pool, int64_t count, int64_t seconds,
                        GError **error)
{
    struct store *store = pass->store;
    g_autofree char *worker = programs_keep(pass->campaign, error);
    if (!worker)
        return false;
    g_autofree char *token = new_token(pass->campaign);
    g_autofree char *avoid = pool_hosts_to_avoid(store, pool->id);
    store_begin(store);
    const int64_t id = SQL_INSERT(
        store,
        "INSERT INTO submission (pool, token, created, seconds, avoided) VALUES (?, ?, ?, ?, ?)",
        pool->id, token, wall_clock(), seconds, avoid);
    for (int64_t element = 0; element < count; element++)
        SQL_RUN(store,
                "INSERT INTO job (submission, element, state, suspect_since)"
                " VALUES (?, ?, 'unconfirmed', ?)",
                id, element, wall_clock());
    g_autofree char *folder = campaign_submission_folder(pass->campaign, id);
    g_autofree char *pool_folder = campaign_pool_folder(pass->campaign, pool->id);
    g_autofree char *path = g_build_filename(folder, "script.sh", NULL);
    const struct script_facts facts = {worker, pool_folder, folder, pool->first_block, seconds};
    g_autofree char *script = script_render(pool->allocation, &facts, error);
    if (!script)
        return false;
    g_autoptr(GPtrArray) environment = site_environment_of(store, pool->id);
    struct site site = {environment, NULL};
    const struct submission submission = {.site = &site,
                                          .folder = folder,
                                          .script_path = path,
                                          .script = script,
                                          .name = token,
                                          .start_folder = json_text_at(pool->allocation, "folder"),
                                          .partition = json_text_at(pool->allocation, "partition"),
                                          .seconds = seconds,
                                          .avoid = avoid,
                                          .count = (unsigned)count};
    g_autofree char *cluster =
        pool->backend->cluster_of ? pool->backend->cluster_of(&submission) : NULL;
    site.cluster = cluster;
    SQL_RUN(store, "UPDATE submission SET cluster = coalesce(?, '') WHERE id = ?", cluster, id);
    /* The intent is on disk before the scheduler hears of it, so no job can be forgotten. */
    return store_ok(store, error) && file_publish(path, script, strlen(script), error)
           && store_commit(pass->store, error) && hand_over(pass, pool, id, &submission, error);
}

/* `rivals` pools, this one among them, are still to share what max_jobs leaves. */
static bool serve_pool(struct pass *pass, int64_t id, unsigned rivals, GError **error)
{
    struct pool pool = {.id = id};
    const bool is_loaded = load_pool(pass->store, &pool, error);
    g_autoptr(json_t) allocation = pool.allocation;
    const int64_t room = pool.max_jobs ? pool.max_jobs - pool.rival_jobs : G_MAXINT32;
    if (!is_loaded || room <= 0)
        return is_loaded;
    const struct workload work = pool_workload(pass->store, id, true);
    const int64_t slots = allocation_slots(allocation);
    const int64_t width = workload_width(&work, allocation, pool.max_jobs);
    const int64_t wanted =
        MIN(MIN((pool.untaken_blocks + slots - 1) / slots, MAX(1, room / rivals)),
            json_text_at(allocation, "hosts") ? 1 - pool.open_jobs : width);
    const int64_t count =
        MIN(wanted, pool.largest_array ? pool.largest_array : pool.backend->largest_array);
    if (count <= 0)
        return true;
    /* With no wait before the next try, so that a controller which has it all can step in. */
    g_autofree char *lack = site_check(pass->store, id);
    if (lack) {
        SQL_RUN(pass->store, "UPDATE pool SET delay = ?1 WHERE id = ?2 AND delay IS NOT ?1", lack,
                id);
        return true;
    }
    pass->has_more |= count < wanted;
    const int64_t seconds =
        pool.backend->longest_job ? workload_job_seconds(
            &work, allocation, MIN(width, wanted + pool.open_jobs), pool.partition_seconds)
                                  : 0;
    return submit_jobs(pass, &pool, count, seconds, error);
}

bool submit_pools(struct pass *pass, GError **error)
{
    g_autoptr(GArray) pools = SQL_NUMBERS(
        pass->store,
        "SELECT id FROM pool WHERE id IN (SELECT pool FROM block WHERE state <> 'released')"
        " AND stopped IS NULL AND NOT is_held AND barren_jobs < ? AND not_before <= ?"
        " AND scheduler NOT IN (SELECT scheduler FROM poll WHERE failure IS NOT NULL)"
        " AND " UNTAKEN_BLOCKS " > 0 ORDER BY id",
        MOST_BARREN_JOBS, pass->now);
    const int64_t deadline = g_get_monotonic_time() + SUBMIT_MICROSECONDS;
    for (unsigned i = 0; i < pools->len; i++) {
        if (g_get_monotonic_time() > deadline) {
            pass->has_more = true;
            break;
        }
        if (!serve_pool(pass, id_at(pools, i), pools->len - i, error))
            return false;
    }
    return store_ok(pass->store, error);
}
