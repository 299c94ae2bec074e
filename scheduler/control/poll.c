/* Asking each scheduler, in one call, what has become of its jobs. */
#include "scheduler/control/awaited.h"
#include "scheduler/control/pass.h"
#include "scheduler/control/runs.h"
#include "scheduler/control/site.h"

enum {
    /* A busy scheduler may act on a submission well after its command has given up. */
    UNCONFIRMED_SECONDS = 60,
    UNCONFIRMED_LOCAL_SECONDS = 2,
    /* How long accounting, or a queue that is served from a cache, may be behind. */
    DOUBT_SECONDS = 60,
};

const struct backend *pool_backend(struct store *store, int64_t pool)
{
    g_autofree char *scheduler = SQL_STRING(store, "SELECT scheduler FROM pool WHERE id = ?", pool);
    return scheduler ? backend_find(scheduler, NULL) : NULL;
}

GPtrArray *jobs_load(const struct pass *pass, const char *sql, const char *scheduler)
{
    GPtrArray *jobs = job_list_new();
    g_autoptr(GPtrArray) environment = NULL;
    g_autoptr(json_t) allocation = NULL;
    int64_t pool = 0;
    int64_t tag = 0;
    SQL_EACH (row, pass->store, sql, scheduler) {
        if (pool != cursor_integer(&row, 7)) {
            pool = cursor_integer(&row, 7);
            json_decref(allocation);
            allocation = cursor_json(&row, 6);
        }
        if (tag != cursor_integer(&row, 10)) {
            tag = cursor_integer(&row, 10);
            g_clear_pointer(&environment, g_ptr_array_unref);
            environment = site_environment_of(pass->store, pool);
        }
        const bool is_pinned = cursor_integer(&row, 11);
        const bool is_settled = cursor_integer(&row, 12);
        struct job *job = g_new(struct job, 1);
        *job = (struct job){
            .id = cursor_integer(&row, 0),
            .pool = pool,
            .folder = campaign_submission_folder(pass->campaign, cursor_integer(&row, 1)),
            .name = g_strdup(cursor_text(&row, 2)),
            .start_folder = g_strdup(json_text_at(allocation, "folder")),
            .batch_hosts = is_pinned ? g_strdup(json_text_at(allocation, "hosts")) : NULL,
            .has_reservation = json_text_at(allocation, "reservation") != NULL,
            .is_settled = is_settled,
            .element = (unsigned)cursor_integer(&row, 3),
            .submitted = cursor_real(&row, 4),
            .site = {g_ptr_array_ref(environment), g_strdup(cursor_text(&row, 8))},
            .is_dismissed = cursor_integer(&row, 9) && !is_settled,
            .scheduler_id = g_strdup(cursor_text(&row, 5)),
        };
        g_ptr_array_add(jobs, job);
    }
    return jobs;
}

void scheduler_note_failure(const struct pass *pass, const char *scheduler, const GError *failure)
{
    SQL_RUN(pass->store, "REPLACE INTO poll (scheduler, asked, failure) VALUES (?, ?, ?)",
            scheduler, pass->now, failure ? failure->message : NULL);
}

/* A job whose files say that it is over is asked about sooner, at growing intervals. */
static bool is_due(const struct pass *pass, const char *scheduler)
{
    return pass->must_poll || review_is_due(pass, scheduler)
           || SQL_NUMBER(
               pass->store,
               "SELECT 1 FROM job JOIN submission ON submission.id = submission"
               " JOIN pool ON pool.id = pool,"
               " (SELECT coalesce(max(asked), 0) AS asked FROM poll WHERE scheduler = ?1)"
               " WHERE job.state <> 'settled' AND job.state <> 'ended' AND scheduler = ?1"
               " AND (?2 - max(asked, created) >= poll_seconds"
               /* While submissions follow each other, one look after the last serves them all. */
               "  OR (asked < created + ?3 AND ?2 >= (SELECT created FROM submission ORDER BY id DESC) + ?3"
               "   AND NOT EXISTS"
               "   (SELECT 1 FROM block WHERE block.pool = pool.id AND worker IS NOT NULL))"
               "  OR ?2 - asked >= max(1, asked - suspect_since))",
               scheduler, pass->now, FIRST_LOOK_SECONDS);
}

