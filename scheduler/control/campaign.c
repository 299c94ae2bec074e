#include "scheduler/control/campaign.h"

#include "db/store/glance.h"
#include "db/store/snapshot.h"
#include "templates/diagnostic.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A pass commits a dozen times or so, and a pause follows. */
    MOST_GLANCES = 100,
    GLANCE_PAUSE_MICROSECONDS = 2000,
    /* A reader tries so often to find a quiet moment, before it makes one. */
    QUIET_TRIES = 4,
    COPY_SECONDS = 60,
    COPY_PAUSE_MICROSECONDS = 20000,
};

/* Another's pass may be inside a slow sbatch, and a file server may be away for minutes. */
static const struct lease_terms LOCK_TERMS = {.wait_seconds = 330, .stale_seconds = 300};

/* Like realpath(), for a path whose last parts need not exist yet. */
static char *resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    if (resolved || g_str_equal(parent, path))
        return resolved ? resolved : g_strdup(path);
    g_autofree char *start = resolve(parent);
    return g_build_filename(start, path + (strchr(path, '/') ? strlen(parent) : 0), NULL);
}

struct campaign *campaign_new(const char *folder, const char *worker)
{
    struct campaign *campaign = g_new0(struct campaign, 1);
    campaign->folder = resolve(folder);
    campaign->worker = g_strdup(worker);
    return campaign;
}

void campaign_free(struct campaign *campaign)
{
    campaign_close(campaign);
    g_free(campaign->worker);
    g_free(campaign->folder);
    g_free(campaign);
}

char *campaign_path(const struct campaign *campaign, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *inner = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_build_filename(campaign->folder, inner, NULL);
}

char *campaign_pool_folder(const struct campaign *campaign, int64_t pool)
{
    return campaign_path(campaign, "pools/%" PRId64, pool);
}

char *campaign_submission_folder(const struct campaign *campaign, int64_t submission)
{
    return campaign_path(campaign, "jobs/%" PRId64, submission);
}

static bool holds(const struct campaign *campaign, const char *name)
{
    g_autofree char *path = campaign_path(campaign, "%s", name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool campaign_exists(const struct campaign *campaign)
{
    return holds(campaign, STORE_FILE) || holds(campaign, STORE_JOURNAL_FILE)
           || holds(campaign, "pools");
}

bool campaign_is_own(const struct campaign *campaign)
{
    g_autofree char *path = campaign_path(
        campaign, holds(campaign, STORE_JOURNAL_FILE) ? STORE_JOURNAL_FILE : STORE_FILE);
    struct stat status;
    return stat(path, &status) != 0 || status.st_uid == geteuid();
}

bool campaign_create(struct campaign *campaign, GError **error)
{
    if (!folder_make(campaign->folder, error))
        return false;
    g_autofree char *path = campaign_path(campaign, STORE_FILE);
    /* An empty file is an empty store. SQLite would make it 0644, whatever the umask allows. */
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return (file >= 0 && close(file) == 0) || system_fail(error, "can't create %s", path);
}

static volatile sig_atomic_t must_stop;
static struct sigaction usual_stop;

static void note_stop(int number G_GNUC_UNUSED)
{
    must_stop = 1;
}

/* Ctrl-Z takes effect only once the lock is free, or it would stop the whole campaign. */
static void put_off_stopping(void)
{
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = note_stop, .sa_flags = SA_RESTART},
              &usual_stop);
}

static void allow_stopping(void)
{
    sigaction(SIGTSTP, &usual_stop, NULL);
    if (must_stop)
        raise(SIGTSTP);
    must_stop = 0;
}

bool campaign_lock_folder(struct campaign *campaign, GError **error)
{
    campaign_close(campaign);
    if (!campaign_is_own(campaign))
        return input_fail(error, "%s is another user's; to submit your own, give --dir",
                          campaign->folder);
    g_autofree char *path = campaign_path(campaign, "lock");
    if ((campaign->lock = lease_take(path, &LOCK_TERMS, error)))
        put_off_stopping();
    return campaign->lock != NULL;
}

