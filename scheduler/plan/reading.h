/* An experiment's `parse`, `metrics`, `derive` and `check`, checked and put in their stored form.
 */
#ifndef SCHEDULER_PLAN_READING_H
#define SCHEDULER_PLAN_READING_H

#include "scheduler/plan/values.h"

json_t *reading_from_keys(const struct node *keys, json_t *parameters, json_t *vars,
                          GError **error);

/* The nodes of the `from` keys that name files, in an array that only borrows them. */
GPtrArray *reading_file_sources(const struct node *keys);

#endif