static void end_job(const struct pass *pass, const struct job *job, const char *ending)
{
    SQL_RUN(pass->store,
            "UPDATE job SET state = 'ended', ending = coalesce(ending, ?), ended = ? WHERE id = ?",
            ending, pass->now, job->id);
}

/* For how long every poll has left the job's fate open. */
static double note_doubt(const struct pass *pass, const struct job *job)
{
    SQL_RUN(pass->store, "UPDATE job SET doubted_since = ? WHERE id = ? AND doubted_since IS NULL",
            pass->now, job->id);
    double since = pass->now;
    SQL_EACH (row, pass->store, "SELECT doubted_since FROM job WHERE id = ?", job->id)
        since = cursor_real(&row, 0);
    return pass->now - since;
}

static void note_unconfirmed(const struct pass *pass, const struct backend *backend,
                             const struct job *job)
{
    const double age = pass->now - job->submitted;
    if (backend->command ? note_doubt(pass, job) >= UNCONFIRMED_SECONDS
                               || age >= LONGEST_SUBMIT_SECONDS + UNCONFIRMED_SECONDS
                         : age >= UNCONFIRMED_LOCAL_SECONDS)
        end_job(pass, job, "refused");
}

/* One poll is believed only if the job's files agree, and there is no more to learn. */
static void note_unlisted(const struct pass *pass, const struct job *job)
{
    const int64_t patience =
        job->is_provisional
            ? DOUBT_SECONDS
            : SQL_NUMBER(
                pass->store,
                "SELECT min(?, 2 * poll_seconds) FROM job JOIN submission ON submission.id = submission"
                " JOIN pool ON pool.id = pool WHERE job.id = ? AND suspect_since IS NULL",
                DOUBT_SECONDS, job->id);
    /* Where the reply to its submission was lost, only the job's own files gave its id. */
    SQL_RUN(pass->store, "UPDATE job SET scheduler_id = ? WHERE id = ? AND scheduler_id IS NULL",
            job->scheduler_id, job->id);
    /* An earlier poll may have seen it cancelled, and waited to learn by whom. */
    SQL_RUN(
        pass->store,
        "UPDATE job SET reason = 'gone from the queue' WHERE id = ? AND ending IS NULL AND NOT seems_cancelled",
        job->id);
    if (note_doubt(pass, job) >= (double)patience)
        end_job(pass, job,
                SQL_NUMBER(pass->store, "SELECT seems_cancelled FROM job WHERE id = ?", job->id)
                    ? "cancelled"
                    : "lost");
}

/* Whether it may be the hosts that it keeps off that it can't do without. */
static bool give_up_avoiding(struct store *store, const struct job *job)
{
    return SQL_RUN(
        store,
        "UPDATE pool SET cannot_avoid = 1 WHERE id = (SELECT pool FROM job JOIN submission"
        " ON submission.id = submission WHERE job.id = ? AND avoided IS NOT NULL)",
        job->id);
}

