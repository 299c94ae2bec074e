/* Where a chart's parts go, in characters from the left and lines from the top. */
#ifndef DB_PLOT_LAYOUT_H
#define DB_PLOT_LAYOUT_H

#include "db/plot/axis.h"
#include "db/plot/chart.h"
#include "db/plot/medium.h"

/* In pixels, outside a terminal. Wide enough for DejaVu Sans, the usual stand-in for Arial. */
#define CHARACTER_WIDTH 7.4
#define LINE_HEIGHT 16.0

struct box {
    double left, top, width, height;
};

struct caption {
    char *text;
    double x, y; /* of its middle line */
    enum { AS_TITLE, AS_HEADING, AS_LABEL, AS_UPRIGHT_LABEL, AS_WORDS, AS_NOTE } role;
};

enum { OUTLIER_SAMPLE = -1 };

/* A series' marker in the legend. */
struct sample {
    int series;
    double x, y;
};

struct panel_box {
    struct box box;
    struct axis *x, *y;
    struct axis *colours; /* of a heatmap, whose `y` is its rows */
    bool has_numbers; /* its cells have room for them; else a terminal shows tenths of the range */
};

struct layout {
    double width, height;
    GArray *captions, *samples;
    GArray *boxes; /* of struct panel_box: one for each panel */
};

struct layout *layout_new(const struct chart *chart, const struct canvas *canvas);
void layout_free(struct layout *layout);
SCOPED_TYPE(layout)

#endif
