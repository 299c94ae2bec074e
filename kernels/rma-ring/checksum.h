/* CRC32C, worked out while copying, so that the data is read once. */
#ifndef KERNELS_RMA_RING_CHECKSUM_H
#define KERNELS_RMA_RING_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

enum checksum_method { CHECKSUM_PROCESSOR, CHECKSUM_TABLE };

/*
 * A copy for ANOTHER_CORE starts at a multiple of 16, from memory that holds still. If it is long,
 * it goes past the cache: taking so many lines back from the reader costs more than memory does.
 */
enum reader { THIS_CORE, ANOTHER_CORE };

/*
 * Copies the words that hold `length` bytes, and continues `crc`, which starts as 0, over those
 * bytes. Every access acts as a relaxed atomic one, so another process may be at either side
 * meanwhile. The result is then still that of the copy.
 */
typedef uint32_t checksum_copier(uint32_t crc, uint64_t *to, const uint64_t *from, size_t length,
                                 enum reader reader);

/* NULL if this processor has no instruction for it. */
checksum_copier *checksum_prepare(enum checksum_method method);

static inline size_t words_holding(size_t bytes)
{
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

#endif
