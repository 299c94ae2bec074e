#include "scheduler/control/lease.h"

#include "db/store/durable.h"
#include "scheduler/backends/process.h"
#include "scheduler/control/fresh_stat.h"
#include "templates/diagnostic.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    HEARTBEAT_SECONDS = 1,
    /* Clocks differ, so a file that looks old must also be seen to stay as it is for so long. */
    WATCH_SECONDS = 5,
    RETRY_MICROSECONDS = 20000,
    /* Asking may take a call to a file server, so an owner relies on the answer for so long. */
    TRUST_MICROSECONDS = 10000,
    NOTE_BYTES = 1024,
};

struct lease {
    struct fence fence;
    char *path;
    char *owner_file;
    int64_t confirmed; /* by the wall clock, which also counts a suspended machine's time */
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

static enum liveness liveness_of(const char *owner_file)
{
    return process_liveness(strrchr(owner_file, '/') + 1);
}

/* In microseconds; 0 if it is gone. */
static int64_t last_beat(const char *owner_file)
{
    const struct stat status = fresh_stat(owner_file);
    return (int64_t)status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
}

static bool looks_stale(int64_t beat, const struct lease_terms *terms)
{
    return (g_get_real_time() - beat) / G_USEC_PER_SEC >= terms->stale_seconds;
}

static char *describe_owner(const char *owner_file)
{
    const char *identity = strrchr(owner_file, '/') + 1;
    const char *host = strchr(identity, '@');
    return g_strdup_printf("process %.*s on %s", (int)strcspn(identity, "."), identity,
                           host ? host + 1 : "an unknown host");
}

char *lease_holder(const char *path, const struct lease_terms *terms)
{
    g_autofree char *owner_file = find_owner(path);
    const enum liveness liveness = owner_file ? liveness_of(owner_file) : PROCESS_GONE;
    const bool is_alive = liveness == PROCESS_ELSEWHERE ? !looks_stale(last_beat(owner_file), terms)
                                                        : liveness == PROCESS_ALIVE;
    return is_alive ? describe_owner(owner_file) : NULL;
}

bool lease_is_held_here(const char *path)
{
    g_autofree char *owner_file = find_owner(path);
    return owner_file && liveness_of(owner_file) == PROCESS_ALIVE;
}

/* What one who waits has seen of an owner on another host. */
struct vigil {
    int64_t beat;
    int64_t since; /* by its own clock; 0 before the first look */
    bool has_seen_life;
};

static bool is_dead(const char *owner_file, const struct lease_terms *terms, struct vigil *vigil)
{
    const enum liveness liveness = liveness_of(owner_file);
    if (liveness != PROCESS_ELSEWHERE) {
        vigil->has_seen_life = true;
        return liveness == PROCESS_GONE;
    }
    const int64_t beat = last_beat(owner_file);
    const int64_t now = g_get_monotonic_time();
    if (beat != vigil->beat || !vigil->since)
        *vigil = (struct vigil){beat, now, vigil->since != 0};
    return (now - vigil->since) / G_USEC_PER_SEC
           >= (looks_stale(beat, terms) ? WATCH_SECONDS : terms->stale_seconds);
}

/*
 * A folder can be renamed only onto nothing or an empty one. So the lease appears with its owner
 * in it, and of two who find the owner dead, neither can remove the other.
 */
static bool move_in(const char *draft, const struct lease *lease, const struct lease_terms *terms,
                    GError **error)
{
    const int64_t deadline = g_get_monotonic_time() + (int64_t)terms->wait_seconds * G_USEC_PER_SEC;
    /* The pause also outlasts the trust of an owner that was wrongly taken for dead. */
    for (struct vigil vigil = {0}; rename(draft, lease->path) != 0; g_usleep(RETRY_MICROSECONDS)) {
        /* NFS may repeat a rename that has succeeded. */
        if (errno == ENOENT && access(lease->owner_file, F_OK) == 0)
            return true;
        if (errno != ENOTEMPTY && errno != EEXIST)
            return system_fail(error, "can't take the lock %s", lease->path);
        g_autofree char *owner_file = find_owner(lease->path);
        if (owner_file && is_dead(owner_file, terms, &vigil)) {
            if (unlink(owner_file) != 0 && errno != ENOENT)
                return system_fail(error, "can't remove the dead owner's %s", owner_file);
        } else if (g_get_monotonic_time() >= deadline && (vigil.has_seen_life || !owner_file)) {
            g_autofree char *owner = owner_file ? describe_owner(owner_file) : g_strdup("another");
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_AGAIN,
                        "%s is held by %s; wait for it, or end it", lease->path, owner);
            return false;
        }
        /* Or the lease would look as old as the wait for it. */
        g_autofree char *draft_file = find_owner(draft);
        if (draft_file)
            utimensat(AT_FDCWD, draft_file, NULL, 0);
    }
    return true;
}

