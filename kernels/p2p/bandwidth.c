/* p2p bandwidth: keeps a number of transfers in flight, towards rank 0 and then away from it. */
#include "kernels/common/clock.h"
#include "kernels/common/table.h"
#include "kernels/p2p/p2p.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct table_layout layout = {
    .keys = "op",
    .units = "bytes=B seconds=s mib_per_s=MiB/s",
    .better = "mib_per_s=higher",
    .header = "op\tbytes\tseconds\tmib_per_s\tcpu\tsleeps",
};

enum tag { TAG_DATA, TAG_STOP };

/* A lane has a buffer of its own, and one transfer in flight. */
struct lanes {
    int count;
    int size;
    int peer;
    enum waiting wait;
    unsigned char *buffers;
    MPI_Request *requests;
    MPI_Status *statuses;
    int *ended;
    bool *has_received;
};

static unsigned char *buffer_of(const struct lanes *lanes, int lane)
{
    return lanes->buffers + (size_t)lane * (size_t)lanes->size;
}

static int wait_for_lanes(struct lanes *lanes)
{
    return wait_for_some(lanes->wait, lanes->count, lanes->requests, lanes->ended, lanes->statuses);
}

/* Synchronous, or MPI would buffer any number of short messages and call them sent. */
static void start_send(struct lanes *lanes, int lane)
{
    MPI_Issend(buffer_of(lanes, lane), lanes->size, MPI_BYTE, lanes->peer, TAG_DATA, MPI_COMM_WORLD,
               &lanes->requests[lane]);
}

static void start_receive(struct lanes *lanes, int lane)
{
    MPI_Irecv(buffer_of(lanes, lane), lanes->size, MPI_BYTE, lanes->peer, MPI_ANY_TAG,
              MPI_COMM_WORLD, &lanes->requests[lane]);
}

/* Gives the number of transfers. An empty message for each lane ends the stream. */
static uint64_t send_stream(struct lanes *lanes, int64_t duration)
{
    const int64_t deadline = clock_now() + duration;
    for (int lane = 0; lane < lanes->count; lane++)
        start_send(lanes, lane);

    uint64_t transfers = 0;
    for (int busy = lanes->count; busy > 0;) {
        const bool is_over = clock_now() >= deadline;
        const int ended = wait_for_lanes(lanes);
        transfers += (uint64_t)ended;
        if (is_over)
            busy -= ended;
        else
            for (int i = 0; i < ended; i++)
                start_send(lanes, lanes->ended[i]);
    }
    for (int lane = 0; lane < lanes->count; lane++)
        MPI_Send(NULL, 0, MPI_BYTE, lanes->peer, TAG_STOP, MPI_COMM_WORLD);
    return transfers;
}

static uint64_t receive_stream(struct lanes *lanes)
{
    for (int lane = 0; lane < lanes->count; lane++)
        start_receive(lanes, lane);

    uint64_t transfers = 0;
    for (int busy = lanes->count; busy > 0;) {
        const int ended = wait_for_lanes(lanes);
        for (int i = 0; i < ended; i++) {
            if (lanes->statuses[i].MPI_TAG == TAG_STOP) {
                busy--;
                continue;
            }
            transfers++;
            lanes->has_received[lanes->ended[i]] = true;
            start_receive(lanes, lanes->ended[i]);
        }
    }
    return transfers;
}

/* Returns on both ranks once the last byte has arrived. */
static uint64_t stream(struct lanes *lanes, bool is_sender, int64_t duration)
{
    const uint64_t transfers = is_sender ? send_stream(lanes, duration) : receive_stream(lanes);
    MPI_Barrier(MPI_COMM_WORLD);
    return transfers;
}

/* The receiver's are wiped, so that what an earlier stream left cannot pass for this one's. */
static void prepare_buffers(struct lanes *lanes, bool is_sender)
{
    for (int lane = 0; lane < lanes->count; lane++) {
        lanes->has_received[lane] = false;
        if (is_sender)
            payload_make(buffer_of(lanes, lane), (size_t)lanes->size);
        else
            memset(buffer_of(lanes, lane), 0, (size_t)lanes->size);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static bool are_intact(const struct lanes *lanes)
{
    for (int lane = 0; lane < lanes->count; lane++)
        if (lanes->has_received[lane]
            && !payload_is_intact(buffer_of(lanes, lane), (size_t)lanes->size))
            return false;
    return true;
}

static void measure(struct world *world, struct lanes *lanes, int sender,
                    const struct settings *settings, struct table *table)
{
    const int64_t duration = (int64_t)settings->duration;
    const bool is_sender = world->rank == sender;
    stream(lanes, is_sender, clock_warm_up_for(duration));
    prepare_buffers(lanes, is_sender);

    const struct effort before = effort_so_far();
    const uint64_t bytes = stream(lanes, is_sender, duration) * (uint64_t)lanes->size;
    const struct effort effort = effort_since(before);

    payload_agree(world, are_intact(lanes));
    if (world->rank == 0)
        table_add_row(table, "%s\t%" PRIu64 "\t%.6f\t%.6g\t%.3f\t%ld", is_sender ? "push" : "pull",
                      bytes, effort.seconds, (double)bytes / (1 << 20) / effort.seconds,
                      effort.cpu_seconds / effort.seconds, effort.sleeps);
}

void bandwidth_run(struct world *world, const struct settings *settings,
                   const struct option_row *options)
{
    const size_t count = settings->concurrency;
    struct lanes lanes = {
        .count = (int)count,
        .size = (int)settings->size,
        .peer = 1 - world->rank,
        .wait = (enum waiting)settings->wait,
        .buffers = world_allocate_pages(count * settings->size),
        .requests = world_allocate(count, sizeof(MPI_Request)),
        .statuses = world_allocate(count, sizeof(MPI_Status)),
        .ended = world_allocate(count, sizeof(int)),
        .has_received = world_allocate(count, sizeof(bool)),
    };
    struct table *table = table_open(world, options, &layout);
    for (int sender = 1; sender >= 0; sender--)
        for (uint64_t trial = 0; trial < settings->repeats; trial++)
            measure(world, &lanes, sender, settings, table);
    table_finish(table);

    free(lanes.has_received);
    free(lanes.ended);
    free(lanes.statuses);
    free(lanes.requests);
    free(lanes.buffers);
}
