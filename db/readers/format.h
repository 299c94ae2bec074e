/*
 * A format file, ready to read output. Its definition is the file as JSON (see docs/formats.md),
 * with booleans for flags and an array wherever a list may stand.
 */
#ifndef DB_READERS_FORMAT_H
#define DB_READERS_FORMAT_H

#include "db/store/rows.h"

struct format;

/* The keys of a definition, and of a column, under which each text is a regex. NULL-terminated. */
extern const char *const format_regex_keys[];
extern const char *const column_regex_keys[];

struct format *format_new(json_t *definition, GError **error);
void format_free(struct format *format);
SCOPED_TYPE(format)

/*
 * As for the readers in general.h. Where the rows are read, but the output says that they are
 * wrong, `*rejection` becomes a new text with the line and the cause.
 */
bool format_read(const struct format *format, const char *text, struct rows *rows, char **rejection,
                 GError **error);

/* Adds the columns of numbers that every output of the format has. */
void format_declare(const struct format *format, struct rows *rows);

#endif
