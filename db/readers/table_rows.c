#include "db/readers/table_rows.h"

#include "db/readers/numerals.h"
#include "templates/diagnostic.h"

#include <math.h>

static const char UNIT[] =
    "^(?:-|[(\\[].*[)\\]]|%|(?:[num\u00b5\u03bc]?(?:s|secs?)|seconds|min|[Bb]ytes"
    "|[kKMGT]?(?:i?B|b|bit|Hz|W|J|(?i:flops?|iops|ops)))(?:/s|/sec|ps)?)$";

static const char *cell_at(const struct rows *rows, unsigned column, unsigned row)
{
    return column_cell(rows->columns->pdata[column], row);
}

static void drop_rows(struct rows *rows, GArray *row_lines, const bool *is_dropped)
{
    unsigned kept = 0;
    for (unsigned row = 0; row < rows->count; row++) {
        if (is_dropped[row])
            continue;
        for (unsigned i = 0; i < rows->columns->len; i++) {
            GPtrArray *cells = ((struct column *)rows->columns->pdata[i])->cells;
            if (kept < cells->len)
                cells->pdata[kept] = (char *)cell_at(rows, i, row);
        }
        g_array_index(row_lines, unsigned, kept++) = g_array_index(row_lines, unsigned, row);
    }
    rows->count = kept;
}

static void drop_row(struct rows *rows, GArray *row_lines, unsigned row)
{
    g_autofree bool *is_dropped = g_new0(bool, rows->count);
    is_dropped[row] = true;
    drop_rows(rows, row_lines, is_dropped);
}

void take_units_row(struct rows *rows, GArray *row_lines)
{
    for (unsigned i = 0; i < rows->columns->len; i++) {
        const char *unit = cell_at(rows, i, 0);
        const char *below = cell_at(rows, i, 1);
        if (unit
            && !(below && !value_is_number(unit) && (is_numeral(below) || g_str_equal(unit, "-"))
                 && g_regex_match_simple(UNIT, unit, 0, 0)))
            return;
    }
    for (unsigned i = 0; i < rows->columns->len; i++) {
        struct column *column = rows->columns->pdata[i];
        const char *unit = column_cell(column, 0);
        if (!unit || g_str_equal(unit, "-"))
            continue;
        const size_t bracket = *unit == '(' || *unit == '[';
        g_autofree char *bare = g_strndup(unit + bracket, strlen(unit) - 2 * bracket);
        column->unit = rows_keep(rows, bare);
    }
    drop_row(rows, row_lines, 0);
}

static const char *const total_words[] = {"totals", "total", "subtotal", "grand total", NULL};
static const char *const other_summary_words[] = {"sum", "mean", "average", "avg", "median", NULL};

/* Whether it begins with one of the words, and then ends or has one of the marks. */
static bool begins_with(const char *text, const char *const *words, const char *marks)
{
    for (; text && *words; words++)
        if (g_ascii_strncasecmp(text, *words, strlen(*words)) == 0
            && strchr(marks, text[strlen(*words)]))
            return true;
    return false;
}

bool begins_with_total(const char *text)
{
    return begins_with(text + strspn(text, " \t"), total_words, " \t,;:|");
}

static bool names_total(const char *cell)
{
    return begins_with(cell, total_words, ":");
}

static bool names_summary(const char *cell)
{
    return cell && g_ascii_isalpha(*cell)
           && (names_total(cell) || begins_with(cell, other_summary_words, ":"));
}

/* Every row has one. */
static unsigned first_filled(const struct rows *rows, unsigned row)
{
    unsigned column = 0;
    while (column + 1 < rows->columns->len && !cell_at(rows, column, row))
        column++;
    return column;
}

struct filling {
    unsigned cells;
    unsigned numbers;
};

/* `sum` may be an operation and `total` a phase, so the word alone is not enough. */
static bool is_summary(const struct rows *rows, unsigned row, const struct filling *fillings,
                       unsigned others)
{
    const unsigned label = first_filled(rows, row);
    bool is_unlike = fillings[label].numbers == others;
    for (unsigned i = 0; i < rows->columns->len; i++)
        is_unlike |= !cell_at(rows, i, row) && fillings[i].cells == others
                     && (!fillings[i].numbers || names_total(cell_at(rows, label, row)));
    return is_unlike;
}

