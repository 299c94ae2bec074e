#include "scheduler/control/retry.h"

#include "scheduler/backends/backend.h"
#include "scheduler/backends/hostlist.h"

#include "scheduler/plan/script.h"

enum { NO_RUNG = -1 };

/* A time of 0 is no limit, and so the last. */
static int64_t next_rung(const json_t *ladder, enum want want, int64_t had)
{
    const json_t *rungs = json_object_get(ladder, want == WANT_TIME ? "seconds" : "memory_mib");
    for (size_t i = 0; want != WANT_NOTHING && had && i < json_array_size(rungs); i++) {
        const int64_t rung = json_integer_value(json_array_get(rungs, i));
        if (rung > had || !rung)
            return rung;
    }
    return NO_RUNG;
}

bool ladder_has_more(const json_t *ladder, enum want want, int64_t had)
{
    return next_rung(ladder, want, had) != NO_RUNG;
}

bool attempt_spend(struct store *store, int64_t attempt, enum want want, const char *cause)
{
    int64_t run = 0;
    int64_t rung = NO_RUNG;
    SQL_EACH (
        row, store,
        "SELECT run.id, ladder, run.seconds, allocation FROM attempt JOIN run ON run.id = run"
        " JOIN worker ON worker.id = worker JOIN job ON job.id = job"
        " JOIN submission ON submission.id = submission JOIN pool ON pool.id = submission.pool"
        " WHERE attempt.id = ? AND attempt.recipe = run.recipe"
        " AND run.state IN ('waiting', 'running')",
        attempt) {
        g_autoptr(json_t) ladder = cursor_json(&row, 1);
        g_autoptr(json_t) allocation = cursor_json(&row, 3);
        run = cursor_integer(&row, 0);
        rung = next_rung(ladder, want,
                         want == WANT_TIME ? cursor_integer(&row, 2)
                                           : json_integer_at(allocation, "memory_mib"));
    }
    /* Every entry of a list is tried, however few attempts the run has. */
    SQL_RUN(
        store,
        "UPDATE run SET spent = spent + 1, cause = ?,"
        " state = CASE WHEN spent + 1 < tries OR ? THEN 'waiting' ELSE 'failed' END WHERE id = ?",
        cause, rung != NO_RUNG, run);
    if (rung != NO_RUNG)
        SQL_RUN(store,
                "UPDATE run SET seconds = CASE WHEN ?1 THEN ?2 ELSE seconds END,"
                " memory_mib = CASE WHEN ?1 THEN memory_mib ELSE ?2 END,"
                " revoked = block IS NOT NULL WHERE id = ?3",
                want == WANT_TIME, rung, run);
    return rung != NO_RUNG;
}

bool attempt_fail(struct store *store, int64_t attempt, enum want want, const char *cause)
{
    static const char *const outcomes[] = {"failed", "timeout", "out of memory"};
    SQL_RUN(store, "UPDATE attempt SET outcome = ?, cause = ? WHERE id = ?", outcomes[want], cause,
            attempt);
    return attempt_spend(store, attempt, want, cause);
}

bool attempt_fail_for_memory(struct store *store, int64_t attempt)
{
    return attempt_fail(store, attempt, WANT_MEMORY, "ran out of memory");
}

bool allocation_can_avoid(const json_t *allocation)
{
    const struct backend *backend = backend_find(json_text_at(allocation, "scheduler"), NULL);
    return backend && backend->avoid && !json_text_at(allocation, "hosts")
           && !json_text_at(allocation, "nodelist");
}

static char *hosts_that_failed(struct store *store, int64_t run)
{
    g_auto(GStrv) lists = SQL_STRINGS(
        store,
        "SELECT hosts FROM run JOIN attempt ON attempt.run = run.id JOIN worker ON worker.id = worker"
        " WHERE run.id = ? AND number >= first_attempt AND hosts IS NOT NULL"
        " AND outcome NOT IN ('interrupted', 'cancelled')",
        run);
    return hostlist_union((const char *const *)lists);
}

static void move_run(struct store *store, int64_t run)
{
    enum { ALLOCATION, HOME, MEMORY, IS_LAST, IS_SUSPECT };
    g_autoptr(json_t) allocation = NULL;
    int64_t home = 0;
    bool is_last = false;
    SQL_EACH (row, store,
              "SELECT allocation, home_pool, memory_mib, spent AND spent + 1 = tries, is_suspect"
              " FROM run JOIN pool ON pool.id = home_pool WHERE run.id = ?",
              run) {
        allocation = cursor_json(&row, ALLOCATION);
        home = cursor_integer(&row, HOME);
        is_last = cursor_integer(&row, IS_LAST);
        json_put_integer(allocation, "memory_mib", cursor_integer(&row, MEMORY));
        if (cursor_integer(&row, IS_SUSPECT)) {
            json_object_del(allocation, "slots");
            json_put_integer(allocation, "runs_per_job", 1);
        }
    }
    g_autofree char *avoid =
        is_last && allocation_can_avoid(allocation) ? hosts_that_failed(store, run) : NULL;
    json_put_text(allocation, "avoid", avoid);
    g_autofree char *text = json_sorted_text(allocation);
    SQL_RUN(
        store,
        "INSERT OR IGNORE INTO pool (tag, allocation, home, scheduler, is_pinned, slots, max_jobs,"
        " poll_seconds, partition_seconds, has_hooks, is_held)"
        " SELECT tag, ?, id, scheduler, is_pinned, ?, max_jobs, poll_seconds,"
        " partition_seconds, has_hooks, is_held FROM pool WHERE id = ?",
        text, allocation_slots(allocation), home);
    const int64_t pool = SQL_NUMBER(
        store,
        "SELECT id FROM pool WHERE tag = (SELECT tag FROM pool WHERE id = ?) AND allocation = ?",
        home, text);
    SQL_RUN(store, "UPDATE run SET pool = ?1 WHERE id = ?2 AND pool <> ?1", pool, run);
    /* One that was given up gets a new chance, or nothing would ever end this run's wait. */
    SQL_RUN(store,
            "UPDATE pool SET stopped = NULL, barren_jobs = 0 WHERE id = ? AND stopped IS NOT NULL",
            pool);
}

void runs_move(struct store *store)
{
    g_autoptr(GArray) runs = SQL_NUMBERS(
        store, "SELECT run.id FROM pool CROSS JOIN run ON run.pool = pool.id"
               " WHERE state IN ('waiting', 'running') AND block IS NULL AND is_gated = 0"
               " AND (spent OR memory_mib OR is_suspect OR pool <> home_pool)");
    for (unsigned i = 0; i < runs->len; i++)
        move_run(store, id_at(runs, i));
}
