/* Following the workers' journals: each line is applied, and its offset stored, in one commit. */
#include "scheduler/control/ingest.h"

#include "scheduler/control/runs.h"
#include "scheduler/plan/script.h"
#include "scheduler/worker/protocol.h"
#include "templates/diagnostic.h"
#include "templates/words.h"

#include <errno.h>
#include <unistd.h>

/* Other commands wait for the lock meanwhile. */
enum { INGEST_MICROSECONDS = 2 * G_USEC_PER_SEC };

int64_t worker_enter(struct store *store, const char *name)
{
    const int64_t known = SQL_NUMBER(store, "SELECT id FROM worker WHERE name = ?", name);
    char *rest;
    const int64_t submission = g_ascii_strtoll(name, &rest, 10);
    if (known || *rest != '/')
        return known;
    const int64_t element = g_ascii_strtoll(rest + 1, &rest, 10);
    return SQL_INSERT(store,
                      "INSERT INTO worker (job, name, start)"
                      " SELECT id, ?, ? FROM job WHERE submission = ? AND element = ?",
                      name, g_ascii_strtoll(rest + (*rest == '.'), NULL, 10), submission, element);
}

/* Only a hint, and taken once, or a requeued job would be polled for it again and again. */
static void note_early_exit(const struct pass *pass, int64_t submission, const char *folder,
                            const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (unlink(path) == 0)
        SQL_RUN(pass->store,
                "UPDATE job SET suspect_since = ? WHERE submission = ? AND element = ?", pass->now,
                submission, g_ascii_strtoll(name, NULL, 10));
}

static void look_in_submission(const struct pass *pass, int64_t submission)
{
    g_autofree char *path = campaign_submission_folder(pass->campaign, submission);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autoptr(GPtrArray) workers = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_str_has_suffix(name, JOURNAL_ENDING))
            g_ptr_array_add(workers,
                            g_strdup_printf("%" G_GINT64_FORMAT "/%.*s", submission,
                                            (int)(strlen(name) - strlen(JOURNAL_ENDING)), name));
        else if (g_str_has_suffix(name, EARLY_EXIT_ENDING))
            note_early_exit(pass, submission, path, name);
    }
    /* A job's starts get their ids in order. */
    g_ptr_array_sort(workers, texts_by_number);
    for (unsigned i = 0; i < workers->len; i++)
        worker_enter(pass->store, workers->pdata[i]);
}

/* All of a start's slots are known from the first that is seen, so none is taken for the last. */
static void enter_slots(const struct journal *journal)
{
    struct store *store = journal->pass->store;
    const int64_t slots = SQL_NUMBER(store, "SELECT slots FROM pool WHERE id = ?", journal->pool);
    for (int64_t slot = 1; slots > 1 && slot <= slots; slot++) {
        g_autofree char *name = SQL_STRING(
            store,
            "SELECT submission || '/' || element || '.' || start || coalesce('.' || nullif(?, 1), '')"
            " FROM worker JOIN job ON job.id = job WHERE worker.id = ?",
            slot, journal->worker);
        worker_enter(store, name ? name : "");
    }
}

static enum progress greet(const struct journal *journal, const json_t *event, GError **error)
{
    if (json_integer_at(event, "format") > JOURNAL_FORMAT) {
        g_set_error(error, STORE_ERROR, SQLITE_NOTADB,
                    "%s is of a later format; use a newer campaign", journal->path);
        return INGEST_FAILED;
    }
    struct store *store = journal->pass->store;
    SQL_RUN(store,
            "UPDATE worker SET hosts = ?, started = ?, cpu = ?, kernel = ?, modules = ?,"
            " mpi_version = ?, scheduler_version = ?, prologue_bytes = ? WHERE id = ?",
            json_text_at(event, "hosts"), json_number_value(json_object_get(event, "time")),
            json_text_at(event, "cpu"), json_text_at(event, "kernel"),
            json_text_at(event, "modules"), json_text_at(event, "mpi"),
            json_text_at(event, "scheduler"), json_integer_at(event, "prologue"), journal->worker);
    SQL_RUN(store, "UPDATE job SET hosts = ? WHERE id = ?", json_text_at(event, "hosts"),
            journal->job);
    enter_slots(journal);
    SQL_RUN(store,
            "UPDATE job SET state = 'running', reason = NULL WHERE id = ? AND state = 'queued'",
            journal->job);
    return INGEST_APPLIED;
}

static void take_leave(const struct journal *journal, const json_t *event)
{
    const struct pass *pass = journal->pass;
    const char *why = json_text_at(event, "why");
    SQL_RUN(pass->store, "UPDATE worker SET farewell = ? WHERE id = ?", why ? why : "",
            journal->worker);
    SQL_RUN(pass->store,
            "UPDATE job SET suspect_since = coalesce(suspect_since, ?) WHERE id = ?"
            " AND " JOB_FAREWELL " <> '" AT_WORK "'",
            pass->now, journal->job);
}

