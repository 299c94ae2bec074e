/* A kernel's output. Only rank 0 writes, since launchers split and mix the lines of several. */
#include "kernels/common/table.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct table {
    const struct world *world;
    FILE *stream; /* Fills text and length. */
    char *text;
    size_t length;
};

static void print_settings(FILE *stream, const struct option_row *settings)
{
    for (const struct option_row *row = settings; row->name; row++) {
        if (row->kind == OPTION_FLAG)
            fprintf(stream, "# %s: %s\n", row->name, *row->value ? "true" : "false");
        else if (row->kind == OPTION_TIME)
            fprintf(stream, "# %s: %.9g\n", row->name, (double)*row->value / OPTION_SECOND);
        else if (row->kind == OPTION_MINUTES)
            fprintf(stream, "# %s: %.9g\n", row->name, (double)*row->value / OPTION_MINUTE);
        else if (row->kind == OPTION_WORD)
            fprintf(stream, "# %s: %s\n", row->name, row->words[*row->value]);
        else if (row->kind == OPTION_TEXTS)
            for (uint64_t i = 0; i < *row->value; i++)
                fprintf(stream, "# %s: %s\n", row->name, row->texts[i]);
        else
            fprintf(stream, "# %s: %" PRIu64 "\n", row->name, *row->value);
    }
}

static void print_hosts(FILE *stream, const struct world *world)
{
    fputs("# hosts:", stream);
    for (int rank = 0; rank < world->size; rank++)
        if (world_is_first_on_host(world, rank))
            fprintf(stream, " %s", world_host(world, rank));
    fputc('\n', stream);
}

static void print_mpi_version(FILE *stream)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(version, &length);
    /* MPICH answers with many lines, and tabs in them. */
    version[strcspn(version, "\n")] = '\0';
    for (char *tab = strchr(version, '\t'); tab; tab = strchr(tab, '\t'))
        *tab = ' ';
    fprintf(stream, "# mpi: %s\n", version);
}

struct table *table_open(const struct world *world, const struct option_row *settings,
                         const struct table_layout *layout)
{
    struct table *table = world_allocate(1, sizeof *table);
    table->world = world;
    table->stream = open_memstream(&table->text, &table->length);
    if (!table->stream)
        world_abort("no memory for the table");

    if (world->rank == 0) {
        print_settings(table->stream, settings);
        fprintf(table->stream, "# ranks: %d\n", world->size);
        print_hosts(table->stream, world);
        print_mpi_version(table->stream);
        fprintf(table->stream, "# keys: %s\n# units: %s\n# better: %s\n%s\n", layout->keys,
                layout->units, layout->better, layout->header);
    }
    return table;
}

void table_add_row(struct table *table, const char *format, ...)
{
    va_list cells;
    va_start(cells, format);
    int length = vfprintf(table->stream, format, cells);
    va_end(cells);
    if (length < 0 || fputc('\n', table->stream) == EOF)
        world_abort("no memory for the table");
}

static void write_to_stdout(const char *text, size_t length)
{
    while (length > 0) {
        ssize_t written = write(STDOUT_FILENO, text, length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            world_abort("cannot write the table: %s", strerror(errno));
        text += written;
        length -= (size_t)written;
    }
}

/* MPI counts in ints. */
static int to_mpi_count(size_t bytes)
{
    if (bytes > INT_MAX)
        world_abort("the table is larger than 2 GiB");
    return (int)bytes;
}

static void gather_and_write(const struct table *table)
{
    const struct world *world = table->world;
    size_t senders = world->rank == 0 ? (size_t)world->size : 0;
    int *lengths = world_allocate(senders, sizeof *lengths);
    int *offsets = world_allocate(senders, sizeof *offsets);

    int length = to_mpi_count(table->length);
    MPI_Gather(&length, 1, MPI_INT, lengths, 1, MPI_INT, 0, MPI_COMM_WORLD);
    size_t total = 0;
    for (size_t rank = 0; rank < senders; rank++) {
        offsets[rank] = to_mpi_count(total);
        total += (size_t)lengths[rank];
    }

    char *text = world_allocate(total, 1);
    MPI_Gatherv(table->text, length, MPI_CHAR, text, lengths, offsets, MPI_CHAR, 0, MPI_COMM_WORLD);
    write_to_stdout(text, total);

    free(text);
    free(offsets);
    free(lengths);
}

void table_finish(struct table *table)
{
    if (fclose(table->stream) != 0)
        world_abort("no memory for the table");
    gather_and_write(table);
    free(table->text);
    free(table);
}
