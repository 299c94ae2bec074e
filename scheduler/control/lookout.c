#include "scheduler/control/lookout.h"

#include "scheduler/control/fresh_stat.h"
#include "scheduler/control/pass.h"
#include "scheduler/plan/script.h"
#include "scheduler/worker/protocol.h"

#include <sys/inotify.h>
#include <unistd.h>

enum {
    /* Even with more to do, another command must get its turn at the lock. */
    TURN_MS = 50,
    /* Pauses are short while things happen, and ever longer when not. */
    SHORTEST_PAUSE_MS = 100,
    LONGEST_PAUSE_MS = 3000,
    /* While results only stream in, fewer passes store them with fewer syncs. */
    STREAMING_PAUSE_MS = 500,
    /* A folder's time hides a change within one tick of another, and some tick only in seconds. */
    FINE_TICK_MS = 20,
    COARSE_TICK_MS = 2000,
    LONGEST_REST_SECONDS = 60,
    /* Each host batch has a folder of its own; beyond so many, they take turns. */
    FOLDERS_AT_A_PEEK = 32,
    MOST_WATCHES = 64,
};

/* A file as it was last seen. One that is missing has zeroes. */
struct sight {
    char *path;
    int64_t size;
    int64_t time; /* in nanoseconds; not kept for a journal, which only grows */
};

struct lookout {
    int events;           /* inotify, which tells only of this machine's processes */
    int64_t last_watched; /* submission */
    int pause;            /* in milliseconds */
    bool has_more;
    bool had_no_news; /* for the last pass */
    GArray *journals; /* of struct sight: the store's, and those of the workers at work */
    GArray *folders;  /* of struct sight: those of the submissions with open jobs */
    unsigned next_folder;
    double sure_from;   /* a pass woken since has seen all that the folders' times stand for */
    double woken;       /* for the last pass */
    double rests_until; /* without news, no pass is needed before this; or 0 */
};

static void clear_sight(void *sight)
{
    g_free(((struct sight *)sight)->path);
}

static GArray *sights_new(void)
{
    GArray *sights = g_array_new(FALSE, FALSE, sizeof(struct sight));
    g_array_set_clear_func(sights, clear_sight);
    return sights;
}

static struct sight *sight_at(const GArray *sights, unsigned index)
{
    return &g_array_index(sights, struct sight, index);
}

