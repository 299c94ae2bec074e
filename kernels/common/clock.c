#include "kernels/common/clock.h"

#include <time.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

/* Not MPI_Wtime, which some libraries base on the time of day, in whole microseconds. */
int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

double clock_seconds_between(int64_t earlier, int64_t later)
{
    return (double)(later - earlier) / NANOSECONDS_PER_SECOND;
}

int64_t clock_warm_up_for(int64_t duration)
{
    return duration / 10 < NANOSECONDS_PER_SECOND ? duration / 10 : NANOSECONDS_PER_SECOND;
}
