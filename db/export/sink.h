/* Writes a table as CSV, TSV, JSON or JSON Lines, a row at a time. */
#ifndef DB_EXPORT_SINK_H
#define DB_EXPORT_SINK_H

#include "db/store/scan.h"

#include <stdio.h>

enum sink_format { SINK_CSV, SINK_TSV, SINK_JSON, SINK_JSONL };

/* In the order of the enum, NULL-terminated. They are also the files' endings. */
extern const char *const sink_format_names[];

struct sink {
    FILE *file; /* the caller checks it for write errors */
    enum sink_format format;
    bool is_raw; /* leave text that a spreadsheet would run as it is */
    const GPtrArray *names;
    size_t rows;
};

/* `names` is borrowed until sink_end(). */
void sink_begin(struct sink *sink, const GPtrArray *names);
void sink_row(struct sink *sink, const struct cell *cells);
void sink_end(struct sink *sink);

#endif
