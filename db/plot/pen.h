/* The script so far, how its medium measures, and how each series looks in it. */
#ifndef DB_PLOT_PEN_H
#define DB_PLOT_PEN_H

#include "db/plot/layout.h"

struct pen {
    GString *script;
    const struct canvas *canvas;
    double width, height; /* of the picture, in characters and lines */
    double left, top;     /* of the chart at hand */
    double point_size;    /* gnuplot's, for a marker of the usual size */
};

#define WRITE(pen, ...) g_string_append_printf((pen)->script, __VA_ARGS__)

static inline bool pen_is_text(const struct pen *pen)
{
    return pen->canvas->medium == MEDIUM_TEXT;
}

/* `transparency` is two hexadecimal digits, or empty. */
void pen_colour(const struct pen *pen, int series, const char *transparency);
/* The same, as the colour of a line or a marker. */
void pen_line_colour(const struct pen *pen, int series, const char *transparency);
/* Writes the letter that is a series' marker in a terminal. */
void pen_letter(const struct pen *pen, int series);
/* Writes a series' marker; `size` is against the usual. */
void pen_shape(const struct pen *pen, const struct chart *chart, int series, double size);
/* The same with its colour. */
void pen_marker(const struct pen *pen, const struct chart *chart, int series, double size);
/* Writes the colour and dashes of a series' line. */
void pen_line(const struct pen *pen, int series);

/* Whether each series has a colour of its own. */
bool colours_suffice(const struct chart *chart);

#endif
