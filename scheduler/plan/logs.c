#include "scheduler/plan/logs.h"

#include "scheduler/plan/input_file.h"
#include "scheduler/plan/spec.h"
#include "scheduler/worker/protocol.h"
#include "templates/diagnostic.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

enum { MOST_FILES = 1000000 };

struct walk {
    const char *root;
    const char *state_folder;
    struct pattern *pattern;
    GPtrArray *logs;
    GHashTable *takers; /* path -> the log that stands for that file */
};

static void log_free(void *data)
{
    struct log *log = data;
    g_free(log->name);
    g_free(log->path);
    json_decref(log->values);
    g_free(log->trouble);
    g_free(log);
}

static struct log *add_log(const struct walk *walk, const char *name)
{
    struct log *log = g_new0(struct log, 1);
    log->name = g_strdelimit(text_disarm(g_utf8_make_valid(name, -1)), "\n", '?');
    g_ptr_array_add(walk->logs, log);
    return log;
}

static void leave_out(struct log *log, bool is_fault, const char *words, const char *more)
{
    log->trouble = g_strconcat(log->name, " ", words, more, NULL);
    log->is_fault = is_fault;
}

/* A link such as `latest.log` must not count as another repeat. */
static void take_once(const struct walk *walk, struct log *log, bool is_link)
{
    struct log *other = g_hash_table_lookup(walk->takers, log->path);
    if (other)
        leave_out(is_link ? log : other, false, "is the same file as ",
                  (is_link ? other : log)->name);
    if (!other || !is_link)
        g_hash_table_insert(walk->takers, log->path, log);
}

static bool add_file(const struct walk *walk, const char *name, const char *path, bool is_link,
                     GError **error)
{
    struct log *log = add_log(walk, name);
    struct stat status;
    const int refusal = stat(path, &status) == 0 ? 0 : errno;
    if (!refusal && S_ISDIR(status.st_mode))
        leave_out(log, false, "is a link to a folder, and is not followed", NULL);
    else if (!g_utf8_validate(name, -1, NULL))
        leave_out(log, true, "has a name that is not UTF-8; rename it", NULL);
    else if (!(log->values = pattern_match(walk->pattern, name, error)))
        leave_out(log, false, "does not match", NULL);
    else if (refusal || !(log->path = is_link ? realpath(path, NULL) : g_strdup(path)))
        leave_out(log, true, "can't be read: ", g_strerror(refusal ? refusal : errno));
    else if (!S_ISREG(status.st_mode))
        leave_out(log, true, "is not a plain file", NULL);
    else
        take_once(walk, log, is_link);
    log->modified = refusal ? 0 : (double)status.st_mtime;
    return !*error;
}

static bool walk_folder(const struct walk *walk, const char *folder, GError **error);

static bool visit(const struct walk *walk, const char *folder, const char *entry, GError **error)
{
    g_autofree char *name = g_build_filename(folder, entry, NULL);
    g_autofree char *path = g_build_filename(walk->root, name, NULL);
    struct stat status = {0};
    if (g_str_equal(entry, ".") || g_str_equal(entry, "..")
        || g_str_equal(path, walk->state_folder))
        return true;
    if (walk->logs->len >= MOST_FILES)
        return input_fail(error, "%s holds more than the limit of %d files; import it in parts",
                          walk->root, MOST_FILES);
    const bool is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
    if (*entry == '.')
        leave_out(add_log(walk, name), false, "is hidden", NULL);
    else if (is_folder && g_str_has_suffix(entry, STATE_ENDING))
        leave_out(add_log(walk, name), false, "is a state folder", NULL);
    else
        return is_folder ? walk_folder(walk, name, error)
                         : add_file(walk, name, path, S_ISLNK(status.st_mode), error);
    return true;
}

static bool walk_folder(const struct walk *walk, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(walk->root, folder, NULL);
    g_autofree struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, versionsort);
    if (count < 0 && !*folder)
        return input_fail(error, "can't read the folder %s: %s", path, g_strerror(errno));
    if (count < 0) {
        const char *cause = g_strerror(errno);
        leave_out(add_log(walk, folder), true, "can't be read: ", cause);
    }
    bool is_walked = true;
    for (int i = 0; i < count; i++) {
        is_walked = is_walked && visit(walk, folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    return is_walked;
}

GPtrArray *logs_find(const char *folder, struct pattern *pattern, const char *state_folder,
                     GError **error)
{
    g_autofree char *root = realpath(folder, NULL);
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(log_free);
    g_autoptr(GHashTable) takers = g_hash_table_new(g_str_hash, g_str_equal);
    const struct walk walk = {root ? root : folder, state_folder, pattern, logs, takers};
    g_autoptr(GError) fault = NULL;
    if (walk_folder(&walk, "", &fault))
        return g_steal_pointer(&logs);
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}

static bool is_compressed(GBytes *bytes)
{
    /* gzip, xz, zstd, zip and bzip2 */
    static const char *const marks[] = {"\x1f\x8b\x08", "\3757zXZ", "\x28\xb5\x2f\xfd", "PK\3\4",
                                        "BZh91AY"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (g_bytes_get_size(bytes) >= strlen(marks[i])
            && memcmp(g_bytes_get_data(bytes, NULL), marks[i], strlen(marks[i])) == 0)
            return true;
    return false;
}

GBytes *log_read(struct log *log)
{
    if (log->trouble)
        return NULL;
    g_autoptr(GError) fault = NULL;
    g_autoptr(GBytes) bytes =
        input_stream_read(fopen(log->path, "re"), "it", OUTPUT_LIMIT_MIB, &fault);
    if (!bytes)
        leave_out(log, true, "gives no text: ", fault->message);
    else if (is_compressed(bytes))
        leave_out(log, true, "is compressed; unpack it first", NULL);
    return log->trouble ? NULL : g_steal_pointer(&bytes);
}
