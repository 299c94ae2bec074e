#include "kernels/rma-ring/payload.h"

#include "kernels/common/random.h"
#include "kernels/common/world.h"

#include <string.h>

uint64_t *payload_allocate(size_t length)
{
    return memset(world_allocate_pages(length), 1, length);
}

/* Word i is i times this. It is odd, so no two words are alike. */
static uint64_t content_step(int sender, uint64_t edition)
{
    return random_stream(0, (uint64_t)sender, edition).state | 1;
}

void payload_fill(uint64_t *words, size_t length, int sender, uint64_t edition)
{
    const uint64_t step = content_step(sender, edition);
    for (size_t i = 1; i < words_holding(length); i++)
        words[i] = i * step;
}

void payload_report_damage(int sender)
{
    int receiver = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &receiver);
    world_abort("a message was corrupted between rank %d and rank %d", sender, receiver);
}

void payload_check_label(const struct message *message, size_t length, int sender)
{
    if (message->length != length || message->words[0] != message->number)
        payload_report_damage(sender);
}

void payload_check_content(const struct message *message, int sender, uint64_t edition)
{
    const uint64_t step = content_step(sender, edition);
    const size_t whole = message->length / sizeof step;
    for (size_t i = 1; i < whole; i++)
        if (message->words[i] != i * step)
            payload_report_damage(sender);
    const uint64_t last = whole * step;
    if (memcmp(message->words + whole, &last, message->length % sizeof last) != 0)
        payload_report_damage(sender);
}
