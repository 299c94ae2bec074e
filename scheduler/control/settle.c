/* Closing the books on jobs that are over: what they still held, and what their end tells. */
#include "scheduler/control/output.h"
#include "scheduler/control/pass.h"
#include "scheduler/control/runs.h"
#include "scheduler/control/sickness.h"
#include "scheduler/worker/protocol.h"

#include <unistd.h>

static const char CANCELLED_BY_USER[] = "its job was cancelled";

/* A worker that is certainly gone. */
static void release_worker(struct store *store, int64_t worker, bool by_user)
{
    g_autoptr(GArray) blocks =
        SQL_NUMBERS(store, "SELECT id FROM block WHERE state <> 'released' AND worker = ?", worker);
    for (unsigned i = 0; by_user && i < blocks->len; i++) {
        g_autoptr(GArray) runs =
            SQL_NUMBERS(store, "SELECT id FROM run WHERE block = ?", id_at(blocks, i));
        for (unsigned k = 0; k < runs->len; k++)
            run_halt(store, id_at(runs, k), "cancelled", CANCELLED_BY_USER);
    }
    g_autoptr(GArray) attempts = SQL_NUMBERS(
        store, "SELECT id FROM attempt WHERE outcome = 'running' AND worker = ?", worker);
    for (unsigned i = 0; i < attempts->len; i++)
        attempt_interrupt(store, id_at(attempts, i));
    for (unsigned i = 0; i < blocks->len; i++)
        block_release(store, id_at(blocks, i));
    SQL_RUN(store, "UPDATE worker SET farewell = coalesce(farewell, 'none') WHERE id = ?", worker);
}

/* The earlier starts of requeued jobs. */
static void release_past_starts(const struct pass *pass)
{
    g_autoptr(GArray) workers = SQL_NUMBERS(
        pass->store,
        "SELECT DISTINCT worker.id FROM block JOIN worker ON worker.id = block.worker"
        " JOIN job ON job.id = worker.job WHERE block.state <> 'released'"
        " AND ((job.state = 'queued' AND farewell IS NOT NULL) OR EXISTS"
        "  (SELECT 1 FROM worker AS later WHERE later.job = job.id AND later.start > worker.start))");
    for (unsigned i = 0; i < workers->len; i++)
        release_worker(pass->store, id_at(workers, i), false);
}

static const struct backend *job_backend(struct store *store, int64_t job)
{
    return pool_backend(
        store,
        SQL_NUMBER(
            store,
            "SELECT pool FROM job JOIN submission ON submission.id = submission WHERE job.id = ?",
            job));
}

/* A scheduler that kills single ranks may tell of a lack of memory after the worker has left. */
static bool can_lack_memory(struct store *store, int64_t job)
{
    const struct backend *backend = job_backend(store, job);
    return backend && backend->read_complaint;
}

/* It may hold secrets. Without it, a copy of the job that turns up late does no work. */
static void remove_environment(const struct pass *pass, int64_t job)
{
    const struct backend *backend = job_backend(pass->store, job);
    if (!backend || !backend->starts_bare)
        return;
    g_autofree char *folder = campaign_submission_folder(
        pass->campaign, SQL_NUMBER(pass->store, "SELECT submission FROM job WHERE id = ?", job));
    g_autofree char *path = g_build_filename(folder, ENVIRONMENT_FILE, NULL);
    unlink(path);
}

/*
 * Barren: it neither took a run nor found the work gone. One that was refused without a word was
 * never submitted, as its controller died first.
 */
#define IS_BARREN                                                                                  \
    " ending NOT IN ('dismissed', 'cancelled') AND (ending <> 'refused' OR reason IS NOT NULL)"    \
    " AND NOT EXISTS (SELECT 1 FROM worker WHERE job = job.id AND has_started_run)"

/* Whether another job of its pool was found barren after this one was submitted. */
static bool has_barren_fellow(struct store *store, int64_t job)
{
    return SQL_NUMBER(
        store,
        "SELECT 1 FROM submission AS own JOIN submission ON submission.pool = own.pool"
        " JOIN job ON job.submission = submission.id"
        " WHERE own.id = (SELECT submission FROM job WHERE id = ?1) AND job.id <> ?1"
        " AND state = 'settled' AND ended > own.created AND reason IS NOT NULL AND" IS_BARREN,
        job);
}

/*
 * Returns whether it counts against its pool. A full disk or a scheduler that is away fails all the
 * jobs in the queue, most without a word, and only a later job can tell whether that fault lasts.
 */
static bool note_barren(const struct pass *pass, int64_t job)
{
    struct store *store = pass->store;
    SCOPED(span) log = span_of_job(pass->campaign, job);
    g_autofree char *lines = span_last_lines(log);
    /* A worker that made its files but could write nothing does not speak against its hosts. */
    const bool lacked_room = *lines ? strstr(lines, pass->campaign->folder)
                                          && (strstr(lines, "No space left on device")
                                              || strstr(lines, "Disk quota exceeded"))
                                    : SQL_NUMBER(store, "SELECT 1 FROM worker WHERE job = ?", job);
    if ((lacked_room || !*lines) && has_barren_fellow(store, job))
        return false;
    return lacked_room || sickness_note_barren(store, job);
}

