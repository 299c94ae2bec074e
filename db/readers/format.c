#include "db/readers/format.h"

#include "db/readers/signs.h"
#include "db/readers/ways.h"
#include "templates/diagnostic.h"

struct format {
    json_t *definition;
    GHashTable *regexes; /* a pattern in the definition -> struct regex */
};

const char *const format_regex_keys[] = {"table", "labels", "lines",  "context", "footer", "strip",
                                         "whole", "fail",   "reject", "needs",   NULL};
const char *const column_regex_keys[] = {"value", "under", "good", NULL};

/* Tried in this order, until one finds rows or a fault. */
static const struct {
    const char *key;
    void (*read)(struct sheet *sheet, json_t *settings, const char *text);
    const char *sought;
} ways[] = {
    {"table", read_headed_table, "the header of its table"},
    {"labels", read_labelled_lines, "a line with its labels"},
    {"lines", read_formed_lines, "a line with a result"},
    {"json", read_json_path, "JSON with its rows"},
};

/* Every text in the part, at any depth. */
static bool compile(struct format *format, json_t *part, GError **error)
{
    if (json_is_string(part)) {
        struct regex *regex = regex_new(json_string_value(part), NULL, error);
        if (regex)
            g_hash_table_insert(format->regexes, part, regex);
        return regex != NULL;
    }
    const char *key;
    size_t index;
    json_t *item;
    json_object_foreach (part, key, item)
        if (!compile(format, item, error))
            return false;
    json_array_foreach (part, index, item)
        if (!compile(format, item, error))
            return false;
    return true;
}

static bool compile_keys(struct format *format, const json_t *part, const char *const *keys,
                         GError **error)
{
    for (; *keys; keys++)
        if (!compile(format, json_object_get(part, *keys), error))
            return false;
    return true;
}

struct format *format_new(json_t *definition, GError **error)
{
    SCOPED(format) format = g_new(struct format, 1);
    *format = (struct format){json_incref(definition),
                              g_hash_table_new_full(NULL, NULL, NULL, regex_destroy)};
    if (!compile_keys(format, definition, format_regex_keys, error))
        return NULL;
    const char *name;
    json_t *column;
    json_object_foreach (json_object_get(definition, "columns"), name, column)
        if (!compile_keys(format, column, column_regex_keys, error))
            return NULL;
    return g_steal_pointer(&format);
}

void format_free(struct format *format)
{
    g_hash_table_unref(format->regexes);
    json_decref(format->definition);
    g_free(format);
}

static void renew_regex(void *pattern G_GNUC_UNUSED, void *regex, void *unused G_GNUC_UNUSED)
{
    regex_allow(regex, REGEX_RESERVE);
}

static bool fail_without_rows(const char *text, const char *sought, const char *hint,
                              GError **error)
{
    const char *end = strchr(text, '\0');
    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    if (end == text)
        return input_fail(error, "it is empty");
    unsigned number = 1;
    const char *last = text;
    for (const char *next; (next = memchr(last, '\n', (size_t)(end - last))); last = next + 1)
        number++;
    g_autofree char *quote = excerpt_of(last, (size_t)(end - last));
    return input_fail(error, "it ends on line %u without %s: %s%s%s", number, sought, quote,
                      hint ? "; " : "", hint ? hint : "");
}

bool format_read(const struct format *format, const char *text, struct rows *rows, char **rejection,
                 GError **error)
{
    g_hash_table_foreach(format->regexes, renew_regex, NULL);
    SCOPED(sheet) sheet = sheet_new(format->definition, format->regexes, rows);
    g_autofree char *stripped = strip_noise(sheet, text);
    const char *clean = stripped ? stripped : text;
    look_for_signs(sheet, clean);
    g_autoptr(GString) sought = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(ways) && !sheet->error && !rows->count; i++) {
        json_t *settings = json_object_get(format->definition, ways[i].key);
        if (!settings)
            continue;
        sheet->line = 0;
        ways[i].read(sheet, settings, clean);
        g_string_append_printf(sought, "%s%s", sought->len ? " or " : "", ways[i].sought);
    }
    if (!sheet->error && rows->count) {
        *rejection = g_steal_pointer(&sheet->rejection);
        return true;
    }
    /* What the program says of its failure explains why its rows are missing or broken. */
    if (sheet->rejection)
        return input_fail(error, "%s", sheet->rejection);
    if (!sheet->error)
        return fail_without_rows(text, sought->str, json_text_at(format->definition, "hint"),
                                 error);
    g_propagate_error(error, g_steal_pointer(&sheet->error));
    return false;
}

void format_declare(const struct format *format, struct rows *rows)
{
    const char *name;
    json_t *column;
    json_object_foreach (json_object_get(format->definition, "columns"), name, column)
        if (!json_is_true(json_object_get(column, "optional"))
            && !json_is_true(json_object_get(column, "text")))
            add_defined_column(rows, format->definition, name);
}
