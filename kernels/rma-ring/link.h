/* The two lanes between this rank and one peer: the ring's protocol. */
#ifndef KERNELS_RMA_RING_LINK_H
#define KERNELS_RMA_RING_LINK_H

#include "kernels/rma-ring/checksum.h"

#include <mpi.h>
#include <stdalign.h>
#include <stdbool.h>

/* Two cache lines, as processors fetch them in pairs. */
enum { MAILBOX_ALIGNMENT = 128 };

enum lane_mode { LANE_SAFE, LANE_RAW };

struct lane_shape {
    enum lane_mode mode;
    uint64_t depth;
    size_t capacity; /* The longest payload, in bytes. */
    checksum_copier *copy;
};

struct slot {
    uint64_t sequence; /* The message's number plus one; 0 while there is none. */
    uint32_t length;
    uint32_t checksum;
    uint64_t payload[];
};

/* What one peer writes into a rank's window. It starts as zeros. The counters count messages. */
struct mailbox {
    alignas(MAILBOX_ALIGNMENT) uint64_t claimed; /* No others have been begun. Raw mode only. */
    uint64_t settled;                            /* These have been written in full. */
    alignas(MAILBOX_ALIGNMENT) uint64_t acknowledged; /* Of the opposite lane. Safe mode only. */
    alignas(MAILBOX_ALIGNMENT) unsigned char slots[];
};

/* How to reach a peer that shares no memory with this rank. */
struct route {
    MPI_Win window;
    int self, peer;
    MPI_Aint inbox, outbox; /* Where they are in the two ranks' parts of the window. */
};

/* Set the first four members, and zero the rest. */
struct link {
    struct lane_shape shape;
    struct mailbox *inbox;
    struct mailbox *outbox;    /* The peer's inbox; with a route, a copy that puts start from. */
    const struct route *route; /* NULL in shared memory. */

    uint64_t sent;
    uint64_t pushed, claimed, settled, acknowledged;
    size_t write_offset;
    int64_t flush_time; /* Nanoseconds that link_send has waited for puts to complete. */

    uint64_t taken; /* Received or lost. */
    uint64_t lost;
    uint64_t corrupt;  /* Part of lost. */
    uint64_t reported; /* To the peer, as acknowledged. */
    uint64_t misses;
    size_t read_offset;
};

struct message {
    uint64_t *words; /* Room for the lane's capacity. */
    size_t length;
    uint64_t number; /* From 0 in each lane. */
};

/* A multiple of MAILBOX_ALIGNMENT. */
size_t mailbox_size(const struct lane_shape *shape);

/* False if the lane is safe and full. A put may not leave until the link is pushed or settled. */
bool link_send(struct link *link, const uint64_t *words, size_t length);

/* Starts all puts on their way. */
void link_push(struct link *link);

/* Completes all puts, and tells the peer, who can only then know a damaged slot from a late one. */
void link_settle(struct link *link);

/* Takes the next whole message. False if none is there, or lost ones were passed over instead. */
bool link_receive(struct link *link, struct message *message);

/* How many messages the peer is known to have written into the inbox. */
uint64_t link_arrived(const struct link *link);

#endif
