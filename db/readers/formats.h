/*
 * The general readers: each adds the rows in `text` to `rows`, or fails naming the line at fault.
 * The text is valid UTF-8 with LF line ends, and may be changed.
 */
#ifndef DB_READERS_FORMATS_H
#define DB_READERS_FORMATS_H

#include "db/store/regex.h"
#include "db/store/rows.h"

bool read_table(char *text, struct rows *rows, GError **error);
bool read_json(char *text, struct rows *rows, GError **error);
bool read_matches(struct regex *regex, const char *text, struct rows *rows, GError **error);

#endif
