/* From a sweep's stored rows to a frame's factors and measures. */
#include "db/plot/frame.h"
#include "db/store/scan.h"

#include <math.h>

/* Where one variable's values come from. */
struct tap {
    const char *name;
    unsigned column;
    struct expression *expression; /* in place of a column */
    char *computed;
    GHashTable *codes; /* of a factor: text -> its level plus one */
};

static void tap_clear(void *data)
{
    struct tap *tap = data;
    if (tap->expression)
        expression_free(tap->expression);
    g_free(tap->computed);
    g_hash_table_unref(tap->codes);
}

/* Past the last if it has none of that name. */
static unsigned column_called(const struct scan *scan, const char *name)
{
    unsigned column = 0;
    while (column < scan_width(scan) && !g_str_equal(scan_name(scan, column), name))
        column++;
    return column;
}

static void add_tap(GArray *taps, const struct variable *variable)
{
    const struct tap tap = {
        .name = variable->name,
        .expression = variable->is_computed ? expression_new(variable->name, NULL, NULL) : NULL,
        .codes = g_hash_table_new(g_str_hash, g_str_equal)};
    g_array_append_val(taps, tap);
}

/* `expression` may be NULL. */
static bool has_names_of(const struct scan *scan, const struct expression *expression)
{
    const char *name;
    for (unsigned i = 0; expression && (name = expression_name(expression, i)); i++)
        if (column_called(scan, name) == scan_width(scan))
            return false;
    return true;
}

/* Whether the scan has all that they need. */
static bool connect_taps(GArray *taps, const struct scan *scan)
{
    bool has_all = true;
    for (unsigned i = 0; i < taps->len; i++) {
        struct tap *tap = &g_array_index(taps, struct tap, i);
        tap->column = column_called(scan, tap->name);
        has_all &=
            tap->expression ? has_names_of(scan, tap->expression) : tap->column < scan_width(scan);
    }
    return has_all;
}

static struct scan *open_scan(const struct frame *frame, GArray *taps,
                              const struct expression *where)
{
    struct scan *scan = scan_new_lean(frame->store, frame->sweep);
    if (connect_taps(taps, scan) && has_names_of(scan, where)
        && has_names_of(scan, frame->selection->where))
        return scan;
    scan_free(scan);
    scan = scan_new(frame->store, frame->sweep, SCAN_CURRENT, frame->selection->vars);
    connect_taps(taps, scan);
    return scan;
}

/* Empty for an empty cell, and where an expression has no value: its row is then counted out. */
static const char *tap_text(struct tap *tap, const struct scan *scan)
{
    if (tap->expression) {
        g_free(tap->computed);
        tap->computed = expression_value(tap->expression, scan_scope(scan), NULL);
    }
    const char *text = tap->expression ? tap->computed : scan_cell(scan, tap->column).text;
    return text ? text : "";
}

/* An axis must have room to spare around it. */
static double within_reach(double number)
{
    return fabs(number) < 1e100 && (number == 0 || fabs(number) > 1e-100) ? number : NAN;
}

static double tap_number(struct tap *tap, const struct scan *scan)
{
    if (!tap->expression)
        return within_reach(scan_number(scan, tap->column));
    const char *text = tap_text(tap, scan);
    return value_is_number(text) ? within_reach(g_ascii_strtod(text, NULL)) : NAN;
}

static double number_in(const char *text)
{
    double bytes;
    return within_reach(value_is_number(text)          ? g_ascii_strtod(text, NULL)
                        : value_to_bytes(text, &bytes) ? bytes
                                                       : NAN);
}

static void add_code(struct frame *frame, struct factor *factor, struct tap *tap, const char *text)
{
    unsigned code = GPOINTER_TO_UINT(g_hash_table_lookup(tap->codes, text));
    if (!code) {
        const struct level level = {g_string_chunk_insert(frame->texts, text), number_in(text),
                                    factor->levels->len};
        code = g_array_append_val(factor->levels, level)->len;
        g_hash_table_insert(tap->codes, (char *)level.text, GUINT_TO_POINTER(code));
    }
    code--;
    g_array_append_val(factor->codes, code);
}

static void add_row(struct frame *frame, const struct scan *scan, GArray *taps)
{
    const int64_t run = scan_run(scan);
    const unsigned row = frame->runs->len;
    const bool is_same_run = row && id_at(frame->runs, row - 1) == run;
    g_array_append_val(frame->runs, run);
    struct tap *tap = (struct tap *)taps->data;
    for (unsigned i = 0; i < frame->factors->len; i++, tap++) {
        struct factor *factor = frame->factors->pdata[i];
        if (is_same_run && factor->variable->is_parameter) {
            const unsigned code = factor_code(factor, row - 1);
            g_array_append_val(factor->codes, code);
        } else {
            add_code(frame, factor, tap, tap_text(tap, scan));
        }
    }
    for (unsigned i = 0; i < frame->measures->len; i++, tap++) {
        const double value = tap_number(tap, scan);
        g_array_append_val(((struct measure *)frame->measures->pdata[i])->values, value);
    }
}

/* An empty cell comes first. */
static int by_number(const void *a, const void *b)
{
    const double first = ((const struct level *)a)->number;
    const double second = ((const struct level *)b)->number;
    return isnan(first) ? -1 : isnan(second) ? 1 : (first > second) - (first < second);
}

static void order_levels(struct factor *factor)
{
    const unsigned count = factor->levels->len;
    factor->is_numeric = true;
    for (unsigned i = 0; i < count; i++)
        factor->is_numeric &=
            !isnan(factor_level(factor, i)->number) || !*factor_level(factor, i)->text;
    if (!factor->is_numeric)
        return;
    g_array_sort(factor->levels, by_number);
    g_autofree unsigned *places = g_new(unsigned, count);
    for (unsigned i = 0; i < count; i++)
        places[factor_level(factor, i)->first] = i;
    for (unsigned row = 0; row < factor->codes->len; row++)
        g_array_index(factor->codes, unsigned, row) = places[factor_code(factor, row)];
}

bool frame_read(struct frame *frame, const char *where, GError **error)
{
    SCOPED(expression) own = where ? expression_new(where, NULL, error) : NULL;
    if (where && !own)
        return false;
    g_autoptr(GArray) taps = g_array_new(FALSE, FALSE, sizeof(struct tap));
    g_array_set_clear_func(taps, tap_clear);
    for (unsigned i = 0; i < frame->factors->len; i++)
        add_tap(taps, ((const struct factor *)frame->factors->pdata[i])->variable);
    for (unsigned i = 0; i < frame->measures->len; i++)
        add_tap(taps, ((const struct measure *)frame->measures->pdata[i])->variable);
    SCOPED(scan) scan = open_scan(frame, taps, own);
    while (scan_next(scan)) {
        bool holds;
        if (!selection_test(frame->selection, scan_scope(scan), &holds, error))
            return false;
        if (holds && own && !expression_test(own, scan_scope(scan), &holds, error))
            return false;
        if (holds)
            add_row(frame, scan, taps);
    }
    for (unsigned i = 0; i < frame->factors->len; i++)
        order_levels(frame->factors->pdata[i]);
    return store_ok(frame->store, error);
}
