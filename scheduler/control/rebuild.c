#include "scheduler/control/rebuild.h"

#include "db/store/rollback.h"
#include "scheduler/worker/protocol.h"
#include "templates/diagnostic.h"

#include <errno.h>
#include <unistd.h>

struct rebuilder {
    struct campaign *campaign;
    struct fence *fence;
    struct store_files files;
    GPtrArray *notes;
};

static bool remove_file(const char *path, GError **error)
{
    g_autofree char *rollback = g_strconcat(path, ROLLBACK_ENDING, NULL);
    unlink(rollback);
    return unlink(path) == 0 || errno == ENOENT || system_fail(error, "can't remove %s", path);
}

/* A hard link, so that the path is never missing. */
static bool keep_aside(const struct rebuilder *rebuilder, const char *path, GError **error)
{
    g_autofree char *rollback = g_strconcat(path, ROLLBACK_ENDING, NULL);
    for (unsigned number = 1;; number++) {
        g_autofree char *aside = g_strdup_printf("%s.old%u", path, number);
        g_autofree char *rollback_aside = g_strconcat(aside, ROLLBACK_ENDING, NULL);
        if (access(aside, F_OK) == 0 || access(rollback_aside, F_OK) == 0)
            continue;
        if (link(path, aside) == 0)
            g_ptr_array_add(rebuilder->notes, g_strdup_printf("kept the old one as %s", aside));
        else if (errno != ENOENT)
            return system_fail(error, "can't keep %s as %s", path, aside);
        if (access(rollback, F_OK) != 0)
            return true;
        /* It must not undo pages of the new store, and the old one is unsound without it. */
        return ((unlink(path) == 0 || errno == ENOENT) && rename(rollback, rollback_aside) == 0)
                   ? name_sync(path, error)
                   : system_fail(error, "can't move %s", rollback);
    }
}

static bool put_in_place(const struct rebuilder *rebuilder, const char *draft, GError **error)
{
    const char *path = rebuilder->files.database;
    g_ptr_array_add(rebuilder->notes, g_strdup_printf("remade %s from " STORE_JOURNAL_FILE, path));
    return rebuilder->fence->holds(rebuilder->fence, error) && keep_aside(rebuilder, path, error)
           && (rename(draft, path) == 0 || system_fail(error, "can't write %s", path))
           && name_sync(path, error);
}

/* Blocks and jobs are stored before their files appear, so any other is proof of lost history. */
static bool knows_all_work(const struct campaign *campaign, struct store *store, const char *source,
                           GError **error)
{
    g_auto(GStrv) unknown = SQL_STRINGS(
        store, "SELECT printf('pools/%d/%d" BLOCK_ENDING "', id,"
               "  1 + (SELECT coalesce(max(number), 0) FROM block WHERE pool = pool.id)) FROM pool"
               " UNION ALL SELECT printf('pools/%d', 1 + coalesce(max(id), 0)) FROM pool"
               " UNION ALL SELECT printf('jobs/%d/0.log', 1 + coalesce(max(id), 0)) FROM submission"
               " UNION ALL SELECT printf('jobs/%d', 2 + coalesce(max(id), 0)) FROM submission");
    for (char **name = unknown; *name; name++) {
        g_autofree char *path = campaign_path(campaign, "%s", *name);
        if (access(path, F_OK) == 0) {
            g_set_error(error, STORE_ERROR, SQLITE_CORRUPT, "%s ends before %s was made", source,
                        *name);
            return false;
        }
    }
    return store_ok(store, error);
}

/* How many bytes of the journal went into the draft; -1 if it failed. */
static int64_t draft_store(const struct rebuilder *rebuilder, const char *draft, GError **error)
{
    if (!remove_file(draft, error) || !file_publish(draft, "", 0, error))
        return -1;
    struct store_files files = rebuilder->files;
    files.database = draft;
    SCOPED(store) store = store_rebuild(&files, rebuilder->fence, error);
    return store && knows_all_work(rebuilder->campaign, store, files.journal, error)
               ? store_journal_length(store)
               : -1;
}

/* The old store, if it is sound and the journal can't give all that it has. */
static struct store *open_if_better(const struct rebuilder *rebuilder, int64_t replayed)
{
    const struct store_files *files = &rebuilder->files;
    SCOPED(store) old = store_open_alone(files, rebuilder->fence, NULL);
    return old && store_match(old, files->journal) != REDO_IS_ANOTHERS
                   && store_journal_length(old) > replayed
                   && knows_all_work(rebuilder->campaign, old, files->database, NULL)
                   && store_is_sound(old, NULL)
               ? g_steal_pointer(&old)
               : NULL;
}

/* The old journal goes first, or a kill could leave it beside a store that names another. */
static bool remake_journal(const struct rebuilder *rebuilder, struct store *old, GError **error)
{
    const char *journal = rebuilder->files.journal;
    g_ptr_array_add(rebuilder->notes, g_strdup_printf("remade %s from " STORE_FILE, journal));
    return store_ok(old, error) && keep_aside(rebuilder, journal, error)
           && remove_file(journal, error) && store_write_journal(old, journal, error);
}

static bool rebuild(const struct rebuilder *rebuilder, const char *draft, GError **error)
{
    g_autoptr(GError) fault = NULL;
    const int64_t replayed = draft_store(rebuilder, draft, &fault);
    if (fault && !g_error_matches(fault, STORE_ERROR, SQLITE_CORRUPT)) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    SCOPED(store) old = open_if_better(rebuilder, replayed);
    if (old)
        return remake_journal(rebuilder, old, error);
    if (!fault)
        return put_in_place(rebuilder, draft, error);
    g_set_error(error, STORE_ERROR, SQLITE_CORRUPT,
                "%s, and " STORE_FILE " can't stand in for it; restore either from a backup, or"
                " move the folder away to start anew",
                fault->message);
    return false;
}

bool campaign_rebuild(struct campaign *campaign, GPtrArray *notes, GError **error)
{
    if (!campaign_lock_folder(campaign, error))
        return false;
    g_autofree char *path = campaign_path(campaign, STORE_FILE);
    g_autofree char *journal = campaign_path(campaign, STORE_JOURNAL_FILE);
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    const struct rebuilder rebuilder = {
        campaign, lease_fence(campaign->lock), {path, journal, false}, notes};
    const bool is_rebuilt = rebuild(&rebuilder, draft, error);
    if (rebuilder.fence->holds(rebuilder.fence, NULL))
        remove_file(draft, NULL);
    campaign_close(campaign);
    return is_rebuilt;
}
