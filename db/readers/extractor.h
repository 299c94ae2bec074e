/* `parse` and `metrics`, of the run or of its monitor: from outputs to rows. */
#ifndef DB_READERS_EXTRACTOR_H
#define DB_READERS_EXTRACTOR_H

#include "db/readers/finding.h"

/* The formats that need no format file, NULL-terminated. */
extern const char *const general_format_names[];

/* Stands for the monitor's standard output, wherever a `from` could. */
#define SOURCE_MONITOR "the monitor's output"

struct extractor;

/* `part` is a reading, or its "monitor". */
struct extractor *extractor_new(json_t *part, GError **error);
void extractor_free(struct extractor *extractor);
SCOPED_TYPE(extractor)

/* One attempt's outputs, and what has come of them so far. */
struct extraction {
    GHashTable *outputs;
    struct finding *finding;
};

/* Both fill in the finding where they fail. Without `parse`, there is one row. */
bool extractor_parse(const struct extractor *extractor, const struct extraction *extraction,
                     struct rows *rows);
bool extractor_add_metrics(const struct extractor *extractor, const struct extraction *extraction,
                           struct rows *rows);

/* Adds, without cells, the columns of a regex and of the metrics. */
void extractor_declare(const struct extractor *extractor, struct rows *rows);
/* The same for a format file's columns of numbers. */
void extractor_declare_format(const struct extractor *extractor, struct rows *rows);

/* Whether `parse` could yield a column of this name that is not declared. */
bool extractor_may_add(const struct extractor *extractor, const char *name);

#endif
