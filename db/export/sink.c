#include "db/export/sink.h"

const char *const sink_format_names[] = {"csv", "tsv", "json", "jsonl", NULL};

static bool is_json(const struct sink *sink)
{
    return sink->format == SINK_JSON || sink->format == SINK_JSONL;
}

static void write_field(const struct sink *sink, unsigned column, const char *text)
{
    const bool by_tabs = sink->format == SINK_TSV;
    if (column)
        putc_unlocked(by_tabs ? '\t' : ',', sink->file);
    if (!text || !*text) {
        /* Readers skip a blank line, so the row would be lost. */
        if (sink->names->len == 1)
            fputs("\"\"", sink->file);
        return;
    }
    const bool is_quoted = strpbrk(text, by_tabs ? "\t\"\r\n" : ",\"\r\n") != NULL;
    if (is_quoted)
        putc_unlocked('"', sink->file);
    if (!sink->is_raw && strchr("=+-@\t\r", *text) && !value_is_number(text))
        putc_unlocked('\'', sink->file);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', sink->file);
        putc_unlocked(*text, sink->file);
    }
    if (is_quoted)
        putc_unlocked('"', sink->file);
}

/* JSON has no `010`, `+1`, `.5` or `5.`; those stay strings, as typed. */
static bool is_json_number(const char *text)
{
    const char *digits = text + (*text == '-');
    const char *point = strchr(text, '.');
    return value_is_number(text) && g_ascii_isdigit(*digits)
           && !(*digits == '0' && g_ascii_isdigit(digits[1]))
           && (!point || g_ascii_isdigit(point[1]));
}

static void write_json_value(const struct sink *sink, struct cell cell)
{
    /* jansson would round a number to a double and spell it anew. */
    if (cell.text && cell.is_number && is_json_number(cell.text)) {
        fputs(cell.text, sink->file);
        return;
    }
    g_autofree char *valid = cell.text ? g_utf8_make_valid(cell.text, -1) : NULL;
    g_autoptr(json_t) value = valid ? json_string(valid) : json_null();
    json_dumpf(value, sink->file, JSON_ENCODE_ANY);
}

void sink_begin(struct sink *sink, const GPtrArray *names)
{
    sink->names = names;
    sink->rows = 0;
    if (is_json(sink))
        return;
    for (unsigned i = 0; i < names->len; i++)
        write_field(sink, i, names->pdata[i]);
    fputc('\n', sink->file);
}

void sink_row(struct sink *sink, const struct cell *cells)
{
    if (sink->format == SINK_JSON)
        fputs(sink->rows ? ",\n" : "[\n", sink->file);
    for (unsigned i = 0; i < sink->names->len; i++) {
        if (!is_json(sink)) {
            write_field(sink, i, cells[i].text);
            continue;
        }
        fputc(i ? ',' : '{', sink->file);
        write_json_value(sink, (struct cell){sink->names->pdata[i], false});
        fputc(':', sink->file);
        write_json_value(sink, cells[i]);
    }
    fputs(sink->format == SINK_JSON ? "}" : is_json(sink) ? "}\n" : "\n", sink->file);
    sink->rows++;
}

void sink_end(struct sink *sink)
{
    if (sink->format == SINK_JSON)
        fputs(sink->rows ? "\n]\n" : "[]\n", sink->file);
    sink->names = NULL;
}