char *campaign_lock_holder(const struct campaign *campaign)
{
    g_autofree char *path = campaign_path(campaign, "lock");
    return lease_holder(path, &LOCK_TERMS);
}

/* A large store that is busy never stays still for as long as the copy takes. */
static sqlite3 *copy_store(struct campaign *campaign, const char *path, GError **error)
{
    const int64_t deadline = g_get_monotonic_time() + (int64_t)COPY_SECONDS * G_USEC_PER_SEC;
    for (int tries = 0;; tries++, g_usleep(COPY_PAUSE_MICROSECONDS)) {
        const bool insists = tries >= QUIET_TRIES;
        const bool has_lock = insists && campaign_lock_folder(campaign, NULL);
        if (insists && !has_lock)
            put_off_stopping();
        g_autoptr(GError) fault = NULL;
        sqlite3 *copy = snapshot_take(path, insists && !has_lock, &fault);
        if (insists && !has_lock)
            allow_stopping();
        campaign_close(campaign);
        if (copy)
            return copy;
        if (fault->code != G_FILE_ERROR_AGAIN || (insists && g_get_monotonic_time() > deadline)) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return NULL;
        }
    }
}

void campaign_prefer_glances(struct campaign *campaign)
{
    campaign->glances_left = MOST_GLANCES;
}

static void give_up_glance(struct campaign *campaign)
{
    const bool is_overtaken = glance_is_overtaken(campaign->glance);
    campaign->glances_left = is_overtaken ? campaign->glances_left - 1 : 0;
    campaign_close(campaign);
    if (is_overtaken)
        g_usleep(GLANCE_PAUSE_MICROSECONDS);
}

bool campaign_must_read_again(struct campaign *campaign)
{
    if (!campaign->glance || !glance_has_ended(campaign->glance))
        return false;
    give_up_glance(campaign);
    return true;
}

/* A store that is damaged, or behind its journal, is left to the copy. */
static bool open_in_place(struct campaign *campaign, const struct store_files *files)
{
    for (; campaign->glances_left; give_up_glance(campaign)) {
        campaign->glance = glance_new(files->database);
        g_autofree char *writer = campaign_lock_holder(campaign);
        campaign->store =
            store_open_copy(files, glance_connect(campaign->glance), writer != NULL, NULL);
        if (campaign->store)
            return true;
    }
    return false;
}

static bool open_store(struct campaign *campaign, GError **error)
{
    g_autofree char *path = campaign_path(campaign, STORE_FILE);
    g_autofree char *journal = campaign_path(campaign, STORE_JOURNAL_FILE);
    /* A new store would number its pools and jobs from 1, and take the old files for its own. */
    const struct store_files files = {path, journal, .may_be_empty = !holds(campaign, "pools")};
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        g_set_error(error, STORE_ERROR, SQLITE_CANTOPEN, "%s is missing" REBUILD_ADVICE, path);
    } else if (campaign->lock) {
        campaign->store = store_open(&files, lease_fence(campaign->lock), error);
    } else if (!open_in_place(campaign, &files)) {
        sqlite3 *copy = copy_store(campaign, path, error);
        g_autofree char *writer = campaign_lock_holder(campaign);
        campaign->store = copy ? store_open_copy(&files, copy, writer != NULL, error) : NULL;
    }
    return campaign->store != NULL;
}

bool campaign_lock(struct campaign *campaign, GError **error)
{
    if (campaign_lock_folder(campaign, error) && open_store(campaign, error))
        return true;
    campaign_close(campaign);
    return false;
}

bool campaign_open_for_reading(struct campaign *campaign, GError **error)
{
    campaign_close(campaign);
    return open_store(campaign, error);
}

void campaign_close(struct campaign *campaign)
{
    if (campaign->store)
        store_free(g_steal_pointer(&campaign->store));
    g_clear_pointer(&campaign->glance, glance_free);
    if (campaign->lock) {
        lease_release(g_steal_pointer(&campaign->lock));
        allow_stopping();
    }
}

double wall_clock(void)
{
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}
