/* The bytes that p2p sends. */
#include "kernels/common/random.h"
#include "kernels/p2p/p2p.h"

#include <stdlib.h>
#include <string.h>

void payload_make(unsigned char *payload, size_t size)
{
    struct random random = random_stream(0, 0, size);
    random_fill(&random, payload, size);
}

bool payload_is_intact(const unsigned char *payload, size_t size)
{
    unsigned char *expected = world_allocate(size, 1);
    payload_make(expected, size);
    const bool is_intact = memcmp(payload, expected, size) == 0;
    free(expected);
    return is_intact;
}

void payload_agree(struct world *world, bool is_intact)
{
    world_agree(world, is_intact ? NULL : "a message arrived corrupted; check the link and memory");
}