static void apply_news(const struct pass *pass, const struct backend *backend,
                       const struct job *job)
{
    if (job->news == NEWS_UNLISTED && job->scheduler_id)
        note_unlisted(pass, job);
    else if (job->news == NEWS_UNLISTED)
        note_unconfirmed(pass, backend, job);
    if (job->news == NEWS_UNLISTED || job->news == NEWS_NONE)
        return;
    /* Who cancelled it decides whether its runs go again. */
    if (job->is_provisional && note_doubt(pass, job) < DOUBT_SECONDS) {
        SQL_RUN(pass->store,
                "UPDATE job SET scheduler_id = ?, reason = ?, seems_cancelled = 1,"
                " suspect_since = coalesce(suspect_since, ?) WHERE id = ?",
                job->scheduler_id, job->reason, pass->now, job->id);
        return;
    }
    SQL_RUN(
        pass->store,
        "UPDATE job SET scheduler_id = ?, reason = CASE WHEN ending = 'failed' THEN reason ELSE ? END,"
        " state = ?3, expected_start = nullif(?4, 0), doubted_since = NULL, seems_cancelled = 0, suspect_since ="
        " CASE WHEN ?3 = 'running' AND state <> 'unconfirmed' THEN suspect_since END WHERE id = ?5"
        /* Only where it is news, or each poll would add to the store's journal. */
        " AND (scheduler_id IS NOT ?1 OR (reason IS NOT ?2 AND ending IS NOT 'failed') OR state <> ?3"
        "  OR expected_start IS NOT nullif(?4, 0) OR doubted_since OR seems_cancelled"
        "  OR (?3 <> 'running' AND suspect_since))",
        job->scheduler_id, job->reason, job->news >= NEWS_RUNNING ? "running" : "queued",
        job->expected_start, job->id);
    /* Stored before it is cancelled, which could otherwise pass for the user's doing. */
    if (job->news == NEWS_STRANDED)
        SQL_RUN(
            pass->store,
            "UPDATE job SET ending = coalesce(ending, 'failed'), suspect_since = ? WHERE id = ?",
            pass->now, job->id);
    if (job->hosts)
        SQL_RUN(pass->store, "UPDATE job SET hosts = ?1 WHERE id = ?2 AND hosts IS NOT ?1",
                job->hosts, job->id);
    if (job->news >= NEWS_COMPLETED)
        end_job(pass, job,
                job->news == NEWS_COMPLETED       ? "completed"
                : job->news == NEWS_OUT_OF_MEMORY ? "out of memory"
                : job->news == NEWS_CANCELLED     ? "cancelled"
                                                  : "failed");
    if (job->news == NEWS_NEVER_STARTS && !give_up_avoiding(pass->store, job)) {
        g_autofree char *words =
            g_strdup_printf("%s can never start its job (%s): %s", backend->name, job->reason,
                            backend->explain(job->reason));
        pool_stop(pass->campaign, job->pool, words);
    }
}

static bool poll_scheduler(struct pass *pass, const char *scheduler, GError **error)
{
    const struct backend *backend = backend_find(scheduler, error);
    g_autoptr(GPtrArray) jobs =
        jobs_load(pass, OPEN_JOBS_OF_SCHEDULER " UNION ALL " JOBS_OF_SCHEDULER " AND awaits_review",
                  scheduler);
    if (!backend || !store_ok(pass->store, error))
        return false;
    g_autoptr(GError) failure = NULL;
    const bool has_answered = backend->poll(jobs, &failure);
    g_autoptr(GPtrArray) stranded = g_ptr_array_new();
    for (unsigned i = 0; has_answered && i < jobs->len; i++) {
        struct job *job = jobs->pdata[i];
        if (job->news == NEWS_STRANDED)
            g_ptr_array_add(stranded, job);
    }
    g_autoptr(GHashTable) survey = has_answered ? awaited_survey(backend, jobs) : NULL;

    store_begin(pass->store);
    scheduler_note_failure(pass, scheduler, failure);
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct job *job = jobs->pdata[i];
        if (job->is_settled) {
            job_review(pass, job, has_answered);
        } else if (has_answered) {
            apply_news(pass, backend, job);
            awaited_apply(pass, survey, job);
        }
    }
    if (!store_commit(pass->store, error))
        return false;
    /* If this fails, the next poll finds them again. */
    if (stranded->len)
        backend->cancel(stranded, NULL);
    return true;
}

bool poll_jobs(struct pass *pass, GError **error)
{
    g_auto(GStrv) schedulers = SQL_STRINGS(
        pass->store,
        "SELECT DISTINCT scheduler FROM job JOIN submission ON submission.id = submission"
        " JOIN pool ON pool.id = pool WHERE job.state <> 'settled' AND job.state <> 'ended'"
        " UNION SELECT scheduler FROM job CROSS JOIN submission ON submission.id = submission"
        " JOIN pool ON pool.id = pool WHERE awaits_review");
    /* With no job to ask about, no poll would ever clear an old failure. */
    if (!*schedulers)
        SQL_RUN(pass->store, "DELETE FROM poll WHERE failure IS NOT NULL");
    for (char **scheduler = schedulers; *scheduler; scheduler++)
        if (is_due(pass, *scheduler) && !poll_scheduler(pass, *scheduler, error))
            return false;
    return store_ok(pass->store, error);
}
