#include "scheduler/control/lease.h"

#include "scheduler/backends/process.h"
#include "templates/diagnostic.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEARTBEAT_SECONDS = 15,
    /* For an owner on another host: far above the heartbeat, NFS's caches and clock skew. */
    STALE_SECONDS = 300,
    RETRY_MICROSECONDS = 20000,
};

struct lease {
    char *path;
    char *owner_file;
    GAsyncQueue *stop;
    GThread *heartbeat;
};

static void *beat(void *data)
{
    const struct lease *lease = data;
    /* Signals are for the main thread, whose sleep they end. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (!g_async_queue_timeout_pop(lease->stop, (guint64)HEARTBEAT_SECONDS * G_USEC_PER_SEC))
        utimensat(AT_FDCWD, lease->owner_file, NULL, 0);
    return NULL;
}

/* The path of the owner's file, or NULL. */
static char *find_owner(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    const char *name = folder ? g_dir_read_name(folder) : NULL;
    return name ? g_build_filename(path, name, NULL) : NULL;
}

static bool is_alive(const char *owner_file)
{
    const enum liveness liveness = process_liveness(strrchr(owner_file, '/') + 1);
    struct stat status;
    if (liveness != PROCESS_ELSEWHERE)
        return liveness == PROCESS_ALIVE;
    return stat(owner_file, &status) == 0 && time(NULL) - status.st_mtime < STALE_SECONDS;
}

static char *describe_owner(const char *owner_file)
{
    const char *identity = strrchr(owner_file, '/') + 1;
    const char *host = strchr(identity, '@');
    return g_strdup_printf("process %.*s on %s", (int)strcspn(identity, "."), identity,
                           host ? host + 1 : "an unknown host");
}

char *lease_holder(const char *path)
{
    g_autofree char *owner_file = find_owner(path);
    return owner_file && is_alive(owner_file) ? describe_owner(owner_file) : NULL;
}

/*
 * A folder can be renamed only onto nothing or an empty one. So the lease appears with its owner
 * in it, and of two who find the owner dead, neither can remove the other.
 */
static bool move_in(const char *draft, const char *path, int wait_seconds, GError **error)
{
    const int64_t deadline = g_get_monotonic_time() + (int64_t)wait_seconds * G_USEC_PER_SEC;
    while (rename(draft, path) != 0) {
        if (errno != ENOTEMPTY && errno != EEXIST)
            return system_fail(error, "can't take the lock %s", path);
        g_autofree char *owner_file = find_owner(path);
        if (owner_file && !is_alive(owner_file) && unlink(owner_file) == 0)
            continue;
        if (g_get_monotonic_time() >= deadline) {
            g_autofree char *owner = owner_file ? describe_owner(owner_file) : g_strdup("another");
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_AGAIN,
                        "%s is held by %s; wait for it, or end it", path, owner);
            return false;
        }
        g_usleep(RETRY_MICROSECONDS);
    }
    return true;
}

struct lease *lease_take(const char *path, int wait_seconds, GError **error)
{
    g_autofree char *identity = process_identity(getpid());
    g_autofree char *draft = g_strconcat(path, ".", identity, NULL);
    g_autofree char *draft_file = g_build_filename(draft, identity, NULL);
    const int file =
        mkdir(draft, 0777) == 0 ? open(draft_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (!(file >= 0 && close(file) == 0 ? move_in(draft, path, wait_seconds, error)
                                        : system_fail(error, "can't take the lock %s", path))) {
        unlink(draft_file);
        rmdir(draft);
        return NULL;
    }
    struct lease *lease = g_new(struct lease, 1);
    lease->path = g_strdup(path);
    lease->owner_file = g_build_filename(path, identity, NULL);
    lease->stop = g_async_queue_new();
    lease->heartbeat = g_thread_new("heartbeat", beat, lease);
    return lease;
}

void lease_release(struct lease *lease)
{
    g_async_queue_push(lease->stop, lease);
    g_thread_join(lease->heartbeat);
    g_async_queue_unref(lease->stop);
    unlink(lease->owner_file);
    rmdir(lease->path);
    g_free(lease->owner_file);
    g_free(lease->path);
    g_free(lease);
}
