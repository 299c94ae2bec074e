/* Background traffic. In even legs each rank pings the next; in odd legs the pings go back. */
#include "kernels/rma-ring/noise.h"

#include "kernels/rma-ring/payload.h"

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>

enum { TRANSFERS = 2, LEGS_PER_TRIP = 2 };

struct noise {
    bool is_noisy;
    uint64_t legs_done; /* One more is always under way. */
    MPI_Request legs[LEGS_PER_TRIP][TRANSFERS];
    uint64_t *ping, *relayed, *echo;
};

static MPI_Request *current_leg(struct noise *noise)
{
    return noise->legs[noise->legs_done % LEGS_PER_TRIP];
}

static void prepare_leg(struct noise *noise, int leg, const uint64_t *out, int to, uint64_t *in,
                        int from, int bytes)
{
    MPI_Recv_init(in, bytes, MPI_BYTE, from, leg, MPI_COMM_WORLD, &noise->legs[leg][0]);
    MPI_Send_init(out, bytes, MPI_BYTE, to, leg, MPI_COMM_WORLD, &noise->legs[leg][1]);
}

struct noise *noise_open(const struct world *world, int first, size_t bytes)
{
    struct noise *noise = world_allocate(1, sizeof *noise);
    noise->is_noisy = bytes > 0 && world->rank >= first;
    if (!noise->is_noisy)
        return noise;

    const int next = world->rank + 1 < world->size ? world->rank + 1 : first;
    const int previous = world->rank > first ? world->rank - 1 : world->size - 1;
    noise->ping = payload_allocate(bytes);
    noise->relayed = payload_allocate(bytes);
    noise->echo = payload_allocate(bytes);
    prepare_leg(noise, 0, noise->ping, next, noise->relayed, previous, (int)bytes);
    prepare_leg(noise, 1, noise->relayed, previous, noise->echo, next, (int)bytes);
    MPI_Startall(TRANSFERS, current_leg(noise));
    /* MPI connects two ranks at their first message, which is no part of any measurement. */
    while (noise_trips(noise) == 0) {
        noise_poll(noise);
        sched_yield();
    }
    return noise;
}

void noise_poll(struct noise *noise)
{
    int is_done = 0;
    if (noise->is_noisy)
        /* GCC takes MPICH's MPI_STATUSES_IGNORE for an array that is too small. */
        MPI_Testall(TRANSFERS, current_leg(noise), &is_done, (MPI_Status[TRANSFERS]){0});
    if (is_done) {
        noise->legs_done++;
        MPI_Startall(TRANSFERS, current_leg(noise));
    }
}

void noise_meet(struct noise *noise)
{
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    for (;;) {
        int have_met = 0;
        MPI_Test(&barrier, &have_met, MPI_STATUS_IGNORE);
        if (have_met)
            return;
        noise_poll(noise);
        sched_yield();
    }
}

uint64_t noise_trips(const struct noise *noise)
{
    return noise->legs_done / LEGS_PER_TRIP;
}

/* Every send needs its receive, so all ranks go on to the furthest leg that any has begun. */
static void finish_legs(struct noise *noise, uint64_t last)
{
    while (noise->legs_done < last) {
        noise_poll(noise);
        sched_yield();
    }
    MPI_Waitall(TRANSFERS, current_leg(noise), (MPI_Status[TRANSFERS]){0});
    for (int leg = 0; leg < LEGS_PER_TRIP; leg++)
        for (int transfer = 0; transfer < TRANSFERS; transfer++)
            MPI_Request_free(&noise->legs[leg][transfer]);
}

void noise_close(struct noise *noise)
{
    uint64_t last = 0;
    /* Until every rank is here, one may still need another's legs for its first trip. */
    noise_meet(noise);
    MPI_Allreduce(&noise->legs_done, &last, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    if (noise->is_noisy)
        finish_legs(noise, last);
    free(noise->echo);
    free(noise->relayed);
    free(noise->ping);
    free(noise);
}
