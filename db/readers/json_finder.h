/* The JSON in an output that holds other lines too. */
#ifndef DB_READERS_JSON_FINDER_H
#define DB_READERS_JSON_FINDER_H

#include "db/store/json.h"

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
