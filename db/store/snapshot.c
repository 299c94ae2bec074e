#include "db/store/snapshot.h"

#include "db/store/rollback.h"
#include "templates/diagnostic.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* These two are from SQLite's description of its file format. */
    SHARED_LOCK_AT = 0x40000002,
    SHARED_LOCK_BYTES = 510,

    BYTES_BETWEEN_LOOKS = 1 << 25,
};

static bool is_still_valid(const struct version *original, GError **error)
{
    if (version_holds(original))
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_AGAIN,
                "%s changes faster than it can be read; try again when less is going on",
                original->path);
    return false;
}

/* The file may vanish meanwhile, which is no fault if the copy has become invalid anyway. */
static bool fail_to_read(const struct version *original, const char *path, GError **error)
{
    const int cause = errno;
    if (!is_still_valid(original, error))
        return false;
    errno = cause;
    return system_fail(error, "can't read %s", path);
}

static bool copy_bytes(const struct version *original, const char *path, int from, int to,
                       GError **error)
{
    if (from < 0)
        return fail_to_read(original, path, error);
    for (ssize_t count; (count = sendfile(to, from, NULL, BYTES_BETWEEN_LOOKS));) {
        if (count < 0)
            return system_fail(error, "can't copy %s into TMPDIR or /dev/shm, to read it", path);
        if (!is_still_valid(original, error))
            return false;
    }
    return true;
}

/* Closes `to`. */
static bool copy_file(const struct version *original, const char *path, int to, GError **error)
{
    const int from = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_copied = copy_bytes(original, path, from, to, error);
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    return is_copied;
}

static int create_private(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
}

/* SQLite does so at its first read, and after this never looks at the copy's folder again. */
static bool roll_back(sqlite3 *connection, const char *path, GError **error)
{
    const int status = sqlite3_exec(
        connection,
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF",
        NULL, NULL, NULL);
    /* The caller's first statement will tell of damage. */
    if (status == SQLITE_OK || status == SQLITE_NOTADB || status == SQLITE_CORRUPT)
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO, "can't read a copy of %s: %s", path,
                sqlite3_errstr(status));
    return false;
}

static sqlite3 *copy_into(const char *temporary, const char *path, GError **error)
{
    g_autofree char *folder = g_build_filename(temporary, "campaign.XXXXXX", NULL);
    if (!g_mkdtemp(folder)) {
        system_fail(error, "can't make a folder in TMPDIR or /dev/shm, to read %s", path);
        return NULL;
    }
    g_autofree char *copy = g_build_filename(folder, "copy", NULL);
    g_autofree char *rollback_copy = g_strconcat(copy, ROLLBACK_ENDING, NULL);
    /* It loses its name while it is empty, so that a reader that is killed leaves nothing large. */
    const int file = create_private(copy);
    sqlite3 *connection;
    sqlite3_open_v2(copy, &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none");
    unlink(copy);
    /* SQLite looks up that name before it opens a rollback file. */
    mknod(copy, S_IFREG | 0600, 0);

    SCOPED(version) original = version_new(path);
    const bool is_copied =
        copy_file(original, path, file, error)
        && (!original->is_in_transaction
            || copy_file(original, original->rollback, create_private(rollback_copy), error))
        && is_still_valid(original, error);
    if (!is_copied || !roll_back(connection, path, error))
        sqlite3_close(g_steal_pointer(&connection));
    unlink(rollback_copy);
    unlink(copy);
    rmdir(folder);
    return connection;
}

sqlite3 *snapshot_take(const char *path, bool holds_writers, GError **error)
{
    /* A lock of this kind outlasts the closing of the file's other descriptors. */
    const int holder = holds_writers ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (holder >= 0)
        fcntl(holder, F_OFD_SETLK,
              &(struct flock){.l_type = F_RDLCK,
                              .l_whence = SEEK_SET,
                              .l_start = SHARED_LOCK_AT,
                              .l_len = SHARED_LOCK_BYTES});
    g_autoptr(GError) fault = NULL;
    sqlite3 *connection = copy_into(g_get_tmp_dir(), path, &fault);
    /* The disk that is full may be the one that `status` is to tell of. */
    if (g_error_matches(fault, G_FILE_ERROR, G_FILE_ERROR_AGAIN))
        g_propagate_error(error, g_steal_pointer(&fault));
    else if (fault)
        connection = copy_into("/dev/shm", path, error);
    if (holder >= 0)
        close(holder);
    return connection;
}
