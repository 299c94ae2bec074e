#include "scheduler/plan/host_lines.h"

#include "scheduler/backends/hostlist.h"
#include "scheduler/plan/input_file.h"

struct host_line {
    char *text;
    GPtrArray *names;
};

static void host_line_free(struct host_line *line)
{
    g_free(line->text);
    g_ptr_array_unref(line->names);
    g_free(line);
}
SCOPED_TYPE(host_line)

void host_lines_free(struct host_lines *file)
{
    g_ptr_array_unref(file->lines);
    g_ptr_array_unref(file->all_names);
    g_ptr_array_unref(file->notes);
    g_free(file);
}

static char *read_text(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = input_file_read(path, error);
    return bytes ? text_from_saved(bytes, path, error) : NULL;
}

struct scanner {
    struct host_lines *file;
    const struct backend *backend;
    GHashTable *known; /* the scheduler's hosts; or NULL */
    GHashTable *left_out;
    bool has_warned;
};

/* Gives the line's hosts the scheduler's own names. */
static bool look_up(const struct scanner *scanner, struct host_line *line, bool *is_usable,
                    GError **error)
{
    for (unsigned i = 0; scanner->known && i < line->names->len; i++) {
        const struct host *host = host_index_find(scanner->known, line->names->pdata[i]);
        if (!host)
            return input_fail(error, "%s has no host '%s'; correct it, or take it off the list",
                              scanner->backend->name, (const char *)line->names->pdata[i]);
        g_free(line->names->pdata[i]);
        line->names->pdata[i] = g_strdup(host->name);
        *is_usable &= !host->trouble;
        if (host->trouble && g_hash_table_add(scanner->left_out, host->name))
            g_ptr_array_add(scanner->file->notes, g_strdup_printf("left out %s, which was %s",
                                                                  host->name, host->trouble));
    }
    return true;
}

static bool add_line(struct scanner *scanner, const char *text, struct place place, GError **error)
{
    SCOPED(host_line) line = g_new(struct host_line, 1);
    *line = (struct host_line){g_strdup(text), g_ptr_array_new_with_free_func(g_free)};
    bool is_usable = true;
    if (!hostlist_read_file(text, place.file, line->names, error))
        return false;
    if (!look_up(scanner, line, &is_usable, error))
        return input_locate(error, place);
    if (line->names->len > 1 && !scanner->has_warned) {
        g_autofree char *prefix = place_prefix(place);
        g_ptr_array_add(scanner->file->notes,
                        g_strdup_printf("%swarning: this line names %u hosts, but counts as one; "
                                        "give each host a line",
                                        prefix, line->names->len));
        scanner->has_warned = true;
    }
    if (line->names->len && is_usable)
        g_ptr_array_add(scanner->file->lines, g_steal_pointer(&line));
    return true;
}

struct host_lines *host_lines_read(const char *path, const struct backend *backend, GError **error)
{
    SCOPED(host_lines) file = g_new(struct host_lines, 1);
    *file = (struct host_lines){g_ptr_array_new_with_free_func(host_line_destroy),
                                g_ptr_array_new_with_free_func(g_free),
                                g_ptr_array_new_with_free_func(g_free)};
    g_autofree char *text = read_text(path, error);
    g_autoptr(GPtrArray) hosts = NULL;
    /* As a whole first, so that an error has its line, and the limit holds for all lines. */
    if (!text || !hostlist_read_file(text, path, file->all_names, error)
        || (backend->list_hosts
            && !(backend_check_present(backend, error)
                 && (hosts = backend->list_hosts(NULL, NULL, true, error)))))
        return NULL;
    g_autoptr(GHashTable) known = hosts ? host_index_new(hosts) : NULL;
    g_autoptr(GHashTable) left_out = g_hash_table_new(g_str_hash, g_str_equal);
    struct scanner scanner = {file, backend, known, left_out, false};
    struct place place = {path, 1, 1};
    for (char *rest = text, *line; (line = strsep(&rest, "\n")); place.line++)
        if (*line && !add_line(&scanner, line, place, error))
            return NULL;
    return g_steal_pointer(&file);
}

char *host_lines_text(const struct host_lines *file, unsigned from, unsigned to)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = from; i < to; i++)
        g_string_append_printf(text, "%s\n", ((struct host_line *)file->lines->pdata[i])->text);
    return g_string_free(text, FALSE);
}

char *host_lines_names(const struct host_lines *file, unsigned from, unsigned to)
{
    GString *joined = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = from; i < to; i++) {
        const GPtrArray *names = ((struct host_line *)file->lines->pdata[i])->names;
        for (unsigned k = 0; k < names->len; k++)
            if (g_hash_table_add(seen, names->pdata[k]))
                g_string_append_printf(joined, "%s%s", joined->len ? "," : "",
                                       (const char *)names->pdata[k]);
    }
    return g_string_free(joined, FALSE);
}
