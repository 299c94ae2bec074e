/* A block as its workers read it. scheduler/worker/protocol.h has the format. */
#ifndef SCHEDULER_CONTROL_BLOCK_TEXT_H
#define SCHEDULER_CONTROL_BLOCK_TEXT_H

#include "scheduler/control/campaign.h"

/* A run's name is a hash, so it orders a cohort by chance, and the same way each time. */
#define IN_TURN " ORDER BY sweep.position, turn, cohort, CASE WHEN cohort THEN run.name END, run.id"

GString *block_text(const struct campaign *campaign, int64_t block);

#endif
