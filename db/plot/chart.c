#include "db/plot/chart.h"

#include "db/analysis/statistics.h"
#include "db/plot/outliers.h"
#include "db/plot/split.h"
#include "db/plot/strata.h"
#include "db/plot/thin.h"
#include "templates/diagnostic.h"

enum { MOST_BARS = 120 };

struct builder {
    struct chart *chart;
    const struct frame *frame;
    const struct plot *plot;
    const struct split *split;
    const struct strata *series, *facets, *marks;
    size_t fewest_runs, most_runs, most_rows_of_run;
};

static void trace_free(void *data)
{
    struct trace *trace = data;
    g_array_unref(trace->marks);
    g_array_unref(trace->outliers);
    g_free(trace);
}

static void panel_free(void *data)
{
    struct panel *panel = data;
    g_free(panel->heading);
    g_ptr_array_unref(panel->traces);
    g_free(panel);
}

void chart_free(struct chart *chart)
{
    g_clear_pointer(&chart->x, scale_free);
    g_clear_pointer(&chart->rows, scale_free);
    g_ptr_array_unref(chart->notes);
    g_ptr_array_unref(chart->ys);
    g_ptr_array_unref(chart->panels);
    g_ptr_array_unref(chart->legend);
    g_free(chart->legend_heading);
    g_free(chart->title);
    g_free(chart);
}

void chart_note(struct chart *chart, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(chart->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

char *chart_notes(const struct chart *chart)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < chart->notes->len; i++)
        g_string_append_printf(text, "%s%s", i ? " " : "", (const char *)chart->notes->pdata[i]);
    return g_string_free(text, FALSE);
}

static enum plot_kind choose_kind(const struct plot *plot, const struct factor *x)
{
    if (plot->kind != KIND_AS_FITS)
        return plot->kind;
    if (!x->is_numeric)
        return KIND_BAR;
    for (unsigned i = 0; !variable_is_dimension(x->variable) && i < x->levels->len; i++)
        if (factor_level(x, i)->number > floor(factor_level(x, i)->number))
            return KIND_SCATTER;
    return KIND_LINE;
}

enum wording { SAY_NAMES = 1, SAY_VALUES = 2 };

/* For each group: "read, 8", "op = read, depth = 8" or "op, depth". */
static GPtrArray *name_groups(const struct plot *plot, const GPtrArray *factors,
                              const struct strata *strata, unsigned wording)
{
    g_autoptr(GPtrArray) scales = g_ptr_array_new_with_free_func(scale_destroy);
    for (unsigned i = 0; i < factors->len; i++)
        g_ptr_array_add(scales, scale_of_factor(plot, factors->pdata[i], true));
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned start = 0; start < strata->rows; start = strata_end(strata, start)) {
        GString *name = g_string_new(NULL);
        for (unsigned i = 0; i < factors->len; i++) {
            const struct scale *scale = scales->pdata[i];
            const unsigned code = factor_code(factors->pdata[i], strata->order[start]);
            const bool has_unit = scale->unit && *scale->unit && !unit_find(scale->unit);
            g_string_append_printf(name, "%s%s%s", i ? ", " : "",
                                   wording & SAY_NAMES ? scale->label : "",
                                   wording == (SAY_NAMES | SAY_VALUES) ? " = " : "");
            if (wording & SAY_VALUES)
                g_string_append_printf(name, "%s%s%s",
                                       g_array_index(scale->levels, struct tick, code).text,
                                       has_unit ? " " : "", has_unit ? scale->unit : "");
        }
        g_ptr_array_add(names, g_string_free(name, FALSE));
    }
    return names;
}

static void add_panels(const struct builder *builder, struct scale *y, const GPtrArray *headings)
{
    for (unsigned i = 0; i < headings->len; i++) {
        struct panel *panel = g_new(struct panel, 1);
        *panel = (struct panel){g_strdup(headings->pdata[i]), y,
                                g_ptr_array_new_with_free_func(trace_free)};
        for (unsigned k = 0; k < builder->series->count; k++) {
            struct trace *trace = g_new(struct trace, 1);
            *trace = (struct trace){g_array_new(FALSE, FALSE, sizeof(struct mark)),
                                    g_array_new(FALSE, FALSE, sizeof(struct mark))};
            g_ptr_array_add(panel->traces, trace);
        }
        g_ptr_array_add(builder->chart->panels, panel);
    }
}

/* The rows from `start` to `end` in the order of marks. Each run is one sample. */
static struct moments sample_runs(struct builder *builder, const double *values, unsigned start,
                                  unsigned end)
{
    const unsigned *order = builder->marks->order;
    const GArray *runs = builder->frame->runs;
    struct moments all = {0}, run = {0};
    for (unsigned i = start; i < end; i++) {
        if (!isnan(values[order[i]]))
            moments_add(&run, values[order[i]]);
        if (run.n && (i + 1 == end || id_at(runs, order[i + 1]) != id_at(runs, order[i]))) {
            moments_add(&all, run.mean);
            builder->most_rows_of_run = MAX(builder->most_rows_of_run, run.n);
            run = (struct moments){0};
        }
    }
    return all;
}

