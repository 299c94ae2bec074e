#include "db/readers/table_lines.h"

#include "db/readers/numerals.h"
#include "templates/diagnostic.h"

struct line *table_line(const struct table *table, unsigned index)
{
    return &g_array_index(table->lines, struct line, index);
}

static char *copy_line(const struct table *table, const struct line *line, GString *buffer)
{
    char *text = memcpy(g_string_set_size(buffer, line->length)->str, line->start, line->length);
    if (!table->has_colours)
        return text;
    char *to = text;
    for (const char *from = to; *from;) {
        const size_t code = strncmp(from, "\033[", 2) ? 0 : 2 + strspn(from + 2, "0123456789;");
        if (code && from[code] == 'm')
            from += code + 1;
        else
            *to++ = *from++;
    }
    *to = '\0';
    return text;
}

const char *table_line_text(const struct table *table, const struct line *line)
{
    return copy_line(table, line, table->text);
}

/* Spreadsheets save an empty row as its separators, and programs draw rules. */
static bool is_filler(const char *text)
{
    if (g_ascii_isalnum(*text))
        return false;
    const bool has_rule = strstr(text, "---") || strstr(text, "===");
    return !text[strspn(text, has_rule ? " \t,;|-=+:" : " \t,;|")] || g_str_has_prefix(text, "```");
}

/* A spreadsheet's mark for a missing value may begin a row. */
static bool is_comment(const char *text)
{
    static const char *const errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NUM!", "#NAME?",  "#NULL!"};
    for (size_t i = 0; *text == '#' && i < G_N_ELEMENTS(errors); i++)
        if (g_str_has_prefix(text, errors[i]))
            return false;
    return *text == '#';
}

/* What follows the quote that closes the cell that begins at `cell`; NULL without one. */
static const char *after_quoted(const char *cell)
{
    const char *quote = strchr(cell + 1, '"');
    while (quote && quote[1] == '"')
        quote = strchr(quote + 2, '"');
    return quote ? quote + 1 : NULL;
}

/* The end of the line, or of a later one where a quoted cell goes on until then. */
static const char *end_of_record(const char *text)
{
    for (const char *cell = text;; cell++) {
        cell += strspn(cell, " ");
        const char *after = *cell == '"' ? after_quoted(cell) : NULL;
        if (after && strchr("\t,;\n", *after))
            cell = after;
        cell += strcspn(cell, "\t,;\n");
        if (!*cell || *cell == '\n')
            return cell;
    }
}

bool table_split_lines(struct table *table, const char *text, GError **error)
{
    table->has_colours = strchr(text, '\033');
    const bool has_quotes = strchr(text, '"');
    /* Excel's first line `sep=;` */
    if (g_str_has_prefix(text, "sep=") && text[4] && strchr("\t;,|", text[4]) && text[5] == '\n') {
        table->declared_separator = text[4];
        text += strlen("sep=;");
    }
    for (unsigned number = 1; *text; number++) {
        const size_t indent = strspn(text, " \t");
        const bool is_remark = is_comment(text + indent);
        const char *end = is_remark || !has_quotes ? strchrnul(text, '\n') : end_of_record(text);
        if (end - text > LONGEST_CELL)
            return fail_overlong_line(number, error);
        struct line line = {.start = text, .length = (unsigned)(end - text), .number = number};
        if (!is_filler(table_line_text(table, &line))) {
            line.is_comment = is_remark;
            line.start += line.is_comment ? indent + 1 : 0;
            line.length = (unsigned)(end - line.start);
            if (table->lines->len > MOST_ROWS)
                return input_exceeds(error, "there are more than the limit of %d rows", MOST_ROWS);
            g_array_append_val(table->lines, line);
            table->ends_mid_line = !*end;
        }
        for (; (text = strchrnul(text, '\n')) < end; text++)
            number++;
        text += *text == '\n';
    }
    return true;
}

/* Undoes CSV's quoting in place, and returns what follows the closing quote; NULL without one. */
static char *unquote(char *cell)
{
    char *to = cell;
    for (char *from = cell + 1; *from; *to++ = *from++) {
        if (*from == '"' && *++from != '"') {
            *to = '\0';
            return from;
        }
    }
    return NULL;
}

static bool is_separator(const struct table *table, char character)
{
    return character == table->separator || (table->separator == ' ' && character == '\t');
}

/* Cells are too short for strcspn to pay. */
static char *end_of_cell(const struct table *table, char *at)
{
    while (*at
           && (!is_separator(table, *at)
               || (table->needs_wide_gaps && *at == ' ' && at[1] && !is_separator(table, at[1]))))
        at++;
    return at;
}

unsigned table_split_cells(struct table *table, const struct line *line)
{
    const bool by_blanks = table->separator == ' ';
    unsigned count = 0;
    table->has_bad_quote = false;
    char *cell = copy_line(table, line, table->buffer);
    for (bool more = true; more;) {
        while (*cell == ' ' || (by_blanks && *cell == '\t'))
            cell++;
        if (by_blanks && !*cell)
            break;
        char *bare = *cell == '"' ? unquote(cell) : cell;
        const bool is_unclosed = !bare;
        if (is_unclosed)
            bare = strchr(cell, '\0');
        char *end = end_of_cell(table, bare);
        more = *end;
        char *trimmed = end;
        while (trimmed > bare && g_ascii_isspace(trimmed[-1]))
            trimmed--;
        *trimmed = '\0';
        table->has_bad_quote |= is_unclosed || (bare != cell && *bare);
        if (count == table->cells->len)
            g_ptr_array_add(table->cells, NULL);
        table->cells->pdata[count++] = cell;
        cell = end + 1;
    }
    return count;
}

static void measure_line(struct table *table, struct line *line)
{
    line->width = table_split_cells(table, line);
    line->has_bad_quote = table->has_bad_quote;
    unsigned numbers = 0, words = 0;
    for (unsigned i = 0; i < line->width; i++) {
        const char *cell = table->cells->pdata[i];
        const bool is_number = is_numeral(cell);
        numbers += is_number;
        words += *cell && !is_number;
    }
    /* Far more than a table may have columns. */
    enum { MOST_COUNTED = (1 << 14) - 1 };
    line->numbers = (uint16_t)MIN(numbers, MOST_COUNTED);
    line->words = MIN(words, MOST_COUNTED) & MOST_COUNTED;
}

void table_measure_lines(struct table *table, char separator, unsigned first)
{
    if (separator != table->separator)
        table->measured = 0;
    table->separator = separator;
    unsigned lines_of_width[MOST_COLUMNS + 2] = {0};
    unsigned widest = 0;
    for (unsigned i = first; i < table->lines->len; i++) {
        struct line *line = table_line(table, i);
        if (i < table->lines->len - table->measured)
            measure_line(table, line);
        const unsigned width = MIN(line->width, MOST_COLUMNS + 1);
        lines_of_width[width] += !line->is_comment;
        widest = MAX(widest, width);
    }
    table->measured = table->lines->len - first;
    table->width = separator == ' ' ? 1 : 2;
    for (unsigned width = table->width; width <= widest; width++)
        if (lines_of_width[width] && lines_of_width[width] >= lines_of_width[table->width])
            table->width = width;
}