static void remove_draft(const char *draft)
{
    g_autofree char *file = find_owner(draft);
    if (file)
        unlink(file);
    rmdir(draft);
}

/* Those of this host's processes that were killed before they had the lease. */
static void remove_dead_drafts(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *start = g_strconcat(path, ".", NULL);
    g_autoptr(GDir) folder = g_dir_open(parent, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *draft = g_build_filename(parent, name, NULL);
        if (g_str_has_prefix(draft, start)
            && process_liveness(draft + strlen(start)) == PROCESS_GONE)
            remove_draft(draft);
    }
}

static bool still_holds(struct fence *fence, GError **error)
{
    struct lease *lease = (struct lease *)fence;
    const int64_t now = g_get_real_time();
    if (llabs(now - lease->confirmed) < TRUST_MICROSECONDS)
        return true;
    /* A touch goes to the file server, where a look might be answered from a cache. */
    if (utimensat(AT_FDCWD, lease->owner_file, NULL, 0) == 0) {
        lease->confirmed = now;
        return true;
    }
    if (errno != ENOENT && errno != ESTALE)
        return system_fail(error, "can't keep the lock %s", lease->path);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_AGAIN,
                "%s was taken over while this process stood still; try again", lease->path);
    return false;
}

static void lease_free(struct lease *lease)
{
    g_free(lease->owner_file);
    g_free(lease->path);
    g_free(lease);
}

struct lease *lease_take(const char *path, const struct lease_terms *terms, GError **error)
{
    remove_dead_drafts(path);
    g_autofree char *identity = process_identity(getpid());
    g_autofree char *draft = g_strconcat(path, ".", identity, NULL);
    g_autofree char *draft_file = g_build_filename(draft, identity, NULL);
    struct lease *lease = g_new(struct lease, 1);
    *lease = (struct lease){.fence = {still_holds},
                            .path = g_strdup(path),
                            .owner_file = g_build_filename(path, identity, NULL)};
    const int file = mkdir(draft, 0777) == 0 || errno == EEXIST
                         ? open(draft_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)
                         : -1;
    if (!(file >= 0 && close(file) == 0 ? move_in(draft, lease, terms, error)
                                        : system_fail(error, "can't take the lock %s", path))) {
        remove_draft(draft);
        lease_free(lease);
        return NULL;
    }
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
    lease_free(lease);
}

struct fence *lease_fence(struct lease *lease)
{
    return &lease->fence;
}

void lease_set_note(const struct lease *lease, const char *note)
{
    char padded[NOTE_BYTES] = "";
    g_strlcpy(padded, note, sizeof padded);
    const int file = open(lease->owner_file, O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        file_write_at(file, padded, sizeof padded, 0);
        close(file);
    }
}

char *lease_note(const char *path)
{
    g_autofree char *owner_file = find_owner(path);
    g_autofree char *note = NULL;
    return owner_file && g_file_get_contents(owner_file, &note, NULL, NULL) && *note
               ? g_utf8_make_valid(note, -1)
               : NULL;
}
