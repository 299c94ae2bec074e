#include "db/plot/marks.h"

/* Past this, markers and error bars would run together. */
enum { MOST_MARKED = 40 };
static const double CLOUD_SIZE = 0.42;

struct plotter {
    const struct pen *pen;
    const struct chart *chart;
    const struct panel_box *box;
};

static double bar_width(const struct chart *chart)
{
    return (chart->legend->len > 1 ? 0.8 : 0.6) / chart->legend->len;
}

static void write_marks(const struct plotter *plotter, const char *name, int series,
                        const GArray *marks)
{
    const struct chart *chart = plotter->chart;
    const struct pen *pen = plotter->pen;
    if (!marks->len)
        return;
    /* Series stand side by side in a category. */
    const double shift = chart->x->is_categorical && chart->kind != KIND_LINE
                             ? (series - (chart->legend->len - 1) / 2.0) * bar_width(chart)
                             : 0;
    WRITE(pen, "$%s%d << END\n", name, series);
    for (unsigned i = 0; i < marks->len; i++) {
        const struct mark *mark = mark_at(marks, i);
        WRITE(pen, "%.15g %.15g", mark->x + shift, mark->y);
        if (chart->kind != KIND_SCATTER && !isnan(mark->low))
            WRITE(pen, " %.15g %.15g", fmax(mark->low, plotter->box->y->low), mark->high);
        else if (chart->kind != KIND_SCATTER)
            WRITE(pen, " NaN NaN");
        WRITE(pen, "\n");
    }
    WRITE(pen, "END\n");
}

static void begin_clause(const struct pen *pen, const char *name, int series, const char *how)
{
    WRITE(pen, ", \\\n  $%s%d using %s", name, series, how);
}

static bool has_intervals(const GArray *marks)
{
    for (unsigned i = 0; i < marks->len; i++)
        if (mark_at(marks, i)->high > mark_at(marks, i)->low)
            return true;
    return false;
}

static void write_intervals(const struct plotter *plotter, int series, const GArray *marks)
{
    const struct pen *pen = plotter->pen;
    const bool is_bar = plotter->chart->kind == KIND_BAR;
    if (!has_intervals(marks))
        return;
    if (is_bar || marks->len <= MOST_MARKED) {
        begin_clause(pen, "series", series,
                     pen_is_text(pen) ? "1:3:(0):($4-$3) with vectors nohead linetype -1"
                                      : "1:2:3:4 with yerrorbars pointtype -1 linewidth 0.9");
        pen_line_colour(pen, is_bar ? OUTLIER_SAMPLE : series, "");
    } else if (!pen_is_text(pen)) {
        begin_clause(pen, "series", series,
                     "1:3:4 with filledcurves fillstyle transparent solid 0.25 noborder");
        pen_line_colour(pen, series, "");
    }
}

/* Lines and bars, which lie under all markers. */
static void write_body(const struct plotter *plotter, int series, const struct trace *trace)
{
    const struct pen *pen = plotter->pen;
    const struct chart *chart = plotter->chart;
    if (chart->kind == KIND_LINE) {
        begin_clause(pen, "series", series, "1:2 with lines");
        pen_line(pen, series);
    } else {
        begin_clause(pen, "series", series, "1:2:");
        WRITE(pen, "(%g) with boxes %s", 0.92 * bar_width(chart),
              pen_is_text(pen) ? "linetype -1" : "fillstyle solid noborder");
        pen_line_colour(pen, series, "");
    }
    write_intervals(plotter, series, trace->marks);
}

/* A point that is a letter takes no colour, so these are labels. */
static void write_letters(const struct pen *pen, int series, unsigned every)
{
    WRITE(pen, ":(");
    pen_letter(pen, series);
    WRITE(pen, ") every %u with labels textcolor", every);
    pen_colour(pen, series, "");
}

static void write_points(const struct plotter *plotter, int series, const struct trace *trace)
{
    const struct pen *pen = plotter->pen;
    const struct chart *chart = plotter->chart;
    const unsigned count = trace->marks->len;
    const bool is_cloud = chart->kind == KIND_SCATTER && count > MOST_MARKED;
    const unsigned every =
        chart->kind == KIND_LINE && count > MOST_MARKED ? count / (MOST_MARKED / 4) : 1;
    if (chart->kind == KIND_BAR && !pen_is_text(pen) && colours_suffice(chart))
        return;
    begin_clause(pen, "series", series, "1:2");
    if (pen_is_text(pen)) {
        write_letters(pen, series, every);
        return;
    }
    WRITE(pen, " every %u with points", every);
    pen_shape(pen, chart, series, is_cloud ? CLOUD_SIZE : 1);
    pen_line_colour(pen, series, is_cloud ? "60" : "");
}

