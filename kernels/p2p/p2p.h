/* What the parts of p2p share. */
#ifndef KERNELS_P2P_P2P_H
#define KERNELS_P2P_P2P_H

#include "kernels/common/options.h"
#include "kernels/common/world.h"

#include <mpi.h>

enum waiting { WAIT_SPIN, WAIT_BLOCK };

struct settings {
    uint64_t size;
    uint64_t iterations;
    uint64_t concurrency;
    uint64_t repeats;
    uint64_t duration; /* Nanoseconds. */
    uint64_t wait;     /* An enum waiting. */
};

/* Each measures, and prints its table. Collective. */
void latency_run(struct world *world, const struct settings *settings,
                 const struct option_row *options);
void bandwidth_run(struct world *world, const struct settings *settings,
                   const struct option_row *options);

/* MPI_Waitsome, in the chosen way. At least one request must be active. Gives how many ended. */
int wait_for_some(enum waiting wait, int count, MPI_Request *requests, int *ended,
                  MPI_Status *statuses);

/* What a rank has used. */
struct effort {
    double seconds;
    double cpu_seconds;
    long sleeps;
};

struct effort effort_so_far(void);

/* The seconds are this rank's, the CPU time the mean of both, the sleeps their sum. Collective. */
struct effort effort_since(struct effort earlier);

/* Both ranks make the same bytes. */
void payload_make(unsigned char *payload, size_t size);
bool payload_is_intact(const unsigned char *payload, size_t size);

/* Ends the job unless the payloads of both ranks are intact. Collective. */
void payload_agree(struct world *world, bool is_intact);

#endif
