/* Format `table`: a header and rows, separated by tabs, semicolons, commas or spaces. */
#include "db/readers/formats.h"
#include "db/store/value.h"
#include "templates/diagnostic.h"

struct line {
    char *text;
    unsigned number;
    unsigned width;
    bool is_comment;
};

struct table {
    GArray *lines; /* those that are not blank */
    char separator; /* ' ' stands for any run of blanks */
    unsigned width;
    bool ends_mid_line;
    GPtrArray *cells; /* of the line split last; they point into `buffer` */
    GString *buffer;
};

static struct line *line_at(const struct table *table, unsigned index)
{
    return &g_array_index(table->lines, struct line, index);
}

static void split_lines(struct table *table, char *text)
{
    for (unsigned number = 1; *text; number++) {
        char *end = strchrnul(text, '\n');
        table->ends_mid_line = !*end;
        *end = '\0';
        /* Spreadsheets save an empty row as its separators. */
        if (text[strspn(text, " \t,;")]) {
            char *start = text + strspn(text, " \t");
            const bool is_comment = *start == '#';
            const struct line line = {is_comment ? start + 1 : text, number, 0, is_comment};
            g_array_append_val(table->lines, line);
        }
        text = end + !table->ends_mid_line;
    }
}

/* Tabs are deliberate wherever two lines have them; other marks must be on half of the lines. */
static char choose_separator(const struct table *table)
{
    for (const char *mark = "\t;,"; *mark; mark++) {
        unsigned lines = 0;
        unsigned marked = 0;
        for (unsigned i = 0; i < table->lines->len; i++) {
            const struct line *line = line_at(table, i);
            lines += !line->is_comment;
            marked += !line->is_comment && strchr(line->text + strspn(line->text, "\t"), *mark);
        }
        if (marked && (marked * 2 > lines || (marked > 1 && (*mark == '\t' || marked * 2 == lines))))
            return *mark;
    }
    return ' ';
}

/* Undoes CSV's quoting in place, and returns what follows the closing quote. */
static char *unquote(char *cell)
{
    char *to = cell;
    char *from = cell + 1;
    while (*from && (*from != '"' || *++from == '"'))
        *to++ = *from++;
    *to = '\0';
    return from;
}

static unsigned split_cells(struct table *table, const struct line *line)
{
    const bool by_blanks = table->separator == ' ';
    const char separators[] = {table->separator, by_blanks ? '\t' : '\0', '\0'};
    g_ptr_array_set_size(table->cells, 0);
    char *cell = g_string_assign(table->buffer, line->text)->str;
    for (bool more = true; more;) {
        cell += strspn(cell, by_blanks ? separators : " ");
        if (by_blanks && !*cell)
            break;
        char *end = *cell == '"' && strchr(cell + 1, '"') ? unquote(cell) : cell;
        end += strcspn(end, separators);
        more = *end;
        *end = '\0';
        g_ptr_array_add(table->cells, g_strchomp(cell));
        cell = end + 1;
    }
    return table->cells->len;
}

/* The commonest width; of equals the widest, since a split line is narrower than a whole one. */
static unsigned measure_lines(struct table *table)
{
    unsigned lines_of_width[MOST_COLUMNS + 2] = {0};
    for (unsigned i = 0; i < table->lines->len; i++) {
        struct line *line = line_at(table, i);
        line->width = split_cells(table, line);
        lines_of_width[MIN(line->width, MOST_COLUMNS + 1)] += !line->is_comment;
    }
    unsigned commonest = table->separator == ' ' ? 1 : 2;
    for (unsigned width = commonest; width < G_N_ELEMENTS(lines_of_width); width++)
        if (lines_of_width[width] && lines_of_width[width] >= lines_of_width[commonest])
            commonest = width;
    return commonest;
}

struct census {
    unsigned numbers;
    unsigned words;
};

static struct census take_census(struct table *table, const struct line *line)
{
    struct census census = {0, 0};
    for (unsigned i = split_cells(table, line); i-- > 0;) {
        const char *cell = table->cells->pdata[i];
        census.numbers += value_is_number(cell);
        census.words += *cell && !value_is_number(cell);
    }
    return census;
}

static bool can_be_header(struct table *table, const struct line *line)
{
    const struct census census = take_census(table, line);
    return line->width == table->width && !census.numbers && census.words >= MIN(2, table->width);
}

static bool can_be_title(struct table *table, const struct line *line)
{
    const struct census census = take_census(table, line);
    if (table->separator == ' ')
        return census.words && line->width != table->width;
    return census.words && census.words + census.numbers <= MAX(1, table->width - 1);
}

static bool fail_ragged(const struct line *line, const struct line *header, GError **error)
{
    return input_fail(error, "line %u has %u fields, but the header on line %u has %u",
                      line->number, line->width, header->number, header->width);
}