static void add_marks(struct builder *builder, const double *values, struct panel **panels)
{
    const struct strata *marks = builder->marks;
    const struct split *split = builder->split;
    for (unsigned start = 0, end; start < marks->rows; start = end) {
        end = builder->chart->kind == KIND_SCATTER ? start + 1 : strata_end(marks, start);
        const unsigned row = marks->order[start];
        const struct moments runs = sample_runs(builder, values, start, end);
        if (!runs.n)
            continue;
        builder->fewest_runs = MIN(builder->fewest_runs, runs.n);
        builder->most_runs = MAX(builder->most_runs, runs.n);
        const double margin = split->rows ? NAN : moments_margin(&runs);
        const struct mark mark = {
            scale_place(builder->chart->x, split->x, factor_code(split->x, row)), runs.mean,
            runs.mean - margin, runs.mean + margin,
            split->rows ? factor_code(split->rows, row) : 0};
        const struct panel *panel = panels[builder->facets->of_row[row]];
        struct trace *trace = panel->traces->pdata[builder->series->of_row[row]];
        g_array_append_val(trace->marks, mark);
        if (split->rows && builder->plot->is_symmetric && mark.x != mark.row)
            g_array_append_vals(trace->marks, &(struct mark){mark.row, mark.y, NAN, NAN, mark.x},
                                1);
        scale_include(panel->y, mark.y);
    }
}

/* What the values can be, and so their intervals. */
struct bounds {
    double floor, ceiling;
};

/* Drops the marks that have no place on the axes, and stretches y over the rest. */
static unsigned fit_marks(GArray *marks, struct scale *y, struct bounds bounds)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < marks->len; i++) {
        struct mark mark = *mark_at(marks, i);
        if (isnan(mark.x) || (y->is_log && mark.y <= 0))
            continue;
        mark.low = mark.low < bounds.floor ? bounds.floor : mark.low;
        mark.high = mark.high > bounds.ceiling ? bounds.ceiling : mark.high;
        scale_include(y, mark.y);
        scale_include(y, mark.high);
        /* An interval that nears 0 would stretch a log axis without end. */
        scale_include(y, y->is_log && mark.low < mark.y / 3 ? mark.y / 3 : mark.low);
        *mark_at(marks, kept++) = mark;
    }
    const unsigned dropped = marks->len - kept;
    g_array_set_size(marks, kept);
    return dropped;
}

static void fit_scale(const struct builder *builder, struct scale *y, struct panel **panels)
{
    const enum plot_kind kind = builder->chart->kind;
    y->is_log = builder->plot->log == LOG_AS_FITS
                    ? kind != KIND_BAR && y->least > 0 && y->most > 100 * y->least
                    : builder->plot->log & LOG_Y && y->most > 0;
    const struct bounds bounds = {y->least >= 0 ? 0 : -INFINITY,
                                  g_strcmp0(y->unit, "%") == 0 && y->most <= 100 ? 100 : INFINITY};
    const bool is_matrix = builder->plot->is_symmetric;
    const bool suits_zero =
        kind == KIND_HEATMAP ? is_matrix && !y->is_lower_better : y->least < 0.7 * y->most;
    y->needs_zero = kind == KIND_BAR || (!y->is_log && suits_zero);
    y->least = INFINITY;
    y->most = -INFINITY;
    unsigned dropped = 0;
    for (unsigned i = 0; i < builder->facets->count; i++)
        for (unsigned k = 0; k < builder->series->count; k++)
            dropped += fit_marks(((struct trace *)panels[i]->traces->pdata[k])->marks, y, bounds);
    /* Links that are all alike must look alike, and bright. */
    if (is_matrix && y->is_lower_better && y->least <= y->most)
        scale_include(y, 2 * y->least);
    if (dropped)
        chart_note(builder->chart, "Points of %s that have no place on the axes, left out: %u.",
                   y->label, dropped);
}

static bool add_measure(struct builder *builder, const struct measure *measure,
                        const GPtrArray *headings)
{
    struct chart *chart = builder->chart;
    struct scale *y = scale_new(builder->plot, measure->variable);
    g_ptr_array_add(chart->ys, y);
    add_panels(builder, y, headings);
    struct panel **panels =
        (struct panel **)chart->panels->pdata + chart->panels->len - headings->len;
    const double *values = (const double *)measure->values->data;
    add_marks(builder, values, panels);
    fit_scale(builder, y, panels);
    unsigned missing = 0;
    for (unsigned row = 0; row < measure->values->len; row++)
        missing += isnan(values[row]) != 0;
    if (missing)
        chart_note(chart, "Rows without a number for %s: %u of %u.", y->label, missing,
                   measure->values->len);
    return missing < measure->values->len;
}

