#include "db/export/sink.h"

const char *const sink_format_names[] = {"csv", "tsv", "json", "jsonl", NULL};

static bool is_json(const struct sink *sink)
{
    return sink->format == SINK_JSON || sink->format == SINK_JSONL;
}

enum trait { ENDS = 1, QUOTED_IN_CSV = 2, QUOTED_IN_TSV = 4, BEGINS_FORMULA = 8 };
enum { QUOTED = QUOTED_IN_CSV | QUOTED_IN_TSV };

static const unsigned char traits[UCHAR_MAX + 1] = {
    ['\0'] = ENDS,          [','] = QUOTED_IN_CSV,  ['\t'] = QUOTED_IN_TSV | BEGINS_FORMULA,
    ['"'] = QUOTED,         ['\n'] = QUOTED,        ['\r'] = QUOTED | BEGINS_FORMULA,
    ['='] = BEGINS_FORMULA, ['+'] = BEGINS_FORMULA, ['-'] = BEGINS_FORMULA,
    ['@'] = BEGINS_FORMULA};

static bool has_trait(char letter, unsigned wanted)
{
    return traits[(unsigned char)letter] & wanted;
}

static void write_field(const struct sink *sink, unsigned column, const char *text)
{
    FILE *file = sink->file;
    const bool by_tabs = sink->format == SINK_TSV;
    if (column)
        putc_unlocked(by_tabs ? '\t' : ',', file);
    if (!text || !*text) {
        /* Readers skip a blank line, so the row would be lost. */
        if (sink->names->len == 1)
            fputs_unlocked("\"\"", file);
        return;
    }
    const char *stop = text;
    while (!has_trait(*stop, ENDS | (by_tabs ? QUOTED_IN_TSV : QUOTED_IN_CSV)))
        stop++;
    const bool is_quoted = *stop;
    if (is_quoted)
        putc_unlocked('"', file);
    if (has_trait(*text, BEGINS_FORMULA) && !sink->is_raw && !value_is_number(text))
        putc_unlocked('\'', file);
    fwrite_unlocked(text, 1, (size_t)(stop - text), file);
    for (; *stop; stop++) {
        if (*stop == '"')
            putc_unlocked('"', file);
        putc_unlocked(*stop, file);
    }
    if (is_quoted)
        putc_unlocked('"', file);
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

static bool is_plain_in_json(const char *text)
{
    while (g_ascii_isprint(*text) && *text != '"' && *text != '\\')
        text++;
    return !*text;
}

static void write_json_value(const struct sink *sink, struct cell cell)
{
    /* jansson would round a number to a double and spell it anew. */
    if (cell.text && cell.is_number && is_json_number(cell.text)) {
        fputs_unlocked(cell.text, sink->file);
        return;
    }
    if (cell.text && is_plain_in_json(cell.text)) {
        putc_unlocked('"', sink->file);
        fputs_unlocked(cell.text, sink->file);
        putc_unlocked('"', sink->file);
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
    putc_unlocked('\n', sink->file);
}

void sink_row(struct sink *sink, const struct cell *cells)
{
    if (sink->format == SINK_JSON)
        fputs_unlocked(sink->rows ? ",\n" : "[\n", sink->file);
    for (unsigned i = 0; i < sink->names->len; i++) {
        if (!is_json(sink)) {
            write_field(sink, i, cells[i].text);
            continue;
        }
        putc_unlocked(i ? ',' : '{', sink->file);
        write_json_value(sink, (struct cell){sink->names->pdata[i], false});
        putc_unlocked(':', sink->file);
        write_json_value(sink, cells[i]);
    }
    fputs_unlocked(sink->format == SINK_JSON ? "}" : is_json(sink) ? "}\n" : "\n", sink->file);
    sink->rows++;
}

void sink_end(struct sink *sink)
{
    if (sink->format == SINK_JSON)
        fputs_unlocked(sink->rows ? "\n]\n" : "[]\n", sink->file);
    sink->names = NULL;
}
