/* The controller's side of claims: learning who holds a block, and taking work back. */
#include "scheduler/control/cohorts.h"
#include "scheduler/control/pass.h"
#include "scheduler/control/runs.h"
#include "scheduler/worker/protocol.h"
#include "templates/diagnostic.h"

#include <errno.h>
#include <unistd.h>

static const char CONTROLLER[] = "controller";

/* Whether an open block turns out to have an owner. */
static bool adopt_claim(const struct pass *pass, int64_t block)
{
    g_autofree char *path = block_path(pass, block, CLAIM_ENDING);
    g_autofree char *owner = NULL;
    if (!g_file_get_contents(path, &owner, NULL, NULL))
        return false;
    if (g_str_equal(owner, CONTROLLER)) {
        block_release(pass->store, block);
        return true;
    }
    const int64_t worker = worker_enter(pass->store, owner);
    if (!worker)
        return false;
    SQL_RUN(pass->store, "UPDATE block SET state = 'claimed', worker = ? WHERE id = ?", worker,
            block);
    /* A job that was given up for lost has come to life. */
    SQL_RUN(pass->store, "UPDATE worker SET farewell = nullif(farewell, 'none') WHERE id = ?",
            worker);
    SQL_RUN(pass->store,
            "UPDATE job SET state = 'running', ending = NULL, ended = NULL, suspect_since = ?"
            " WHERE id = (SELECT job FROM worker WHERE id = ?) AND state = 'settled'",
            pass->now, worker);
    return true;
}

/* A worker may die between its claim and the journal line that tells of it. */
bool adopt_claims(struct pass *pass, GError **error)
{
    store_begin(pass->store);
    /* A job that leaves the queue makes files of its own before it claims, and those are news. */
    g_autoptr(GArray) pools = SQL_NUMBERS(
        pass->store,
        "SELECT id FROM pool WHERE id IN (SELECT pool FROM block WHERE state <> 'released' AND state = 'open')"
        " AND (NOT ? OR EXISTS (SELECT 1 FROM submission CROSS JOIN job ON job.submission = submission.id"
        "  WHERE submission.pool = pool.id AND job.state <> 'queued' AND ending IS NOT 'completed'))",
        pass->expects_no_news);
    for (unsigned i = 0; i < pools->len; i++) {
        /* Workers claim in order, so the first without an owner ends the search. */
        int64_t first;
        do
            first = SQL_NUMBER(pass->store,
                               "SELECT id FROM block WHERE pool = ? AND state <> 'released'"
                               " AND state = 'open' ORDER BY id LIMIT 1",
                               id_at(pools, i));
        while (first && adopt_claim(pass, first));
    }
    return store_commit(pass->store, error);
}

static bool claim_for_controller(const struct pass *pass, int64_t block, GError **error)
{
    g_autofree char *claim = block_path(pass, block, CLAIM_ENDING);
    g_autofree char *owner = block_path(pass, block, ".withdrawing");
    if (!store_ok(pass->store, error)
        || !file_publish(owner, CONTROLLER, strlen(CONTROLLER), error))
        return false;
    const bool has_owner =
        link(owner, claim) == 0 || errno == EEXIST || system_fail(error, "can't make %s", claim);
    unlink(owner);
    adopt_claim(pass, block);
    return has_owner;
}

static bool tell_worker(const struct pass *pass, int64_t block, GError **error)
{
    g_autofree char *path = block_path(pass, block, REVOKED_ENDING);
    g_autofree char *names = SQL_STRING(
        pass->store, "SELECT group_concat(name, char(10)) FROM run WHERE block = ? AND revoked",
        block);
    return store_ok(pass->store, error)
           && (!names || file_publish(path, names, strlen(names), error));
}

/* An unclaimed block is taken back whole; the owner of any other is told which runs to skip. */
bool withdraw_runs(struct pass *pass, GError **error)
{
    store_begin(pass->store);
    cohorts_recall(pass->store);
    g_autoptr(GArray) blocks = SQL_NUMBERS(
        pass->store, "SELECT DISTINCT block FROM run WHERE revoked = 1 AND block IS NOT NULL");
    for (unsigned i = 0; i < blocks->len; i++) {
        const int64_t block = id_at(blocks, i);
        if ((SQL_NUMBER(pass->store, "SELECT state = 'open' FROM block WHERE id = ?", block)
             && !claim_for_controller(pass, block, error))
            || !tell_worker(pass, block, error))
            return false;
    }
    return store_commit(pass->store, error);
}
