/* What the start and the end of an attempt mean for its run: done, again, or failed. */
#include "scheduler/control/ingest.h"
#include "scheduler/control/retry.h"
#include "scheduler/control/runs.h"
#include "scheduler/control/sickness.h"
#include "scheduler/plan/duration.h"
#include "scheduler/worker/protocol.h"

struct ended {
    int64_t attempt;
    int64_t run;
    int64_t limit;
    bool is_outdated;   /* the spec has changed since it started */
    bool is_in_block;   /* one of this worker's */
    bool has_concluded; /* its run has its rows, and has left that block */
};

void ingest_start(struct journal *journal, const json_t *event)
{
    struct store *store = journal->pass->store;
    const int64_t run =
        SQL_NUMBER(store, "SELECT id FROM run WHERE name = ?", json_text_at(event, "run"));
    const int64_t number = json_integer_at(event, "attempt");
    if (!run
        || !SQL_RUN(store,
                    "INSERT OR IGNORE INTO attempt"
                    " (run, number, worker, recipe, started, stdout_at, stderr_at)"
                    " VALUES (?, ?, ?, ?, ?, ?, ?)",
                    run, number, journal->worker, json_integer_at(event, "recipe"),
                    json_number_value(json_object_get(event, "time")),
                    json_integer_at(event, "stdout"), json_integer_at(event, "stderr")))
        return;
    SQL_RUN(store,
            "UPDATE OR FAIL run SET attempts = max(attempts, ?),"
            " state = CASE state WHEN 'waiting' THEN 'running' ELSE state END WHERE id = ?",
            number, run);
    if (journal->has_started_run)
        return;
    journal->has_started_run = true;
    SQL_RUN(store, "UPDATE worker SET has_started_run = 1 WHERE id = ?", journal->worker);
    SQL_RUN(store, "UPDATE pool SET barren_jobs = 0 WHERE id = ? AND barren_jobs", journal->pool);
}

void ingest_stale(const struct journal *journal, const json_t *event)
{
    struct store *store = journal->pass->store;
    const char *input = json_text_at(event, "input");
    g_autofree char *cause = g_strdup_printf(
        "its input %s changed after it was submitted; submit again, or restore it and retry",
        input ? input : "");
    const int64_t run =
        SQL_NUMBER(store, "SELECT id FROM run WHERE name = ? AND recipe = ? AND NOT revoked",
                   json_text_at(event, "run"), json_integer_at(event, "recipe"));
    if (run_halt(store, run, "blocked", cause))
        SQL_RUN(store, "UPDATE run SET block = NULL, revoked = 0 WHERE id = ?", run);
}

static void put_back(struct store *store, const struct ended *ended)
{
    SQL_RUN(store, "UPDATE run SET state = 'waiting' WHERE id = ? AND state = 'running'",
            ended->run);
}

/* Returns whether its run now gets more time. */
static bool note_failure(struct store *store, const struct ended *ended, const char *how, int code,
                         const char *stage)
{
    g_autofree char *limit = duration_text(stage ? MAX(ended->limit, HOOK_SECONDS) : ended->limit);
    const bool is_timeout = g_str_equal(how, HOW_TIMEOUT);
    g_autofree char *what =
        is_timeout                    ? g_strdup_printf("timed out after %s", limit)
        : g_str_equal(how, HOW_FLOOD) ? g_strdup_printf(
              "more than %d MiB of output", stage ? SIDE_OUTPUT_LIMIT_MIB : OUTPUT_LIMIT_MIB)
        : g_str_equal(how, HOW_SIGNAL)
            ? g_strdup_printf("killed by signal %d (%s)", code, g_strsignal(code))
            : g_strdup_printf("exit status %d", code);
    g_autofree char *cause = stage ? g_strdup_printf("%s: %s", stage, what) : g_strdup(what);
    return attempt_fail(store, ended->attempt, is_timeout ? WANT_TIME : WANT_NOTHING, cause);
}

/* The worker sees only its own cgroup; of steps, on any node, the scheduler tells in stderr. */
static enum complaint read_complaint(struct journal *journal, const struct span *span)
{
    const struct backend *backend = pool_backend(journal->pass->store, journal->pool);
    if (!backend || !backend->read_complaint)
        return NO_COMPLAINT;
    GBytes *bytes = span_read_from(&journal->errors, span, NULL);
    if (!bytes)
        return NO_COMPLAINT;
    g_autofree char *errors = text_take_bytes(bytes);
    return backend->read_complaint(errors);
}

