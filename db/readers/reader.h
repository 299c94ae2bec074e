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

#include "db/store/rows.h"
#include "db/store/value.h"

/* The formats that need no format file, NULL-terminated. */
extern const char *const general_format_names[];

/* The names of a run that derive and check may use beside its parameters, NULL-terminated. */
extern const char *const run_fact_names[];

struct reader;

struct reader *reader_new(json_t *reading, GError **error);
void reader_free(struct reader *reader);
SCOPED_TYPE(reader)

/* Without `derive` and `check`, nothing asks for the facts of a run. */
bool reader_has_expressions(const struct reader *reader);

/* Stands for the monitor's standard output, wherever a `from` could. */
#define SOURCE_MONITOR "the monitor's output"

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

enum verdict {
    VERDICT_GOOD,
    VERDICT_UNREADABLE, /* another attempt may do better */
    VERDICT_MISNAMED,   /* the reading names a column that the output lacks */
    VERDICT_PAST_LIMIT, /* so would the output of another attempt be */
    VERDICT_REJECTED,   /* a check is false, or the output reports a failure */
};

struct finding {
    enum verdict verdict;
    struct rows *rows; /* where the verdict is good or rejected */
    char *cause;       /* the same for all runs that fail alike */
    char *detail;
};

/* Gives the finding a verdict other than good, and returns false. */
bool conclude(struct finding *finding, enum verdict verdict, const char *detail, const char *cause,
              ...) G_GNUC_PRINTF(4, 5);

struct finding *reader_read(struct reader *reader, const struct evidence *evidence);
void finding_free(struct finding *finding);
SCOPED_TYPE(finding)

#endif
