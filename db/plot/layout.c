#include "db/plot/layout.h"

#include "db/plot/lettering.h"

enum {
    WIDEST_SERIES_NAME = 48,
    SAMPLE_WIDTH = 4,
    COLOUR_BAR_WIDTH = 7,
    MOST_PARAGRAPH_LINES = 100,
    NARROW_WIDTH = 54,
};

struct setter {
    struct layout *layout; /* whose height is that of what is set so far */
    const struct chart *chart;
    bool is_text;
    unsigned columns; /* of panels */
};

static void caption_clear(void *caption)
{
    g_free(((struct caption *)caption)->text);
}

static void panel_box_clear(void *data)
{
    struct panel_box *box = data;
    axis_free(box->x);
    axis_free(box->y);
    g_clear_pointer(&box->colours, axis_free);
}

void layout_free(struct layout *layout)
{
    g_array_unref(layout->captions);
    g_array_unref(layout->samples);
    g_array_unref(layout->boxes);
    g_free(layout);
}

static void add_caption(struct layout *layout, struct caption caption, const char *text,
                        double room)
{
    caption.text = lettering_shorten(text, (unsigned)room);
    g_array_append_val(layout->captions, caption);
}

/* `scale` is the size of its letters against the usual. */
static void set_paragraph(const struct setter *setter, const char *text, struct caption caption,
                          double scale)
{
    struct layout *layout = setter->layout;
    scale = setter->is_text ? 1 : scale;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    lettering_wrap(text, (unsigned)((layout->width - 2) / scale), lines);
    for (unsigned i = 0; i < MIN(lines->len, MOST_PARAGRAPH_LINES); i++) {
        const double height = fmax(scale, 0.9);
        caption.y = layout->height + height / 2;
        add_caption(layout, caption, lines->pdata[i], 2 * layout->width);
        layout->height += height;
    }
}

/* Entries flow from left to right, and each line of them is centred. */
static void set_legend(const struct setter *setter)
{
    const struct chart *chart = setter->chart;
    struct layout *layout = setter->layout;
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    const bool has_series = *chart->legend_heading;
    g_autofree char *heading = g_strconcat(chart->legend_heading, ":", NULL);
    for (unsigned i = 0; has_series && i <= chart->legend->len; i++)
        g_ptr_array_add(words,
                        lettering_shorten(i ? chart->legend->pdata[i - 1] : heading,
                                          (unsigned)fmin(WIDEST_SERIES_NAME, layout->width - 8)));
    if (chart->has_outliers)
        g_ptr_array_add(words, g_strdup("outlier"));
    g_autofree double *widths = g_new(double, words->len);
    for (unsigned i = 0; i < words->len; i++)
        widths[i] = lettering_width(words->pdata[i]) + (has_series && !i ? 1 : SAMPLE_WIDTH + 2);
    for (unsigned start = 0, end; start < words->len; start = end) {
        double width = widths[start];
        for (end = start + 1; end < words->len && width + widths[end] <= layout->width; end++)
            width += widths[end];
        double x = floor((layout->width - width) / 2) + 1;
        const double y = layout->height + 0.5;
        for (unsigned i = start; i < end; i++) {
            const bool is_heading = has_series && !i;
            const bool is_outlier = chart->has_outliers && i + 1 == words->len;
            const struct sample sample = {is_outlier ? OUTLIER_SAMPLE : (int)i - 1, x + 2, y};
            if (!is_heading)
                g_array_append_val(layout->samples, sample);
            add_caption(layout,
                        (struct caption){NULL, x + (is_heading ? 0 : SAMPLE_WIDTH), y, AS_WORDS},
                        words->pdata[i], layout->width);
            x += widths[i];
        }
        layout->height += setter->is_text ? 1 : 1.2;
    }
}

/* Facets of one y stand side by side, to be compared. */
static unsigned count_columns(const struct chart *chart)
{
    const unsigned facets = chart->panels->len / chart->ys->len;
    const unsigned across = facets > 1 ? facets : chart->ys->len;
    return across == 4 || (chart->rows && across > 1) ? 2 : MIN(across, 3);
}

static double panel_height(const struct setter *setter, double width)
{
    const struct chart *chart = setter->chart;
    if (!chart->rows)
        return setter->is_text ? (chart->panels->len > 1 ? 12 : 16) : setter->columns > 1 ? 12 : 16;
    const double rows = chart->rows->levels->len;
    if (setter->is_text)
        return ceil(rows / chart->block) + 1;
    const double cell = width * CHARACTER_WIDTH / LINE_HEIGHT / chart->x->levels->len;
    return fmin(fmax(rows * fmin(cell, 2.5), CLAMP(rows * 1.2, 6, 14)), 28);
}

/* Makes the axes that run down, and returns the room that they need to the left. */
static double add_boxes(const struct setter *setter, double height, double *right_margin)
{
    const struct chart *chart = setter->chart;
    unsigned widest = 0;
    *right_margin = 3;
    for (unsigned i = 0; i < chart->panels->len; i++) {
        const struct panel *panel = chart->panels->pdata[i];
        const struct room room = {height, RUNS_DOWN, setter->is_text, false};
        struct panel_box box = {.y = axis_new(chart->rows ? chart->rows : panel->y, room)};
        if (chart->rows)
            box.colours =
                axis_new(panel->y, (struct room){height, RUNS_DOWN, setter->is_text, true});
        if (chart->rows && !setter->is_text)
            *right_margin = fmax(*right_margin, box.colours->widest + COLOUR_BAR_WIDTH + 3);
        widest = MAX(widest, box.y->widest);
        g_array_append_val(setter->layout->boxes, box);
    }
    return widest + (setter->is_text ? 2 : 5.5);
}

