#include "db/analysis/summary.h"

#include "db/analysis/summary_groups.h"
#include "templates/diagnostic.h"

#include <math.h>

static const char TIME_METRIC[] = "run_seconds";

struct summary_reader {
    struct store *store;
    const struct selection *selection;
    struct scan *scan;
    bool is_begun, has_row; /* the scan stands on a row that is yet to be taken */
    GError *error;
    GStringChunk *texts;
    unsigned parameter_count;
    unsigned *label_columns, *metric_columns; /* in the scan */
    struct groups *groups;
    unsigned group, metric; /* of the next row */
    struct cell *labels;
    double *values;
    GArray *measurements, *sorted;
    struct summary_row row;
};

static const char *keep(struct summary_reader *reader, const char *text)
{
    return text ? g_string_chunk_insert_const(reader->texts, text) : NULL;
}

static void add_label(struct summary *summary, unsigned column, const char *unit, bool is_key)
{
    struct summary_reader *reader = summary->reader;
    reader->parameter_count += !is_key;
    reader->label_columns[summary->label_count] = column;
    summary->labels[summary->label_count++] =
        (struct label){scan_name(reader->scan, column), keep(reader, unit), is_key};
}

static void add_metric(struct summary *summary, unsigned column, const char *unit,
                       enum better better)
{
    struct summary_reader *reader = summary->reader;
    reader->metric_columns[summary->metric_count] = column;
    summary->metrics[summary->metric_count++] = (struct metric){
        .name = scan_name(reader->scan, column), .unit = keep(reader, unit), .better = better};
}

static bool is_wanted(char *const *metrics, const char *name)
{
    return !metrics || g_strv_contains((const char *const *)metrics, name);
}

static void sort_columns(struct summary *summary, int64_t sweep, char *const *metrics)
{
    const struct scan *scan = summary->reader->scan;
    bool has_metrics = false;
    for (unsigned column = 0; column < scan_width(scan); column++) {
        const char *name = scan_name(scan, column);
        const enum section section = scan_section(scan, column);
        if (section == SECTION_PARAMETERS)
            add_label(summary, column, NULL, false);
        if (g_str_equal(name, TIME_METRIC) && (metrics ? is_wanted(metrics, name) : !has_metrics))
            add_metric(summary, column, "s", BETTER_LOWER);
        if (section != SECTION_RESULTS)
            continue;
        SQL_EACH (field, summary->reader->store,
                  "SELECT is_key, is_metric, unit, better FROM field JOIN slot ON slot.id = slot"
                  " WHERE sweep = ? AND name = ? AND NOT is_parameter",
                  sweep, name) {
            has_metrics |= cursor_integer(&field, 1);
            if (cursor_integer(&field, 0))
                add_label(summary, column, cursor_text(&field, 2), true);
            else if (cursor_integer(&field, 1) && is_wanted(metrics, name))
                add_metric(summary, column, cursor_text(&field, 2),
                           better_named(cursor_text(&field, 3)));
        }
    }
}

static struct summary *summary_new(struct store *store, const struct selection *selection,
                                   int64_t sweep, char *const *metrics)
{
    const bool needs_run_columns =
        selection->where || (metrics && is_wanted(metrics, TIME_METRIC))
        || !SQL_NUMBER(store, "SELECT 1 FROM field WHERE sweep = ? AND is_current AND is_metric",
                       sweep);
    struct scan *scan = needs_run_columns ? scan_new(store, sweep, SCAN_CURRENT, selection->vars)
                                          : scan_new_lean(store, sweep);
    const unsigned width = scan_width(scan);
    struct summary_reader *reader = g_new(struct summary_reader, 1);
    *reader = (struct summary_reader){.store = store,
                                      .selection = selection,
                                      .scan = scan,
                                      .texts = g_string_chunk_new(4096),
                                      .label_columns = g_new0(unsigned, width),
                                      .metric_columns = g_new0(unsigned, width),
                                      .labels = g_new0(struct cell, width),
                                      .values = g_new0(double, width),
                                      .measurements =
                                          g_array_new(FALSE, FALSE, sizeof(struct measurement)),
                                      .sorted = g_array_new(FALSE, FALSE, sizeof(double))};
    struct summary *summary = g_new(struct summary, 1);
    *summary = (struct summary){.experiment = selection_experiment_name(store, sweep),
                                .labels = g_new0(struct label, width),
                                .metrics = g_new0(struct metric, width),
                                .reader = reader};
    sort_columns(summary, sweep, metrics);
    reader->groups =
        groups_new(summary->label_count - reader->parameter_count, summary->metric_count);
    return summary;
}

void summary_free(struct summary *summary)
{
    struct summary_reader *reader = summary->reader;
    scan_free(reader->scan);
    g_clear_error(&reader->error);
    g_string_chunk_free(reader->texts);
    g_free(reader->label_columns);
    g_free(reader->metric_columns);
    groups_free(reader->groups);
    g_free(reader->labels);
    g_free(reader->values);
    g_array_unref(reader->measurements);
    g_array_unref(reader->sorted);
    g_free(reader);
    g_free(summary->experiment);
    g_free(summary->labels);
    g_free(summary->metrics);
    g_free(summary);
}

static bool advance(struct summary_reader *reader)
{
    bool holds = false;
    while (!holds && scan_next(reader->scan))
        if (!selection_test(reader->selection, scan_scope(reader->scan), &holds, &reader->error))
            return false;
    return holds;
}

