/*
 * From an attempt's output to its rows: parse, metrics, monitor, derive, columns, check.
 *
 * A reading is the stored JSON form of those keys of an experiment:
 *   {"parse": {"format" or "regex", "from", "keys": [...], "definition": see format.h},
 *    "metrics": {NAME: {"regex", "from", "unit", "better", "optional"}},
 *    "derive": {NAME: EXPRESSION}, "check": [EXPRESSION...], "vars": {NAME: VALUE},
 *    "monitor": {"parse", "metrics"}, "columns": {NAME: {"unit", "better", "metric"}}}
 */
#ifndef DB_READERS_READER_H
#define DB_READERS_READER_H

#include "db/readers/extractor.h"

/* The names of a run that derive and check may use beside its parameters, NULL-terminated. */
extern const char *const run_fact_names[];

struct reader;

struct reader *reader_new(json_t *reading, GError **error);
void reader_free(struct reader *reader);
SCOPED_TYPE(reader)

/* Without `derive` and `check`, nothing asks for the facts of a run. */
bool reader_has_expressions(const struct reader *reader);

/* Each `from` of a reading once, and SOURCE_MONITOR if it is read, as the keys of a new object. */
json_t *reading_sources(json_t *reading);

/* No rows, but the columns that are known before there is output. */
struct rows *reader_declared_columns(const struct reader *reader, json_t *parameters);

/* What one attempt offers. */
struct evidence {
    GHashTable *outputs; /* `from` -> text; one that the run did not write is absent */
    json_t *parameters;
    json_t *facts; /* values for run_fact_names */
};

struct finding *reader_read(struct reader *reader, const struct evidence *evidence);

#endif