static void note_samples(const struct builder *builder)
{
    struct chart *chart = builder->chart;
    g_autoptr(GString) note = g_string_new(NULL);
    if (chart->kind == KIND_SCATTER)
        g_string_append(note, "Each point is one row");
    else if (builder->most_runs == 1)
        g_string_printf(note, "One run for each %s",
                        chart->rows ? "cell" : "point, so no interval");
    else
        g_string_printf(note, "Mean%s of %zu", chart->rows ? "" : " and 95% interval",
                        builder->fewest_runs);
    if (builder->most_runs > builder->fewest_runs)
        g_string_append_printf(note, " to %zu", builder->most_runs);
    if (builder->most_runs > 1)
        g_string_append(note, " runs");
    if (builder->most_rows_of_run > 1)
        g_string_append(note, "; a run counts as the mean of its rows");
    const GPtrArray *over = builder->plot->over;
    for (unsigned i = 0; i < over->len; i++)
        g_string_append_printf(note, "%s%s", i ? ", " : "; pooled over ",
                               (const char *)over->pdata[i]);
    g_ptr_array_insert(chart->notes, 0, g_strconcat(note->str, ".", NULL));
    if (chart->x->zero_at > 0)
        chart_note(chart, "0 is drawn to the left of the log axis.");
}

static char *title_of(const struct chart *chart, const char *experiment)
{
    GString *title = g_string_new(experiment);
    for (unsigned i = 0; i < chart->ys->len; i++)
        g_string_append_printf(title, "%s %s", i ? "," : ":",
                               ((const struct scale *)chart->ys->pdata[i])->label);
    g_string_append_printf(title, " against %s", chart->x->label);
    if (chart->rows)
        g_string_append_printf(title, " and %s", chart->rows->label);
    return g_string_free(title, FALSE);
}

static bool fill(struct chart *chart, const struct frame *frame, const struct plot *plot,
                 const struct split *split, GError **error)
{
    SCOPED(strata) series = strata_new(frame, split->series);
    SCOPED(strata) facets = strata_new(frame, split->facets);
    SCOPED(strata) marks = strata_new(frame, split->facets);
    for (unsigned i = 0; i < split->series->len; i++)
        strata_split(marks, split->series->pdata[i]);
    strata_split(marks, split->x);
    if (split->rows) {
        strata_split(marks, split->rows);
        chart->rows = scale_of_factor(plot, split->rows, true);
    }
    chart->x = scale_of_factor(plot, split->x, split->rows || chart->kind == KIND_BAR);
    g_ptr_array_unref(chart->legend);
    chart->legend = name_groups(plot, split->series, series, SAY_VALUES);
    g_autoptr(GPtrArray) legend_headings = name_groups(plot, split->series, series, SAY_NAMES);
    chart->legend_heading = g_strdup(legend_headings->pdata[0]);
    g_autoptr(GPtrArray) headings =
        name_groups(plot, split->facets, facets, SAY_NAMES | SAY_VALUES);
    struct builder builder = {chart, frame, plot, split, series, facets, marks, SIZE_MAX, 0, 0};
    bool has_numbers = false;
    for (unsigned i = 0; i < frame->measures->len; i++)
        has_numbers |= add_measure(&builder, frame->measures->pdata[i], headings);
    if (!has_numbers)
        return input_fail(error, "no row has a number for '%s'; take another y",
                          (const char *)plot->y->pdata[0]);
    note_samples(&builder);
    return true;
}

struct chart *chart_new(struct frame *frame, const struct plot *plot, const char *experiment,
                        struct detail detail, GError **error)
{
    SCOPED(chart) chart = g_new(struct chart, 1);
    *chart = (struct chart){.kind = choose_kind(plot, frame_factor(frame, plot->x)),
                            .notes = g_ptr_array_new_with_free_func(g_free),
                            .ys = g_ptr_array_new_with_free_func(scale_destroy),
                            .panels = g_ptr_array_new_with_free_func(panel_free),
                            .legend = g_ptr_array_new(),
                            .block = 1};
    if (frame->selection->where)
        chart_note(chart, "Where %s.", expression_text(frame->selection->where));
    if (plot->where && !plot->title)
        chart_note(chart, "Where %s.", plot->where);
    SCOPED(split) split = split_new(frame, plot, chart, error);
    if (!split || !fill(chart, frame, plot, split, error))
        return NULL;
    chart->title = plot->title ? g_strdup(plot->title) : title_of(chart, experiment);
    if (chart->kind == KIND_SCATTER)
        chart_find_outliers(chart);
    if (chart->kind == KIND_BAR && chart->x->levels->len * chart->legend->len > MOST_BARS) {
        chart->kind = KIND_SCATTER;
        chart_note(chart, "Too many for bars, so only the means are drawn.");
    }
    chart_thin(chart, detail);
    return g_steal_pointer(&chart);
}
