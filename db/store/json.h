/* Shorthands for jansson. */
#ifndef DB_STORE_JSON_H
#define DB_STORE_JSON_H

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* JSON on one line, with keys in their order of insertion. */
char *json_text(const json_t *json);
/* The same with the keys sorted. */
char *json_sorted_text(const json_t *json);
/* A copy of a string's own text; for anything else, json_text(). */
char *json_plain_text(const json_t *json);

/* A member of a JSON object; NULL or 0 where it is missing. */
const char *json_text_at(const json_t *object, const char *key);
int64_t json_integer_at(const json_t *object, const char *key);

/* Sets a member, unless the value is NULL or 0. */
void json_put_text(json_t *object, const char *key, const char *text);
void json_put_integer(json_t *object, const char *key, int64_t integer);
/* Sets a member to the number as a string, even if it is 0. */
void json_put_digits(json_t *object, const char *key, int64_t number);

/* The keys of a JSON object, added to `names` as borrowed strings. */
void json_list_keys(json_t *object, GPtrArray *names);
/* The same as a new array, which ends with NULL. */
const char **json_key_names(json_t *object);

#endif