/* The first line that can be one, after titles; or else the comment just above the first row. */
static const struct line *find_header(struct table *table, GError **error)
{
    const struct line *title = NULL;
    for (unsigned i = 0; i < table->lines->len; i++) {
        const struct line *line = line_at(table, i);
        if (line->is_comment)
            continue;
        if (can_be_header(table, line))
            return line;
        if (can_be_title(table, line)) {
            title = line;
            continue;
        }
        if (i > 0 && line[-1].is_comment && can_be_header(table, line - 1))
            return line - 1;
        if (title && title->width != line->width) {
            fail_ragged(line, title, error);
            return NULL;
        }
        if (line->width != table->width && !take_census(table, line).numbers)
            return line;
        input_fail(error, "line %u has numbers, but no header stands above it", line->number);
        return NULL;
    }
    input_fail(error, "there is no header line");
    return NULL;
}

/* With blanks between cells, a title or a line of units can have just as many words as a header. */
static bool check_single_header(struct table *table, const struct line *header, GError **error)
{
    const struct line *last = line_at(table, table->lines->len - 1);
    const struct line *next = header + 1;
    while (next < last && next->is_comment)
        next++;
    while (last > next && last->is_comment)
        last--;
    if (table->separator != ' ' || next >= last || g_str_equal(next->text, header->text)
        || !can_be_header(table, next) || take_census(table, last).words)
        return true;
    return input_fail(error, "either of lines %u and %u could be the header; put # before the other",
                      header->number, next->number);
}

static bool add_columns(struct table *table, const struct line *header, struct rows *rows,
                        GError **error)
{
    if (header->width > MOST_COLUMNS)
        return input_fail(error, "line %u has more than %d columns", header->number, MOST_COLUMNS);
    for (unsigned i = 0, width = split_cells(table, header); i < width; i++) {
        const char *name = table->cells->pdata[i];
        if (*name && rows_find_column(rows, name))
            return input_fail(error, "line %u names the column '%s' twice", header->number, name);
        rows_add_column(rows, name, ROLE_PARSED);
    }
    return true;
}

static bool has_decimal_comma(const char *cell)
{
    if (!strchr(cell, ','))
        return false;
    g_autofree char *with_point = g_strdelimit(g_strdup(cell), ",", '.');
    return value_is_number(with_point);
}

static bool repeats_header(const struct table *table, const struct rows *rows)
{
    for (unsigned i = 0; i < table->cells->len; i++)
        if (!g_str_equal(table->cells->pdata[i], ((struct column *)rows->columns->pdata[i])->name))
            return false;
    return true;
}

static bool add_row(struct table *table, const struct line *line, struct rows *rows, GError **error)
{
    const unsigned width = split_cells(table, line);
    if (repeats_header(table, rows))
        return true;
    const bool is_last = line == line_at(table, table->lines->len - 1);
    for (unsigned i = 0; i < width; i++) {
        struct column *column = rows->columns->pdata[i];
        const char *cell = table->cells->pdata[i];
        if (table->separator == ';' && has_decimal_comma(cell))
            return input_fail(error, "line %u has '%s', with a decimal comma; run with LC_ALL=C",
                              line->number, cell);
        if (*cell && !*column->name)
            return input_fail(error, "line %u has a value in column %u, which has no name",
                              line->number, i + 1);
        if (!*cell && *column->name && i + 1 == width && is_last && table->ends_mid_line)
            return input_fail(error, "line %u is cut short", line->number);
        column_set(column, rows->count, *cell ? rows_keep(rows, cell) : NULL);
    }
    rows->count++;
    return true;
}

/* `# keys: a b`, `# units: a=s b=MiB/s` and `# better: a=lower` describe the columns. */
static void apply_comment(const char *comment, struct rows *rows)
{
    g_auto(GStrv) words = g_strsplit_set(comment + strspn(comment, " "), " \t", -1);
    for (unsigned i = 1; words[0] && words[i]; i++) {
        char *value = strchr(words[i], '=');
        if (value)
            *value++ = '\0';
        struct column *column = rows_find_column(rows, words[i]);
        if (column && g_str_equal(words[0], "keys:"))
            column->is_key = true;
        else if (column && g_str_equal(words[0], "units:"))
            column->unit = rows_keep(rows, value);
        else if (column && g_str_equal(words[0], "better:"))
            column->better = rows_keep(rows, value);
    }
}

static bool read_lines(struct table *table, struct rows *rows, GError **error)
{
    table->separator = choose_separator(table);
    table->width = measure_lines(table);
    const struct line *header = find_header(table, error);
    if (!header || !check_single_header(table, header, error)
        || !add_columns(table, header, rows, error))
        return false;
    for (unsigned i = 0; i < table->lines->len; i++) {
        const struct line *line = line_at(table, i);
        if (line->is_comment)
            apply_comment(line->text, rows);
        else if (line > header && line->width != header->width)
            return fail_ragged(line, header, error);
        else if (line > header && !add_row(table, line, rows, error))
            return false;
    }
    for (struct column *unnamed; (unnamed = rows_find_column(rows, ""));)
        g_ptr_array_remove(rows->columns, unnamed);
    return rows->count || input_fail(error, "no row follows the header on line %u", header->number);
}

bool read_table(char *text, struct rows *rows, GError **error)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct line));
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(GString) buffer = g_string_new(NULL);
    struct table table = {.lines = lines, .cells = cells, .buffer = buffer};
    split_lines(&table, text);
    return read_lines(&table, rows, error);
}
