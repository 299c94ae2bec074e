#include "db/store/durable.h"

#include "templates/diagnostic.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

bool file_write_at(int file, const char *bytes, size_t length, int64_t offset)
{
    for (size_t done = 0; done < length;) {
        const ssize_t count = pwrite(file, bytes + done, length - done, offset + (int64_t)done);
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool name_sync(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    const int folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Some file systems can't sync a folder, and one may be open to writing but not to reading. */
    const bool is_synced = (folder >= 0 && fsync(folder) == 0) || errno == EINVAL || errno == EACCES
                           || system_fail(error, "can't write %s", path);
    if (folder >= 0)
        close(folder);
    return is_synced;
}

bool folder_make(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    if (!g_file_test(parent, G_FILE_TEST_EXISTS) && !g_str_equal(parent, path)
        && !folder_make(parent, error))
        return false;
    return g_mkdir_with_parents(path, 0777) == 0 ? name_sync(path, error)
                                                 : system_fail(error, "can't make %s", path);
}

struct draft {
    char *folder;
    char *path;
    char *draft_path; /* NULL once it is published */
    int file;         /* -1 once it is closed */
};

struct drafts {
    GArray *all;
};

static void draft_clear(void *element)
{
    struct draft *draft = element;
    if (draft->file >= 0)
        close(draft->file);
    if (draft->draft_path)
        unlink(draft->draft_path);
    g_free(draft->folder);
    g_free(draft->path);
    g_free(draft->draft_path);
}

struct drafts *drafts_new(void)
{
    struct drafts *drafts = g_new(struct drafts, 1);
    drafts->all = g_array_new(FALSE, FALSE, sizeof(struct draft));
    g_array_set_clear_func(drafts->all, draft_clear);
    return drafts;
}

void drafts_free(struct drafts *drafts)
{
    g_array_unref(drafts->all);
    g_free(drafts);
}

static struct draft *draft_at(const struct drafts *drafts, unsigned index)
{
    return &g_array_index(drafts->all, struct draft, index);
}

static bool begins_folder(const struct drafts *drafts, unsigned index)
{
    return !index
           || !g_str_equal(draft_at(drafts, index - 1)->folder, draft_at(drafts, index)->folder);
}

static bool add_draft(struct drafts *drafts, const char *path, const char *bytes, size_t length,
                      GError **error)
{
    const struct draft added = {g_path_get_dirname(path), g_strdup(path),
                                g_strconcat(path, ".draft", NULL), -1};
    const unsigned index = drafts->all->len;
    g_array_append_val(drafts->all, added);
    struct draft *draft = draft_at(drafts, index);
    if (begins_folder(drafts, index) && !folder_make(draft->folder, error))
        return false;
    draft->file = open(draft->draft_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (draft->file < 0 || !file_write_at(draft->file, bytes, length, 0))
        return system_fail(error, "can't write %s", path);
    /* Only sets the writing going; fdatasync will tell how it went. */
    sync_file_range(draft->file, 0, 0, SYNC_FILE_RANGE_WRITE);
    return true;
}

bool drafts_add(struct drafts *drafts, const char *path, const GString *text, GError **error)
{
    return add_draft(drafts, path, text->str, text->len, error);
}

static bool draft_finish(struct draft *draft)
{
    if (fdatasync(draft->file) != 0)
        return false;
    const int file = draft->file;
    draft->file = -1;
    return close(file) == 0;
}

bool drafts_publish(struct drafts *drafts, GError **error)
{
    /* A rename in between would give each sync something new to wait for. */
    for (unsigned i = 0; i < drafts->all->len; i++)
        if (!draft_finish(draft_at(drafts, i)))
            return system_fail(error, "can't write %s", draft_at(drafts, i)->path);
    for (unsigned i = 0; i < drafts->all->len; i++) {
        struct draft *draft = draft_at(drafts, i);
        if (rename(draft->draft_path, draft->path) != 0)
            return system_fail(error, "can't write %s", draft->path);
        g_clear_pointer(&draft->draft_path, g_free);
    }
    for (unsigned i = 0; i < drafts->all->len; i++)
        if (begins_folder(drafts, i) && !name_sync(draft_at(drafts, i)->path, error))
            return false;
    return true;
}

bool file_publish(const char *path, const char *bytes, size_t length, GError **error)
{
    SCOPED(drafts) drafts = drafts_new();
    return add_draft(drafts, path, bytes, length, error) && drafts_publish(drafts, error);
}
