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
        default:
            return false;
        }
    }
    for (char *at = worker->hosts; at && (at = strchr(at, '\n'));)
        *at = ',';
    return worker->pool && worker->submission && worker->element && worker->hosts && worker->shell;
}

static bool has_time_for(const struct worker *worker, const struct task *task)
{
    /* No job will ever have more time for it than a fresh one. */
    if (!worker->job_seconds || !worker->runs_started)
        return true;
    /* A limit that no job of this length can promise must not cost a job for every run. */
    const long wanted = task->seconds + STOPPING_SECONDS;
    const long needed = wanted < worker->job_seconds ? wanted : worker->job_seconds / 2;
    return clock_now() - worker->job_start + (double)needed <= (double)worker->job_seconds;
}

static bool has_room_for(const struct worker *worker, const struct task *task)
{
    return has_time_for(worker, task)
           && (!worker->max_runs || worker->runs_started < worker->max_runs);
}

/* These give the reason to leave, or NULL to go on. */
static const char *run_task(struct worker *worker, const struct task *task)
{
    for (long attempt = task->attempt;; attempt++) {
        const bool is_first = attempt == task->attempt;
        signals_check(worker, 0);
        if (worker->must_stop)
            return WHY_INTERRUPTED;
        if (task_is_revoked(worker, task, false))
            return NULL;
        if (!(is_first ? has_room_for : has_time_for)(worker, task))
            return WHY_FULL;
        worker->runs_started += is_first;
        if (!attempt_make(worker, task, attempt))
            return worker->must_stop ? WHY_INTERRUPTED : NULL;
    }
}

static void note_block(struct worker *worker, const char *event)
{
    journal_begin(worker, event);
    journal_add(worker, ",\"block\":%ld", worker->block);
    journal_end(worker);
}

static const char *run_block(struct worker *worker, long number, const struct block *block)
{
    if (block->task_count && !has_room_for(worker, &block->tasks[0]))
        return WHY_FULL;
    const enum claim claim = claim_block(worker, number);
    if (claim != CLAIM_WON)
        return claim == CLAIM_LOST ? NULL : WHY_INTERRUPTED;
    note_block(worker, EVENT_CLAIM);
    const char *why = NULL;
    for (size_t i = 0; !why && i < block->task_count; i++)
        why = run_task(worker, &block->tasks[i]);
    /* What becomes of an interrupted job's runs depends on a cause that only the scheduler knows.
     */
    if (!worker->must_stop)
        note_block(worker, EVENT_RELEASE);
    return why;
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
        why = run_block(worker, number, &block);
    } else {
        errno = text ? EBADMSG : errno;
        complain("can't read %s", path);
    }
    block_clear(&block);
    free(text);
    return why;
}

static const char *work(struct worker *worker)
{
    journal_begin(worker, EVENT_HELLO);
    journal_add(worker, ",\"format\":%d,\"hosts\":", JOURNAL_FORMAT);
    journal_add_string(worker, worker->hosts);
    journal_add_time(worker);
    journal_end(worker);
    const char *why =
        shell_prepare(worker, FUNCTIONS_FILE) && claims_begin(worker) ? NULL : WHY_INTERRUPTED;
    for (long number = worker->first_block; !why; number++)
        why = worker->must_stop ? WHY_INTERRUPTED : try_block(worker, number);
    claims_end(worker);
    shell_clean_up(worker);
    journal_begin(worker, EVENT_BYE);
    journal_add(worker, ",\"why\":\"%s\"", why);
    journal_end(worker);
    journal_sync(worker);
    return why;
}

int main(int argc, char **argv)
{
    static struct worker worker = {.first_block = 1};
    worker.job_start = clock_now();
    if (!read_options(argc, argv, &worker) || fcntl(FUNCTIONS_FILE, F_GETFD) < 0) {
        fputs("campaign-worker is started by the batch scripts that campaign writes\n", stderr);
        return EXIT_USAGE;
    }
    worker.kernels = dirname(argv[0]);
    if (!freopen("/dev/null", "r", stdin) || !signals_open(&worker) || !journal_open(&worker))
        return EXIT_FAILURE;
    return strcmp(work(&worker), WHY_INTERRUPTED) == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
