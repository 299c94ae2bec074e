/*
 * The general readers: each adds the rows in `text` to `rows`, or fails naming the line at fault.
 * The text is valid UTF-8 with LF line ends.
 */
#ifndef DB_READERS_FORMATS_H
#define DB_READERS_FORMATS_H

#include "db/store/regex.h"
#include "db/store/rows.h"
#include "db/store/value.h"

bool read_table(const char *text, struct rows *rows, GError **error);
bool read_json(const char *text, struct rows *rows, GError **error);
bool read_matches(struct regex *regex, const char *text, struct rows *rows, GError **error);

/* Added unless a group of that name has done so, as (?J) allows. NULL if it has no name. */
struct column *column_of_group(const struct regex *regex, unsigned group, struct rows *rows);

/* Of a table's line, and of a JSON value, which takes over ten times its size in memory. */
enum { LONGEST_TABLE_LINE = LONGEST_CELL, LARGEST_JSON_MIB = 16 };

bool fail_overlong_line(unsigned number, GError **error);

/* Whether it would be a number with a point for its comma. */
bool has_decimal_comma(const char *cell);

/* Walks through the JSON objects, and arrays of them, that start lines of a text. */
struct json_finder {
    const char *at;
    const char *end;
    unsigned line;       /* of `at` */
    unsigned value_line; /* where the value found last begins */
};
struct json_finder json_finder_of(const char *text);
/* NULL at the end, or with an error. */
json_t *json_find_next(struct json_finder *finder, GError **error);

/* A JSON value that is no container as a cell; NULL for null. */
char *json_cell(const json_t *value);

#endif
