/* Which keys a spec, a config file and a format file may have, and the shape of each value. */
#ifndef SCHEDULER_PLAN_SCHEMA_H
#define SCHEDULER_PLAN_SCHEMA_H

#include "scheduler/plan/document.h"

#include <jansson.h>

/* Checks every profile too, chosen or not. */
bool schema_check_spec(const struct node *root, GError **error);
bool schema_check_config(const struct node *root, GError **error);
bool schema_check_range(const struct node *range, GError **error);
bool schema_check_judge(const struct node *judge, GError **error);
bool schema_check_plot(const struct node *plot, GError **error);
bool schema_check_format(const struct node *root, GError **error);

/* Whether `name`, written at `place`, can be the environment variable of a parameter or var. */
bool schema_check_name(const char *name, struct place place, GError **error);

/* A JSON Schema of a spec, for editors. */
json_t *schema_to_json(void);

/* What `order` and `leftover` take, NULL-terminated. */
extern const char *const order_names[], *const leftover_names[];

/* What every run finds in its environment, NULL-terminated. */
extern const char *const run_variable_names[];

#endif
