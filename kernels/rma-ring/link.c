/*
 * The ring's protocol, for shared memory and for puts.
 *
 * A slot that is not whole may be late, overwritten or damaged, and the bytes of a put land in any
 * order. So the sender keeps two counters at the receiver: it raises `claimed` before it touches a
 * slot, and `settled` after. A message that was settled before the receiver looked, and whose slot
 * was still unclaimed afterwards, had to be whole.
 */
#include "kernels/rma-ring/link.h"

#include "kernels/common/clock.h"
#include "kernels/rma-ring/processor.h"

#include <assert.h>
#include <stdatomic.h>

enum {
    CACHE_LINE = 64,
    /* Slots share cache lines: between distant cores, the cost is by the line. */
    SLOT_ALIGNMENT = 16,
    LONGEST_RESERVED_SLOT = 1024,
    RESERVED_SLOTS_AHEAD = 8,
    ACKNOWLEDGEMENTS_PER_LAP = 4,
    /* Reading the counters takes their cache line from the sender, or is a call to MPI. */
    MISSES_PER_INQUIRY = 64,
};

enum counter {
    CLAIMED = offsetof(struct mailbox, claimed),
    SETTLED = offsetof(struct mailbox, settled),
    ACKNOWLEDGED = offsetof(struct mailbox, acknowledged),
};

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static size_t slot_size(const struct lane_shape *shape)
{
    return round_up(sizeof(struct slot) + shape->capacity, SLOT_ALIGNMENT);
}

size_t mailbox_size(const struct lane_shape *shape)
{
    return round_up(sizeof(struct mailbox) + shape->depth * slot_size(shape), MAILBOX_ALIGNMENT);
}

static struct slot *slot_at(struct mailbox *mailbox, size_t offset)
{
    return (struct slot *)(mailbox->slots + offset);
}

static size_t next_offset(const struct lane_shape *shape, size_t offset)
{
    offset += slot_size(shape);
    return offset == shape->depth * slot_size(shape) ? 0 : offset;
}

static uint64_t *counter_in(struct mailbox *mailbox, enum counter counter)
{
    return (uint64_t *)((unsigned char *)mailbox + counter);
}

/* Not a put: MPI makes only accumulates atomic, and keeps only them in order. */
static void accumulate(const struct route *route, enum counter counter, uint64_t value)
{
    MPI_Accumulate(&value, 1, MPI_UINT64_T, route->peer, route->outbox + counter, 1, MPI_UINT64_T,
                   MPI_REPLACE, route->window);
    MPI_Win_flush_local(route->peer, route->window);
}

static inline void publish(const struct link *link, enum counter counter, uint64_t value)
{
    if (link->route)
        accumulate(link->route, counter, value);
    else
        __atomic_store_n(counter_in(link->outbox, counter), value, __ATOMIC_RELEASE);
}

/* Accesses to slots keep to their side of this. */
static uint64_t inquire(const struct link *link, enum counter counter)
{
    const struct route *route = link->route;
    atomic_thread_fence(memory_order_acquire);
    if (!route)
        return __atomic_load_n(counter_in(link->inbox, counter), __ATOMIC_ACQUIRE);

    const uint64_t unused = 0;
    uint64_t value = 0;
    MPI_Fetch_and_op(&unused, &value, MPI_UINT64_T, route->self, route->inbox + counter, MPI_NO_OP,
                     route->window);
    MPI_Win_flush_local(route->self, route->window);
    MPI_Win_sync(route->window);
    return value;
}