/* A terminal can't turn text, so the heading names what runs down. */
static char *heading_of(const struct setter *setter, const struct panel *panel,
                        const struct panel_box *box)
{
    if (!setter->is_text)
        return g_strdup(panel->heading);
    GString *heading = g_string_new(box->colours ? box->colours->label : box->y->label);
    if (box->colours && !box->has_numbers) {
        g_autofree char *low = axis_brief(box->colours, box->colours->low);
        g_autofree char *high = axis_brief(box->colours, box->colours->high);
        g_string_append_printf(heading, ", 0-9 for %s to %s", low, high);
    }
    if (box->colours)
        g_string_append_printf(heading, "; rows: %s", box->y->label);
    if (*panel->heading)
        g_string_append_printf(heading, "; %s", panel->heading);
    return g_string_free(heading, FALSE);
}

static void label_panel(const struct setter *setter, const struct panel *panel,
                        const struct panel_box *placed, double left_margin, double under)
{
    struct layout *layout = setter->layout;
    const struct box box = placed->box;
    const double middle = box.left + box.width / 2;
    g_autofree char *heading = heading_of(setter, panel, placed);
    if (*heading)
        add_caption(
            layout,
            (struct caption){NULL, middle, box.top - (setter->is_text ? 1 : 0.85), AS_HEADING},
            heading, box.width + 6);
    add_caption(layout, (struct caption){NULL, middle, box.top + box.height + under, AS_LABEL},
                placed->x->label, box.width + 6);
    if (setter->is_text)
        return;
    struct caption upright = {NULL, box.left - left_margin + 2, box.top + box.height / 2,
                              AS_UPRIGHT_LABEL};
    const double room = (box.height + 4) * LINE_HEIGHT / CHARACTER_WIDTH;
    add_caption(layout, upright, placed->y->label, room);
    if (placed->colours) {
        upright.x = box.left + box.width + COLOUR_BAR_WIDTH + placed->colours->widest;
        add_caption(layout, upright, placed->colours->label, room);
    }
}

static void set_panels(const struct setter *setter)
{
    const struct chart *chart = setter->chart;
    struct layout *layout = setter->layout;
    const double cell_width = floor(layout->width / setter->columns);
    const double height = panel_height(setter, cell_width - 24);
    double right_margin;
    const double left_margin = add_boxes(setter, height, &right_margin);
    const double width = fmax(cell_width - left_margin - right_margin, 8);
    const bool has_headings = *((const struct panel *)chart->panels->pdata[0])->heading;
    const double above = setter->is_text ? 1.5 : has_headings ? 1.85 : 0.7;
    for (unsigned i = 0; i < chart->panels->len; i++) {
        struct panel_box *box = &g_array_index(layout->boxes, struct panel_box, i);
        box->x = axis_new(chart->x, (struct room){width, RUNS_ACROSS, setter->is_text, false});
        box->box = (struct box){cell_width * (i % setter->columns) + left_margin,
                                layout->height + above, width, height};
        box->has_numbers =
            chart->rows
            && width * chart->block / chart->x->levels->len >= (setter->is_text ? 7 : 4.2)
            && height * chart->block / chart->rows->levels->len >= 0.9;
        const double under = setter->is_text      ? 2
                             : box->x->is_slanted ? 1.5 + box->x->widest / 3.2
                                                  : 2.2;
        label_panel(setter, chart->panels->pdata[i], box, left_margin, under);
        if ((i + 1) % setter->columns == 0 || i + 1 == chart->panels->len)
            layout->height += above + height + under + (setter->is_text ? 1.5 : 0.9);
    }
}

struct layout *layout_new(const struct chart *chart, const struct canvas *canvas)
{
    static const double widths[] = {76, 112, 138};
    const bool is_text = canvas->medium == MEDIUM_TEXT;
    const unsigned columns = MIN(count_columns(chart), is_text ? MAX(1, canvas->columns / 70)
                                                       : canvas->is_narrow ? 1
                                                                           : 3);
    struct layout *layout = g_new(struct layout, 1);
    *layout = (struct layout){is_text             ? canvas->columns
                              : canvas->is_narrow ? NARROW_WIDTH
                                                  : widths[columns - 1],
                              is_text ? 0 : 0.5, g_array_new(FALSE, FALSE, sizeof(struct caption)),
                              g_array_new(FALSE, FALSE, sizeof(struct sample)),
                              g_array_new(FALSE, FALSE, sizeof(struct panel_box))};
    g_array_set_clear_func(layout->captions, caption_clear);
    g_array_set_clear_func(layout->boxes, panel_box_clear);
    const struct setter setter = {layout, chart, is_text, columns};
    if (!canvas->is_bare) {
        set_paragraph(&setter, chart->title,
                      (struct caption){.x = layout->width / 2, .role = AS_TITLE}, 1.15);
        layout->height += is_text ? 0 : 0.4;
    }
    set_legend(&setter);
    set_panels(&setter);
    if (!canvas->is_bare) {
        g_autofree char *notes = chart_notes(chart);
        set_paragraph(&setter, notes, (struct caption){.x = 1, .role = AS_NOTE}, 0.75);
    }
    /* gnuplot 5.2 puts no label on a terminal's last line. */
    layout->height += is_text ? 1 : 0.4;
    return layout;
}
