/* CRC32C while copying: by table anywhere, and by instruction on x86-64 and 64-bit Arm. */
#include "kernels/rma-ring/checksum.h"

#include "kernels/rma-ring/processor.h"

#include <string.h>

#define POLYNOMIAL UINT32_C(0x82f63b78) /* Castagnoli's, with the bits reversed. */

/*
 * The instruction takes three cycles and can start in each, so a block is cut into strands that go
 * side by side. Long strands lie in different pages, which the processor fetches ahead at once.
 */
enum {
    STRANDS = 4,
    SHORT_STRAND = 16, /* In words, as are the others. */
    LONG_STRAND = 4096,
    SHORT_BLOCK = STRANDS * SHORT_STRAND,
    LONG_BLOCK = STRANDS * LONG_STRAND,
};

/* From so many bytes on, a copy for another core goes past the cache. */
enum { STREAMED_LENGTH = 32768 };

/* Below, a `state` is the CRC's register: the checksum with every bit inverted. */
static uint32_t after_byte[256];

/* What a strand of zeros makes of each byte of a state. A CRC is linear, so these add up. */
struct strand_table {
    uint32_t after[sizeof(uint32_t)][256];
};
static struct strand_table short_strand, long_strand;

static uint32_t add_bytes(uint32_t state, uint64_t word, size_t count)
{
    unsigned char bytes[sizeof word];
    memcpy(bytes, &word, sizeof word);
    for (size_t i = 0; i < count; i++)
        state = after_byte[(state ^ bytes[i]) & 0xff] ^ state >> 8;
    return state;
}

static inline uint64_t copy_word(uint64_t *to, const uint64_t *from)
{
    const uint64_t word = __atomic_load_n(from, __ATOMIC_RELAXED);
    __atomic_store_n(to, word, __ATOMIC_RELAXED);
    return word;
}

static uint32_t copy_by_table(uint32_t crc, uint64_t *to, const uint64_t *from, size_t length,
                              enum reader reader)
{
    (void)reader;
    uint32_t state = ~crc;
    for (; length >= sizeof *to; length -= sizeof *to)
        state = add_bytes(state, copy_word(to++, from++), sizeof *to);
    return ~(length ? add_bytes(state, copy_word(to, from), length) : state);
}

static inline uint64_t skip_strand(const struct strand_table *table, uint64_t state)
{
    return table->after[0][state & 0xff] ^ table->after[1][state >> 8 & 0xff]
           ^ table->after[2][state >> 16 & 0xff] ^ table->after[3][state >> 24 & 0xff];
}

__attribute__((always_inline)) static inline uint64_t
add_block(uint64_t state, uint64_t *to, const uint64_t *from, size_t strand_words,
          const struct strand_table *table, bool copies)
{
    uint64_t states[STRANDS] = {state};
#pragma GCC unroll 4
    for (size_t i = 0; i < strand_words; i++) {
#pragma GCC unroll 4
        for (size_t strand = 0; strand < STRANDS; strand++) {
            const size_t at = strand * strand_words + i;
            states[strand] =
                processor_crc(states[strand], copies ? copy_word(to + at, from + at) : from[at]);
        }
    }
    state = states[0];
#pragma GCC unroll 4
    for (size_t strand = 1; strand < STRANDS; strand++)
        state = skip_strand(table, state) ^ states[strand];
    return state;
}

static inline uint32_t copy_rest(uint64_t state, uint64_t *to, const uint64_t *from, size_t length)
{
    for (; length >= sizeof *to; length -= sizeof *to)
        state = processor_crc(state, copy_word(to++, from++));
    return ~(length ? add_bytes((uint32_t)state, copy_word(to, from), length) : (uint32_t)state);
}

static uint32_t copy_for_this_core(uint32_t crc, uint64_t *to, const uint64_t *from, size_t length)
{
    const size_t words = length / sizeof *to;
    uint64_t state = ~crc;
    size_t at = 0;
    for (; words - at >= LONG_BLOCK; at += LONG_BLOCK)
        state = add_block(state, to + at, from + at, LONG_STRAND, &long_strand, true);
    for (; words - at >= SHORT_BLOCK; at += SHORT_BLOCK)
        state = add_block(state, to + at, from + at, SHORT_STRAND, &short_strand, true);
    return copy_rest(state, to + at, from + at, length - at * sizeof *to);
}

/* Stores that wait for another core's lines fill the processor's queue: make them few, in order. */
__attribute__((always_inline)) static inline uint32_t
copy_for_another_core(uint32_t crc, uint64_t *to, const uint64_t *from, size_t length, bool streams)
{
    const size_t words = length / sizeof *to;
    uint64_t state = ~crc;
    size_t at = 0;
    for (; words - at >= SHORT_BLOCK; at += SHORT_BLOCK) {
        processor_copy(to + at, from + at, SHORT_BLOCK, streams);
        state = add_block(state, to + at, from + at, SHORT_STRAND, &short_strand, false);
    }
    for (; words - at >= 2; at += 2) {
        processor_copy(to + at, from + at, 2, streams);
        state = processor_crc(processor_crc(state, from[at]), from[at + 1]);
    }
    return copy_rest(state, to + at, from + at, length - at * sizeof *to);
}

static uint32_t copy_by_processor(uint32_t crc, uint64_t *to, const uint64_t *from, size_t length,
                                  enum reader reader)
{
    if (reader == THIS_CORE)
        return copy_for_this_core(crc, to, from, length);
    if (length < STREAMED_LENGTH)
        return copy_for_another_core(crc, to, from, length, false);
    processor_fence_streams();
    crc = copy_for_another_core(crc, to, from, length, true);
    processor_fence_streams();
    return crc;
}

static void fill_byte_table(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t state = byte;
        for (int bit = 0; bit < 8; bit++)
            state = state >> 1 ^ (state & 1 ? POLYNOMIAL : 0);
        after_byte[byte] = state;
    }
}

static void fill_strand_table(struct strand_table *table, size_t words)
{
    for (size_t place = 0; place < sizeof(uint32_t); place++) {
        for (uint32_t byte = 0; byte < 256; byte++) {
            uint64_t state = byte << 8 * place;
            for (size_t i = 0; i < words; i++)
                state = processor_crc(state, 0);
            table->after[place][byte] = (uint32_t)state;
        }
    }
}

checksum_copier *checksum_prepare(enum checksum_method method)
{
    fill_byte_table();
    if (method == CHECKSUM_TABLE)
        return copy_by_table;
    if (!processor_has_crc())
        return NULL;
    fill_strand_table(&short_strand, SHORT_STRAND);
    fill_strand_table(&long_strand, LONG_STRAND);
    return copy_by_processor;
}
