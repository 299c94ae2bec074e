#include "kernels/common/world.h"

#include <errno.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, MESSAGE_SIZE = 512 };

static struct world meet_others(void)
{
    struct world world = {0};
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);

    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(host, &length);
    world.host_names = world_allocate((size_t)world.size, sizeof host);
    MPI_Allgather(host, sizeof host, MPI_CHAR, world.host_names, sizeof host, MPI_CHAR,
                  MPI_COMM_WORLD);
    return world;
}

struct world world_join(void)
{
    MPI_Init(NULL, NULL);
    return meet_others();
}

struct world world_join_with_threads(void)
{
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    return meet_others();
}

void world_leave(struct world *world)
{
    free(world->host_names);
    world->host_names = NULL;
    /* A launcher may kill rank 0 as soon as another rank exits: let it finish writing first. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}

const char *world_host(const struct world *world, int rank)
{
    return world->host_names + (size_t)rank * MPI_MAX_PROCESSOR_NAME;
}

bool world_is_first_on_host(const struct world *world, int rank)
{
    for (int other = rank - 1; other >= 0; other--)
        if (strcmp(world_host(world, other), world_host(world, rank)) == 0)
            return false;
    return true;
}

/* Whether this is rank 0 or no rank at all, going by the launcher's variables. */
static bool is_first_process(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                            "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *rank = getenv(variables[i]);
        if (rank)
            return strcmp(rank, "0") == 0;
    }
    return true;
}

int world_show_help(const char *help)
{
    if (!is_first_process())
        return EXIT_SUCCESS;
    return fputs(help, stdout) == EOF || fflush(stdout) == EOF ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* One write, so that the launcher cannot mix the line with another rank's. */
__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments)
{
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
}

void world_refuse(struct world *world, const char *format, ...)
{
    if (world->rank == 0) {
        va_list arguments;
        va_start(arguments, format);
        complain(format, arguments);
        va_end(arguments);
    }
    world_leave(world);
    exit(EXIT_USAGE);
}

void world_fail(struct world *world, const char *message)
{
    if (world->rank == 0)
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
    world_leave(world);
    exit(EXIT_FAILURE);
}

void world_agree(struct world *world, const char *failure)
{
    int first = failure ? world->rank : world->size;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == world->size)
        return;
    if (failure && first == world->rank)
        fprintf(stderr, "%s: %s: %s\n", program_invocation_short_name, world_host(world, first),
                failure);
    world_leave(world);
    exit(EXIT_FAILURE);
}

void world_abort(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

void *world_allocate(size_t count, size_t size)
{
    /* calloc may answer a request for nothing with NULL. */
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        world_abort("no memory for %zu items of %zu bytes", count, size);
    return memory;
}

void *world_allocate_pages(size_t size)
{
    const size_t page = (size_t)getpagesize();
    const size_t bytes = (size / page + 1) * page;
    void *memory = aligned_alloc(page, bytes);
    if (!memory)
        world_abort("no memory for %zu bytes of messages", size);
    return memset(memory, 0, bytes);
}
