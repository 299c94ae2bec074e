/* The tables that hold rows, one for each experiment, and their `results_` views. */
#ifndef DB_STORE_RESULTS_H
#define DB_STORE_RESULTS_H

#include "db/store/rows.h"
#include "db/store/store.h"

/* The id of an experiment; its table is made if it is new. */
int64_t results_experiment(struct store *store, const char *name);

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
};
enum { RUN_COLUMN_COUNT = 7 };
extern const struct run_column run_columns[RUN_COLUMN_COUNT];

/* Joins `sweep` and `attempt` to what else run_columns need. */
#define RUN_COLUMN_JOINS                                                                           \
    " CROSS JOIN tag ON tag.id = sweep.tag CROSS JOIN worker ON worker.id = attempt.worker"        \
    " CROSS JOIN job ON job.id = worker.job"

#endif
