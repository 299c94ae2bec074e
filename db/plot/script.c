/*
 * All text is placed here, as labels. gnuplot's own key can't serve several panels before 5.2.6,
 * and its SVG repeats the key's words where they are not escaped.
 */
#include "db/plot/script.h"

#include "db/plot/lettering.h"
#include "db/plot/marks.h"
#include "templates/builtin.h"
#include "templates/diagnostic.h"

/* Pixels of a PNG for each of an SVG: 288 to the inch. Cairo's pictures end at 32,767. */
enum { PNG_SCALE = 3, TALLEST_PNG = 32000 };

static void write_terminal(const struct pen *pen)
{
    const double width = pen->width * CHARACTER_WIDTH, height = pen->height * LINE_HEIGHT;
    WRITE(pen, "set encoding utf8\nset terminal ");
    switch (pen->canvas->medium) {
    case MEDIUM_TEXT:
        WRITE(pen, "dumb nofeed size %.0f,%.0f %s", pen->width, pen->height,
              pen->canvas->has_colour ? "ansi256" : "mono");
        break;
    case MEDIUM_SVG:
        WRITE(pen, "svg size %.0f,%.0f font 'Arial,12' background 'white'", width, height);
        break;
    case MEDIUM_PNG:
        WRITE(pen, "pngcairo size %.0f,%.0f font 'Arial,12' fontscale %g linewidth %d",
              width * PNG_SCALE, height * PNG_SCALE, 0.75 * PNG_SCALE, PNG_SCALE);
        break;
    case MEDIUM_PDF:
        WRITE(pen, "pdfcairo size %.3fin,%.3fin font 'Arial,12' fontscale 0.5625 linewidth 1.5",
              width / 96, height / 96);
        break;
    }
    WRITE(pen, " noenhanced\n");
}

/* A terminal's first and last cells are at 0 and 1, and gnuplot rounds down. */
static double screen_x(const struct pen *pen, double x)
{
    return pen_is_text(pen) ? (floor(pen->left + x) + 0.25) / (pen->width - 1)
                            : (pen->left + x) / pen->width;
}

static double screen_y(const struct pen *pen, double y)
{
    return pen_is_text(pen) ? 1 - (floor(pen->top + y) - 0.25) / (pen->height - 1)
                            : 1 - (pen->top + y) / pen->height;
}

static void write_place(const struct pen *pen, double x, double y)
{
    WRITE(pen, " screen %.5f,%.5f ", screen_x(pen, x), screen_y(pen, y));
}

static void write_text(const struct pen *pen, const char *text, unsigned uses)
{
    lettering_quote_drawn(pen->script, text,
                          uses | (pen->canvas->medium == MEDIUM_SVG ? TEXT_IN_SVG : 0));
}

static void write_caption(const struct pen *pen, const struct caption *caption)
{
    static const char *const styles[] = {[AS_TITLE] = "center font ',14'",
                                         [AS_HEADING] = "center",
                                         [AS_LABEL] = "center",
                                         [AS_UPRIGHT_LABEL] = "center rotate by 90",
                                         [AS_WORDS] = "left",
                                         [AS_NOTE] = "left font ',10' textcolor rgb '#555555'"};
    const bool is_left = caption->role == AS_WORDS || caption->role == AS_NOTE;
    WRITE(pen, "set label ");
    write_text(pen, caption->text, 0);
    WRITE(pen, " at");
    write_place(pen, caption->x, caption->y);
    WRITE(pen, "%s\n", !pen_is_text(pen) ? styles[caption->role] : is_left ? "left" : "center");
}

static void write_sample(const struct pen *pen, const struct chart *chart,
                         const struct sample *sample)
{
    if (pen_is_text(pen)) {
        /* A label's point can't be a letter. */
        WRITE(pen, "set label ");
        pen_letter(pen, sample->series);
        WRITE(pen, " at");
        write_place(pen, sample->x, sample->y);
        WRITE(pen, "textcolor");
        pen_colour(pen, sample->series, "");
        WRITE(pen, "\n");
        return;
    }
    if (chart->kind == KIND_LINE) {
        WRITE(pen, "set arrow from");
        write_place(pen, sample->x - 1.6, sample->y);
        WRITE(pen, "to");
        write_place(pen, sample->x + 1.5, sample->y);
        WRITE(pen, "nohead");
        pen_line(pen, sample->series);
        WRITE(pen, "\n");
    }
    WRITE(pen, "set label '' at");
    write_place(pen, sample->x, sample->y);
    WRITE(pen, "front point");
    pen_marker(pen, chart, sample->series, chart->kind == KIND_BAR ? 1.5 : 1);
    WRITE(pen, "\n");
}