void drop_summary_rows(struct rows *rows, GArray *row_lines)
{
    g_autofree bool *is_dropped = g_new0(bool, rows->count);
    unsigned others = 0;
    for (unsigned row = 0; row < rows->count; row++)
        others += !(is_dropped[row] = names_summary(cell_at(rows, first_filled(rows, row), row)));
    if (!others || others == rows->count)
        return;
    g_autofree struct filling *fillings = g_new0(struct filling, rows->columns->len);
    for (unsigned i = 0; i < rows->columns->len; i++) {
        for (unsigned row = 0; row < rows->count; row++) {
            const char *cell = is_dropped[row] ? NULL : cell_at(rows, i, row);
            fillings[i].cells += cell != NULL;
            fillings[i].numbers += cell && is_numeral(cell);
        }
    }
    for (unsigned row = 0; row < rows->count; row++)
        is_dropped[row] = is_dropped[row] && is_summary(rows, row, fillings, others);
    drop_rows(rows, row_lines, is_dropped);
}

/* How far printing may have rounded a number. */
static double rounding_of(const char *number)
{
    const char *point = strchr(number, '.');
    const char *exponent = strpbrk(number, "eE");
    return point ? 0.5
                       * pow(10, (exponent ? g_ascii_strtod(exponent + 1, NULL) : 0)
                                     - (double)strcspn(point + 1, "eE"))
                 : 0;
}

static bool ends_in_its_sum(const struct rows *rows, unsigned column)
{
    double rest = 0, slack = 0;
    for (unsigned row = 0; row < rows->count; row++) {
        const char *cell = cell_at(rows, column, row);
        if (!cell || !value_is_number(cell))
            continue;
        rest += g_ascii_strtod(cell, NULL) * (row + 1 < rows->count ? 1 : -1);
        slack += rounding_of(cell);
    }
    return fabs(rest) <= slack;
}

void drop_row_of_sums(struct rows *rows, GArray *row_lines)
{
    const unsigned last = rows->count - 1;
    const unsigned label = first_filled(rows, last);
    if (rows->count < 3 || label + 1 == rows->columns->len
        || !names_total(cell_at(rows, label, last)))
        return;
    for (unsigned i = label + 1; i < rows->columns->len; i++) {
        const char *cell = cell_at(rows, i, last);
        if (cell && !(value_is_number(cell) && ends_in_its_sum(rows, i)))
            return;
    }
    drop_row(rows, row_lines, last);
}

bool has_merged_cells(const struct rows *rows)
{
    for (unsigned i = 0; i < rows->columns->len; i++) {
        bool has_numbers = false, has_phrases = false;
        for (unsigned row = 0; row < rows->count; row++) {
            const char *cell = cell_at(rows, i, row);
            const char *space = cell ? strchr(cell, ' ') : NULL;
            if (space && space > cell && g_ascii_isdigit(space[-1]) && g_ascii_isdigit(space[1]))
                return true;
            has_numbers |= cell && value_is_number(cell);
            has_phrases |= space != NULL;
        }
        if (has_numbers && has_phrases)
            return true;
    }
    return false;
}

static bool stands_for_number(const char *cell)
{
    static const char *const marks[] = {"",    "-",    "na",  "n/a",  "null",
                                        "nan", "-nan", "inf", "-inf", NULL};
    g_autofree char *lower = g_ascii_strdown(cell, -1);
    return g_strv_contains(marks, lower);
}

bool check_no_prose(const struct rows *rows, const GArray *row_lines, unsigned header_number,
                    GError **error)
{
    g_autofree bool *row_has_number = g_new0(bool, rows->count);
    g_autofree bool *column_has_number = g_new0(bool, rows->columns->len);
    for (unsigned i = 0; i < rows->columns->len; i++) {
        for (unsigned row = 0; row < rows->count; row++) {
            const char *cell = column_cell(rows->columns->pdata[i], row);
            /* `4k` and `3ms` are no names either. */
            if (cell && (g_ascii_isdigit(*cell) || value_is_number(cell)))
                row_has_number[row] = column_has_number[i] = true;
        }
    }
    for (unsigned row = 0; row < rows->count; row++) {
        for (unsigned i = 0; !row_has_number[row] && i < rows->columns->len; i++) {
            const char *cell = column_cell(rows->columns->pdata[i], row);
            if (column_has_number[i] && cell && !stands_for_number(cell))
                return input_fail(
                    error,
                    "line %u has '%s' where other rows have numbers; if it is no row, "
                    "or line %u is no header, put # before that line",
                    g_array_index(row_lines, unsigned, row), cell, header_number);
        }
    }
    return true;
}
