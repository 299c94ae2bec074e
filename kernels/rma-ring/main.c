/* rma-ring: a one-sided ring of slots, against plain MPI messages and under sustained load. */
#include "kernels/rma-ring/commands.h"
#include "kernels/rma-ring/mesh.h"

#include <stdlib.h>

static const char help[] =
    "usage: mpirun -n RANKS rma-ring compare|soak [OPTIONS]\n"
    "\n"
    "Sends messages through rings of slots in the receiver's window: by shared memory within a\n"
    "node, by MPI_Put between nodes. A safe ring waits for room; a raw one overwrites.\n"
    "\n"
    "compare times both rings, MPI_Send and MPI_Bsend between ranks 0 and 1, at 64 B to 256 KiB,\n"
    "streaming and in round trips. Further ranks make the noise.\n"
    "soak has every rank send to every other, and counts what is received, lost and corrupt.\n"
    "\n"
    "  --messages N     for each row of compare, or each lane of soak (20000)\n"
    "  --depth N        slots in a ring (32)\n"
    "  --noise KIB      length of the ping-pongs in the background (0: none)\n"
    "  --puts           use MPI_Put even within a node\n"
    "  --checksum HOW   CRC32C by processor or table (processor, if all ranks' can)\n"
    "  --help           show this text\n"
    "compare:\n"
    "  --repeats N      trials of each row (11)\n"
    "soak:\n"
    "  --mode MODE      safe or raw (safe)\n"
    "  --payload SIZE   bytes in a message, or with a unit such as KiB (256)\n"
    "  --pace NS        nanoseconds from one round of messages to the next (0: flat out)\n"
    "\n"
    "Times are in seconds, and goodput in MiB/s.\n"
    "\n"
    "Examples:\n"
    "  mpirun -n 2 rma-ring compare --repeats 3 > compare.tsv\n"
    "  mpirun -n 8 rma-ring soak --mode raw --depth 8 --pace 5000 > loss.tsv\n";

enum command { COMPARE, SOAK };
static const char *const commands[] = {[COMPARE] = "compare", [SOAK] = "soak", NULL};
static const char *const modes[] = {[LANE_SAFE] = "safe", [LANE_RAW] = "raw", NULL};
static const char *const checksums[] = {
    [CHECKSUM_PROCESSOR] = "processor", [CHECKSUM_TABLE] = "table", NULL};

enum {
    GIB = KIB * KIB * KIB,
    MOST_DEPTH = 4096,
    MOST_NOISE_KIB = GIB / KIB,
    MOST_REPEATS = 100000,
    MOST_RING_GIB = 4,
    LEAST_NOISY_RANKS = 2,
};
#define MOST_MESSAGES UINT64_C(1000000000000)
#define SLOWEST_PACE OPTION_MINUTE

static bool all_have_crc_instruction(void)
{
    int all_have = checksum_prepare(CHECKSUM_PROCESSOR) != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &all_have, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return all_have;
}

static void check_settings(struct world *world, enum command command,
                           const struct settings *settings)
{
    if (world->size < MEASURED_RANKS)
        world_refuse(world, "needs at least 2 ranks; start it with mpirun -n 2 or srun -n 2");
    if (command == COMPARE && settings->noise > 0
        && world->size < MEASURED_RANKS + LEAST_NOISY_RANKS)
        world_refuse(world, "compare --noise needs at least 4 ranks, not %d: 0 and 1 make none",
                     world->size);
    if (command == SOAK
        && settings->depth * settings->payload
               > (uint64_t)MOST_RING_GIB * GIB / (uint64_t)(world->size - 1))
        world_refuse(world,
                     "a rank's rings would take more than %d GiB; lower --depth or --payload",
                     MOST_RING_GIB);
}

int main(int argc, char **argv)
{
    if (options_ask_for_help(argc, argv))
        return world_show_help(help);

    struct settings settings = {.messages = 20000, .depth = 32, .repeats = 11, .payload = 256};
    const struct option_row messages = {"messages", OPTION_COUNT, &settings.messages, .minimum = 1,
                                        .maximum = MOST_MESSAGES};
    const struct option_row depth = {"depth", OPTION_COUNT, &settings.depth, .minimum = 1,
                                     .maximum = MOST_DEPTH};
    const struct option_row noise = {"noise", OPTION_COUNT, &settings.noise,
                                     .maximum = MOST_NOISE_KIB};
    const struct option_row only_puts = {"puts", OPTION_FLAG, &settings.puts, .maximum = 1};
    const struct option_row checksum = {"checksum", OPTION_WORD, &settings.checksum,
                                        .words = checksums};
    const struct option_row compare_options[] = {
        messages,
        depth,
        noise,
        {"repeats", OPTION_COUNT, &settings.repeats, .minimum = 1, .maximum = MOST_REPEATS},
        only_puts,
        checksum,
        {0},
    };
    const struct option_row soak_options[] = {
        {"mode", OPTION_WORD, &settings.mode, .words = modes},
        messages,
        {"payload", OPTION_SIZE, &settings.payload, .minimum = sizeof(uint64_t), .maximum = GIB},
        depth,
        noise,
        {"pace", OPTION_COUNT, &settings.pace, .maximum = SLOWEST_PACE},
        only_puts,
        checksum,
        {0},
    };

    mesh_allow_tcp();
    struct world world = world_join();
    const bool has_instruction = all_have_crc_instruction();
    settings.checksum = has_instruction ? CHECKSUM_PROCESSOR : CHECKSUM_TABLE;

    const enum command command = (enum command)options_read_command(&world, commands, argc, argv);
    const struct option_row *options = command == COMPARE ? compare_options : soak_options;
    options_read(&world, options, argc - 1, argv + 1);
    if (settings.checksum == CHECKSUM_PROCESSOR && !has_instruction)
        world_refuse(&world, "a processor here has no CRC32C instruction; use --checksum table");
    check_settings(&world, command, &settings);
    settings.copy = checksum_prepare((enum checksum_method)settings.checksum);

    (command == COMPARE ? compare : soak)(&world, &settings, options);
    world_leave(&world);
    return EXIT_SUCCESS;
}
