/* The rows of one sweep that a plot is about, in memory and by column. */
#ifndef DB_PLOT_FRAME_H
#define DB_PLOT_FRAME_H

#include "db/plot/plot.h"
#include "db/store/better.h"
#include "db/store/selection.h"

/* A column of the export, or an expression over them. */
struct variable {
    char *name;
    char *unit; /* may be NULL */
    bool is_parameter, is_key, is_metric, is_computed;
    enum better better;
};

struct level {
    const char *text; /* empty for an empty cell */
    double number;    /* NAN for text */
    unsigned first;   /* its place in the order of appearance */
};

/* A variable that tells rows apart. */
struct factor {
    const struct variable *variable;
    GArray *levels; /* numbers rise; texts are in the grid's order */
    GArray *codes;  /* of unsigned: each row's level */
    bool is_numeric;
};

struct measure {
    const struct variable *variable;
    GArray *values; /* of double; NAN where a row has no number */
};

struct frame {
    struct store *store;
    const struct selection *selection;
    int64_t sweep;
    GPtrArray *variables;
    GPtrArray *factors; /* every parameter and key, and those added */
    GPtrArray *measures;
    GArray *runs; /* of int64_t: each row's; those of a run are together */
    GStringChunk *texts;
};

/* It has no rows until frame_read(). It borrows the store and the selection. */
struct frame *frame_new(struct store *store, const struct selection *selection, int64_t sweep);
void frame_free(struct frame *frame);
SCOPED_TYPE(frame)

/* NULL if it has no such column. */
const struct variable *frame_variable(const struct frame *frame, const char *name);
/* NULL if it was not added. */
struct factor *frame_factor(const struct frame *frame, const char *name);

/* Adds what the plot names, and checks the names. */
bool frame_add_plot(struct frame *frame, const struct plot *plot, GError **error);
void frame_add_measure(struct frame *frame, const struct variable *variable);

/* Reads the rows that meet the selection's condition and `where`, which may be NULL. */
bool frame_read(struct frame *frame, const char *where, GError **error);

/* Keeps the rows whose flag is set, and the levels that those have. */
void frame_narrow(struct frame *frame, const bool *keeps);

/* Gives both the levels of either, in natural order, and each row's lesser level to the first. */
void frame_pair_up(struct factor *first, struct factor *second);

static inline const struct level *factor_level(const struct factor *factor, unsigned index)
{
    return &g_array_index(factor->levels, struct level, index);
}

static inline unsigned factor_code(const struct factor *factor, unsigned row)
{
    return g_array_index(factor->codes, unsigned, row);
}

static inline bool variable_is_dimension(const struct variable *variable)
{
    return variable->is_parameter || variable->is_key;
}

#endif
