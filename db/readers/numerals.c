#include "db/readers/numerals.h"

#include "templates/diagnostic.h"

enum { LONGEST_NUMERAL = 64 };

static const char MINUS_SIGN[] = "\u2212";

/* What a table's cells show of its spelling. */
struct usage {
    bool has_plain_points;
    bool has_decimal_commas;
    bool groups_by_commas;
    bool may_group_by_commas;
    bool groups_by_points;
};

/* The length of the mark, if three digits and no more follow one at `at`. */
static size_t group_mark_at(const char *at, char decimal_mark)
{
    const char *const marks[] = {decimal_mark == '.' ? "," : ".", "\u00a0", "\u202f", "'",
                                 "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (g_str_has_prefix(at, marks[i]) && strspn(at + strlen(marks[i]), G_CSET_DIGITS) == 3)
            return strlen(marks[i]);
    return 0;
}

/* Whether it is a number under that decimal mark; `plain` then spells it plainly. */
static bool respell(const char *cell, char decimal_mark, char plain[LONGEST_NUMERAL])
{
    if (strlen(cell) >= LONGEST_NUMERAL)
        return false;
    char *to = plain;
    if (*cell == '-' || *cell == '+') {
        *to++ = *cell++;
    } else if (g_str_has_prefix(cell, MINUS_SIGN)) {
        *to++ = '-';
        cell += strlen(MINUS_SIGN);
    }
    const size_t lead = strspn(cell, G_CSET_DIGITS);
    const bool may_have_groups = lead >= 1 && lead <= 3 && *cell != '0';
    for (size_t digits = lead, mark;; digits = 3, cell += mark) {
        to = mempcpy(to, cell, digits);
        cell += digits;
        if (!may_have_groups || !(mark = group_mark_at(cell, decimal_mark)))
            break;
    }
    if (*cell == '.' && decimal_mark != '.')
        return false;
    g_stpcpy(to, cell);
    if (*to == decimal_mark)
        *to = '.';
    return value_is_number(plain);
}

static bool is_number_under(const char *cell, char decimal_mark)
{
    char plain[LONGEST_NUMERAL];
    return respell(cell, decimal_mark, plain);
}

static bool has_odd_marks(const char *cell)
{
    return strpbrk(cell, ",'\xc2\xe2") != NULL;
}

bool is_numeral(const char *cell)
{
    return value_is_number(cell)
           || (has_odd_marks(cell) && (is_number_under(cell, '.') || is_number_under(cell, ',')));
}

static bool has_plain_point(const char *cell)
{
    return strchr(cell, '.') && value_is_number(cell);
}

/* A cell such as `0,1,2` shows that the column's `0,1` is a list too. */
static bool holds_text(const struct rows *rows, const struct column *column)
{
    for (unsigned row = 0; row < rows->count; row++) {
        const char *cell = column_cell(column, row);
        if (cell && strchr(cell, ',') && !is_numeral(cell))
            return true;
    }
    return !column->is_metric;
}

/* `0,1` and `128,256` may be lists, so only what no list looks like counts as proof. */
static void note_cell(const char *cell, bool has_semicolons, struct usage *usage)
{
    const char *comma = strchr(cell, ',');
    usage->has_plain_points |= has_plain_point(cell);
    if (!comma)
        return;
    const char *zero = strstr(cell, ",0");
    const bool is_padded = zero && g_ascii_isdigit(zero[2]);
    const bool has_point = strchr(cell, '.');
    if (!is_number_under(cell, ',')) {
        usage->groups_by_commas |= is_padded || has_point;
    } else if (is_number_under(cell, '.')) {
        usage->may_group_by_commas |= is_padded;
    } else {
        const bool is_bare = comma == cell + strspn(cell, G_CSET_DIGITS) && !strpbrk(comma, "eE");
        usage->has_decimal_commas |= has_semicolons || is_padded || !is_bare;
        usage->groups_by_points |= has_point;
    }
}

static char decimal_mark_of(const struct usage *usage)
{
    if (usage->has_decimal_commas)
        return usage->groups_by_commas ? '\0' : ',';
    return usage->groups_by_commas || (usage->may_group_by_commas && usage->has_plain_points)
               ? '.'
               : '\0';
}

static bool column_has(const struct rows *rows, const struct column *column,
                       bool (*holds)(const char *cell))
{
    for (unsigned row = 0; row < rows->count; row++)
        if (column_cell(column, row) && holds(column_cell(column, row)))
            return true;
    return false;
}

static bool respell_column(struct rows *rows, struct column *column, const struct usage *usage,
                           char declared, const GArray *row_lines, GError **error)
{
    const char mark = (char)(declared ? declared : decimal_mark_of(usage));
    /* Where other columns have decimal points, and this one has none. */
    const bool may_hold_lists = mark != ',' && !usage->has_decimal_commas && usage->has_plain_points
                                && !column_has(rows, column, has_plain_point);
    for (unsigned row = 0; row < rows->count; row++) {
        const char *cell = column_cell(column, row);
        char plain[LONGEST_NUMERAL];
        if (!cell || (mark != ',' && !has_odd_marks(cell)))
            continue;
        const bool has_comma = strchr(cell, ',');
        const bool is_number = respell(cell, mark == ',' ? ',' : '.', plain);
        const bool is_doubtful = has_comma ? (is_number ? !mark : !may_hold_lists)
                                           : is_number && mark == ',' && strchr(cell, '.')
                                                 && !declared && !usage->groups_by_points;
        if (is_doubtful)
            return input_fail(error,
                              "line %u has '%s', which may have a decimal comma, have thousands or "
                              "be a list; run with LC_ALL=C, or add a line '# decimal: comma', "
                              "'# decimal: point' or '# text: %s'",
                              g_array_index(row_lines, unsigned, row), cell, column->name);
        if (is_number && !g_str_equal(cell, plain))
            rows_set(rows, column, row, plain);
    }
    return true;
}

bool numerals_respell(struct rows *rows, struct numeral_hints hints, const GArray *row_lines,
                      GError **error)
{
    bool is_plain = hints.decimal_mark != ',';
    for (unsigned i = 0; is_plain && i < rows->columns->len; i++)
        is_plain = !column_has(rows, rows->columns->pdata[i], has_odd_marks);
    struct usage usage = {0};
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (unsigned i = 0; !is_plain && i < rows->columns->len; i++) {
        struct column *column = rows->columns->pdata[i];
        if (holds_text(rows, column))
            continue;
        g_ptr_array_add(columns, column);
        for (unsigned row = 0; row < rows->count; row++)
            if (column_cell(column, row))
                note_cell(column_cell(column, row), hints.has_semicolons, &usage);
    }
    for (unsigned i = 0; i < columns->len; i++)
        if (!respell_column(rows, columns->pdata[i], &usage, hints.decimal_mark, row_lines, error))
            return false;
    return rows_fit(rows, error);
}

bool has_decimal_comma(const char *cell)
{
    if (!strchr(cell, ','))
        return false;
    g_autofree char *with_point = g_strdelimit(g_strdup(cell), ",", '.');
    return value_is_number(with_point);
}