static void write_outliers(const struct plotter *plotter, int series)
{
    const struct pen *pen = plotter->pen;
    begin_clause(pen, "outliers", series, "1:2");
    if (pen_is_text(pen)) {
        write_letters(pen, OUTLIER_SAMPLE, 1);
        return;
    }
    WRITE(pen, " with points");
    pen_marker(pen, plotter->chart, series, CLOUD_SIZE);
    begin_clause(pen, "outliers", series, "1:2 with points");
    pen_marker(pen, plotter->chart, OUTLIER_SAMPLE, 1);
}

static void plot_traces(const struct plotter *plotter, const struct panel *panel)
{
    struct trace *const *traces = (struct trace *const *)panel->traces->pdata;
    const int count = (int)panel->traces->len;
    for (int i = 0; i < count; i++) {
        write_marks(plotter, "series", i, traces[i]->marks);
        write_marks(plotter, "outliers", i, traces[i]->outliers);
    }
    WRITE(plotter->pen, "plot NaN");
    for (int i = 0; i < count && plotter->chart->kind != KIND_SCATTER; i++)
        if (traces[i]->marks->len)
            write_body(plotter, i, traces[i]);
    for (int i = 0; i < count; i++)
        if (traces[i]->marks->len)
            write_points(plotter, i, traces[i]);
    for (int i = 0; i < count; i++)
        if (traces[i]->outliers->len)
            write_outliers(plotter, i);
    WRITE(plotter->pen, "\n");
}

static void plot_cells(const struct plotter *plotter, const struct panel *panel)
{
    const struct pen *pen = plotter->pen;
    const struct chart *chart = plotter->chart;
    const struct axis *colours_axis = plotter->box->colours;
    const GArray *marks = ((const struct trace *)panel->traces->pdata[0])->marks;
    const double columns = chart->x->levels->len, rows = chart->rows->levels->len;
    const double block = chart->block;
    const bool has_numbers = plotter->box->has_numbers;
    const double gap = fmax(columns, rows) / block <= 32 ? 0.02 * block : 0;
    WRITE(pen, "$cells << END\n");
    for (unsigned i = 0; i < marks->len; i++) {
        const struct mark *mark = mark_at(marks, i);
        const double left = floor(mark->x / block) * block, top = floor(mark->row / block) * block;
        const double width = fmin(block, columns - left), height = fmin(block, rows - top);
        const double share = axis_share(colours_axis, mark->y);
        const bool is_dark = (panel->y->is_lower_better ? 1 - share : share) < 0.55;
        g_autofree char *brief = has_numbers
                                     ? axis_brief(colours_axis, mark->y)
                                     : g_strdup_printf("%.0f", fmin(floor(fmax(share, 0) * 10), 9));
        WRITE(pen, "%g %g %g %g %.15g %s %d\n", left + (width - 1) / 2, top + (height - 1) / 2,
              width / 2 - gap, height / 2 - gap, mark->y, brief, is_dark ? 0xffffff : 0);
    }
    WRITE(pen, "END\nplot NaN");
    if (marks->len && pen_is_text(pen))
        WRITE(pen, ", $cells using 1:2:(stringcolumn(6)) with labels");
    else if (marks->len)
        WRITE(
            pen,
            ", $cells using 1:2:3:4:5 with boxxyerror fillstyle solid noborder linecolor palette%s",
            has_numbers ? ", \\\n  $cells using 1:2:(stringcolumn(6)):7 with labels font ',10'"
                          " textcolor rgb variable"
                        : "");
    WRITE(pen, "\n");
}

void marks_plot(const struct pen *pen, const struct chart *chart, const struct panel *panel,
                const struct panel_box *box)
{
    const struct plotter plotter = {pen, chart, box};
    if (chart->kind == KIND_HEATMAP)
        plot_cells(&plotter, panel);
    else
        plot_traces(&plotter, panel);
}
