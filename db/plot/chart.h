/* A plot worked out: its panels, series and marks, and what a reader must be told of them. */
#ifndef DB_PLOT_CHART_H
#define DB_PLOT_CHART_H

#include "db/plot/scales.h"

struct mark {
    double x, y;      /* in a heatmap, y is the colour */
    double low, high; /* the interval; NAN without one */
    double row;       /* in a heatmap */
};

/* One series in one panel. */
struct trace {
    GArray *marks, *outliers; /* by rising x */
};

struct panel {
    char *heading; /* may be empty */
    struct scale *y;
    GPtrArray *traces; /* one for each name of the legend */
};

struct chart {
    enum plot_kind kind;
    char *title;
    GPtrArray *notes; /* sentences */
    struct scale *x, *rows;
    GPtrArray *ys;
    GPtrArray *panels; /* for each y, each facet */
    char *legend_heading;
    GPtrArray *legend; /* a single empty name where there is but one series */
    unsigned block;    /* a heatmap's mark covers so many cells each way */
    bool has_outliers;
};

/* The most that a medium should be given. */
struct detail {
    unsigned marks;
    unsigned cells; /* along a heatmap's side */
};

/* Takes rows out of the frame, which has been read for this plot and has some. */
struct chart *chart_new(struct frame *frame, const struct plot *plot, const char *experiment,
                        struct detail detail, GError **error);
void chart_free(struct chart *chart);
SCOPED_TYPE(chart)

void chart_note(struct chart *chart, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* All of them, as one paragraph. */
char *chart_notes(const struct chart *chart);

static inline struct mark *mark_at(const GArray *marks, unsigned index)
{
    return &g_array_index(marks, struct mark, index);
}

#endif