static struct sight sight_take(char *path)
{
    const struct stat status = fresh_stat(path);
    const int64_t time = (int64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    return (struct sight){path, status.st_size, S_ISDIR(status.st_mode) ? time : 0};
}

static bool sights_agree(const struct sight *one, const struct sight *other)
{
    return one->size == other->size && one->time == other->time
           && g_str_equal(one->path, other->path);
}

static bool has_changed(const struct sight *sight)
{
    const struct sight now = sight_take(sight->path);
    return !sights_agree(sight, &now);
}

struct lookout *lookout_new(void)
{
    struct lookout *lookout = g_new(struct lookout, 1);
    *lookout = (struct lookout){.events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                                .pause = SHORTEST_PAUSE_MS,
                                .journals = sights_new(),
                                .folders = sights_new()};
    return lookout;
}

void lookout_free(struct lookout *lookout)
{
    if (lookout->events >= 0)
        close(lookout->events);
    g_array_unref(lookout->journals);
    g_array_unref(lookout->folders);
    g_free(lookout);
}

/* When time alone will give a pass something to do; 0 while a job's fate is being decided. */
static double next_duty(const struct lookout *lookout, struct store *store)
{
    double due = 0;
    SQL_EACH (
        row, store,
        "SELECT min(due) FROM (SELECT ?1 + ?2 AS due"
        " UNION ALL SELECT CASE WHEN job.state IN ('queued', 'running')"
        "  AND coalesce(ending, suspect_since, doubted_since) IS NULL"
        "  THEN max(created, coalesce(asked, 0)) + poll_seconds ELSE 0 END"
        "  FROM job CROSS JOIN submission ON submission.id = submission"
        "  CROSS JOIN pool ON pool.id = pool LEFT JOIN poll USING (scheduler)"
        "  WHERE job.state <> 'settled'"
        " UNION ALL SELECT 0 FROM job WHERE awaits_review"
        " UNION ALL SELECT * FROM (SELECT created + ?3 AS look FROM submission ORDER BY id DESC LIMIT 1) WHERE look > ?1"
        " UNION ALL SELECT not_before FROM pool WHERE not_before > ?1)",
        lookout->woken, LONGEST_REST_SECONDS, FIRST_LOOK_SECONDS)
        due = cursor_real(&row, 0);
    return due;
}

static void note_journals(struct lookout *lookout, const struct campaign *campaign)
{
    g_array_set_size(lookout->journals, 0);
    const struct sight own = sight_take(campaign_path(campaign, STORE_JOURNAL_FILE));
    g_array_append_val(lookout->journals, own);
    SQL_EACH (row, campaign->store,
              "SELECT name, bytes_read FROM job CROSS JOIN worker ON worker.job = job.id"
              " WHERE job.state <> 'settled' AND farewell IS NULL") {
        const struct sight read = {
            campaign_path(campaign, "jobs/%s" JOURNAL_ENDING, cursor_text(&row, 0)),
            cursor_integer(&row, 1), 0};
        g_array_append_val(lookout->journals, read);
    }
}

static void note_folders(struct lookout *lookout, const struct campaign *campaign,
                         const GArray *submissions)
{
    g_autoptr(GArray) earlier = lookout->folders;
    lookout->folders = sights_new();
    bool is_still = earlier->len == submissions->len;
    int tick = FINE_TICK_MS;
    for (unsigned i = 0; i < submissions->len; i++) {
        const struct sight now =
            sight_take(campaign_submission_folder(campaign, id_at(submissions, i)));
        is_still = is_still && sights_agree(sight_at(earlier, i), &now);
        tick = now.time % 1000000000 ? tick : COARSE_TICK_MS;
        g_array_append_val(lookout->folders, now);
    }
    if (!is_still)
        lookout->sure_from = wall_clock() + tick / 1000.0;
}

/* Only the latest, as a user has few watches. The kernel numbers them from 1. */
static void watch_folders(struct lookout *lookout, const struct campaign *campaign,
                          const GArray *submissions)
{
    for (unsigned i = 0; i < submissions->len; i++) {
        const int64_t submission = id_at(submissions, i);
        if (submission <= lookout->last_watched)
            continue;
        g_autofree char *path = campaign_submission_folder(campaign, submission);
        const int watch = inotify_add_watch(lookout->events, path, IN_CLOSE_WRITE);
        if (watch > MOST_WATCHES)
            inotify_rm_watch(lookout->events, watch - MOST_WATCHES);
        lookout->last_watched = submission;
    }
}

/* Whether workers are at work, and none may be waiting for the next pass's blocks. */
static bool is_streaming(struct store *store)
{
    return SQL_NUMBER(store, "SELECT 1 FROM job CROSS JOIN worker ON worker.job = job.id"
                             " WHERE job.state <> 'settled' AND farewell IS NULL"
                             " AND NOT EXISTS (SELECT 1 FROM pool WHERE expects_more)");
}

void lookout_post(struct lookout *lookout, const struct campaign *campaign,
                  const struct pass_result *result)
{
    g_autoptr(GArray) submissions = SQL_NUMBERS(
        campaign->store,
        "SELECT DISTINCT submission FROM job WHERE state <> 'settled' ORDER BY submission");
    watch_folders(lookout, campaign, submissions);
    if (!lookout->had_no_news)
        note_folders(lookout, campaign, submissions);
    lookout->has_more = result->has_more;
    if (result->has_changed || result->has_more) {
        lookout->pause = is_streaming(campaign->store) ? MIN(lookout->pause, STREAMING_PAUSE_MS)
                                                       : SHORTEST_PAUSE_MS;
        return;
    }
    if (lookout->woken < lookout->sure_from)
        return;
    note_journals(lookout, campaign);
    lookout->rests_until = next_duty(lookout, campaign->store);
}

static bool peek_finds_news(struct lookout *lookout)
{
    for (unsigned i = 0; i < lookout->journals->len; i++)
        if (has_changed(sight_at(lookout->journals, i)))
            return true;
    const GArray *folders = lookout->folders;
    for (unsigned i = 0; i < MIN(folders->len, FOLDERS_AT_A_PEEK); i++)
        if (has_changed(sight_at(folders, lookout->next_folder++ % folders->len)))
            return true;
    return false;
}

/* Takes all the events so far. A worker closes its journal as it leaves. */
static bool hears_job_end(const struct lookout *lookout)
{
    _Alignas(struct inotify_event) char bytes[4096];
    bool has_ended = false;
    for (ssize_t length; (length = read(lookout->events, bytes, sizeof bytes)) > 0;) {
        for (const char *at = bytes; at < bytes + length;) {
            const struct inotify_event *event = (const void *)at;
            has_ended |= event->len
                         && (g_str_has_suffix(event->name, JOURNAL_ENDING)
                             || g_str_has_suffix(event->name, EARLY_EXIT_ENDING));
            at += sizeof *event + event->len;
        }
    }
    return has_ended;
}

/* False if a signal, or the end of a job on this machine, cut it short. */
static bool sleep_soundly(const struct lookout *lookout, int milliseconds)
{
    GPollFD events = {.fd = lookout->events, .events = G_IO_IN};
    const int64_t end = g_get_monotonic_time() + (int64_t)milliseconds * 1000;
    int ready;
    while ((ready = g_poll(&events, 1, milliseconds)) > 0 && !hears_job_end(lookout))
        milliseconds = (int)MAX(0, (end - g_get_monotonic_time()) / 1000);
    return ready == 0;
}

unsigned lookout_wait(struct lookout *lookout, const volatile sig_atomic_t *must_stop)
{
    bool may_have_news = lookout->has_more;
    bool is_due = false;
    g_poll(NULL, 0, TURN_MS);
    for (int slept = TURN_MS; !may_have_news && !is_due && !*must_stop; slept = 0) {
        may_have_news = !sleep_soundly(lookout, lookout->pause - slept) || lookout->rests_until == 0
                        || peek_finds_news(lookout);
        lookout->pause = MIN(LONGEST_PAUSE_MS, lookout->pause * 5 / 4);
        const double now = wall_clock();
        /* The clock may have been set back. */
        is_due = now >= lookout->rests_until || now < lookout->woken;
    }
    lookout->woken = wall_clock();
    /* If this pass fails, nothing is posted, and the next must follow all the same. */
    lookout->rests_until = 0;
    lookout->has_more = false;
    lookout->had_no_news = is_due && !may_have_news;
    return lookout->had_no_news ? PASS_NO_NEWS : 0;
}