static void take_row(struct summary *summary, struct measurement run)
{
    struct summary_reader *reader = summary->reader;
    for (unsigned i = reader->parameter_count; i < summary->label_count; i++)
        reader->labels[i] = scan_cell(reader->scan, reader->label_columns[i]);
    for (unsigned i = 0; i < summary->metric_count; i++) {
        const unsigned column = reader->metric_columns[i];
        reader->values[i] = scan_number(reader->scan, column);
        if (isfinite(reader->values[i])) {
            summary->metrics[i].numbers++;
            continue;
        }
        reader->values[i] = NAN;
        summary->metrics[i].others += scan_cell(reader->scan, column).text != NULL;
    }
    summary->has_averaged |=
        groups_add(reader->groups, run, reader->labels + reader->parameter_count, reader->values);
}

static bool read_point(struct summary *summary)
{
    struct summary_reader *reader = summary->reader;
    if (!reader->is_begun)
        reader->has_row = summary->metric_count && advance(reader);
    reader->is_begun = true;
    if (!reader->has_row)
        return false;
    groups_clear(reader->groups);
    reader->group = reader->metric = 0;
    for (unsigned i = 0; i < reader->parameter_count; i++) {
        const struct cell cell = scan_cell(reader->scan, reader->label_columns[i]);
        reader->labels[i] = (struct cell){keep(reader, cell.text), cell.is_number};
    }
    struct measurement run = {0};
    reader->row.point = scan_place(reader->scan).position;
    do {
        if (scan_run(reader->scan) != run.run) {
            const struct run_place place = scan_place(reader->scan);
            if (place.position != reader->row.point)
                break;
            run = (struct measurement){0, scan_run(reader->scan), place.repeat, place.batch};
        }
        take_row(summary, run);
    } while ((reader->has_row = advance(reader)));
    return true;
}

static bool fill_row(struct summary *summary, unsigned group, unsigned metric)
{
    struct summary_reader *reader = summary->reader;
    groups_measurements(reader->groups, group, metric, reader->measurements);
    const unsigned n = reader->measurements->len;
    if (!n)
        return false;
    const struct cell *keys = groups_keys(reader->groups, group);
    for (unsigned i = reader->parameter_count; i < summary->label_count; i++)
        reader->labels[i] = *keys++;
    struct summary_row *row = &reader->row;
    row->labels = reader->labels;
    row->metric = &summary->metrics[metric];
    row->measurements = &g_array_index(reader->measurements, struct measurement, 0);
    double *sorted = &g_array_index(g_array_set_size(reader->sorted, n), double, 0);
    for (unsigned i = 0; i < n; i++)
        sorted[i] = row->measurements[i].value;
    row->statistics = statistics_of(sorted, n);
    return true;
}

const struct summary_row *summary_next(struct summary *summary)
{
    struct summary_reader *reader = summary->reader;
    while ((reader->group < groups_count(reader->groups) || read_point(summary))
           && !reader->error) {
        const bool is_filled = fill_row(summary, reader->group, reader->metric);
        reader->metric = (reader->metric + 1) % summary->metric_count;
        reader->group += !reader->metric;
        if (is_filled)
            return &reader->row;
    }
    return NULL;
}

bool summary_ok(const struct summary *summary, GError **error)
{
    if (!summary->reader->error)
        return store_ok(summary->reader->store, error);
    g_propagate_error(error, g_error_copy(summary->reader->error));
    return false;
}

void summary_add_notes(const struct summary *summary, GPtrArray *notes)
{
    if (summary->has_averaged)
        g_ptr_array_add(notes, g_strdup_printf("%s: each run's rows with the same keys were "
                                               "averaged; 'keys' under 'parse' can keep them apart",
                                               summary->experiment));
    for (unsigned i = 0; i < summary->metric_count; i++) {
        const struct metric *metric = &summary->metrics[i];
        if (metric->others && (metric->numbers || metric->unit || metric->better))
            g_ptr_array_add(notes,
                            g_strdup_printf("%s: %s is no finite number in %zu of %zu rows, "
                                            "which were left out",
                                            summary->experiment, metric->name, metric->others,
                                            metric->others + metric->numbers));
    }
}

static bool check_metrics(struct store *store, const struct selection *selection,
                          char *const *metrics, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; metrics && i < selection->sweeps->len; i++)
        SQL_EACH (field, store,
                  "SELECT name FROM field JOIN slot ON slot.id = slot"
                  " WHERE sweep = ? AND is_current AND is_metric ORDER BY role, position",
                  id_at(selection->sweeps, i))
            if (!g_ptr_array_find_with_equal_func(known, cursor_text(&field, 0), g_str_equal, NULL))
                g_ptr_array_add(known, g_strdup(cursor_text(&field, 0)));
    g_ptr_array_add(known, g_strdup(TIME_METRIC));
    g_ptr_array_add(known, NULL);
    const char *const *names = (const char *const *)known->pdata;
    for (; metrics && *metrics; metrics++)
        if (!g_strv_contains(names, *metrics))
            return store_ok(store, error)
                   && input_unknown(error, (struct place){0}, "metric", *metrics, names);
    return true;
}

GPtrArray *summary_list_new(struct store *store, const struct selection *selection,
                            char *const *metrics, GError **error)
{
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(summary_destroy);
    if (!check_metrics(store, selection, metrics, error))
        return NULL;
    for (unsigned i = 0; i < selection->sweeps->len; i++)
        g_ptr_array_add(summaries,
                        summary_new(store, selection, id_at(selection->sweeps, i), metrics));
    return store_ok(store, error) ? g_steal_pointer(&summaries) : NULL;
}
