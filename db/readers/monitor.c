#include "db/readers/monitor.h"

#include <math.h>

static unsigned sample_at(const GArray *samples, unsigned index)
{
    return g_array_index(samples, unsigned, index);
}

static bool is_overall(const struct rows *rows, unsigned row, json_t *marks)
{
    const char *name;
    json_t *mark;
    json_object_foreach (marks, name, mark) {
        const struct column *column = rows_find_column(rows, name);
        if (!column || g_strcmp0(column_cell(column, row), json_string_value(mark)) != 0)
            return false;
    }
    return true;
}

/* The numbers of the rows that sum up the others, where there are such; else of all. */
static GArray *choose_samples(const struct rows *rows, json_t *marks)
{
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned row = 0; row < rows->count; row++)
        if (is_overall(rows, row, marks))
            g_array_append_val(samples, row);
    if (!samples->len)
        for (unsigned row = 0; row < rows->count; row++)
            g_array_append_val(samples, row);
    return samples;
}

/* The place among the samples of the first that differs from the first of all; 0 if none does. */
static unsigned first_change(const struct column *column, const GArray *samples)
{
    for (unsigned i = 1; i < samples->len; i++)
        if (g_strcmp0(column_cell(column, sample_at(samples, i)),
                      column_cell(column, sample_at(samples, 0))))
            return i;
    return 0;
}

/* To two more digits than the samples have, and at least six. NULL unless they are numbers. */
static char *mean_of(const struct column *column, const GArray *samples)
{
    long double sum = 0;
    unsigned count = 0;
    int digits = 6;
    for (unsigned i = 0; i < samples->len; i++) {
        const char *cell = column_cell(column, sample_at(samples, i));
        if (!cell)
            continue;
        if (!value_is_number(cell))
            return NULL;
        sum += g_ascii_strtod(cell, NULL);
        count++;
        int own = 2;
        for (cell += strspn(cell, "+-0."); g_ascii_isdigit(*cell) || *cell == '.'; cell++)
            own += *cell != '.';
        digits = MAX(digits, MIN(own, 15));
    }
    const double mean = (double)(sum / count);
    g_autofree char *rounded = g_strdup_printf("%.*g", digits, mean);
    return isfinite(mean) ? value_from_double(g_ascii_strtod(rounded, NULL)) : NULL;
}

static bool fail_mixed(const struct column *key, const GArray *samples, unsigned change,
                       struct finding *finding)
{
    const char *first = column_cell(key, sample_at(samples, 0));
    const char *other = column_cell(key, sample_at(samples, change));
    g_autofree char *detail = g_strdup_printf(
        "it is '%s' in one and '%s' in another; have the monitor print only one of them, or give "
        "keys: [] to average them all",
        first ? first : "", other ? other : "");
    return conclude(finding, VERDICT_UNREADABLE, detail,
                    "the monitor's rows can't be averaged, as they differ in the key '%s'",
                    key->name);
}

static bool fold_rows(struct rows *rows, json_t *marks, struct finding *finding)
{
    g_autoptr(GArray) samples = choose_samples(rows, marks);
    for (unsigned i = rows->columns->len; i-- > 0;) {
        struct column *column = rows->columns->pdata[i];
        const unsigned change = first_change(column, samples);
        if (change && column->is_key)
            return fail_mixed(column, samples, change, finding);
        g_autofree char *value = change ? mean_of(column, samples)
                                        : g_strdup(column_cell(column, sample_at(samples, 0)));
        if (change && !value)
            g_ptr_array_remove_index(rows->columns, i);
        else
            rows_set(rows, column, 0, value);
    }
    rows->count = 1;
    return true;
}

static void join_column(struct rows *rows, const struct column *from)
{
    g_autoptr(GString) name = g_string_new(from->name);
    while (rows_find_column(rows, name->str))
        g_string_append(name, "_out");
    struct column *column = rows_add_column(rows, name->str, ROLE_METRIC);
    column->is_metric = from->is_metric;
    column->unit = rows_keep(rows, from->unit);
    column->better = from->better;
    rows_set_all(rows, column, column_cell(from, 0));
}

bool monitor_add_columns(const struct extractor *extractor, const json_t *monitor,
                         const struct extraction *extraction, struct rows *rows)
{
    json_t *marks = json_object_get(
        json_object_get(json_object_get(monitor, "parse"), "definition"), "overall");
    SCOPED(rows) own = rows_new();
    if (!g_hash_table_contains(extraction->outputs, SOURCE_MONITOR)) {
        extractor_declare_format(extractor, own);
        extractor_declare(extractor, own);
    } else if (!extractor_parse(extractor, extraction, own)
               || !fold_rows(own, marks, extraction->finding)
               || !extractor_add_metrics(extractor, extraction, own)) {
        return false;
    }
    for (unsigned i = 0; i < own->columns->len; i++)
        if (!((const struct column *)own->columns->pdata[i])->is_key)
            join_column(rows, own->columns->pdata[i]);
    g_autoptr(GError) error = NULL;
    return rows_fit(rows, &error)
           || conclude(extraction->finding, VERDICT_PAST_LIMIT, error->message,
                       "the monitor's row can't be kept");
}
