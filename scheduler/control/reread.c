#include "scheduler/control/reread.h"

#include "db/store/results.h"
#include "scheduler/control/findings.h"
#include "scheduler/control/runs.h"

struct rereader {
    struct store *store;
    int64_t sweep;
    struct examiner *examiner;
};

/* Of the attempts that exited with 0, the first that can be read wins, as it would have then. */
static struct finding *reread_attempts(const struct rereader *rereader, const GArray *attempts,
                                       int64_t *last, GError **error)
{
    for (unsigned i = 0;; i++) {
        *last = id_at(attempts, i);
        results_delete(rereader->store, rereader->sweep, *last);
        SCOPED(finding)
        finding = examiner_read(rereader->examiner, *last, error);
        if (!finding)
            return NULL;
        if (finding->rows || i + 1 == attempts->len)
            return g_steal_pointer(&finding);
    }
}

void run_take_finding(struct store *store, int64_t run, int64_t attempt,
                      const struct finding *finding)
{
    SQL_RUN(store, "UPDATE run SET state = ?, cause = ?, result = nullif(?, 0) WHERE id = ?",
            finding->verdict == VERDICT_GOOD ? "done" : "failed", finding->cause,
            finding->rows ? attempt : 0, run);
}

bool reread_sweep(struct campaign *campaign, int64_t sweep, bool reruns,
                  struct rereading *rereading, GError **error)
{
    struct store *store = campaign->store;
    SCOPED(examiner) examiner = examiner_new(campaign);
    g_autoptr(GArray) runs =
        SQL_NUMBERS(store,
                    "SELECT id FROM run WHERE sweep = ? AND is_named"
                    " AND state IN ('done', 'failed') ORDER BY position, repeat",
                    sweep);
    SQL_RUN(store, "UPDATE series SET is_open = 1, is_stale = 1 WHERE sweep = ?", sweep);
    for (unsigned i = 0; i < runs->len; i++) {
        const int64_t run = id_at(runs, i);
        g_autoptr(GArray) attempts = SQL_NUMBERS(
            store,
            "SELECT attempt.id FROM attempt JOIN run ON run.id = run WHERE run = ?"
            " AND number >= first_attempt AND outcome IN ('done', 'rejected', 'unreadable')"
            " ORDER BY attempt.id IS NOT result, number",
            run);
        if (!attempts->len)
            continue;
        const bool had_rows = SQL_NUMBER(store, "SELECT result FROM run WHERE id = ?", run);
        const bool had_failed =
            SQL_NUMBER(store, "SELECT state = 'failed' FROM run WHERE id = ?", run);
        int64_t attempt;
        SCOPED(finding)
        finding =
            reread_attempts(&(struct rereader){store, sweep, examiner}, attempts, &attempt, error);
        if (!finding)
            return false;
        run_take_finding(store, run, attempt, finding);
        rereading->runs++;
        rereading->readable += finding->rows != NULL;
        const bool restarts = !finding->rows && reruns;
        rereading->restarted += restarts;
        rereading->no_longer_failed += had_failed && (restarts || finding->verdict == VERDICT_GOOD);
        if (restarts)
            run_start_afresh(store, run);
        else if (!finding->rows && had_rows && !rereading->spoilt++)
            rereading->cause =
                g_strjoin(finding->detail ? ": " : "", finding->cause, finding->detail, NULL);
    }
    return store_ok(store, error);
}
