#include "db/plot/figures.h"

#include "db/plot/choose.h"
#include "db/plot/script.h"
#include "templates/diagnostic.h"

G_DEFINE_QUARK(campaign_figure_empty, figure_empty)

enum { USUAL_MARKS = 6000, MOST_CELLS_ACROSS = 160, TEXT_MARGINS = 20 };

static void figure_free(void *data)
{
    struct figure *figure = data;
    g_free(figure->name);
    g_free(figure->experiment);
    json_decref(figure->plot);
    g_free(figure);
}

static bool has_columns(const struct figure *figure)
{
    SCOPED(plot) plot = plot_new(figure->plot);
    SCOPED(frame) frame = frame_new(figure->store, figure->selection, figure->sweep);
    return frame_add_plot(frame, plot, NULL);
}

static char *origin_of(const struct figure *figure)
{
    SCOPED(plot) plot = plot_new(figure->plot);
    return g_strdup(plot->origin);
}

/* A shared plot that fits no experiment stays in once, so that its error shows. */
static void drop_misfits(GPtrArray *figures)
{
    g_autoptr(GHashTable) served = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) misfits = g_ptr_array_new();
    for (unsigned i = 0; i < figures->len; i++) {
        struct figure *figure = figures->pdata[i];
        if (!json_is_true(json_object_get(figure->plot, "is_shared")))
            continue;
        if (has_columns(figure))
            g_hash_table_add(served, origin_of(figure));
        else
            g_ptr_array_add(misfits, figure);
    }
    for (unsigned i = misfits->len; i-- > 0;)
        if (!g_hash_table_add(served, origin_of(misfits->pdata[i])))
            g_ptr_array_remove(figures, misfits->pdata[i]);
}

GPtrArray *figures_list(struct store *store, const struct selection *selection, json_t *asked,
                        GError **error)
{
    g_autoptr(GPtrArray) figures = g_ptr_array_new_with_free_func(figure_free);
    for (unsigned i = 0; i < selection->sweeps->len; i++) {
        const int64_t sweep = id_at(selection->sweeps, i);
        SQL_EACH (row, store,
                  "SELECT name, coalesce(plots, '[{}]') FROM sweep"
                  " JOIN experiment ON experiment.id = experiment WHERE sweep.id = ? AND EXISTS"
                  " (SELECT 1 FROM run WHERE sweep = sweep.id AND state = 'done' AND is_named)",
                  sweep) {
            const char *experiment = cursor_text(&row, 0);
            g_autoptr(json_t) plots = asked ? json_pack("[O]", asked) : cursor_json(&row, 1);
            for (size_t k = 0; k < json_array_size(plots); k++) {
                struct figure *figure = g_new(struct figure, 1);
                *figure = (struct figure){json_array_size(plots) > 1
                                              ? g_strdup_printf("%s-%zu", experiment, k + 1)
                                              : g_strdup(experiment),
                                          g_strdup(experiment),
                                          json_incref(json_array_get(plots, k)),
                                          store,
                                          selection,
                                          sweep};
                g_ptr_array_add(figures, figure);
            }
        }
    }
    drop_misfits(figures);
    /* The first plot of `a` and the only one of `a-1`. */
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < figures->len; i++) {
        struct figure *figure = figures->pdata[i];
        while (g_hash_table_contains(taken, figure->name)) {
            g_autofree char *name = figure->name;
            figure->name = g_strconcat(name, "+", NULL);
        }
        g_hash_table_add(taken, figure->name);
    }
    return store_ok(store, error) ? g_steal_pointer(&figures) : NULL;
}

/* A heatmap reads as well with its rows in `y` and its colour in `by`. */
static bool arrange_heatmap(const struct frame *frame, struct plot *plot, GError **error)
{
    if (plot->kind != KIND_HEATMAP)
        return true;
    if (plot->by->len != 1)
        return input_fail(error, HEATMAP_ADVICE);
    const struct variable *y = plot->y->len == 1 ? frame_variable(frame, plot->y->pdata[0]) : NULL;
    const struct variable *by = frame_variable(frame, plot->by->pdata[0]);
    if (y && by && variable_is_dimension(y) && !variable_is_dimension(by)) {
        GPtrArray *rows = plot->y;
        plot->y = plot->by;
        plot->by = rows;
    }
    return true;
}

static struct chart *make_chart(const struct figure *figure, struct plot *plot,
                                struct detail detail, GError **error)
{
    SCOPED(frame) frame = frame_new(figure->store, figure->selection, figure->sweep);
    if (!arrange_heatmap(frame, plot, error))
        return NULL;
    g_autoptr(GError) fault = NULL;
    if (!frame_add_plot(frame, plot, plot->is_checked ? &fault : error)) {
        if (fault)
            g_set_error(error, FIGURE_EMPTY, 0, "no run has all of its columns yet: %s",
                        fault->message);
        return NULL;
    }
    choose_candidates(frame, plot);
    if (!frame_read(frame, plot->where, error))
        return NULL;
    if (!frame->runs->len) {
        g_set_error(error, FIGURE_EMPTY, 0, "no row is left to plot%s%s",
                    plot->where ? " where " : "", plot->where ? plot->where : "");
        return NULL;
    }
    return choose_plot(frame, plot) ? chart_new(frame, plot, figure->experiment, detail, error)
                                    : make_chart(figure, plot, detail, error);
}

struct chart *figure_chart(const struct figure *figure, const struct canvas *canvas, GError **error)
{
    SCOPED(plot) plot = plot_new(figure->plot);
    const struct detail detail = {canvas->most_marks ? canvas->most_marks : USUAL_MARKS,
                                  canvas->medium == MEDIUM_TEXT
                                      ? (MIN(canvas->columns, 100) - TEXT_MARGINS) / 2
                                      : MOST_CELLS_ACROSS};
    struct chart *chart = make_chart(figure, plot, detail, error);
    if (!chart)
        g_prefix_error(error, "%splot '%s': ", plot->origin, figure->name);
    return chart;
}

struct drawing *chart_draw(struct chart *chart, const struct canvas *canvas, GError **error)
{
    g_autoptr(GPtrArray) charts = g_ptr_array_new();
    g_ptr_array_add(charts, chart);
    g_autofree char *script = script_of(charts, canvas, NULL, error);
    GString *picture = script ? gnuplot_run(script, error) : NULL;
    if (!picture)
        return NULL;
    struct drawing *drawing = g_new(struct drawing, 1);
    *drawing = (struct drawing){g_strdup(chart->title), chart_notes(chart), picture};
    return drawing;
}

void drawing_free(struct drawing *drawing)
{
    g_free(drawing->title);
    g_free(drawing->notes);
    g_string_free(drawing->picture, TRUE);
    g_free(drawing);
}
