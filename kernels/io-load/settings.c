#include "kernels/io-load/settings.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char settings_help[] =
    "usage: [mpirun -n RANKS --bind-to none] io-load --dir FOLDER [OPTIONS]\n"
    "\n"
    "Reads or writes files from many threads, and prints one row for all of them: throughput,\n"
    "operations, and latency in seconds. Each thread has a file, FOLDER/io-load.RANK.THREAD,\n"
    "which stays there afterwards.\n"
    "\n"
    "  --dir FOLDER      where the files are; may be repeated\n"
    "  --op OP           read; write, which first fills any missing file, untimed; or\n"
    "                    populate, which writes each file anew, once (read)\n"
    "  --pattern ORDER   sequential or random (sequential)\n"
    "  --engine ENGINE   direct, cached, or io_uring, which is also direct (direct)\n"
    "  --depth N         transfers that a thread keeps in flight with io_uring (8)\n"
    "  --threads N       for each folder, on each rank (1)\n"
    "  --file-size SIZE  of each thread's file (256MiB)\n"
    "  --io-size SIZE    of each transfer (1MiB)\n"
    "  --seconds TIME    how long to read or write (10)\n"
    "  --numa NODE       bind threads and buffers; give it once, or once for each --dir\n"
    "  --verify          afterwards, check every byte of the files\n"
    "  --help            show this text\n"
    "\n" OPTION_SIZE_HELP OPTION_TIME_HELP "\n"
    "Example:\n"
    "  io-load --dir /scratch/me --threads 16 --op populate\n"
    "  io-load --dir /scratch/me --threads 16 --op read --pattern random --io-size 4KiB\n";

enum { SMALLEST_SECTOR = 512, DEFAULT_DEPTH = 8, LAST_NUMA_NODE = 1023 };

static const char *const operations[] = {
    [OP_READ] = "read", [OP_WRITE] = "write", [OP_POPULATE] = "populate", NULL};
static const char *const patterns[] = {
    [PATTERN_SEQUENTIAL] = "sequential", [PATTERN_RANDOM] = "random", NULL};
static const char *const engines[] = {
    [ENGINE_DIRECT] = "direct", [ENGINE_CACHED] = "cached", [ENGINE_IO_URING] = "io_uring", NULL};

static void describe_options(struct settings *settings)
{
    const struct option_row options[] = {
        {"dir", OPTION_TEXTS, &settings->folder_count, .maximum = MOST_FOLDERS,
         .texts = settings->folders},
        {"op", OPTION_WORD, &settings->operation, .words = operations},
        {"pattern", OPTION_WORD, &settings->pattern, .words = patterns},
        {"engine", OPTION_WORD, &settings->engine, .words = engines},
        {"depth", OPTION_COUNT, &settings->depth, .minimum = 1, .maximum = 4096},
        {"threads", OPTION_COUNT, &settings->threads, .minimum = 1, .maximum = 4096},
        {"file-size", OPTION_SIZE, &settings->file_size, .minimum = 1,
         .maximum = UINT64_C(1) << 50},
        {"io-size", OPTION_SIZE, &settings->io_size, .minimum = 1, .maximum = 1 << 30},
        {"seconds", OPTION_TIME, &settings->duration, .minimum = OPTION_SECOND / 1000,
         .maximum = 86400 * OPTION_SECOND},
        {"numa", OPTION_TEXTS, &settings->numa_count, .maximum = MOST_FOLDERS,
         .texts = settings->numa_texts},
        {"verify", OPTION_FLAG, &settings->verify, .maximum = 1},
        {0},
    };
    static_assert(sizeof options == sizeof settings->options, "OPTION_ROWS counts these");
    memcpy(settings->options, options, sizeof options);
}

static void check_sizes(const struct settings *settings, struct world *world)
{
    if (settings->engine != ENGINE_CACHED && settings->io_size % SMALLEST_SECTOR != 0)
        world_refuse(world,
                     "direct I/O needs an --io-size that is a multiple of %d, not %" PRIu64
                     "; change it, or use --engine cached",
                     SMALLEST_SECTOR, settings->io_size);
    if (settings->file_size % settings->io_size != 0)
        world_refuse(world,
                     "--file-size (%" PRIu64 ") must be a multiple of --io-size (%" PRIu64 ")",
                     settings->file_size, settings->io_size);
}

static void settle_engine(struct settings *settings, struct world *world)
{
    const bool has_queue = settings->engine == ENGINE_IO_URING;
#ifndef HAVE_LIBURING
    if (has_queue)
        world_refuse(world, "--engine io_uring needs liburing; install it and build io-load anew");
#endif
    if (!has_queue && settings->depth > 1)
        world_refuse(world, "a --depth over 1 needs --engine io_uring");
    if (settings->depth == 0)
        settings->depth = has_queue ? DEFAULT_DEPTH : 1;
}

static void settle_duration(struct settings *settings, struct world *world)
{
    if (settings->operation != OP_POPULATE && settings->duration == 0)
        settings->duration = 10 * OPTION_SECOND;
    if (settings->operation == OP_POPULATE
        && (settings->duration != 0 || settings->pattern == PATTERN_RANDOM))
        world_refuse(world, "--op populate writes each file once, in order; "
                            "leave out --seconds and --pattern");
}

static void settle_numa_nodes(struct settings *settings, struct world *world)
{
    if (settings->numa_count == 0)
        return;
#ifndef HAVE_LIBNUMA
    world_refuse(world, "--numa needs libnuma; install it and build io-load anew");
#endif
    if (settings->numa_count != 1 && settings->numa_count != settings->folder_count)
        world_refuse(world, "give --numa once, or once for each --dir");
    for (size_t folder = 0; folder < settings->folder_count; folder++) {
        const char *text = settings->numa_texts[folder % settings->numa_count];
        const unsigned long node = strtoul(text, NULL, 10);
        if (text[strspn(text, "0123456789")] || node > LAST_NUMA_NODE)
            world_refuse(world, "--numa takes the number of a node, not '%s'", text);
        settings->numa_nodes[folder] = (int)node;
    }
}

void settings_read(struct settings *settings, struct world *world, int argc, char **argv)
{
    *settings = (struct settings){.threads = 1, .file_size = 256 << 20, .io_size = 1 << 20};
    describe_options(settings);
    options_read(world, settings->options, argc, argv);
    if (settings->folder_count == 0)
        world_refuse(world, "needs a --dir for its files; see --help");
    check_sizes(settings, world);
    settle_engine(settings, world);
    settle_duration(settings, world);
    settle_numa_nodes(settings, world);
}
