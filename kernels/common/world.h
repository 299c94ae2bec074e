/* This rank's place among the others, and the ways in which a kernel ends. */
#ifndef KERNELS_COMMON_WORLD_H
#define KERNELS_COMMON_WORLD_H

#include <stdbool.h>
#include <stddef.h>

struct world {
    int rank;
    int size;
    char *host_names; /* Read through world_host. */
};

/* Starts MPI. Collective. A failing MPI call ends the job, so kernels do not check each one. */
struct world world_join(void);

/* The same, for a kernel that starts threads. Only the first thread may call MPI. */
struct world world_join_with_threads(void);

/* Ends MPI. Collective. */
void world_leave(struct world *world);

/* Borrowed until world_leave. */
const char *world_host(const struct world *world, int rank);

bool world_is_first_on_host(const struct world *world, int rank);

/* Prints it once, however many ranks were launched, and gives the exit status. Needs no MPI. */
int world_show_help(const char *help);

/* For what every rank finds wrong alike: rank 0 says it, and all exit 2. Collective. */
_Noreturn void world_refuse(struct world *world, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same for a failure while running, with status 1. */
_Noreturn void world_fail(struct world *world, const char *message);

/*
 * Returns if every rank's failure is NULL. Otherwise the first rank that has one says it, with its
 * host, and all exit 1. Collective.
 */
void world_agree(struct world *world, const char *failure);

/* For what one rank finds wrong: it says so, and ends the whole job with status 1. */
_Noreturn void world_abort(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory for the caller to free. Aborts the job if there is none. */
void *world_allocate(size_t count, size_t size);

/* The same, from the start of a page and mapped already, so that no measurement pays for that. */
void *world_allocate_pages(size_t size);

#endif
