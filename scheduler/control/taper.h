/*
 * How large a pool's blocks are. Each costs two files and two syncs, so they are few: their number
 * grows with the workers, not with the runs. They shrink towards the end, so that workers which
 * start late or meet long runs still finish together.
 */
#ifndef SCHEDULER_CONTROL_TAPER_H
#define SCHEDULER_CONTROL_TAPER_H

#include <stdint.h>

struct taper {
    int64_t waiting; /* all the pool's runs that are to start, in blocks or not */
    int64_t workers; /* that can share them; at least 1 */
};

/* The runs of the next block, when `unplaced` are in none yet. From 1 to `unplaced`. */
int64_t taper_block_size(struct taper taper, int64_t unplaced);

#endif
