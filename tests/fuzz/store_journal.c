/* The store's journal is read and written, but its statements are never run. */
#include "db/store/redo_lines.h"
#include "db/store/text.h"
#include "tests/fuzz/journals.h"

#include <unistd.h>

static bool always_holds(struct fence *fence G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

static void describe(GString *text, const struct redo_statement *statement)
{
    g_string_append_printf(text, "%s\xff%" G_GINT64_FORMAT, statement->sql, statement->changes);
    for (const struct sql_value *value = statement->values; value && value->kind != SQL_END;
         value++)
        g_string_append_printf(text, "\xff%d %" G_GINT64_FORMAT " %a %s", value->kind,
                               value->integer, value->real, value->text ? value->text : "\xfe");
}

#define SEAL "\xfd"

/* Each well-formed line is added, and an empty one seals. Gives what was written. */
static GString *write_journal(const char *path, const char *input)
{
    unlink(path);
    struct fence fence = {always_holds};
    SCOPED(redo) redo = redo_open(path, &fence, NULL);
    struct redo_lines *parser = redo_lines_new();
    GString *written = g_string_new(NULL);
    g_autofree char *ended = g_strconcat(input, "\n", NULL);
    g_auto(GStrv) lines = g_strsplit(ended, "\n", -1);
    for (char **line = lines; *line; line++) {
        struct redo_statement statement = {0};
        if (!**line && redo_is_open(redo)) {
            g_assert_true(redo_seal(redo, NULL));
            g_string_append(written, SEAL);
        } else if (redo_lines_parse(parser, *line, &statement) && statement.sql) {
            g_assert_true(redo_add(redo, &statement, NULL));
            describe(written, &statement);
        }
    }
    redo_lines_free(parser);
    return written;
}

static char *read_journal(const char *path, GError **error)
{
    SCOPED(redo) redo = redo_open(path, NULL, NULL);
    GString *text = g_string_new(NULL);
    while (!*error && redo_next(redo, false, error)) {
        for (struct redo_statement statement; redo_read(redo, &statement, error);)
            describe(text, &statement);
        g_string_append(text, SEAL);
    }
    return g_string_free(text, FALSE);
}

/* Whatever befalls the file, it gives whole transactions from its start, and nothing else. */
static bool reads_without_error(const char *path, const GString *written)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = read_journal(path, &error);
    g_assert(g_str_has_prefix(written->str, text));
    return !error;
}

void check_store_journal(const uint8_t *data, size_t size)
{
    g_autofree char *path = fuzz_scratch_path("changes");
    g_autoptr(GError) error = NULL;
    fuzz_write(path, data, size);
    g_free(read_journal(path, &error));
    g_clear_error(&error);

    g_autofree char *input = text_from_bytes((const char *)data, size);
    g_autoptr(GString) written = write_journal(path, input);
    g_autofree char *text = read_journal(path, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(text, ==, written->str);

    g_autofree char *bytes = NULL;
    size_t length;
    if (!g_file_get_contents(path, &bytes, &length, NULL))
        return;
    const size_t at = g_str_hash(input) % length;
    /* A crash can cut it anywhere. */
    fuzz_write(path, bytes, at);
    g_assert_true(reads_without_error(path, written));
    bytes[at] = (char)data[size - 1];
    fuzz_write(path, bytes, length);
    reads_without_error(path, written);
}
