/* A sweep's stored rows, in the export's order and with its columns, as they were printed. */
#ifndef DB_STORE_SCAN_H
#define DB_STORE_SCAN_H

#include "db/store/expression.h"
#include "db/store/spelling.h"
#include "db/store/store.h"

/* With SCAN_FAILED or SCAN_REPLACED there are two more columns, run_state and run_cause. */
enum scan_rows {
    SCAN_CURRENT = 1,  /* of done runs that the spec names */
    SCAN_FAILED = 2,   /* of runs that a check failed */
    SCAN_REPLACED = 4, /* replaced, or no longer named by the spec */
};

/* The groups of an export's columns, in their order. */
enum section {
    SECTION_EXPERIMENT,
    SECTION_PARAMETERS,
    SECTION_REPEAT,
    SECTION_RESULTS,
    SECTION_RUN
};

struct cell {
    const char *text; /* NULL where it is empty */
    bool is_number;
};

/* The column of a statement's current row; a BLOB is a number as it was spelt. */
struct cell cell_from_statement(sqlite3_stmt *statement, int column, struct spelling *room);

struct run_place {
    int64_t position; /* of its point in the grid */
    unsigned repeat, batch;
};

struct scan;

/* `vars` are names for expressions, beside the columns. */
struct scan *scan_new(struct store *store, int64_t sweep, unsigned which_rows, json_t *vars);
/* The rows of SCAN_CURRENT with only their parameters and results, which is much quicker. */
struct scan *scan_new_lean(struct store *store, int64_t sweep);
void scan_free(struct scan *scan);
SCOPED_TYPE(scan)

unsigned scan_width(const struct scan *scan);
const char *scan_name(const struct scan *scan, unsigned column);
enum section scan_section(const struct scan *scan, unsigned column);

bool scan_next(struct scan *scan);
/* These are of the current row. */
struct cell scan_cell(const struct scan *scan, unsigned column);
double scan_number(const struct scan *scan, unsigned column); /* NAN where it is none */
struct run_place scan_place(const struct scan *scan);
int64_t scan_run(const struct scan *scan);
const struct scope *scan_scope(const struct scan *scan);

#endif
