/* mpiload: times computation and communication while all ranks do both, in changing pairs. */
#include "kernels/common/clock.h"
#include "kernels/common/options.h"
#include "kernels/common/random.h"
#include "kernels/common/table.h"
#include "kernels/common/world.h"

#include <inttypes.h>
#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: mpirun -n RANKS mpiload [OPTIONS]\n"
    "\n"
    "Times computation and communication under load, on an even number of ranks. Each round\n"
    "pairs the ranks at random. The master of a pair times a burst of floating-point work;\n"
    "then the slave times a ping-pong. Flop counts and message lengths are log-uniform.\n"
    "\n"
    "  --msgmin SIZE   shortest message (16)\n"
    "  --msgmax SIZE   longest message (100000); 0 turns the ping-pong off\n"
    "  --fpmin N       fewest flops in a burst (10)\n"
    "  --fpmax N       most flops in a burst (10000000); 0 turns the bursts off\n"
    "  --nmsg N        rounds (20)\n"
    "  --seed N        decides the pairs, flop counts and lengths (1)\n"
    "  --cyclelen N    pairings before they repeat (as many as --nmsg)\n"
    "  --nonrandom     always pair 0 with 1, 2 with 3, and so on\n"
    "  --help          show this text\n"
    "\n" OPTION_SIZE_HELP "\n"
    "Prints a row per rank per round. A master's length is flops and its time the burst's;\n"
    "a slave's length is bytes and its time half the round trip. Times are in seconds.\n"
    "\n"
    "Example:\n"
    "  mpirun -n 8 mpiload --msgmax 1MiB --fpmax 1e6 --nmsg 200 > load.tsv\n";

static const struct table_layout layout = {
    .keys = "role length",
    .units = "abstime=s time=s",
    .better = "time=lower",
    .header = "rank\tpartner\tlength\tabstime\trole\ttime\thost\tpartner_host",
};

enum { WARM_UP_FLOPS = 1000000 };
enum tag { TAG_LENGTH, TAG_PING, TAG_PONG, TAG_DONE };
enum stream { STREAM_PAIRING, STREAM_FLOPS, STREAM_LENGTH, STREAM_PAYLOAD };

struct settings {
    uint64_t msgmin, msgmax;
    uint64_t fpmin, fpmax;
    uint64_t nmsg;
    uint64_t seed;
    uint64_t cyclelen;
    uint64_t nonrandom;
};

struct pairing {
    int partner;
    bool is_master;
};

struct measurement {
    uint64_t length; /* 0 if that part is turned off. */
    int64_t start;
    double seconds;
};

struct round {
    struct pairing pairing;
    struct measurement measurement;
};

struct load {
    const struct world *world;
    const struct settings *settings;
    struct round *rounds;
    unsigned char *sent;
    unsigned char *received;
    uint64_t payloads_made;
    int64_t start;
};

static void check_range(struct world *world, const char *part, uint64_t minimum, uint64_t maximum)
{
    if (maximum == 0)
        return;
    if (minimum == 0)
        world_refuse(world, "--%smin must be at least 1, as the scale is logarithmic", part);
    if (minimum > maximum)
        world_refuse(world, "--%smin (%" PRIu64 ") is more than --%smax (%" PRIu64 ")", part,
                     minimum, part, maximum);
}

static void check_settings(struct world *world, const struct settings *settings)
{
    check_range(world, "msg", settings->msgmin, settings->msgmax);
    check_range(world, "fp", settings->fpmin, settings->fpmax);
    if (settings->msgmax == 0 && settings->fpmax == 0)
        world_refuse(world, "--msgmax and --fpmax are both 0, which leaves nothing to measure");
    if (world->size % 2 != 0)
        world_refuse(world, "needs an even number of ranks, not %d", world->size);
}

/* Every rank shuffles alike, so all agree on the pairs without a message. */
static struct pairing draw_pairing(const struct load *load, uint64_t round)
{
    const struct settings *settings = load->settings;
    int size = load->world->size;
    int *order = world_allocate((size_t)size, sizeof *order);
    struct random random =
        random_stream(settings->seed, STREAM_PAIRING, round % settings->cyclelen);
    for (int rank = 0; rank < size; rank++) {
        int place = settings->nonrandom ? rank : (int)(random_next(&random) % (uint64_t)(rank + 1));
        order[rank] = order[place];
        order[place] = rank;
    }