static void write_axis(const struct pen *pen, const char *name, const struct axis *axis,
                       bool is_reversed)
{
    WRITE(pen, "unset logscale %s\nset %srange [%.15g:%.15g]\n", name, name,
          is_reversed ? axis->high : axis->low, is_reversed ? axis->low : axis->high);
    if (axis->is_log)
        WRITE(pen, "set logscale %s\n", name);
    WRITE(pen, "set %stics %s (", name,
          axis->is_slanted ? "rotate by 45 right" : "norotate autojustify");
    for (unsigned i = 0; i < axis->ticks->len; i++) {
        const struct tick *tick = &g_array_index(axis->ticks, struct tick, i);
        WRITE(pen, "%s", i ? ", " : "");
        write_text(pen, tick->text ? tick->text : "", TEXT_OF_TICK);
        WRITE(pen, " %.15g %d", tick->at, !tick->text);
    }
    WRITE(pen, ")\n");
}

static void write_panel(const struct pen *pen, const struct chart *chart, const struct panel *panel,
                        const struct panel_box *placed)
{
    const struct box box = placed->box;
    const double right = box.left + box.width, bottom = box.top + box.height;
    WRITE(pen,
          "\nset lmargin at screen %.5f; set rmargin at screen %.5f\n"
          "set tmargin at screen %.5f; set bmargin at screen %.5f\n",
          screen_x(pen, box.left), screen_x(pen, right), screen_y(pen, box.top),
          screen_y(pen, bottom));
    write_axis(pen, "x", placed->x, false);
    write_axis(pen, "y", placed->y, chart->rows);
    if (chart->rows && !pen_is_text(pen)) {
        write_axis(pen, "cb", placed->colours, false);
        WRITE(pen, "set palette %s\nset colorbox user origin %.5f,%.5f size %.5f,%.5f\n",
              panel->y->is_lower_better ? "negative" : "positive", screen_x(pen, right + 1.5),
              screen_y(pen, bottom), 1.8 / pen->width, box.height / pen->height);
    }
    marks_plot(pen, chart, panel, placed);
    WRITE(pen, "unset label; unset arrow\n");
}

static void write_chart(const struct pen *pen, const struct chart *chart,
                        const struct layout *layout)
{
    WRITE(
        pen, "\n%s",
        builtin_text(pen_is_text(pen) ? "templates/plots/text.gp" : "templates/plots/picture.gp"));
    if (!pen_is_text(pen))
        WRITE(pen, "set grid %sxtics %sytics\n", chart->x->is_categorical ? "no" : "",
              chart->rows ? "no" : "");
    for (unsigned i = 0; i < layout->captions->len; i++)
        write_caption(pen, &g_array_index(layout->captions, struct caption, i));
    for (unsigned i = 0; i < layout->samples->len; i++)
        write_sample(pen, chart, &g_array_index(layout->samples, struct sample, i));
    for (unsigned i = 0; i < chart->panels->len; i++)
        write_panel(pen, chart, chart->panels->pdata[i],
                    &g_array_index(layout->boxes, struct panel_box, i));
}

char *script_of(const GPtrArray *charts, const struct canvas *canvas, const char *path,
                GError **error)
{
    static const double point_sizes[] = {[MEDIUM_TEXT] = 1,
                                         [MEDIUM_SVG] = 0.7,
                                         [MEDIUM_PNG] = 1.05 * PNG_SCALE,
                                         [MEDIUM_PDF] = 0.75};
    g_autoptr(GString) script = g_string_new("reset\n");
    struct pen pen = {
        .script = script, .canvas = canvas, .point_size = point_sizes[canvas->medium]};
    g_autoptr(GPtrArray) layouts = g_ptr_array_new_with_free_func(layout_destroy);
    for (unsigned i = 0; i < charts->len; i++) {
        struct layout *layout = layout_new(charts->pdata[i], canvas);
        g_ptr_array_add(layouts, layout);
        pen.width = fmax(pen.width, layout->width);
        pen.height += layout->height;
    }
    if (canvas->medium == MEDIUM_PNG && pen.height * LINE_HEIGHT * PNG_SCALE > TALLEST_PNG) {
        input_exceeds(error, "these figures are too tall for one PNG; give -o a folder");
        return NULL;
    }
    write_terminal(&pen);
    if (path) {
        /* gnuplot takes a leading | for a command, and ~ for the home folder. */
        g_autofree char *plain = g_strconcat(*path == '/' ? "" : "./", path, NULL);
        WRITE(&pen, "set output ");
        lettering_quote(script, plain);
        WRITE(&pen, "\n");
    }
    WRITE(&pen, "set multiplot\n");
    for (unsigned i = 0; i < charts->len; i++) {
        const struct layout *layout = layouts->pdata[i];
        pen.left = (pen.width - layout->width) / 2;
        write_chart(&pen, charts->pdata[i], layout);
        pen.top += layout->height;
    }
    WRITE(&pen, "unset multiplot\nunset output\n");
    return g_string_free(g_steal_pointer(&script), FALSE);
}
