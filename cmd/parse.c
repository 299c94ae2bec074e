#include "cmd/cli.h"
#include "db/readers/reader.h"
#include "scheduler/plan/input_file.h"
#include "scheduler/plan/reading.h"
#include "scheduler/worker/protocol.h"

static void print_formats(void)
{
    printf("%-8s %s\n", "table",
           "A header and rows, separated by tabs, commas, semicolons, bars or spaces");
    printf("%-8s %s\n", "json", "JSON objects, a row for each");
    print_builtins("templates/formats/");
}

static void write_rows(const struct rows *rows, struct sink *sink)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned i = 0; i < rows->columns->len; i++)
        g_ptr_array_add(names, (char *)((const struct column *)rows->columns->pdata[i])->name);
    g_autofree struct cell *cells = g_new0(struct cell, names->len);
    sink_begin(sink, names);
    for (unsigned row = 0; row < rows->count; row++) {
        for (unsigned i = 0; i < names->len; i++) {
            const char *text = column_cell(rows->columns->pdata[i], row);
            cells[i] = (struct cell){text, text && value_is_number(text)};
        }
        sink_row(sink, cells);
    }
    sink_end(sink);
}

static void write_columns(const struct rows *rows, struct sink *sink)
{
    static const char *const headings[] = {"name", "is_key", "is_metric", "unit", "better"};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        g_ptr_array_add(names, (char *)headings[i]);
    sink_begin(sink, names);
    for (unsigned i = 0; i < rows->columns->len; i++) {
        const struct column *column = rows->columns->pdata[i];
        sink_row(sink,
                 (const struct cell[]){{column->name, false},
                                       {column->is_key ? "1" : "0", true},
                                       {column->is_metric && !column->is_key ? "1" : "0", true},
                                       {column->unit, false},
                                       {column->better, false}});
    }
    sink_end(sink);
}

static bool write_table(const struct options *options, const struct rows *rows, GError **error)
{
    struct destination destination;
    if (!destination_open(&destination, options, options->output, error))
        return false;
    (options->columns ? write_columns : write_rows)(rows, &destination.sink);
    return destination_close(&destination, true, error);
}

static struct finding *read_file(const char *format, const char *path, GError **error)
{
    const bool is_piped = g_str_equal(path, "-");
    const char *name = is_piped ? "standard input" : path;
    g_autoptr(json_t) reading = reading_of_format(format, name, error);
    SCOPED(reader) reader = reading ? reader_new(reading, error) : NULL;
    GBytes *bytes = reader ? input_stream_read(is_piped ? stdin : fopen(path, "re"), name,
                                               OUTPUT_LIMIT_MIB, error)
                           : NULL;
    if (!bytes)
        return NULL;
    g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_hash_table_insert(outputs, (char *)name, text_take_bytes(bytes));
    g_autoptr(json_t) none = json_object();
    return reader_read(reader, &(struct evidence){outputs, none, none});
}

static enum status run_parse(struct invocation *call, GError **error)
{
    const struct options *options = &call->options;
    if (options->list) {
        print_formats();
        return STATUS_OK;
    }
    if (!options->arguments || g_strv_length(options->arguments) != 2) {
        input_fail(error, "give a format and one file, or - for standard input; 'campaign parse "
                          "--list' names the formats");
        return STATUS_BAD_INPUT;
    }
    SCOPED(finding) finding = read_file(options->arguments[0], options->arguments[1], error);
    if (!finding || (finding->rows && !write_table(options, finding->rows, error)))
        return STATUS_BAD_INPUT;
    if (finding->verdict == VERDICT_GOOD)
        return STATUS_OK;
    say("%s%s%s", finding->cause, finding->detail ? ": " : "",
        finding->detail ? finding->detail : "");
    return STATUS_RUNS_FAILED;
}

const struct subcommand parse_command = {
    "parse",
    run_parse,
    NEEDS_NOTHING,
    OWN_OPERANDS,
    OF_PARSE | TAKES_FORMAT,
    "FORMAT FILE",
    "Print the rows that a format finds in a file",
    "  campaign parse --list\n"
    "  campaign parse table results.txt\n"
    "  mpstat 1 3 | campaign parse mpstat - --format json\n"
    "  campaign parse ./my.format run.log --columns\n",
};