    int place = 0;
    while (order[place] != load->world->rank)
        place++;
    struct pairing pairing = {.partner = order[place ^ 1], .is_master = place % 2 == 0};
    free(order);
    return pairing;
}

/* This rank's own stream for a round: turning one part off leaves the other's draws as they are. */
static struct random own_stream(const struct load *load, enum stream purpose, uint64_t round)
{
    uint64_t index = round * (uint64_t)load->world->size + (uint64_t)load->world->rank;
    return random_stream(load->settings->seed, purpose, index);
}

static struct measurement time_burst(uint64_t flops)
{
    /* Volatile, so that the compiler can neither drop the work nor move it past the clock. */
    static volatile double population = 0.3;

    int64_t start = clock_now();
    double x = population;
    /* A step of the logistic map is three flops. At this rate it is chaotic, and never 0. */
    for (uint64_t step = 0; step < flops / 3; step++)
        x = 3.9 * x * (1 - x);
    for (uint64_t left = flops % 3; left > 0; left--)
        x = 1 - x;
    population = x;
    return (struct measurement){flops, start, clock_seconds_between(start, clock_now())};
}

/* No two payloads are alike, so that a stale buffer cannot pass for an echo. */
static void make_payload(struct load *load, size_t length)
{
    struct random random = own_stream(load, STREAM_PAYLOAD, load->payloads_made++);
    random_fill(&random, load->sent, length);
}

