/* The copies of the worker and the kernels that jobs run, which no upgrade or move can touch. */
#ifndef SCHEDULER_CONTROL_PROGRAMS_H
#define SCHEDULER_CONTROL_PROGRAMS_H

#include "scheduler/control/campaign.h"

/* The worker for a new job, copied into the state folder if need be. Call it under the lock. */
char *programs_keep(const struct campaign *campaign, GError **error);

#endif
