/* A panel's data, and the command that plots them. */
#ifndef DB_PLOT_MARKS_H
#define DB_PLOT_MARKS_H

#include "db/plot/pen.h"

void marks_plot(const struct pen *pen, const struct chart *chart, const struct panel *panel,
                const struct panel_box *box);

#endif
