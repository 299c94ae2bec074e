#include "scheduler/control/runs.h"

#include "scheduler/control/cohorts.h"
#include "scheduler/control/sickness.h"

enum { MOST_INTERRUPTIONS = 4 };

int64_t recipe_enter(struct store *store, const char *body)
{
    const int64_t known = SQL_NUMBER(store, "SELECT id FROM recipe WHERE body = ?", body);
    return known ? known : SQL_INSERT(store, "INSERT INTO recipe (body) VALUES (?)", body);
}

void run_reset(struct store *store, int64_t run)
{
    SQL_RUN(store,
            "UPDATE run SET state = 'waiting', cause = NULL, result = NULL, spent = 0,"
            " interruptions = 0, witness_of = NULL, first_attempt = attempts + 1 WHERE id = ?",
            run);
}

void run_start_afresh(struct store *store, int64_t run)
{
    run_reset(store, run);
    SQL_RUN(
        store,
        "UPDATE pool SET stopped = NULL, is_held = 0, barren_jobs = 0"
        " WHERE (id = (SELECT home_pool FROM run WHERE id = ?1) OR home = (SELECT home_pool FROM run WHERE id = ?1))"
        " AND (stopped IS NOT NULL OR is_held OR barren_jobs)",
        run);
}

int64_t runs_change(struct cursor ids, void (*change)(struct store *store, int64_t run))
{
    g_autoptr(GArray) runs = cursor_all_integers(ids);
    for (unsigned i = 0; i < runs->len; i++)
        change(ids.store, id_at(runs, i));
    return runs->len;
}

bool run_halt(struct store *store, int64_t run, const char *state, const char *cause)
{
    return SQL_RUN(store,
                   "UPDATE run SET state = ?, cause = ?, revoked = block IS NOT NULL"
                   " WHERE id = ? AND state IN ('waiting', 'running')",
                   state, cause, run);
}

void run_drop(struct store *store, int64_t run)
{
    SQL_RUN(store, "UPDATE run SET is_named = 0 WHERE id = ?", run);
    run_halt(store, run, "cancelled", "no longer in the spec");
}

void pool_halt(struct campaign *campaign, int64_t pool, const char *state, const char *cause)
{
    g_autoptr(GArray) runs = SQL_NUMBERS(
        campaign->store,
        "SELECT id FROM run WHERE pool = ? AND state IN ('waiting', 'running') AND state <> 'running'",
        pool);
    for (unsigned i = 0; i < runs->len; i++)
        run_halt(campaign->store, id_at(runs, i), state, cause);
}

void pool_stop(struct campaign *campaign, int64_t pool, const char *words)
{
    SQL_RUN(campaign->store, "UPDATE pool SET stopped = ?, delay = NULL WHERE id = ?", words, pool);
    pool_halt(campaign, pool, "blocked", words);
}

void attempt_interrupt(struct store *store, int64_t attempt)
{
    const bool is_unwanted = SQL_NUMBER(
        store,
        "SELECT state = 'cancelled' FROM attempt JOIN run ON run.id = run WHERE attempt.id = ?",
        attempt);
    SQL_RUN(store, "UPDATE attempt SET outcome = ?, cause = ? WHERE id = ?",
            is_unwanted ? "cancelled" : "interrupted", is_unwanted ? "withdrawn" : CUT_OFF_CAUSE,
            attempt);
    SQL_RUN(store,
            "UPDATE run SET interruptions = interruptions + 1,"
            " state = CASE WHEN interruptions + 1 < ?1 THEN 'waiting' ELSE 'failed' END,"
            " cause = CASE WHEN interruptions + 1 >= ?1"
            "  THEN '" CUT_OFF_CAUSE ", ' || ?1 || ' times' END"
            " WHERE id = (SELECT run FROM attempt WHERE id = ?2) AND state = 'running'",
            MOST_INTERRUPTIONS, attempt);
}

void block_release(struct store *store, int64_t block)
{
    SQL_RUN(store, "UPDATE block SET state = 'released' WHERE id = ?", block);
    SQL_RUN(store,
            "UPDATE run SET block = NULL, revoked = 0,"
            " state = CASE state WHEN 'running' THEN 'waiting' ELSE state END WHERE block = ?",
            block);
}

bool runs_retry(struct campaign *campaign, const GArray *runs, enum redoing redo, unsigned *count,
                GError **error)
{
    *count = 0;
    store_begin(campaign->store);
    for (unsigned i = 0; i < runs->len; i++) {
        const int64_t run = id_at(runs, i);
        const bool is_split = redo == REDO_SPLIT && cohort_is_split(campaign->store, run);
        if (!SQL_NUMBER(
                campaign->store,
                "SELECT state IN ('failed', 'blocked', 'cancelled') OR (state = 'done' AND ?)"
                " FROM run WHERE id = ?",
                redo == REDO_ALL || is_split, run))
            continue;
        run_start_afresh(campaign->store, run);
        ++*count;
        if (redo == REDO_ALL || is_split)
            *count += (unsigned)cohort_redo_partners(campaign->store, run);
    }
    if (*count)
        sickness_forgive(
            campaign->store,
            SQL_NUMBER(campaign->store,
                       "SELECT tag FROM run JOIN sweep ON sweep.id = sweep WHERE run.id = ?",
                       id_at(runs, 0)));
    return store_commit(campaign->store, error);
}

bool runs_cancel(struct campaign *campaign, const GArray *runs, unsigned *count, GError **error)
{
    *count = 0;
    store_begin(campaign->store);
    for (unsigned i = 0; i < runs->len; i++)
        *count += run_halt(campaign->store, id_at(runs, i), "cancelled",
                           "cancelled with 'campaign cancel'");
    return store_commit(campaign->store, error);
}
