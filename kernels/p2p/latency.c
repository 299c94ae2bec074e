/* p2p latency: times every round trip of a ping-pong. */
#include "kernels/common/clock.h"
#include "kernels/common/table.h"
#include "kernels/p2p/p2p.h"

#include <math.h>
#include <stdlib.h>

static const struct table_layout layout = {
    .keys = "op",
    .units = "min=s q1=s median=s mean=s q3=s p99=s max=s",
    .better = "min=lower q1=lower median=lower mean=lower q3=lower p99=lower max=lower",
    .header = "op\tmin\tq1\tmedian\tmean\tq3\tp99\tmax\tcpu\tsleeps",
};

/* One buffer goes to and fro, so that damage from any trip is still there at the end. */
struct ball {
    unsigned char *payload;
    int size;
    int peer;
    enum waiting wait;
};

static void sleep_through(MPI_Request *request)
{
    int ended = 0;
    wait_for_some(WAIT_BLOCK, 1, request, &ended, MPI_STATUSES_IGNORE);
}

static void send_ball(const struct ball *ball)
{
    if (ball->wait == WAIT_SPIN) {
        MPI_Send(ball->payload, ball->size, MPI_BYTE, ball->peer, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Request request;
    MPI_Isend(ball->payload, ball->size, MPI_BYTE, ball->peer, 0, MPI_COMM_WORLD, &request);
    sleep_through(&request);
}

static void receive_ball(const struct ball *ball)
{
    if (ball->wait == WAIT_SPIN) {
        MPI_Recv(ball->payload, ball->size, MPI_BYTE, ball->peer, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
        return;
    }
    MPI_Request request;
    MPI_Irecv(ball->payload, ball->size, MPI_BYTE, ball->peer, 0, MPI_COMM_WORLD, &request);
    sleep_through(&request);
}

/*
 * Rank 0 notes when each send returns: from one to the next is a whole round trip, and the clock
 * is read while the message travels, which keeps its cost out of the result.
 */
static void serve(const struct ball *ball, size_t trips, int64_t *moments)
{
    for (size_t i = 0; i <= trips; i++) {
        send_ball(ball);
        moments[i] = clock_now();
        receive_ball(ball);
    }
}

static void echo(const struct ball *ball, size_t trips)
{
    for (size_t i = 0; i <= trips; i++) {
        receive_ball(ball);
        send_ball(ball);
    }
}

static int compare_times(const void *a, const void *b)
{
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* The shortest time that this share of the trips did not exceed. */
static double quantile(const int64_t *sorted, size_t count, double share)
{
    const size_t place = (size_t)ceil(share * (double)count);
    return clock_seconds_between(0, sorted[place ? place - 1 : 0]);
}

/* Turns the moments into sorted times. */
static void add_row(struct table *table, int64_t *times, size_t trips, struct effort effort)
{
    const double mean = clock_seconds_between(times[0], times[trips]) / (double)trips;
    for (size_t i = 0; i < trips; i++)
        times[i] = times[i + 1] - times[i];
    qsort(times, trips, sizeof *times, compare_times);
    table_add_row(table, "round-trip\t%.9f\t%.9f\t%.9f\t%.9f\t%.9f\t%.9f\t%.9f\t%.3f\t%ld",
                  quantile(times, trips, 0), quantile(times, trips, 0.25),
                  quantile(times, trips, 0.5), mean, quantile(times, trips, 0.75),
                  quantile(times, trips, 0.99), quantile(times, trips, 1),
                  effort.cpu_seconds / effort.seconds, effort.sleeps);
}

void latency_run(struct world *world, const struct settings *settings,
                 const struct option_row *options)
{
    const size_t trips = settings->iterations;
    /* Open MPI sets up its fast path between two ranks of a host after 16 messages. */
    const size_t warm_up_trips = 20 + trips / 10;
    const struct ball ball = {world_allocate_pages(settings->size), (int)settings->size,
                              1 - world->rank, (enum waiting)settings->wait};
    struct table *table = table_open(world, options, &layout);

    if (world->rank == 0) {
        int64_t *moments = world_allocate_pages((trips + warm_up_trips) * sizeof *moments);
        payload_make(ball.payload, settings->size);
        serve(&ball, warm_up_trips, moments);
        for (uint64_t trial = 0; trial < settings->repeats; trial++) {
            const struct effort before = effort_so_far();
            serve(&ball, trips, moments);
            add_row(table, moments, trips, effort_since(before));
        }
        free(moments);
    } else {
        echo(&ball, warm_up_trips);
        for (uint64_t trial = 0; trial < settings->repeats; trial++) {
            const struct effort before = effort_so_far();
            echo(&ball, trips);
            effort_since(before);
        }
    }

    payload_agree(world, payload_is_intact(ball.payload, settings->size));
    table_finish(table);
    free(ball.payload);
}
