/* Format `table`: a header and rows, separated by tabs, semicolons, commas, bars or spaces. */
#include "db/readers/general.h"
#include "db/readers/numerals.h"
#include "db/readers/table_rows.h"
#include "db/readers/table_shape.h"
#include "templates/diagnostic.h"

static const char INDEX[] = "index";

static bool add_columns(struct table *table, const struct line *header, struct rows *rows,
                        GError **error)
{
    if (header->has_bad_quote)
        return table_fail_misshapen(header, header, error);
    if (header->width > MOST_COLUMNS)
        return input_fail(error, "line %u has more than %d columns", header->number, MOST_COLUMNS);
    for (unsigned i = 0, width = table_split_cells(table, header); i < width; i++) {
        const char *name = g_strdelimit(table->cells->pdata[i], "\n", ' ');
        if (!check_column_name_length(name, error))
            return false;
        if (*name && rows_find_column(rows, name))
            return input_fail(error, "line %u names the column '%s' twice", header->number, name);
        rows_add_column(rows, name, ROLE_PARSED);
    }
    return true;
}

static bool repeats_header(const struct table *table, const struct rows *rows)
{
    for (unsigned i = 0; i < rows->columns->len; i++) {
        const char *name = ((struct column *)rows->columns->pdata[i])->name;
        if (!g_str_equal(table->cells->pdata[i], name == INDEX ? "" : name))
            return false;
    }
    return true;
}

static bool add_row(struct table *table, const struct line *line, struct rows *rows, GError **error)
{
    const unsigned width = table_split_cells(table, line);
    if (line->numbers + line->words == 0 || repeats_header(table, rows))
        return true;
    const bool is_last = line == table_line(table, table->lines->len - 1);
    for (unsigned i = 0; i < width; i++) {
        struct column *column = rows->columns->pdata[i];
        const char *cell = table->cells->pdata[i];
        /* pandas and R save their rows' labels under no name. */
        if (*cell && !*column->name && i == 0 && !rows_find_column(rows, INDEX)) {
            column->name = INDEX;
            column->is_metric = false;
        }
        if (*cell && !*column->name)
            return input_fail(error, "line %u has a value in column %u, which has no name",
                              line->number, i + 1);
        if (!*cell && *column->name && i + 1 == width && is_last && table->ends_mid_line)
            return input_fail(error, "line %u is cut short", line->number);
        rows_set(rows, column, rows->count, *cell ? cell : NULL);
    }
    g_array_append_val(table->row_lines, line->number);
    rows->count++;
    return rows_fit(rows, error);
}

/* `# keys: a b`, `# units: a=s b=MiB/s`, `# better: a=lower`, `# text: c`, `# decimal: comma` */
static void apply_comment(struct table *table, const char *comment, struct rows *rows)
{
    g_auto(GStrv) words = g_strsplit_set(comment + strspn(comment, " "), " \t", -1);
    for (unsigned i = 1; words[0] && g_str_has_suffix(words[0], ":") && words[i]; i++) {
        char *value = strchr(words[i], '=');
        if (value)
            *value++ = '\0';
        struct column *column = rows_find_column(rows, words[i]);
        if (column && g_str_equal(words[0], "keys:"))
            column->is_key = true;
        else if (column && g_str_equal(words[0], "units:"))
            column->unit = rows_keep(rows, value);
        else if (column && g_str_equal(words[0], "better:"))
            column->better = better_names[better_named(value)];
        else if (column && g_str_equal(words[0], "text:"))
            column->is_metric = false;
        else if (g_str_equal(words[0], "decimal:") && g_str_equal(words[i], "comma"))
            table->decimal_mark = ',';
        else if (g_str_equal(words[0], "decimal:") && g_str_equal(words[i], "point"))
            table->decimal_mark = '.';
    }
}

static bool read_line(struct table *table, const struct line *line, const struct line *header,
                      struct rows *rows, GError **error)
{
    if (line->is_comment)
        apply_comment(table, table_line_text(table, line), rows);
    if (line->is_comment || line <= header)
        return true;
    if (line->width == header->width && !line->has_bad_quote)
        return add_row(table, line, rows, error);
    const bool is_whole = line->start[line->length] == '\n';
    return (rows->count && is_whole && begins_with_total(table_line_text(table, line)))
           || table_fail_misshapen(line, header, error);
}

static bool tidy_rows(const struct table *table, const struct line *header, struct rows *rows,
                      GError **error)
{
    for (struct column *unnamed; (unnamed = rows_find_column(rows, ""));)
        g_ptr_array_remove(rows->columns, unnamed);
    take_units_row(rows, table->row_lines);
    drop_summary_rows(rows, table->row_lines);
    const struct numeral_hints hints = {table->decimal_mark, table->separator == ';'};
    if (!numerals_respell(rows, hints, table->row_lines, error))
        return false;
    drop_row_of_sums(rows, table->row_lines);
    return check_no_prose(rows, table->row_lines, header->number, error);
}

static bool read_lines(struct table *table, struct rows *rows, GError **error)
{
    const char declared = table->declared_separator;
    table_measure_lines(table, (char)(declared ? declared : table_choose_separator(table)), 0);
    const struct line *header = table_find_header(table, error);
    if (!header || !table_check_title(table, header, error)
        || !add_columns(table, header, rows, error))
        return false;
    for (unsigned i = 0; i < table->lines->len; i++)
        if (!read_line(table, table_line(table, i), header, rows, error))
            return false;
    return rows->count ? tidy_rows(table, header, rows, error)
                       : input_fail(error, "no row follows the header on line %u", header->number);
}

/* Aligned columns whose names or cells hold spaces. */
static bool read_by_wide_gaps(struct table *table, struct rows *rows)
{
    g_ptr_array_set_size(rows->columns, 0);
    rows->count = 0;
    g_array_set_size(table->row_lines, 0);
    table->declared_separator = ' ';
    table->needs_wide_gaps = true;
    table->measured = 0;
    return read_lines(table, rows, NULL) && rows->columns->len > 1 && !has_merged_cells(rows);
}

bool read_table(const char *text, struct rows *rows, GError **error)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct line));
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autoptr(GString) line_text = g_string_new(NULL);
    g_autoptr(GArray) row_lines = g_array_new(FALSE, FALSE, sizeof(unsigned));
    struct table table = {.lines = lines,
                          .cells = cells,
                          .buffer = buffer,
                          .text = line_text,
                          .row_lines = row_lines};
    if (!table_split_lines(&table, text, error))
        return false;
    g_autoptr(GError) fault = NULL;
    if (read_lines(&table, rows, &fault)
        || (table.separator == ' ' && fault->code != INPUT_PAST_LIMIT
            && read_by_wide_gaps(&table, rows)))
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}
