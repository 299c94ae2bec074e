/* Jobs that ran out of memory, by the scheduler's word, which outranks an exit status. */
#include "db/store/results.h"
#include "scheduler/control/pass.h"
#include "scheduler/control/retry.h"
#include "scheduler/control/runs.h"

/* COMPLETING hides how a job ended, and a site's epilogue can keep a job in that state for long. */
enum { REVIEW_SECONDS = 30 };

#define ATTEMPTS_OF_JOB                                                                            \
    "SELECT attempt.id FROM worker JOIN attempt ON attempt.worker = worker.id WHERE job = ? AND "

static void take_result_back(struct store *store, int64_t attempt)
{
    results_delete(
        store,
        SQL_NUMBER(store, "SELECT sweep FROM attempt JOIN run ON run.id = run WHERE attempt.id = ?",
                   attempt),
        attempt);
    SQL_RUN(
        store,
        "UPDATE run SET result = NULL, cause = NULL, state = CASE WHEN is_named THEN 'waiting' ELSE 'cancelled' END"
        " WHERE id = (SELECT run FROM attempt WHERE id = ?1) AND result = ?1",
        attempt);
}

void job_blame_memory(struct store *store, int64_t job)
{
    g_autoptr(GArray) cut_off = SQL_NUMBERS(
        store, ATTEMPTS_OF_JOB "(outcome = 'running' OR cause = ?)", job, CUT_OFF_CAUSE);
    for (unsigned i = 0; i < cut_off->len; i++)
        attempt_fail_for_memory(store, id_at(cut_off, i));
    if (SQL_NUMBER(store, ATTEMPTS_OF_JOB "outcome = 'out of memory'", job))
        return;
    /* No attempt was seen to be hit, so any may have been. Each goes again in a job of its own. */
    const bool had_one_run = SQL_NUMBER(
        store,
        "SELECT count(DISTINCT run) = 1 FROM worker JOIN attempt ON attempt.worker = worker.id WHERE job = ?",
        job);
    g_autoptr(GArray) results =
        SQL_NUMBERS(store, ATTEMPTS_OF_JOB "outcome IN ('done', 'rejected')", job);
    for (unsigned i = 0; i < results->len; i++) {
        const int64_t attempt = id_at(results, i);
        take_result_back(store, attempt);
        SQL_RUN(store,
                "UPDATE run SET is_suspect = 1 WHERE id = (SELECT run FROM attempt WHERE id = ?)",
                attempt);
        if (had_one_run)
            attempt_fail_for_memory(store, attempt);
        else
            SQL_RUN(
                store,
                "UPDATE attempt SET outcome = 'interrupted', cause = 'some run of its job ran out of memory'"
                " WHERE id = ?",
                attempt);
    }
}

/* With the next regular poll; at once, and then ever more rarely, if the user waits for no more. */
bool review_is_due(const struct pass *pass, const char *scheduler)
{
    return SQL_NUMBER(
        pass->store,
        "SELECT 1 FROM job CROSS JOIN submission ON submission.id = submission JOIN pool ON pool.id = pool,"
        " (SELECT coalesce(max(asked), 0) AS asked FROM poll WHERE scheduler = ?1)"
        " WHERE awaits_review AND scheduler = ?1 AND (?2 - max(asked, ended) >= poll_seconds"
        "  OR (?2 - max(asked, ended) >= CASE WHEN asked > ended THEN max(0.1, 2 * (asked - ended)) ELSE 0 END"
        " AND pool.tag NOT IN (SELECT tag FROM tally"
        "   CROSS JOIN sweep ON sweep.id = sweep WHERE runs AND state IN ('waiting', 'running'))))",
        scheduler, pass->now);
}

void job_review(const struct pass *pass, const struct job *job, bool has_answer)
{
    struct store *store = pass->store;
    const bool is_over = has_answer && !job->is_provisional
                         && (job->news == NEWS_UNLISTED || job->news >= NEWS_COMPLETED);
    SQL_RUN(store, "UPDATE job SET awaits_review = 0 WHERE id = ? AND (? OR ended + ? <= ?)",
            job->id, is_over, REVIEW_SECONDS, pass->now);
    if (is_over && job->news == NEWS_OUT_OF_MEMORY) {
        SQL_RUN(store, "UPDATE job SET ending = 'out of memory', reason = ? WHERE id = ?",
                job->reason, job->id);
        job_blame_memory(store, job->id);
    }
}
