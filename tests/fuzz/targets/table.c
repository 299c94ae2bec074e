/*
 * Output into rows: tables, JSON, formats, regexes, the monitor's row, derive and check. The parts
 * are the keys of a spec, the run's output, the monitor's, and any format file that the keys name.
 */
#include "db/readers/reader.h"
#include "db/store/text.h"
#include "scheduler/plan/reading.h"
#include "scheduler/plan/schema.h"
#include "tests/fuzz/fuzz.h"

enum { KEYS, OUTPUT, MONITOR_OUTPUT, FORMAT_FILE, PARTS };

static void check_words(const char *words)
{
    g_autofree char *disarmed = text_disarm(g_strdup(words));
    g_assert(g_utf8_validate(words, -1, NULL));
    g_assert_cmpstr(disarmed, ==, words);
}

/* Checks what the store and the export rely on, and gives all of it as one text. */
static char *rows_text(const struct rows *rows, const json_t *parameters)
{
    g_assert(rows->count && rows_fit(rows, NULL));
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < rows->columns->len; i++) {
        const struct column *column = rows->columns->pdata[i];
        g_assert_true(g_hash_table_add(names, (char *)column->name));
        g_assert(!json_object_get(parameters, column->name));
        g_string_append_printf(text, "\n%s", column->name);
        for (unsigned row = 0; row < rows->count; row++)
            g_string_append_printf(text, "|%s",
                                   column_cell(column, row) ? column_cell(column, row) : "");
    }
    g_assert(g_utf8_validate(text->str, -1, NULL));
    return g_string_free(text, FALSE);
}

static char *read_once(struct reader *reader, const struct evidence *evidence)
{
    SCOPED(finding) finding = reader_read(reader, evidence);
    g_assert((finding->verdict == VERDICT_GOOD) == !finding->cause);
    g_assert((finding->verdict == VERDICT_GOOD || finding->verdict == VERDICT_REJECTED)
             == !!finding->rows);
    check_words(finding->cause ? finding->cause : "");
    check_words(finding->detail ? finding->detail : "");
    return finding->rows ? rows_text(finding->rows, evidence->parameters)
                         : g_strdup(finding->cause);
}

static json_t *reading_of(const char *yaml, json_t *parameters, GError **error)
{
    SCOPED(forest) forest = forest_new();
    g_autoptr(GBytes) bytes = g_bytes_new_static(yaml, strlen(yaml));
    const struct node *keys = forest_parse(forest, bytes, FUZZ_SPEC_PATH, error);
    g_autoptr(json_t) names = NULL;
    return keys && schema_check_spec(keys, error) ? reading_from_keys(
               &(struct spec){.folder = (char *)"/"}, keys, parameters, &names, error)
                                                  : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(GStrv) parts = fuzz_parts(data, size, PARTS);
    fuzz_serve_files(NULL, parts[FORMAT_FILE]);
    g_autoptr(json_t) parameters = json_pack("{ss}", "n", "2");
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) reading = reading_of(parts[KEYS], parameters, &error);
    if (!fuzz_outcome(reading, error))
        return 0;
    /* What `plan` accepts, the controller must be able to use. */
    SCOPED(reader) reader = reader_new(reading, &error);
    g_assert_no_error(error);
    rows_free(reader_declared_columns(reader, parameters));

    g_autoptr(GHashTable) outputs = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(outputs, (char *)"stdout", parts[OUTPUT]);
    if (*parts[MONITOR_OUTPUT])
        g_hash_table_insert(outputs, (char *)SOURCE_MONITOR, parts[MONITOR_OUTPUT]);
    const struct evidence evidence = {outputs, parameters, NULL};
    /* A reader serves many attempts, and must carry nothing over. */
    g_autofree char *first = read_once(reader, &evidence);
    g_autofree char *second = read_once(reader, &evidence);
    if (!strcasestr(parts[KEYS], "random") && !strcasestr(parts[KEYS], "now"))
        g_assert_cmpstr(first, ==, second);
    return 0;
}
