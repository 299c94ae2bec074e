/* p2p: latency and bandwidth between two ranks. */
#include "kernels/p2p/p2p.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/prctl.h>

static const char help[] =
    "usage: mpirun -n 2 p2p latency|bandwidth [OPTIONS]\n"
    "\n"
    "latency times every round trip of a ping-pong, and prints their distribution in seconds.\n"
    "The times are whole round trips: halve them for one way.\n"
    "\n"
    "  --iterations N     round trips (100000)\n"
    "  --size SIZE        bytes each way (8)\n"
    "\n"
    "bandwidth streams data to rank 0 (pull), then from it (push), and prints a row for each.\n"
    "\n"
    "  --size SIZE        bytes in a transfer (1MiB)\n"
    "  --concurrency N    transfers in flight (1)\n"
    "  --seconds TIME     for each direction (20)\n"
    "\n"
    "Both take:\n"
    "\n"
    "  --wait spin|block  poll flat out, or sleep for 50 us between polls (spin)\n"
    "  --repeats N        trials, each with rows of its own (1)\n"
    "  --help             show this text\n"
    "\n" OPTION_SIZE_HELP OPTION_TIME_HELP "\n"
    "Example:\n"
    "  mpirun -n 2 --map-by node p2p bandwidth --size 8MiB --concurrency 8 --seconds 5\n";

enum { MOST_REPEATS = 10000 };
enum command { COMMAND_LATENCY, COMMAND_BANDWIDTH };
static const char *const commands[] = {
    [COMMAND_LATENCY] = "latency", [COMMAND_BANDWIDTH] = "bandwidth", NULL};
static const char *const waits[] = {[WAIT_SPIN] = "spin", [WAIT_BLOCK] = "block", NULL};

int main(int argc, char **argv)
{
    if (options_ask_for_help(argc, argv))
        return world_show_help(help);

    struct settings settings = {
        .iterations = 100000, .concurrency = 1, .repeats = 1, .duration = 20 * OPTION_SECOND};
    const struct option_row latency_options[] = {
        {"iterations", OPTION_COUNT, &settings.iterations, .minimum = 1, .maximum = 100000000},
        {"size", OPTION_SIZE, &settings.size, .maximum = INT_MAX},
        {"wait", OPTION_WORD, &settings.wait, .words = waits},
        {"repeats", OPTION_COUNT, &settings.repeats, .minimum = 1, .maximum = MOST_REPEATS},
        {0},
    };
    const struct option_row bandwidth_options[] = {
        {"size", OPTION_SIZE, &settings.size, .minimum = 1, .maximum = INT_MAX},
        {"concurrency", OPTION_COUNT, &settings.concurrency, .minimum = 1, .maximum = 4096},
        {"seconds", OPTION_TIME, &settings.duration, .minimum = OPTION_SECOND / 1000,
         .maximum = 86400 * OPTION_SECOND},
        {"wait", OPTION_WORD, &settings.wait, .words = waits},
        {"repeats", OPTION_COUNT, &settings.repeats, .minimum = 1, .maximum = MOST_REPEATS},
        {0},
    };

    struct world world = world_join();
    const enum command command = (enum command)options_read_command(&world, commands, argc, argv);
    const bool is_latency = command == COMMAND_LATENCY;
    const struct option_row *options = is_latency ? latency_options : bandwidth_options;
    settings.size = is_latency ? 8 : 1 << 20;
    options_read(&world, options, argc - 1, argv + 1);
    if (world.size != 2)
        world_refuse(&world, "needs exactly 2 ranks, not %d", world.size);

    /* Linux would otherwise stretch each nap by up to 50 us. */
    prctl(PR_SET_TIMERSLACK, 1UL);
    if (is_latency)
        latency_run(&world, &settings, options);
    else
        bandwidth_run(&world, &settings, options);
    world_leave(&world);
    return EXIT_SUCCESS;
}
