/*
 * The statistics of one sweep: a row for each point, key and metric, in the export's order.
 *
 * One run is one sample: its rows with the same keys are averaged first. The store is read once,
 * and only one point is held in memory.
 */
#ifndef DB_ANALYSIS_SUMMARY_H
#define DB_ANALYSIS_SUMMARY_H

#include "db/analysis/statistics.h"
#include "db/store/better.h"
#include "db/store/scan.h"
#include "db/store/selection.h"

struct metric {
    const char *name;
    const char *unit; /* or NULL */
    enum better better;
    /* Of the cells read so far. A column of text has no numbers, and so gives no rows. */
    size_t numbers;
    size_t others; /* such as `nan`; they are left out */
};

/* A column that tells rows apart: a parameter or a key. */
struct label {
    const char *name;
    const char *unit; /* or NULL */
    bool is_key;
};

/* What one run gave. */
struct measurement {
    double value;
    int64_t run;
    unsigned repeat;
    unsigned batch;
};

struct summary_row {
    int64_t point;             /* its position in the grid */
    const struct cell *labels; /* one for each of the summary's */
    const struct metric *metric;
    struct statistics statistics;
    const struct measurement *measurements; /* statistics.n of them, by repeat and batch */
};

struct summary {
    char *experiment;
    struct label *labels; /* the parameters, then the keys */
    unsigned label_count;
    struct metric *metrics; /* `run_seconds` where the experiment has no others */
    unsigned metric_count;
    bool has_averaged; /* so far, some run had several rows with the same keys */
    struct summary_reader *reader;
};

void summary_free(struct summary *summary);
SCOPED_TYPE(summary)

/*
 * NULL at the end or after a failure. The row and its arrays are borrowed until the next call; its
 * metric and the texts of its labels last as long as the summary.
 */
const struct summary_row *summary_next(struct summary *summary);
/* To be asked after the last row. */
bool summary_ok(const struct summary *summary, GError **error);

/* Adds a sentence for each thing that a reader of its rows should know, after the last row. */
void summary_add_notes(const struct summary *summary, GPtrArray *notes);

/*
 * A summary of each of the selection's sweeps; the selection must outlive them. `metrics` names
 * those wanted, or is NULL for all. Fails for one that no sweep has.
 */
GPtrArray *summary_list_new(struct store *store, const struct selection *selection,
                            char *const *metrics, GError **error);

#endif