/* The checksum starts from the header, so that it fits no other message's number or length. */
static uint32_t checksum_seed(uint64_t sequence, uint32_t length)
{
    return (uint32_t)((sequence ^ (uint64_t)length << 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* Completing puts costs a round trip, so it is done for half a lap at a time. */
static uint64_t claim_size(const struct link *link)
{
    return link->route ? (link->shape.depth + 1) / 2 : 1;
}

void link_push(struct link *link)
{
    if (!link->route || link->pushed == link->sent)
        return;
    MPI_Win_flush_local(link->route->peer, link->route->window);
    link->pushed = link->sent;
}

static void flush_and_settle(struct link *link)
{
    MPI_Win_flush(link->route->peer, link->route->window);
    link->pushed = link->settled = link->sent;
    publish(link, SETTLED, link->settled);
}

void link_settle(struct link *link)
{
    if (link->route && link->settled != link->sent)
        flush_and_settle(link);
}

/* Safe mode flushes too: MPI leaves two puts to one place undefined unless the first completed. */
static void claim_slots(struct link *link)
{
    link->claimed += claim_size(link);
    if (link->shape.mode == LANE_RAW)
        publish(link, CLAIMED, link->claimed);
    if (link->route) {
        const int64_t start = clock_now();
        flush_and_settle(link);
        link->flush_time += clock_now() - start;
    }
}

static bool has_room(struct link *link)
{
    if (link->shape.mode == LANE_RAW || link->sent - link->acknowledged < link->shape.depth)
        return true;
    link->acknowledged = inquire(link, ACKNOWLEDGED);
    return link->sent - link->acknowledged < link->shape.depth;
}

/* Stores wait for their cache lines in turn. In long slots the processor fetches ahead itself. */
static void reserve_slot_ahead(const struct link *link)
{
    const struct lane_shape *shape = &link->shape;
    const size_t size = slot_size(shape);
    const uint64_t freed = shape->mode == LANE_SAFE ? link->acknowledged : link->sent;
    if (link->route || size > LONGEST_RESERVED_SLOT
        || link->sent + RESERVED_SLOTS_AHEAD >= freed + shape->depth)
        return;
    size_t offset = link->write_offset + RESERVED_SLOTS_AHEAD * size;
    if (offset >= shape->depth * size)
        offset -= shape->depth * size;
    for (size_t done = 0; done < size; done += CACHE_LINE)
        processor_reserve_line(link->outbox->slots + offset + done);
}

static void write_slot(const struct link *link, struct slot *slot, const uint64_t *words,
                       uint32_t length)
{
    const uint64_t sequence = link->sent + 1;
    if (link->shape.mode == LANE_RAW) {
        /* Whoever reads a word of the new payload must also see this, and the claim. */
        __atomic_store_n(&slot->sequence, 0, __ATOMIC_RELAXED);
        atomic_thread_fence(memory_order_release);
    }
    const uint32_t checksum =
        link->shape.copy(checksum_seed(sequence, length), slot->payload, words, length,
                         link->route ? THIS_CORE : ANOTHER_CORE);
    __atomic_store_n(&slot->length, length, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->checksum, checksum, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->sequence, sequence, __ATOMIC_RELEASE);
}

static void put_slot(const struct route *route, const struct slot *slot, size_t offset)
{
    const int bytes = (int)(sizeof *slot + slot->length);
    MPI_Put(slot, bytes, MPI_BYTE, route->peer,
            route->outbox + (MPI_Aint)(offsetof(struct mailbox, slots) + offset), bytes, MPI_BYTE,
            route->window);
}

bool link_send(struct link *link, const uint64_t *words, size_t length)
{
    assert(length <= link->shape.capacity);
    if (!has_room(link))
        return false;
    if (link->sent == link->claimed)
        claim_slots(link);
    reserve_slot_ahead(link);

    struct slot *slot = slot_at(link->outbox, link->write_offset);
    write_slot(link, slot, words, (uint32_t)length);
    link->sent++;
    if (link->route)
        put_slot(link->route, slot, link->write_offset);
    else
        publish(link, SETTLED, link->sent);
    link->write_offset = next_offset(&link->shape, link->write_offset);
    return true;
}

/* Whether the slot held the next message, whole. If not, the message's words are spoilt. */
static inline bool read_slot(const struct link *link, const struct slot *slot,
                             struct message *message)
{
    const uint64_t sequence = link->taken + 1;
    if (__atomic_load_n(&slot->sequence, __ATOMIC_ACQUIRE) != sequence)
        return false;
    const uint32_t length = __atomic_load_n(&slot->length, __ATOMIC_RELAXED);
    const uint32_t checksum = __atomic_load_n(&slot->checksum, __ATOMIC_RELAXED);
    if (length > link->shape.capacity)
        return false;
    const uint32_t found = link->shape.copy(checksum_seed(sequence, length), message->words,
                                            slot->payload, length, THIS_CORE);
    atomic_thread_fence(memory_order_acquire);
    if (found != checksum || __atomic_load_n(&slot->sequence, __ATOMIC_RELAXED) != sequence)
        return false;
    message->length = length;
    message->number = link->taken;
    return true;
}

static inline void acknowledge(struct link *link)
{
    if (link->shape.mode == LANE_SAFE
        && (link->taken - link->reported) * ACKNOWLEDGEMENTS_PER_LAP >= link->shape.depth) {
        link->reported = link->taken;
        publish(link, ACKNOWLEDGED, link->reported);
    }
}

/* Gives up the next message, which is settled and yet not whole, and any others that are gone. */
static void pass_over(struct link *link)
{
    const uint64_t depth = link->shape.depth;
    const uint64_t claimed = link->shape.mode == LANE_RAW ? inquire(link, CLAIMED) : 0;
    uint64_t gap = 1;
    if (claimed <= link->taken + depth) {
        link->corrupt++;
    } else {
        /* Of its last claim, the sender may have used just the first slot. */
        const uint64_t begun = claimed - claim_size(link) + 1;
        if (begun > link->taken + depth)
            gap = begun - depth - link->taken;
    }
    link->lost += gap;
    link->taken += gap;
    link->read_offset = link->taken % depth * slot_size(&link->shape);
    acknowledge(link);
}

static bool is_overdue(struct link *link, const struct slot *slot)
{
    const bool seems_lapped = __atomic_load_n(&slot->sequence, __ATOMIC_RELAXED) > link->taken + 1;
    return (seems_lapped || ++link->misses % MISSES_PER_INQUIRY == 0)
           && link_arrived(link) > link->taken;
}

bool link_receive(struct link *link, struct message *message)
{
    const struct slot *slot = slot_at(link->inbox, link->read_offset);
    if (!read_slot(link, slot, message)) {
        if (!is_overdue(link, slot))
            return false;
        /* It may have been settled since the first look. */
        if (!read_slot(link, slot, message)) {
            pass_over(link);
            return false;
        }
    }
    link->taken++;
    link->misses = 0;
    link->read_offset = next_offset(&link->shape, link->read_offset);
    acknowledge(link);
    return true;
}

uint64_t link_arrived(const struct link *link)
{
    return inquire(link, SETTLED);
}