static void settle_job(const struct pass *pass, int64_t job)
{
    struct store *store = pass->store;
    /* A worker that left of its own accord has said all that there is to know. */
    const bool has_left =
        SQL_NUMBER(store, "SELECT " JOB_FAREWELL " IN " OWN_ACCORD " FROM job WHERE id = ?", job);
    const bool lacked_memory =
        SQL_NUMBER(store, "SELECT ending = 'out of memory' FROM job WHERE id = ?", job);
    SQL_RUN(store,
            "UPDATE job SET state = 'settled', ended = coalesce(ended, ?1),"
            " reason = CASE WHEN NOT ?2 THEN reason END,"
            " awaits_review = ?2 AND ?4 AND state <> 'ended' AND health = 'proven',"
            " ending = CASE WHEN ?2 THEN 'completed' ELSE ending END WHERE id = ?3",
            pass->now, has_left && !lacked_memory, job, can_lack_memory(store, job));
    remove_environment(pass, job);
    if (lacked_memory)
        job_blame_memory(store, job);
    g_autofree char *ending = SQL_STRING(store, "SELECT ending FROM job WHERE id = ?", job);
    const bool by_user = g_strcmp0(ending, "cancelled") == 0;
    g_autoptr(GArray) workers = SQL_NUMBERS(store, "SELECT id FROM worker WHERE job = ?", job);
    for (unsigned i = 0; i < workers->len; i++)
        release_worker(store, id_at(workers, i), by_user);
    const bool is_barren =
        !has_left && SQL_NUMBER(store, "SELECT" IS_BARREN " FROM job WHERE id = ?", job);
    SQL_RUN(
        store,
        "UPDATE pool SET is_held = is_held OR ?, barren_jobs = barren_jobs + ? WHERE id ="
        " (SELECT pool FROM job JOIN submission ON submission.id = submission WHERE job.id = ?)",
        by_user, is_barren && note_barren(pass, job), job);
}

static void stop_barren_pool(const struct pass *pass, int64_t pool)
{
    const int64_t job = SQL_NUMBER(pass->store,
                                   "SELECT max(job.id) FROM job JOIN submission"
                                   " ON submission.id = submission WHERE pool = ?"
                                   " AND ending IS NOT 'dismissed'",
                                   pool);
    g_autofree char *reason = SQL_STRING(pass->store, "SELECT reason FROM job WHERE id = ?", job);
    SCOPED(span) log = span_of_job(pass->campaign, job);
    g_autofree char *lines = span_last_lines(log);
    g_autofree char *words = g_strdup_printf(
        CAUSE_BARREN " (%s)%s%s", reason ? reason : "no reason given",
        *lines ? "; the last one printed:\n"
               : ", and print nothing; check the prologue, and that jobs can write in this folder",
        lines);
    pool_stop(pass->campaign, pool, words);
}

/* Only once their last job is gone, since that one may yet do the work. */
static void halt_idle_pools(const struct pass *pass)
{
    g_autoptr(GArray) pools = SQL_NUMBERS(
        pass->store,
        "SELECT id FROM pool WHERE (is_held OR barren_jobs >= ? OR (is_pinned AND stopped IS NOT NULL))"
        " AND id NOT IN (SELECT pool FROM job"
        " JOIN submission ON submission.id = submission WHERE job.state <> 'settled')"
        " AND EXISTS (SELECT 1 FROM run WHERE pool = pool.id AND state IN ('waiting', 'running'))",
        MOST_BARREN_JOBS);
    for (unsigned i = 0; i < pools->len; i++) {
        g_autofree char *stopped =
            SQL_STRING(pass->store, "SELECT stopped FROM pool WHERE id = ?", id_at(pools, i));
        if (SQL_NUMBER(pass->store, "SELECT is_held FROM pool WHERE id = ?", id_at(pools, i)))
            pool_halt(pass->campaign, id_at(pools, i), "cancelled", CANCELLED_BY_USER);
        else if (stopped)
            pool_halt(pass->campaign, id_at(pools, i), "blocked", stopped);
        else
            stop_barren_pool(pass, id_at(pools, i));
    }
}

bool settle_jobs(struct pass *pass, GError **error)
{
    if (pass->has_more)
        return true;
    store_begin(pass->store);
    release_past_starts(pass);
    /* Where its files have told how it ended, there is no need to wait for more of them. */
    g_autoptr(GArray) jobs = SQL_NUMBERS(
        pass->store,
        "SELECT id FROM (SELECT *, " JOB_FAREWELL " AS last FROM job WHERE state <> 'settled')"
        " WHERE (last IN " OWN_ACCORD " AND state <> 'unconfirmed')"
        " OR (last = '" WHY_INTERRUPTED "' AND (state = 'ended' OR ending = 'dismissed'))"
        " OR (state = 'ended' AND (ended + ? <= ? OR (last IS NULL AND suspect_since)))",
        pass->grace_seconds, pass->now);
    for (unsigned i = 0; i < jobs->len; i++)
        settle_job(pass, id_at(jobs, i));
    pass->has_settled_job = jobs->len > 0;
    halt_idle_pools(pass);
    return store_commit(pass->store, error);
}
