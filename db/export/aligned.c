#include "db/export/aligned.h"

#include "db/store/text.h"
#include "db/store/value.h"

#include <math.h>

struct aligned_column {
    size_t width;
    bool has_cells, has_text;
};

struct aligned {
    GArray *columns;
    GPtrArray *cells;   /* the headings come first */
    GPtrArray *colours; /* by row, as far as any has one */
};

struct aligned *aligned_new(void)
{
    struct aligned *table = g_new(struct aligned, 1);
    *table = (struct aligned){g_array_new(FALSE, TRUE, sizeof(struct aligned_column)),
                              g_ptr_array_new_with_free_func(g_free), g_ptr_array_new()};
    return table;
}

void aligned_free(struct aligned *table)
{
    g_array_unref(table->columns);
    g_ptr_array_unref(table->cells);
    g_ptr_array_unref(table->colours);
    g_free(table);
}

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

static void add_cell(struct aligned *table, const char *text, bool is_figure)
{
    struct aligned_column *column = &g_array_index(table->columns, struct aligned_column,
                                                   table->cells->len % table->columns->len);
    char *shown = g_strdelimit(text_disarm(g_utf8_make_valid(text ? text : "", -1)), "\t\n", ' ');
    column->width = MAX(column->width, width_of(shown));
    if (*shown && table->cells->len >= table->columns->len) {
        column->has_cells = true;
        column->has_text |= !is_figure;
    }
    g_ptr_array_add(table->cells, shown);
}

void aligned_column(struct aligned *table, const char *heading)
{
    g_array_set_size(table->columns, table->columns->len + 1);
    add_cell(table, heading, false);
}

void aligned_text(struct aligned *table, const char *text)
{
    add_cell(table, text, text && value_is_number(text));
}

void aligned_figure(struct aligned *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_cell(table, text, true);
}

char *rounded_text(double number)
{
    const double size = fabs(number);
    if (isnan(number) || size == 0)
        return g_strdup(size == 0 ? "0" : "");
    return g_strdup_printf(size >= 999.95 && size < 1e12 ? "%.0f" : "%#.4g", number);
}

void aligned_number(struct aligned *table, double number)
{
    g_autofree char *text = rounded_text(number);
    add_cell(table, text, true);
}

void aligned_colour(struct aligned *table, const char *sequence)
{
    const unsigned row = (table->cells->len - 1) / table->columns->len;
    g_ptr_array_set_size(table->colours, (int)row + 1);
    table->colours->pdata[row] = (char *)sequence;
}

unsigned aligned_rows(const struct aligned *table)
{
    return table->cells->len / table->columns->len - 1;
}

unsigned aligned_columns(const struct aligned *table)
{
    return table->columns->len;
}

const char *aligned_cell(const struct aligned *table, unsigned row, unsigned column)
{
    return table->cells->pdata[row * table->columns->len + column];
}

enum holding aligned_holding(const struct aligned *table, unsigned column)
{
    const struct aligned_column *own =
        &g_array_index(table->columns, struct aligned_column, column);
    return own->has_text ? HOLDS_TEXT : own->has_cells ? HOLDS_NUMBERS : HOLDS_NOTHING;
}

static void write_row(const struct aligned *table, unsigned row, FILE *file, const char *colour)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (unsigned i = 0; i < table->columns->len; i++) {
        const struct aligned_column *column =
            &g_array_index(table->columns, struct aligned_column, i);
        const char *text = aligned_cell(table, row, i);
        const int padding = (int)(column->width - width_of(text));
        if (column->has_cells)
            g_string_append_printf(line, "%*s%s%*s  ", column->has_text ? 0 : padding, "", text,
                                   column->has_text ? padding : 0, "");
    }
    fprintf(file, "%s%s%s\n", colour, g_strchomp(line->str), *colour ? "\033[0m" : "");
}

void aligned_write(const struct aligned *table, FILE *file, const char *bold)
{
    write_row(table, 0, file, bold);
    for (unsigned row = 1; row <= aligned_rows(table); row++) {
        const char *colour = row < table->colours->len ? table->colours->pdata[row] : NULL;
        write_row(table, row, file, colour ? colour : "");
    }
}
