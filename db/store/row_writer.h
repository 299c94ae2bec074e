/* Inserting the rows of one sweep's attempts, which mostly have the same columns as the last. */
#ifndef DB_STORE_ROW_WRITER_H
#define DB_STORE_ROW_WRITER_H

#include "db/store/rows.h"
#include "db/store/store.h"

struct row_writer;

/* It must not outlive the transaction, nor a call of results_declare() for its sweep. */
struct row_writer *row_writer_new(struct store *store, int64_t sweep);
void row_writer_free(struct row_writer *writer);

/* False, with nothing written, if the experiment would get more columns than SQLite allows. */
bool row_writer_insert(struct row_writer *writer, int64_t attempt, json_t *parameters,
                       const struct rows *rows);

#endif
