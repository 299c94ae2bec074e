/* The keys that find and describe columns, which a spec and a format file share. */
#ifndef SCHEDULER_PLAN_COLUMN_KEYS_H
#define SCHEDULER_PLAN_COLUMN_KEYS_H

#include "db/store/regex.h"
#include "scheduler/plan/values.h"

struct regex *regex_from_node(const struct node *node, GError **error);

/* Fails with "OWNER needs one ( ) around CONTENT" unless the node is such a regex. */
bool check_one_group(const struct node *node, const char *owner, const char *content,
                     GError **error);

/* Fails unless the node's text is a key of `columns`. */
bool check_column_name(const struct node *node, json_t *columns, GError **error);

/* Copies the key as a boolean, if the map has it. */
bool put_flag(const struct node *map, const char *key, const struct bindings *vars, json_t *stored,
              GError **error);

/* Copies those of `unit`, `better` and `metric` that the map has. */
bool put_description(const struct node *map, const struct bindings *vars, json_t *description,
                     GError **error);
/* Only `better`. */
bool put_direction(const struct node *map, json_t *description, GError **error);

/* A new array, from a list or a single value. */
json_t *texts_from_node(const struct node *node);

#endif