/* Unless this run alone has used the job up, it goes to another at no cost. */
static bool retire_job(const struct journal *journal, const struct ended *ended)
{
    struct store *store = journal->pass->store;
    if (!SQL_NUMBER(store,
                    "SELECT 1 FROM worker JOIN attempt ON attempt.worker = worker.id"
                    " WHERE job = ? AND run <> ? AND outcome = 'done'",
                    journal->job, ended->run))
        return false;
    SQL_RUN(store, "UPDATE job SET is_spent = 1 WHERE id = ?", journal->job);
    SQL_RUN(
        store,
        "UPDATE attempt SET outcome = 'interrupted', cause = 'its job could launch no more' WHERE id = ?",
        ended->attempt);
    return true;
}

/* Up to a point, what the scheduler spoils is not the run's fault. */
static bool excuse_outage(struct store *store, const struct ended *ended)
{
    enum { MOST_OUTAGES = 20 };
    return SQL_RUN(
        store,
        "UPDATE attempt SET outcome = 'interrupted', cause = ?1 WHERE id = ?2 AND ?3 >"
        " (SELECT count(*) FROM run JOIN attempt AS earlier ON earlier.run = run.id"
        "  WHERE run.id = ?4 AND earlier.number >= first_attempt AND earlier.cause = ?1)",
        "the scheduler or a node was away", ended->attempt, MOST_OUTAGES, ended->run);
}

/* NFS may show a record before the output that it points at. */
static bool has_arrived(struct journal *journal, const struct span *span)
{
    g_autoptr(GBytes) last = span_read_from(
        &journal->errors, &(struct span){span->path, span->offset + span->length - 1, 1}, NULL);
    return last != NULL;
}

/* The first success wins, even of a run that was cancelled meanwhile: it is paid for. */
static void take_finding(struct store *store, struct ended *ended, const struct finding *finding)
{
    const bool concludes = ended->is_in_block && finding->rows;
    ended->has_concluded =
        SQL_RUN(store,
                "UPDATE OR FAIL run SET state = ?1, cause = ?2, result = nullif(?3, 0),"
                " revoked = block IS NOT NULL AND NOT ?4, block = CASE WHEN NOT ?4 THEN block END"
                " WHERE id = ?5 AND result IS NULL",
                finding->verdict == VERDICT_GOOD ? "done" : "failed", finding->cause,
                finding->rows ? ended->attempt : 0, concludes, ended->run)
        && concludes;
}

static enum progress note_success(struct journal *journal, struct ended *ended, GError **error)
{
    struct store *store = journal->pass->store;
    g_autoptr(GError) failure = NULL;
    SCOPED(finding) finding = examiner_read(journal->examiner, ended->attempt, &failure);
    if (!finding && failure->domain != G_FILE_ERROR) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return INGEST_FAILED;
    }
    if (!finding && !journal->is_final)
        return INGEST_LATER;
    if (!finding) {
        attempt_interrupt(store, ended->attempt);
        return INGEST_APPLIED;
    }
    if (finding->rows && !journal->has_proven_job) {
        SQL_RUN(store, "UPDATE job SET health = 'proven' WHERE id = ? AND health = 'unproven'",
                journal->job);
        journal->has_proven_job = true;
    }
    if (finding->verdict == VERDICT_UNREADABLE)
        attempt_spend(store, ended->attempt, WANT_NOTHING, finding->cause);
    else if (!ended->is_outdated)
        take_finding(store, ended, finding);
    return INGEST_APPLIED;
}

static void store_measures(struct store *store, int64_t attempt, const json_t *event,
                           bool has_exited)
{
    const json_t *spans = json_object_get(event, "files");
    g_autofree char *files = spans ? json_text(spans) : NULL;
    const json_t *side_spans = json_object_get(event, "parts");
    g_autofree char *parts = side_spans ? json_text(side_spans) : NULL;
    SQL_RUN(store,
            "UPDATE attempt SET cpu_seconds = ?, peak_kib = ?, parts = ?,"
            " seconds = ?, stdout_bytes = ?, stderr_bytes = ?, files = ?,"
            " exit_status = CASE WHEN ? THEN ? END WHERE id = ?",
            json_number_value(json_object_get(event, "cpu")), json_integer_at(event, "peak_kib"),
            parts, json_number_value(json_object_get(event, "seconds")),
            json_integer_at(event, "stdout"), json_integer_at(event, "stderr"), files, has_exited,
            json_integer_at(event, "code"), attempt);
}

