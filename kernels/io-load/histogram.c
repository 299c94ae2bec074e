#include "kernels/io-load/histogram.h"

#include <math.h>

enum { STEPS = 1 << HISTOGRAM_STEP_BITS };

/* A value's bucket is its leading bits, and how many bits were dropped to leave those. */
void histogram_add(struct histogram *histogram, int64_t nanoseconds)
{
    const uint64_t value = (uint64_t)nanoseconds;
    const int dropped = 63 - __builtin_clzll(value | STEPS) - HISTOGRAM_STEP_BITS;
    histogram->buckets[(uint64_t)dropped * STEPS + (value >> dropped)]++;
    histogram->count++;
    histogram->nanoseconds += value;
}

static double middle_of(int bucket)
{
    const int dropped = bucket < STEPS ? 0 : bucket / STEPS - 1;
    return ldexp(bucket - dropped * STEPS + 0.5, dropped) - 0.5;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
    into->count += from->count;
    into->nanoseconds += from->nanoseconds;
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        into->buckets[bucket] += from->buckets[bucket];
}

double histogram_mean(const struct histogram *histogram)
{
    return (double)histogram->nanoseconds / (double)histogram->count / 1e9;
}

double histogram_quantile(const struct histogram *histogram, double share)
{
    const uint64_t wanted = (uint64_t)ceil(share * (double)histogram->count);
    int bucket = 0;
    for (uint64_t seen = histogram->buckets[0]; seen < wanted;)
        seen += histogram->buckets[++bucket];
    return middle_of(bucket) / 1e9;
}
