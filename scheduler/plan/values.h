/* Values of a spec: `$name` filled in from parameters and vars, then read as a type. */
#ifndef SCHEDULER_PLAN_VALUES_H
#define SCHEDULER_PLAN_VALUES_H

#include "db/store/expression.h"
#include "db/store/value.h"
#include "scheduler/plan/document.h"
#include "scheduler/plan/mentions.h"

/* Each is an object of strings, and may be NULL; the first that has a name wins. */
struct bindings {
    struct scope scope;
    json_t *run;
    json_t *parameters;
    json_t *vars;
};

struct bindings bindings_of(json_t *run, json_t *parameters, json_t *vars);

/* Fills in `$name`, `${name}` and `${env:NAME}`; `$$` is a dollar sign. */
char *value_text(const struct node *node, const struct bindings *bindings, GError **error);

/* The name, where the node is nothing but `$name` or `${name}`; else NULL. */
char *value_lone_name(const struct node *node);

/* Counts a node with forest_count(), as if the vars that it names were filled in. */
bool value_count_written_out(struct forest *forest, const struct node *node, const json_t *vars,
                             GError **error);

/* Each leaves its result alone where `map` lacks the key. */
bool value_count_at(const struct node *map, const char *key, const struct bindings *bindings,
                    int64_t least, int64_t *count, GError **error);
bool value_flag_at(const struct node *map, const char *key, const struct bindings *bindings,
                   bool *flag, GError **error);
/* 2% gives 0.02. */
bool value_share_at(const struct node *map, const char *key, const struct bindings *bindings,
                    double *share, GError **error);
/* `none` gives 0. */
bool value_seconds_at(const struct node *map, const char *key, const struct bindings *bindings,
                      int64_t *seconds, GError **error);

bool value_read_seconds(const char *text, int64_t *seconds, GError **error);
bool value_read_count(const char *text, const char *key, int64_t least, int64_t *count,
                      GError **error);

/* An expression whose names are all keys of these objects; with NULL for `known`, any will do. */
struct expression *value_expression(const struct node *node, const struct bindings *known,
                                    GError **error);

#endif