static struct ended find_ended(const struct journal *journal, const json_t *event)
{
    SQL_EACH (row, journal->pass->store,
              "SELECT attempt.id, run.id, run.seconds, attempt.recipe <> run.recipe,"
              " (SELECT worker FROM block WHERE id = run.block) = ?3"
              " FROM run JOIN attempt ON attempt.run = run.id"
              " WHERE name = ?1 AND number = ?2 AND worker = ?3 AND outcome = 'running'",
              json_text_at(event, "run"), json_integer_at(event, "attempt"), journal->worker)
        return (struct ended){.attempt = cursor_integer(&row, 0),
                              .run = cursor_integer(&row, 1),
                              .limit = cursor_integer(&row, 2),
                              .is_outdated = cursor_integer(&row, 3),
                              .is_in_block = cursor_integer(&row, 4)};
    return (struct ended){0};
}

enum progress ingest_end(struct journal *journal, const json_t *event, GError **error)
{
    struct store *store = journal->pass->store;
    struct ended ended = find_ended(journal, event);
    const char *how = json_text_at(event, "how");
    if (!ended.attempt)
        return INGEST_APPLIED;
    const int code = (int)MIN(json_integer_at(event, "code"), 255);
    store_measures(store, ended.attempt, event, g_str_equal(how, HOW_EXIT));

    /* Such a run stays with its block until it is known why the job ended. */
    if (g_str_equal(how, HOW_INTERRUPTED)) {
        attempt_interrupt(store, ended.attempt);
        return INGEST_APPLIED;
    }
    SCOPED(span)
    errors = json_integer_at(event, "stderr")
                 ? span_of_attempt(journal->pass->campaign, ended.attempt, true)
                 : NULL;
    if (errors && !journal->is_final && !has_arrived(journal, errors))
        return INGEST_LATER;
    const enum complaint complaint = errors ? read_complaint(journal, errors) : NO_COMPLAINT;
    const bool has_failed = !g_str_equal(how, HOW_EXIT) || code || complaint == OF_LOST_RANKS;
    bool is_excused = false;
    if (g_str_equal(how, HOW_REVOKED)) {
        SQL_RUN(store, "UPDATE attempt SET outcome = 'cancelled', cause = 'withdrawn' WHERE id = ?",
                ended.attempt);
    } else if ((complaint == OF_SPENT_JOB && retire_job(journal, &ended))
               || ((complaint == OF_OUTAGE || complaint == OF_LOST_RANKS) && has_failed
                   && excuse_outage(store, &ended))) {
        is_excused = true;
    } else if (complaint == OF_MEMORY || g_str_equal(how, HOW_MEMORY)) {
        is_excused = attempt_fail_for_memory(store, ended.attempt);
    } else if (has_failed) {
        is_excused =
            code || !g_str_equal(how, HOW_EXIT)
                ? note_failure(store, &ended, how, code, json_text_at(event, "stage"))
                : attempt_fail(store, ended.attempt, WANT_NOTHING, "it lost ranks with a node");
    } else {
        const enum progress progress = note_success(journal, &ended, error);
        if (progress != INGEST_APPLIED || ended.has_concluded)
            return progress;
    }
    put_back(store, &ended);
    if (ended.is_outdated)
        SQL_RUN(store,
                "UPDATE run SET first_attempt = attempts + 1 WHERE id = ? AND result IS NULL",
                ended.run);
    if (json_is_true(json_object_get(event, "again")))
        return INGEST_APPLIED;
    if (!is_excused
        && SQL_NUMBER(
            store,
            "SELECT spent AND state IN ('waiting', 'failed') AND result IS NULL FROM run WHERE id = ?",
            ended.run))
        sickness_add_witness(store, journal->job, ended.run);
    if (ended.is_in_block)
        SQL_RUN(store, "UPDATE run SET block = NULL, revoked = 0 WHERE id = ?", ended.run);
    return INGEST_APPLIED;
}
