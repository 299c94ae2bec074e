#include "scheduler/report/gallery.h"

#include "templates/diagnostic.h"

/* A mark takes about 150 bytes of SVG, and base64 adds a third. */
enum { BYTES_PER_MARK = 200, BYTES_PER_FRAME = 20000, FEWEST_MARKS = 200, MOST_MARKS = 6000 };
/* The narrow copy, for phones, is worth no more than this. */
enum { LARGEST_NARROW_COPY = 300000 };

static size_t encoded_size(const struct drawing *drawing)
{
    return (drawing->picture->len + 2) / 3 * 4;
}

static void add_address(struct chapter *chapter, const struct drawing *drawing)
{
    g_autofree char *encoded =
        g_base64_encode((const guchar *)drawing->picture->str, drawing->picture->len);
    g_string_append(g_string_append(chapter->html, "data:image/svg+xml;base64,"), encoded);
}

static void add_picture(struct chapter *chapter, const struct drawing *wide,
                        const struct drawing *narrow)
{
    const char *title = chapter_brief(chapter, wide->title);
    chapter_add(chapter, "<figure><figcaption>%s</figcaption><picture class=\"%s\">", title,
                narrow ? "fitting" : "scrolling");
    if (narrow) {
        chapter_add(chapter, "<source media=\"screen and (max-width: 600px)\" srcset=\"");
        add_address(chapter, narrow);
        chapter_add(chapter, "\">");
    }
    chapter_add(chapter, "<img alt=\"Plot: %s\" src=\"", title);
    add_address(chapter, wide);
    chapter_add(chapter, "\"></picture>\n<p class=\"note\">%s</p></figure>\n",
                chapter_clip(chapter, wide->notes, 2000));
}

static bool add_figure(struct chapter *chapter, const struct figure *figure, GError **error)
{
    const size_t room = chapter_room(chapter);
    struct canvas canvas = {.medium = MEDIUM_SVG, .is_bare = true};
    size_t marks =
        CLAMP((room - MIN(room, BYTES_PER_FRAME)) / BYTES_PER_MARK, FEWEST_MARKS, MOST_MARKS);
    /* Marks with intervals take more than was reckoned, so there is a second try. */
    for (int tries = 0; tries < 2 && room > BYTES_PER_FRAME; tries++, marks /= 4) {
        canvas.most_marks = (unsigned)marks;
        SCOPED(chart) chart = figure_chart(figure, &canvas, error);
        SCOPED(drawing) wide = chart ? chart_draw(chart, &canvas, error) : NULL;
        if (!wide)
            return false;
        const size_t size = encoded_size(wide);
        if (size > room)
            continue;
        canvas.is_narrow = size < LARGEST_NARROW_COPY && size < room / 3;
        SCOPED(drawing) narrow = canvas.is_narrow ? chart_draw(chart, &canvas, NULL) : NULL;
        const size_t start = chapter->html->len;
        add_picture(chapter, wide, narrow);
        if (chapter_keep(chapter, start))
            return true;
        break;
    }
    return input_fail(error,
                      "plot '%s' is left out, to keep the page under 5 MB; 'campaign plot' "
                      "draws it",
                      figure->name);
}

static void excuse(struct gallery *gallery, struct chapter *chapter, const GError *fault)
{
    gallery->lacks_gnuplot = g_error_matches(fault, GNUPLOT_ERROR, GNUPLOT_MISSING);
    const size_t start = chapter->html->len;
    chapter_add(chapter, "<p class=\"cut\">%s</p>\n", chapter_clip(chapter, fault->message, 500));
    chapter_keep(chapter, start);
    if (fault->domain != FIGURE_EMPTY)
        g_ptr_array_add(gallery->draft->request->warnings, g_strdup(fault->message));
}

static GPtrArray *figures_of(const struct gallery *gallery, int64_t sweep)
{
    GPtrArray *own = g_ptr_array_new();
    for (unsigned i = 0; i < gallery->figures->len; i++)
        if (((const struct figure *)gallery->figures->pdata[i])->sweep == sweep)
            g_ptr_array_add(own, gallery->figures->pdata[i]);
    return own;
}

GPtrArray *gallery_subjects(const struct gallery *gallery, int64_t sweep)
{
    g_autoptr(GPtrArray) own = figures_of(gallery, sweep);
    const json_t *y =
        own->len ? json_object_get(((const struct figure *)own->pdata[0])->plot, "y") : NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(y); i++) {
        const char *text = json_string_value(json_array_get(y, i));
        g_ptr_array_add(names, g_strdup(text));
        for (size_t length; *text; text += MAX(length, 1))
            if ((length = name_length(text)))
                g_ptr_array_add(names, g_strndup(text, length));
    }
    return names;
}

bool gallery_add(struct gallery *gallery, struct chapter *chapter, int64_t sweep, GError **error)
{
    g_autoptr(GPtrArray) own = figures_of(gallery, sweep);
    /* A third is for the tables. */
    const size_t limit = chapter->limit;
    const size_t end = limit - chapter_room(chapter) / 3;
    chapter_add(chapter, "<div class=\"figures\">\n");
    for (unsigned i = 0; i < own->len && !gallery->lacks_gnuplot; i++) {
        g_autoptr(GError) fault = NULL;
        chapter_share_up_to(chapter, end, own->len - i);
        add_figure(chapter, own->pdata[i], &fault);
        chapter->limit = limit;
        if (fault)
            excuse(gallery, chapter, fault);
    }
    chapter_add(chapter, "</div>\n");
    return store_ok(gallery->draft->store, error);
}
