/* Two tags, or two values of a parameter, set against each other at each point, key and metric. */
#ifndef DB_ANALYSIS_COMPARISON_H
#define DB_ANALYSIS_COMPARISON_H

#include "db/analysis/change.h"
#include "db/analysis/provenance.h"
#include "db/analysis/summary.h"

struct comparison_request {
    struct selector selector; /* its tag counts only with `by` */
    const char *by;           /* a parameter or a key; NULL where the sides are tags */
    const char *sides[2];     /* A and B */
    char *const *metrics;     /* NULL for all */
    double within;            /* see change_of(); usually USUAL_WITHIN */
};

struct comparison_row {
    struct cell *labels; /* one for each of its table's; empty where the sides differ in it */
    struct metric metric;
    struct change change;
    /* The rest is what the change is worked out from. */
    GArray *measurements[2];
    bool is_paired;  /* they go together in their order */
    size_t unpaired; /* those that were left out for want of a partner */
};

/* One experiment's part. */
struct comparison_table {
    const char *experiment;
    GArray *labels;      /* of struct label */
    GArray *rows;        /* of struct comparison_row: A's in their order, then those of B alone */
    GArray *disparities; /* of struct disparity, between the runs of rows that have both sides */
};

struct comparison {
    GPtrArray *tables;      /* those that have rows */
    size_t matched;         /* rows that have both sides */
    size_t counts[RULINGS]; /* of rows */
    GPtrArray *notes;       /* sentences that a reader should see */
    /* They own the texts. With `by`, each has only a first. */
    struct selection *selections[2];
    GPtrArray *summaries[2];
};

struct comparison *comparison_new(struct store *store, const struct comparison_request *request,
                                  GError **error);
void comparison_free(struct comparison *comparison);
SCOPED_TYPE(comparison)

/* "2 worse, 7 same, 1 unsure; about 12 repeats would settle what is unsure" */
char *comparison_outcome(const struct comparison *comparison);

static inline const struct label *comparison_labels(const struct comparison_table *table)
{
    return (const struct label *)table->labels->data;
}

static inline struct comparison_row *comparison_row_at(const struct comparison_table *table,
                                                       unsigned index)
{
    return &g_array_index(table->rows, struct comparison_row, index);
}

#endif
