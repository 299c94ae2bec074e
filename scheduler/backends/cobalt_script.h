/* An allocation in the words of Cobalt's directives. */
#ifndef SCHEDULER_BACKENDS_COBALT_SCRIPT_H
#define SCHEDULER_BACKENDS_COBALT_SCRIPT_H

#include "scheduler/backends/backend.h"

bool cobalt_objects(const json_t *allocation, struct objection *objection);
void cobalt_add_holes(const json_t *allocation, struct holes *holes);

#endif
