/*
 * The readers that need no format file. Each adds the rows in `text` to `rows`, or fails naming the
 * line at fault. The text is valid UTF-8 with LF line ends.
 */
#ifndef DB_READERS_GENERAL_H
#define DB_READERS_GENERAL_H

#include "db/store/regex.h"
#include "db/store/rows.h"

bool read_table(const char *text, struct rows *rows, GError **error);
bool read_json(const char *text, struct rows *rows, GError **error);
bool read_matches(struct regex *regex, const char *text, struct rows *rows, GError **error);

/* Added unless a group of that name has done so, as (?J) allows. NULL if it has no name. */
struct column *column_of_group(const struct regex *regex, unsigned group, struct rows *rows);

#endif
