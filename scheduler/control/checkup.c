#include "scheduler/control/checkup.h"

#include "scheduler/control/controller.h"
#include "templates/diagnostic.h"

#include <errno.h>
#include <mntent.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { LITTLE_ROOM_BYTES = 100 << 20 };

static bool lies_in(const char *path, const char *folder)
{
    const size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

/* Returns the mount option by which locks hold on this host only, if there is one. */
static const char *check_mount(GArray *found, const char *folder)
{
    static const char *const options[] = {"localflock", "nolock", "local_lock=all",
                                          "local_lock=posix"};
    const char *option = NULL;
    g_autofree char *description = NULL;
    size_t longest = 0;
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    for (const struct mntent *mount; mounts && (mount = getmntent(mounts));) {
        if (!lies_in(folder, mount->mnt_dir) || strlen(mount->mnt_dir) < longest)
            continue;
        longest = strlen(mount->mnt_dir);
        g_free(description);
        description = g_strdup_printf("%s, mounted on %s", mount->mnt_type, mount->mnt_dir);
        option = NULL;
        for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
            option = hasmntopt(mount, options[i]) ? options[i] : option;
    }
    if (mounts)
        endmntent(mounts);
    if (description)
        diagnose(found, HEALTH_GOOD, "file system", "%s", description);
    return option;
}

static void check_room(GArray *found, const char *folder)
{
    struct statvfs status;
    if (statvfs(folder, &status) != 0 || !status.f_blocks)
        return;
    const uint64_t bytes = (uint64_t)status.f_bavail * status.f_frsize;
    g_autofree char *size = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    if (bytes < LITTLE_ROOM_BYTES)
        diagnose(found, HEALTH_DOUBTFUL, "room", "only %s free; make room, or give --dir", size);
    else
        diagnose(found, HEALTH_GOOD, "room", "%s free, if your quota allows", size);
}

static void check_locks(GArray *found, const char *probe, const char *local_option)
{
    const int refusal = file_lock_refusal(probe);
    if (refusal)
        diagnose(
            found, HEALTH_DOUBTFUL, "locks",
            "none (%s); campaign needs none, but use 'campaign query' in place of an SQLite client",
            g_strerror(refusal));
    else if (local_option)
        diagnose(
            found, HEALTH_DOUBTFUL, "locks",
            "for one host only (%s); campaign needs none, but an SQLite client on another host can "
            "damage the store, so use 'campaign query'",
            local_option);
    else
        diagnose(found, HEALTH_GOOD, "locks", "granted");
}

static void check_writing(GArray *found, const char *folder, const char *local_option)
{
    g_autofree char *probe = g_strdup_printf("%s/.campaign-probe.%08x", folder, g_random_int());
    g_autofree char *second = g_strconcat(probe, ".link", NULL);
    g_autoptr(GError) fault = NULL;
    if (!file_publish(probe, "x", 1, &fault)) {
        diagnose(found, HEALTH_BAD, "writing", "%s", fault->message);
        return;
    }
    if (link(probe, second) == 0)
        diagnose(found, HEALTH_GOOD, "hard links", "work");
    else
        diagnose(found, HEALTH_BAD, "hard links",
                 "%s; jobs claim their work with them, so give --dir on another file system",
                 g_strerror(errno));
    check_locks(found, probe, local_option);
    unlink(second);
    unlink(probe);
}

static void check_leases(GArray *found, const struct campaign *campaign)
{
    g_autofree char *lock = campaign_path(campaign, "lock");
    g_autofree char *holder = campaign_lock_holder(campaign);
    g_autofree char *trouble = controller_trouble(campaign);
    if (holder)
        diagnose(found, HEALTH_GOOD, "lock", "held just now by %s", holder);
    else if (access(lock, F_OK) == 0)
        diagnose(found, HEALTH_GOOD, "lock",
                 "left by a process that died; the next pass takes it over");
    if (trouble)
        diagnose(found, HEALTH_BAD, "controller", "held up: %s", trouble);
}

static void check_store(GArray *found, struct campaign *campaign)
{
    g_autofree char *journal = campaign_path(campaign, STORE_JOURNAL_FILE);
    g_autoptr(GError) fault = NULL;
    if (campaign_open_for_reading(campaign, &fault) && store_is_sound(campaign->store, &fault)
        && store_journal_is_sound(journal, store_journal_length(campaign->store), &fault))
        diagnose(found, HEALTH_GOOD, "store", "sound, and so is its journal");
    else
        diagnose(found, HEALTH_BAD, "store", "%s", fault->message);
    campaign_close(campaign);
}

void campaign_checkup(struct campaign *campaign, GArray *found)
{
    g_autofree char *folder = g_strdup(campaign->folder);
    while (!g_file_test(folder, G_FILE_TEST_IS_DIR) && strrchr(folder, '/')) {
        g_autofree char *inner = folder;
        folder = g_path_get_dirname(inner);
    }
    const char *local_option = check_mount(found, folder);
    check_room(found, folder);
    if (campaign_is_own(campaign))
        check_writing(found, folder, local_option);
    if (campaign_exists(campaign)) {
        check_leases(found, campaign);
        check_store(found, campaign);
    }
}
