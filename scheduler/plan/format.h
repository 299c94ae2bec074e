/* Format files, checked and put in their stored form. */
#ifndef SCHEDULER_PLAN_FORMAT_H
#define SCHEDULER_PLAN_FORMAT_H

#include "scheduler/plan/spec.h"

/* The definition (see db/readers/format.h) of the bundled format or the file named at `node`. */
json_t *format_load(const struct spec *spec, const struct node *node, const char *name,
                    GError **error);

#endif
