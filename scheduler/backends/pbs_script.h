/* An allocation in the words of PBS's directives. */
#ifndef SCHEDULER_BACKENDS_PBS_SCRIPT_H
#define SCHEDULER_BACKENDS_PBS_SCRIPT_H

#include "scheduler/backends/backend.h"

char *pbs_quote(const char *value);
bool pbs_objects(const json_t *allocation, struct objection *objection);
void pbs_add_holes(const json_t *allocation, struct holes *holes);

#endif
