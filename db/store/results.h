/* The tables that hold rows, one for each experiment, and their `results_` views. */
#ifndef DB_STORE_RESULTS_H
#define DB_STORE_RESULTS_H

#include "db/store/rows.h"
#include "db/store/store.h"

/* The id of an experiment; its table is made if it is new. */
int64_t results_experiment(struct store *store, const char *name);
int64_t results_experiment_of(struct store *store, int64_t sweep);

/*
 * Says which parameters (the keys of an object) a sweep has now. With `declared`, those become its
 * only result columns, until rows bring more.
 */
void results_declare(struct store *store, int64_t sweep, json_t *parameters,
                     const struct rows *declared);

/*
 * Gives the sweep the columns that it lacks for these. Returns the target of an INSERT, as
 * "TABLE (attempt, number, PARAMETER..., RESULT...)"; or NULL if they would be too many for SQLite.
 */
char *results_make_room(struct store *store, int64_t sweep, json_t *parameters,
                        const struct rows *rows);

void results_delete(struct store *store, int64_t sweep, int64_t attempt);

/* The columns that follow the results in a view or an export. */
struct run_column {
    const char *name;
    const char *sql;
    /* A worker's are alike for all its runs of a sweep. A time's `sql` gives whole seconds. */
    enum run_column_kind { OF_ATTEMPT, TIME_OF_ATTEMPT, OF_WORKER } kind;
    enum better better;
};
enum { RUN_COLUMN_COUNT = 7 };
extern const struct run_column run_columns[RUN_COLUMN_COUNT];

/* Joins `sweep` and `worker` to what else a worker's columns need. */
#define WORKER_COLUMN_JOINS                                                                        \
    " CROSS JOIN tag ON tag.id = sweep.tag CROSS JOIN job ON job.id = worker.job"

#endif
