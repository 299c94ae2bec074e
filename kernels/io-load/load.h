/* What the parts of io-load share. */
#ifndef KERNELS_IO_LOAD_LOAD_H
#define KERNELS_IO_LOAD_LOAD_H

#include "kernels/common/random.h"
#include "kernels/io-load/histogram.h"
#include "kernels/io-load/settings.h"

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

struct io_uring;

/* One rank's work. */
struct load {
    struct world *world;
    const struct settings *settings;
    struct worker *workers;
    size_t worker_count;
    int64_t start;    /* Of the present stage. */
    int64_t duration; /* For which a stage of transfers starts new ones. */
    atomic_bool has_failed;
    char failure[PATH_MAX + 256];
};

/* One read or write. A worker has as many as it keeps in flight. */
struct transfer {
    unsigned char *buffer;
    unsigned char *data; /* Within the buffer. */
    uint64_t offset;
    size_t done;
    int64_t start;
};

/* A file, and what the thread that works on it needs. */
struct worker {
    struct load *load;
    size_t folder;
    char path[PATH_MAX];
    int file;
    int cpus;     /* That its thread may run on. */
    uint64_t key; /* Tells this file's content from every other's. */
    struct random random;
    uint64_t next_offset;
    struct transfer *transfers;
    struct io_uring *ring;
    struct histogram latencies;
};

/* team.c */

/* A thread's share of a stage. False after load_fail. */
typedef bool stage(struct worker *worker);

/*
 * Starts a thread for each worker of every rank at once, and gives the seconds until this rank's
 * last has ended. If any failed, the job ends with one message. Collective.
 */
double team_run(struct load *load, stage *work);

/* Keeps the rank's first failure and tells its other threads to stop. Always false. */
bool load_fail(struct load *load, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* placement.c */

/* Binds this thread and its new memory to the folder's NUMA node, if it has one. */
bool placement_bind(struct load *load, size_t folder);

/* How many CPUs this thread may run on. */
int placement_count_cpus(void);

/* folders.c */

/* Whether they exist, differ, and have room for what is to be written. */
bool folders_check(struct load *load);

/* file.c: stages, in their order */

bool file_open(struct worker *worker);
bool file_prepare(struct worker *worker);
bool file_flush(struct worker *worker);
bool file_verify(struct worker *worker);

/* Describes a read or write that gave `result`: 0, or an errno negated. Always false. */
bool file_fail(struct worker *worker, bool is_write, uint64_t offset, ssize_t result);

/* Reads or writes all of it, with as many system calls as that takes. */
bool file_transfer(struct worker *worker, bool is_write, unsigned char *data, size_t size,
                   uint64_t offset);

/* content.c */

/* Mapped and aligned for direct I/O; for the caller to free. NULL after load_fail. */
unsigned char *content_allocate_blank(struct load *load, size_t size);

/* The same, ready to give `size` bytes of any file through content_at. */
unsigned char *content_allocate(struct load *load, size_t size);

/* What belongs at that place of the file with that key. Lasts until the buffer's next use. */
unsigned char *content_at(unsigned char *buffer, uint64_t key, uint64_t offset, size_t size);

/* engine.c */

/* A stage: makes the buffers and the ring. */
bool engine_open(struct worker *worker);

/* A stage: transfers for the load's duration, or writes the file once, and notes each latency. */
bool engine_run(struct worker *worker);

void engine_close(struct worker *worker);

#endif