/* The master's half of a ping-pong. */
static void echo_ping(struct load *load, int slave, int length)
{
    MPI_Send(&length, 1, MPI_INT, slave, TAG_LENGTH, MPI_COMM_WORLD);
    MPI_Recv(load->received, length, MPI_BYTE, slave, TAG_PING, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(load->received, length, MPI_BYTE, slave, TAG_PONG, MPI_COMM_WORLD);
    /* A next burst begun now could hold up an echo that is still on its way. */
    MPI_Recv(NULL, 0, MPI_BYTE, slave, TAG_DONE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* The slave's half. The master names the length after its burst, so the clock starts after it. */
static struct measurement time_ping_pong(struct load *load, int master)
{
    int length = 0;
    MPI_Recv(&length, 1, MPI_INT, master, TAG_LENGTH, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    make_payload(load, (size_t)length);

    int64_t start = clock_now();
    MPI_Send(load->sent, length, MPI_BYTE, master, TAG_PING, MPI_COMM_WORLD);
    MPI_Recv(load->received, length, MPI_BYTE, master, TAG_PONG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    double round_trip = clock_seconds_between(start, clock_now());
    MPI_Send(NULL, 0, MPI_BYTE, master, TAG_DONE, MPI_COMM_WORLD);

    const struct world *world = load->world;
    if (memcmp(load->sent, load->received, (size_t)length) != 0)
        world_abort("a message of %d bytes was corrupted between rank %d on %s and rank %d on %s",
                    length, world->rank, world_host(world, world->rank), master,
                    world_host(world, master));
    return (struct measurement){(uint64_t)length, start, round_trip / 2};
}

/* MPI connects two ranks at their first message, and pages are mapped at their first use. */
static void warm_up_links(struct load *load)
{
    bool *has_met = world_allocate((size_t)load->world->size, sizeof *has_met);
    memset(load->sent, 1, load->settings->msgmax);
    for (uint64_t round = 0; round < load->settings->nmsg; round++) {
        struct pairing pairing = load->rounds[round].pairing;
        if (has_met[pairing.partner])
            continue;
        has_met[pairing.partner] = true;
        if (pairing.is_master)
            echo_ping(load, pairing.partner, (int)load->settings->msgmax);
        else
            time_ping_pong(load, pairing.partner);
    }
    free(has_met);
}

static void play_master(struct load *load, uint64_t round)
{
    const struct settings *settings = load->settings;
    if (settings->fpmax > 0) {
        struct random random = own_stream(load, STREAM_FLOPS, round);
        uint64_t flops = random_log_uniform(&random, settings->fpmin, settings->fpmax);
        load->rounds[round].measurement = time_burst(flops);
    }
    if (settings->msgmax > 0) {
        struct random random = own_stream(load, STREAM_LENGTH, round);
        uint64_t length = random_log_uniform(&random, settings->msgmin, settings->msgmax);
        echo_ping(load, load->rounds[round].pairing.partner, (int)length);
    }
}

static void measure(struct load *load)
{
    const struct settings *settings = load->settings;
    for (uint64_t round = 0; round < settings->nmsg; round++)
        load->rounds[round].pairing = draw_pairing(load, round);
    if (settings->msgmax > 0)
        warm_up_links(load);
    if (settings->fpmax > 0)
        time_burst(WARM_UP_FLOPS);

    /* No barrier between rounds: pairs drift apart, so some compute while others talk. */
    MPI_Barrier(MPI_COMM_WORLD);
    load->start = clock_now();
    for (uint64_t round = 0; round < settings->nmsg; round++) {
        struct pairing pairing = load->rounds[round].pairing;
        if (pairing.is_master)
            play_master(load, round);
        else if (settings->msgmax > 0)
            load->rounds[round].measurement = time_ping_pong(load, pairing.partner);
    }
    /* Formatting rows would take the processor from ranks that are still measuring. */
    MPI_Barrier(MPI_COMM_WORLD);
}

static void report(const struct load *load, const struct option_row *options)
{
    const struct world *world = load->world;
    struct table *table = table_open(world, options, &layout);
    for (uint64_t round = 0; round < load->settings->nmsg; round++) {
        struct pairing pairing = load->rounds[round].pairing;
        struct measurement measurement = load->rounds[round].measurement;
        if (measurement.length == 0)
            continue;
        table_add_row(table, "%d\t%d\t%" PRIu64 "\t%.9f\t%s\t%.9f\t%s\t%s", world->rank,
                      pairing.partner, measurement.length,
                      clock_seconds_between(load->start, measurement.start),
                      pairing.is_master ? "master" : "slave", measurement.seconds,
                      world_host(world, world->rank), world_host(world, pairing.partner));
    }
    table_finish(table);
}

static void run_load(const struct world *world, const struct settings *settings,
                     const struct option_row *options)
{
    struct load load = {
        .world = world,
        .settings = settings,
        .rounds = world_allocate(settings->nmsg, sizeof(struct round)),
        .sent = world_allocate(settings->msgmax, 1),
        .received = world_allocate(settings->msgmax, 1),
    };
    measure(&load);
    report(&load, options);
    free(load.received);
    free(load.sent);
    free(load.rounds);
}

int main(int argc, char **argv)
{
    if (options_ask_for_help(argc, argv))
        return world_show_help(help);

    struct settings settings = {
        .msgmin = 16, .msgmax = 100000, .fpmin = 10, .fpmax = 10000000, .nmsg = 20, .seed = 1};
    const struct option_row options[] = {
        {"msgmin", OPTION_SIZE, &settings.msgmin, .maximum = INT_MAX},
        {"msgmax", OPTION_SIZE, &settings.msgmax, .maximum = INT_MAX},
        {"fpmin", OPTION_COUNT, &settings.fpmin, .maximum = OPTION_LARGEST},
        {"fpmax", OPTION_COUNT, &settings.fpmax, .maximum = OPTION_LARGEST},
        {"nmsg", OPTION_COUNT, &settings.nmsg, .minimum = 1, .maximum = INT_MAX},
        {"seed", OPTION_COUNT, &settings.seed, .maximum = OPTION_LARGEST},
        {"cyclelen", OPTION_COUNT, &settings.cyclelen, .minimum = 1, .maximum = INT_MAX},
        {"nonrandom", OPTION_FLAG, &settings.nonrandom, .maximum = 1},
        {0},
    };

    struct world world = world_join();
    options_read(&world, options, argc, argv);
    if (settings.cyclelen == 0)
        settings.cyclelen = settings.nmsg;
    check_settings(&world, &settings);

    run_load(&world, &settings, options);
    world_leave(&world);
    return EXIT_SUCCESS;
}
