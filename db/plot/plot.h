/*
 * What to draw: one item of the spec's `plots`, or the command line's. Its stored form is
 *   {"x", "y": [...], "by": [...], "facet": [...], "over": [...], "where", "kind", "log", "title",
 *    "labels": {NAME: TEXT}, "symmetric", "origin", "is_shared", "is_checked"}
 * A shared one serves several experiments, and so only those that have its columns.
 */
#ifndef DB_PLOT_PLOT_H
#define DB_PLOT_PLOT_H

#include "db/store/json.h"
#include "templates/scoped.h"

#include <stdbool.h>

enum plot_kind { KIND_LINE, KIND_SCATTER, KIND_BAR, KIND_HEATMAP, KIND_AS_FITS };
/* LOG_X and LOG_Y are also the bits of LOG_XY. */
enum plot_log { LOG_NONE, LOG_X, LOG_Y, LOG_XY, LOG_AS_FITS };

/* In the order of those enums, and NULL-terminated. */
extern const char *const plot_kind_names[];
extern const char *const plot_log_names[];

#define HEATMAP_ADVICE                                                                             \
    "a heatmap takes x for its columns, one by for its rows, and y for its colour"

struct plot {
    json_t *stored;               /* owns the texts that came with it */
    const char *x;                /* a column or an expression; NULL until it is chosen */
    GPtrArray *y;                 /* the same; each gets panels of its own */
    GPtrArray *by, *facet, *over; /* columns: for series, for panels, and to pool */
    const char *where, *title;    /* may be NULL */
    const char *origin;           /* "file:line:column: ", or empty */
    enum plot_kind kind;
    enum plot_log log;
    bool is_symmetric;
    bool is_checked; /* its names are ones that the experiment can have */
};

struct plot *plot_new(json_t *stored);
void plot_free(struct plot *plot);
SCOPED_TYPE(plot)

/* Whether one of its lists holds the name. */
bool plot_lists(const GPtrArray *names, const char *name);

#endif
