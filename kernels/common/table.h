/* A kernel's output: "# name: value" lines, then one tab-separated table. */
#ifndef KERNELS_COMMON_TABLE_H
#define KERNELS_COMMON_TABLE_H

#include "kernels/common/options.h"
#include "kernels/common/world.h"

/* What a reader needs to know about the columns. Lists are separated by spaces. */
struct table_layout {
    const char *keys;   /* The columns that tell rows apart. */
    const char *units;  /* column=unit */
    const char *better; /* column=lower or column=higher */
    const char *header; /* Separated by tabs. */
};

struct table;

/* Every rank opens a table and adds its own rows. The world is borrowed until table_finish. */
struct table *table_open(const struct world *world, const struct option_row *settings,
                         const struct table_layout *layout);

/* The format separates the cells with tabs, and has no line end. */
void table_add_row(struct table *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Rank 0 writes all rows, in rank order, in one piece. Collective. Frees the table. */
void table_finish(struct table *table);

#endif