static enum progress apply_event(struct journal *journal, const json_t *event, GError **error)
{
    struct store *store = journal->pass->store;
    const char *kind = json_text_at(event, "event");
    /* A crash can leave a stretch of zeroes. While its job lives, NFS may yet fill them in. */
    if (!event_is_sound(event))
        return journal->is_final ? INGEST_APPLIED : INGEST_LATER;
    if (g_str_equal(kind, EVENT_HELLO))
        return greet(journal, event, error);
    if (g_str_equal(kind, EVENT_END))
        return ingest_end(journal, event, error);
    if (g_str_equal(kind, EVENT_START))
        ingest_start(journal, event);
    else if (g_str_equal(kind, EVENT_STALE))
        ingest_stale(journal, event);
    else if (g_str_equal(kind, EVENT_BYE))
        take_leave(journal, event);
    else if (g_str_equal(kind, EVENT_CLAIM))
        SQL_RUN(store,
                "UPDATE block SET state = 'claimed', worker = ?"
                " WHERE pool = ? AND number = ? AND state = 'open'",
                journal->worker, journal->pool, json_integer_at(event, "block"));
    else if (g_str_equal(kind, EVENT_RELEASE))
        block_release(store, SQL_NUMBER(store, "SELECT id FROM block WHERE pool = ? AND number = ?",
                                        journal->pool, json_integer_at(event, "block")));
    return INGEST_APPLIED;
}

static bool follow(struct journal *journal, int64_t offset, int64_t deadline, GError **error)
{
    FILE *file = fopen(journal->path, "re");
    if (!file)
        return errno == ENOENT || system_fail(error, "can't read %s", journal->path);
    g_autofree char *line = NULL;
    size_t room = 0;
    const int64_t start = offset;
    enum progress progress = fseeko(file, offset, SEEK_SET) == 0 ? INGEST_APPLIED : INGEST_LATER;
    for (ssize_t length; progress == INGEST_APPLIED && !journal->pass->has_more
                         && (length = getline(&line, &room, file)) > 0
                         && line[length - 1] == '\n';) {
        g_autoptr(json_t) event = json_loadb(line, (size_t)length, 0, NULL);
        progress = apply_event(journal, event, error);
        offset += progress == INGEST_APPLIED ? length : 0;
        journal->pass->has_more = offset > start && g_get_monotonic_time() > deadline;
    }
    if (ferror(file) && progress != INGEST_FAILED
        && !system_fail(error, "can't read %s", journal->path))
        progress = INGEST_FAILED;
    fclose(file);
    open_log_close(&journal->errors);
    if (offset > start)
        SQL_RUN(journal->pass->store, "UPDATE worker SET bytes_read = ? WHERE id = ?", offset,
                journal->worker);
    return progress != INGEST_FAILED;
}

bool ingest_journals(struct pass *pass, GError **error)
{
    struct store *store = pass->store;
    store_begin(store);
    /* A listing has finished jobs' files too. Without news, only a job's state calls for one. */
    g_autoptr(GArray) submissions = SQL_NUMBERS(
        store,
        "SELECT DISTINCT submission FROM job WHERE state <> 'settled' AND NOT (? AND (state = 'queued'"
        " OR (state = 'running' AND EXISTS (SELECT 1 FROM worker WHERE job = job.id AND farewell IS NULL))))",
        pass->expects_no_news);
    for (unsigned i = 0; i < submissions->len; i++)
        look_in_submission(pass, id_at(submissions, i));

    g_autoptr(GArray) workers =
        SQL_NUMBERS(store, "SELECT worker.id FROM job CROSS JOIN worker ON worker.job = job.id"
                           " WHERE job.state <> 'settled' AND farewell IS NULL ORDER BY worker.id");
    SCOPED(examiner) examiner = examiner_new(pass->campaign);
    const int64_t deadline = g_get_monotonic_time() + INGEST_MICROSECONDS;
    for (unsigned i = 0; i < workers->len && !pass->has_more; i++) {
        struct journal journal = {.pass = pass, .worker = id_at(workers, i), .examiner = examiner};
        g_autofree char *path = NULL;
        int64_t offset = 0;
        SQL_EACH (
            row, store,
            "SELECT name, bytes_read, job, pool, job.state = 'ended' AND ended + ? <= ?"
            " FROM worker JOIN job ON job.id = job JOIN submission ON submission.id = submission"
            " WHERE worker.id = ?",
            pass->grace_seconds, pass->now, journal.worker) {
            journal.path = path =
                campaign_path(pass->campaign, "jobs/%s" JOURNAL_ENDING, cursor_text(&row, 0));
            offset = cursor_integer(&row, 1);
            journal.job = cursor_integer(&row, 2);
            journal.pool = cursor_integer(&row, 3);
            journal.is_final = cursor_integer(&row, 4);
        }
        if (path && !follow(&journal, offset, deadline, error))
            return false;
    }
    return store_commit(pass->store, error);
}
