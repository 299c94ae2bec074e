#include "scheduler/control/taper.h"

#include <glib.h>

enum {
    /* A stretch of runs that take four times the mean still fits in one worker's share. */
    COARSEST_SHARE = 4,
    /* The last blocks, as parts of a worker's share. Only few workers can afford the finer ones. */
    FINE_SHARE = 12,
    FINEST_SHARE = 64,
    AFFORDABLE_PARTS = 200,
};

static int64_t part_of(int64_t runs, int64_t parts)
{
    return MAX(1, (runs + parts - 1) / parts);
}

int64_t taper_block_size(struct taper taper, int64_t unplaced)
{
    const int64_t most_parts =
        CLAMP(AFFORDABLE_PARTS, taper.workers * FINE_SHARE, taper.workers * FINEST_SHARE);
    const int64_t smallest = part_of(taper.waiting, most_parts);
    const int64_t largest = part_of(taper.waiting, taper.workers * COARSEST_SHARE);
    const int64_t half_share = part_of(unplaced, taper.workers * 2);
    const int64_t size = CLAMP(half_share, smallest, largest);
    return MIN(size, unplaced);
}
