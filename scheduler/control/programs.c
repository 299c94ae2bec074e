#include "scheduler/control/programs.h"

#include "templates/diagnostic.h"

#include <stdint.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* It holds the name of the newest copy's folder. */
#define LATEST_FILE "programs/latest"

enum { EDITION_DIGITS = 12 };

/*
 * Adds the names of the folder's programs, and gives a name that changes whenever one of them does.
 * A hidden file is one that an installation has yet to put in place.
 */
static char *list_edition(const char *folder, GPtrArray *names)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GString) facts = g_string_new(NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (*name == '.' || stat(path, &status) != 0 || !S_ISREG(status.st_mode)
            || !(status.st_mode & S_IXUSR))
            continue;
        g_ptr_array_add(names, g_strdup(name));
        g_string_append_printf(facts, "%s %ju %jd %jd.%ld\n", name, (uintmax_t)status.st_ino,
                               (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                               status.st_mtim.tv_nsec);
    }
    char *edition = g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts->str, -1);
    edition[EDITION_DIGITS] = '\0';
    return edition;
}

static bool copy_program(const char *from, const char *to, const char *name, GError **error)
{
    g_autofree char *source = g_build_filename(from, name, NULL);
    g_autofree char *copy = g_build_filename(to, name, NULL);
    g_autofree char *bytes = NULL;
    size_t length;
    struct stat status;
    if (!g_file_get_contents(source, &bytes, &length, error)
        || !file_publish(copy, bytes, length, error))
        return false;
    /* Whoever the umask lets read it may run it. */
    return (stat(copy, &status) == 0
            && chmod(copy, status.st_mode | (status.st_mode & 0444) >> 2) == 0)
           || system_fail(error, "can't write %s", copy);
}

static bool forbids_programs(const char *folder)
{
    struct statvfs status;
    return statvfs(folder, &status) == 0 && (status.f_flag & ST_NOEXEC);
}

static char *copy_edition(const struct campaign *campaign, const char *worker_name, GError **error)
{
    g_autofree char *installed = g_path_get_dirname(campaign->worker);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *edition = list_edition(installed, names);
    g_autofree char *folder = campaign_path(campaign, "programs/%s", edition);
    g_autofree char *worker = g_build_filename(folder, worker_name, NULL);
    if (access(worker, X_OK) == 0)
        return g_steal_pointer(&worker);
    /* The worker comes last, so a copy that has one is whole. */
    for (unsigned i = 0; i < names->len; i++)
        if (!g_str_equal(names->pdata[i], worker_name)
            && !copy_program(installed, folder, names->pdata[i], error))
            return NULL;
    g_autofree char *latest = campaign_path(campaign, LATEST_FILE);
    return copy_program(installed, folder, worker_name, error)
                   && file_publish(latest, edition, strlen(edition), error)
               ? g_steal_pointer(&worker)
               : NULL;
}

/* For a controller that has outlived its installation. */
static char *latest_copy(const struct campaign *campaign, const char *worker_name, GError **error)
{
    g_autofree char *latest = campaign_path(campaign, LATEST_FILE);
    g_autofree char *edition = NULL;
    g_autofree char *worker = g_file_get_contents(latest, &edition, NULL, NULL)
                                  ? campaign_path(campaign, "programs/%s/%s", edition, worker_name)
                                  : NULL;
    if (worker && access(worker, X_OK) == 0)
        return g_steal_pointer(&worker);
    system_fail(error, "campaign is not fully installed: can't run %s", campaign->worker);
    return NULL;
}

char *programs_keep(const struct campaign *campaign, GError **error)
{
    if (forbids_programs(campaign->folder))
        return g_strdup(campaign->worker);
    g_autofree char *worker_name = g_path_get_basename(campaign->worker);
    return access(campaign->worker, X_OK) == 0 ? copy_edition(campaign, worker_name, error)
                                               : latest_copy(campaign, worker_name, error);
}
