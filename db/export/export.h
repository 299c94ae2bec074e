/* Results and the answers to queries, written to a sink. */
#ifndef DB_EXPORT_EXPORT_H
#define DB_EXPORT_EXPORT_H

#include "db/export/sink.h"
#include "db/store/selection.h"

/* One table for all of the selection's sweeps, with the union of their columns. */
bool export_results(struct store *store, const struct selection *selection, unsigned which_rows,
                    struct sink *sink, GError **error);

/* `sql` is the user's: one statement that only reads. */
bool export_query(struct store *store, const char *sql, struct sink *sink, GError **error);

#endif
