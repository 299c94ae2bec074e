#include "db/store/glance.h"

#include "db/store/rollback.h"

#include <fcntl.h>
#include <unistd.h>

/* Each costs several requests to a file server, and past this a copy is the quicker. */
enum { MOST_PAGES = 1000 };

struct glance {
    sqlite3_vfs vfs;
    sqlite3_vfs *base;
    struct version *version;
    int file;
    int pages_read;
    bool has_ended;
};

struct glanced_file {
    sqlite3_file file;
    struct glance *glance;
};

static struct glance *glance_of(sqlite3_file *file)
{
    return ((struct glanced_file *)file)->glance;
}

static int read_file(sqlite3_file *file, void *bytes, int length, sqlite3_int64 offset)
{
    struct glance *glance = glance_of(file);
    const ssize_t count = pread(glance->file, bytes, (size_t)length, offset);
    glance->has_ended |= count != length || ++glance->pages_read > MOST_PAGES
                         || !version_restore(glance->version, bytes, (size_t)length, offset);
    return glance->has_ended ? SQLITE_IOERR_READ : SQLITE_OK;
}

static int tell_size(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = glance_of(file)->version->size;
    return SQLITE_OK;
}

/* So SQLite neither locks it, nor looks for a rollback file to play back. */
static int tell_traits(sqlite3_file *file G_GNUC_UNUSED)
{
    return SQLITE_IOCAP_IMMUTABLE;
}

static int close_file(sqlite3_file *file G_GNUC_UNUSED)
{
    return SQLITE_OK;
}

static int ignore_lock(sqlite3_file *file G_GNUC_UNUSED, int level G_GNUC_UNUSED)
{
    return SQLITE_OK;
}

static int ignore_control(sqlite3_file *file G_GNUC_UNUSED, int request G_GNUC_UNUSED,
                          void *argument G_GNUC_UNUSED)
{
    return SQLITE_NOTFOUND;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *granted)
{
    static const sqlite3_io_methods methods = {.iVersion = 1,
                                               .xClose = close_file,
                                               .xRead = read_file,
                                               .xFileSize = tell_size,
                                               .xLock = ignore_lock,
                                               .xUnlock = ignore_lock,
                                               .xFileControl = ignore_control,
                                               .xDeviceCharacteristics = tell_traits};
    struct glance *glance = (struct glance *)vfs;
    /* A temporary file, as for sorting. */
    if (!name)
        return glance->base->xOpen(glance->base, name, file, flags, granted);
    file->pMethods = NULL;
    if (!(flags & SQLITE_OPEN_MAIN_DB))
        return SQLITE_CANTOPEN;
    *(struct glanced_file *)file = (struct glanced_file){{&methods}, glance};
    if (granted)
        *granted = flags;
    return SQLITE_OK;
}

struct glance *glance_new(const char *path)
{
    struct glance *glance = g_new(struct glance, 1);
    sqlite3_vfs *base = sqlite3_vfs_find("unix-none");
    *glance = (struct glance){.vfs = *base, .base = base, .version = version_new(path)};
    glance->file = open(path, O_RDONLY | O_CLOEXEC);
    glance->vfs.zName = g_strdup_printf("glance-%p", (void *)glance);
    glance->vfs.xOpen = open_file;
    sqlite3_vfs_register(&glance->vfs, 0);
    return glance;
}

void glance_free(struct glance *glance)
{
    sqlite3_vfs_unregister(&glance->vfs);
    if (glance->file >= 0)
        close(glance->file);
    version_free(glance->version);
    g_free((char *)glance->vfs.zName);
    g_free(glance);
}

sqlite3 *glance_connect(struct glance *glance)
{
    sqlite3 *connection;
    sqlite3_open_v2(glance->version->path, &connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                    glance->vfs.zName);
    return connection;
}

bool glance_has_ended(const struct glance *glance)
{
    return glance->has_ended;
}

bool glance_is_overtaken(const struct glance *glance)
{
    return glance->pages_read <= MOST_PAGES && !version_holds(glance->version);
}
