/* Cancelling the jobs whose work is gone, and telling the others of runs to drop. */
#include "scheduler/control/pass.h"

/* A worker with nothing left to do leaves by itself, and its job ends as completed.
 * A sick or spent job is stopped, and so is one that can't start while it keeps off some hosts,
 * and a batch that has lost a host, whose requeued job would hold its run for ever. */
static const char NEEDLESS_JOBS[] = OPEN_JOBS_OF_SCHEDULER
    " AND scheduler_id IS NOT NULL AND (ending IS NULL OR suspect_since IS NULL)"
    " AND (health = 'avoided' OR is_spent OR (job.state = 'queued' AND cannot_avoid AND avoided IS NOT NULL)"
    " OR (job.state = 'queued' AND is_pinned AND stopped IS NOT NULL)"
    " OR NOT EXISTS (SELECT 1 FROM run WHERE run.pool = pool.id AND state IN ('waiting', 'running'))"
    " AND NOT EXISTS (SELECT 1 FROM block JOIN run ON run.block = block.id"
    "  WHERE block.pool = pool.id AND block.state <> 'released' AND NOT revoked)"
    " AND (NOT EXISTS (SELECT 1 FROM worker WHERE worker.job = job.id AND farewell IS NULL)"
    "  OR EXISTS (SELECT 1 FROM worker JOIN block ON block.worker = worker.id"
    "   JOIN run ON run.block = block.id"
    "   WHERE worker.job = job.id AND block.state <> 'released' AND run.revoked)))";

static const char JOBS_TO_TELL[] = OPEN_JOBS_OF_SCHEDULER
    " AND scheduler_id IS NOT NULL AND job.state = 'running' AND ending IS NULL"
    " AND job.id IN (SELECT worker.job FROM run CROSS JOIN block ON block.id = run.block"
    "  CROSS JOIN worker ON worker.id = block.worker WHERE revoked = 1 AND block.state <> 'released')";

static bool dismiss_jobs(struct pass *pass, const struct backend *backend, GError **error)
{
    struct store *store = pass->store;
    g_autoptr(GPtrArray) jobs = jobs_load(pass, NEEDLESS_JOBS, backend->name);
    if (!jobs->len)
        return true;
    /* Stored first, or the cancellation could later pass for the user's. */
    store_begin(store);
    for (unsigned i = 0; i < jobs->len; i++)
        SQL_RUN(
            store,
            "UPDATE job SET ending = 'dismissed', reason = NULL, suspect_since = NULL WHERE id = ?",
            ((const struct job *)jobs->pdata[i])->id);
    if (!store_commit(pass->store, error))
        return false;
    g_autoptr(GError) failure = NULL;
    backend->cancel(jobs, &failure);
    store_begin(store);
    if (failure)
        scheduler_note_failure(pass, backend->name, failure);
    for (unsigned i = 0; !failure && i < jobs->len; i++)
        SQL_RUN(store,
                "UPDATE job SET suspect_since = ?1, ended = ?1, state = CASE WHEN EXISTS"
                " (SELECT 1 FROM worker WHERE job = job.id AND farewell IS NULL)"
                " THEN state ELSE 'ended' END WHERE id = ?2",
                pass->now, ((const struct job *)jobs->pdata[i])->id);
    return store_commit(pass->store, error) && settle_jobs(pass, error);
}

bool signal_jobs(struct pass *pass, GError **error)
{
    g_auto(GStrv) schedulers =
        SQL_STRINGS(pass->store, "SELECT scheduler FROM pool WHERE scheduler <> ''"
                                 " EXCEPT SELECT scheduler FROM poll WHERE failure IS NOT NULL");
    for (char **scheduler = schedulers; *scheduler; scheduler++) {
        const struct backend *backend = backend_find(*scheduler, error);
        if (!backend || !dismiss_jobs(pass, backend, error))
            return false;
        /* Without this, the worker still looks for itself before its next run. */
        g_autoptr(GPtrArray) jobs = jobs_load(pass, JOBS_TO_TELL, *scheduler);
        if (jobs->len && backend->nudge)
            backend->nudge(jobs);
    }
    SQL_RUN(pass->store, "UPDATE run SET revoked = 2 WHERE revoked = 1"
                         " AND (SELECT state FROM block WHERE id = run.block) = 'claimed'");
    return store_ok(pass->store, error);
}
