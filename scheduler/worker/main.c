/* campaign-worker: inside a job, claims its pool's blocks one by one and runs what they hold. */
#include "scheduler/worker/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The batch script passes its functions on this descriptor. */
enum { FUNCTIONS_FILE = 3, EXIT_USAGE = 2 };

/* A live controller needs about 3 seconds at most to see a result and write the next block. */
static const double LINGER_SECONDS = 10;
static const double SHORTEST_PAUSE_SECONDS = 0.05;

static bool read_options(int argc, char **argv, struct worker *worker)
{
    static const struct option options[] = {
        {"pool", required_argument, NULL, 'p'},
        {"submission", required_argument, NULL, 's'},
        {"element", required_argument, NULL, 'e'},
        {"hosts", required_argument, NULL, 'h'},
        {"shell", required_argument, NULL, 'b'},
        {"first-block", required_argument, NULL, 'f'},
        {"job-seconds", required_argument, NULL, 't'},
        {"used-seconds", required_argument, NULL, 'u'},
        {"max-runs", required_argument, NULL, 'n'},
        {"job-id", required_argument, NULL, 'j'},
        {"slots", required_argument, NULL, 'k'},
        {"mpi-version", required_argument, NULL, 'm'},
        {"scheduler-version", required_argument, NULL, 'v'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        const long number = optarg ? strtol(optarg, NULL, 10) : 0;
        switch (option) {
        case 'p':
            worker->pool = optarg;
            break;
        case 's':
            worker->submission = optarg;
            break;
        case 'e':
            worker->element = optarg;
            break;
        case 'h':
            worker->hosts = optarg;
            break;
        case 'b':
            worker->shell = optarg;
            break;
        case 'f':
            worker->first_block = number;
            break;
        case 't':
            worker->job_seconds = number;
            break;
        case 'u':
            worker->job_start -= (double)number;
            break;
        case 'n':
            worker->max_runs = number;
            break;
        case 'j':
            worker->job_id = optarg;
            break;
        case 'k':
            worker->slots = number;
            break;
        case 'm':
            worker->mpi_version = optarg;
            break;
        case 'v':
            worker->scheduler_version = optarg;
            break;
        default:
            return false;
        }
    }
    for (char *at = worker->hosts; at && (at = strchr(at, '\n'));)
        *at = ',';
    return worker->slots > 0 && worker->pool && worker->submission && worker->element
           && worker->hosts && worker->shell;
}

static const char *try_block(struct worker *worker, long number)
{
    if (block_is_claimed(worker, number))
        return NULL;
    char path[PATH_MAX];
    size_t length;
    char *text = make_path(path, "%s/%ld" BLOCK_ENDING, worker->pool, number)
                     ? read_file(path, &length)
                     : NULL;
    if (!text && errno == ENOENT && number > worker->first_block)
        return WHY_NO_WORK;
    struct block block = {0};
    const char *why = WHY_INTERRUPTED;
    if (text && block_parse(text, length, &block)) {
        spawn_forget_peak();
        why = block_run(worker, number, &block);
    } else {
        errno = text ? EBADMSG : errno;
        complain("can't read %s", path);
    }
    block_clear(&block);
    free(text);
    return why;
}

/* Runs that follow from this job's results should not have to wait in the queue again. */
static const char *await_block(struct worker *worker, long number)
{
    char path[PATH_MAX];
    if (!make_path(path, "%s/" MORE_FILE, worker->pool))
        return WHY_INTERRUPTED;
    const char *why = try_block(worker, number);
    for (double pause = SHORTEST_PAUSE_SECONDS; why && strcmp(why, WHY_NO_WORK) == 0;) {
        if (worker->has_unsynced_result)
            journal_sync(worker);
        /* The controller removes that file after it has written the last block. */
        if (has_had_its_runs(worker) || access(path, F_OK) != 0
            || slots_idle_seconds(worker) > LINGER_SECONDS)
            return try_block(worker, number);
        signals_check(worker, pause);
        pause *= pause < 1 ? 1.25 : 1;
        why = worker->must_stop ? WHY_INTERRUPTED : try_block(worker, number);
    }
    return why;
}

/* Gives the reason to leave. */
static const char *take_blocks(struct worker *worker)
{
    for (long number = worker->first_block;; number = block_after(worker, number)) {
        const char *why = worker->must_stop ? WHY_INTERRUPTED : await_block(worker, number);
        if (why)
            return why;
    }
}

/* Whether it ended of its own accord. */
static bool work(struct worker *worker)
{
    provenance_greet(worker);
    memory_watch(worker);
    const char *why = claims_begin(worker) ? take_blocks(worker) : WHY_INTERRUPTED;
    claims_end(worker);
    inputs_forget(worker);
    journal_begin(worker, EVENT_BYE);
    journal_add(worker, ",\"why\":\"%s\"", why);
    journal_end(worker);
    journal_sync(worker);
    return strcmp(why, WHY_INTERRUPTED) != 0;
}

int main(int argc, char **argv)
{
    static struct worker worker = {.first_block = 1, .slots = 1};
    worker.job_start = clock_now();
    if (!read_options(argc, argv, &worker) || fcntl(FUNCTIONS_FILE, F_GETFD) < 0) {
        fputs("campaign-worker is started by the batch scripts that campaign writes\n", stderr);
        return EXIT_USAGE;
    }
    if (!claim_element(&worker)) {
        fputs("campaign-worker: this job is a second copy of another, which does the work\n",
              stderr);
        return EXIT_SUCCESS;
    }
    worker.kernels = dirname(argv[0]);
    struct stat log;
    worker.prologue_bytes = fstat(STDOUT_FILENO, &log) == 0 ? log.st_size : 0;
    if (!freopen("/dev/null", "r", stdin) || !signals_open(&worker) || !journal_open(&worker))
        return EXIT_FAILURE;
    worker.must_stop = !shell_prepare(&worker, FUNCTIONS_FILE);
    const enum role role = slots_start(&worker);
    const bool has_finished = role == ROLE_SLOT ? work(&worker) : role == ROLE_FINISHED;
    if (!worker.slot)
        shell_clean_up(&worker);
    return has_finished ? EXIT_SUCCESS : EXIT_FAILURE;
}
