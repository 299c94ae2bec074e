#include "scheduler/worker/watch.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* srun and mpirun stop their ranks on SIGTERM, but need time for it. */
static const double TERM_SECONDS = 10;
static const double INTERRUPT_SECONDS = 5;
static const double KILL_SECONDS = 3;
/* For the last words of a `tee` that outlives bash. */
static const double STRAGGLER_SECONDS = 0.25;
static const double TICK_SECONDS = 0.01;

enum { SIGNALS = STAGES * STREAMS };

bool signals_open(struct worker *worker)
{
    static const int heard[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGUSR1};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof heard / sizeof *heard; i++)
        sigaddset(&set, heard[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    spawn_prepare(worker);
    /* Orphans become ours to reap; otherwise a run's group might never empty. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    worker->signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    return worker->signals >= 0 || complain("can't listen for signals");
}

struct watch watch_new(struct worker *worker, const struct attempt *attempt)
{
    struct watch watch = {.worker = worker, .attempt = attempt};
    for (enum stage stage = 0; stage < STAGES; stage++)
        watch.children[stage] = (struct child){.kept = {-1, -1}, .writers = {-1, -1}};
    for (int i = 0; i <= SIGNALS; i++)
        watch.files[i] = (struct pollfd){i == SIGNALS ? worker->signals : -1, POLLIN, 0};
    return watch;
}

static void close_file(int *file)
{
    if (*file >= 0)
        close(*file);
    *file = -1;
}

static void close_writers(struct child *child)
{
    for (enum stream stream = 0; stream < STREAMS; stream++)
        close_file(&child->writers[stream]);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* An orphan counts towards the stage of its group, so a run that timed out has its usage too. */
static void reap(struct watch *watch, pid_t pid)
{
    const pid_t group = getpgid(pid);
    int status;
    struct rusage usage;
    if (wait4(pid, &status, 0, &usage) != pid)
        return;
    for (struct child *child = watch->children; child < watch->children + STAGES; child++) {
        if (pid != child->leader && group != child->leader)
            continue;
        child->cpu_seconds += seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
        child->peak_kib = usage.ru_maxrss > child->peak_kib ? usage.ru_maxrss : child->peak_kib;
        if (pid == child->leader) {
            child->ended_at = clock_now();
            child->has_exited = true;
            child->status = status;
            close_writers(child);
        }
    }
}

static void read_signals(struct watch *watch)
{
    struct signalfd_siginfo heard;
    while (read(watch->worker->signals, &heard, sizeof heard) > 0) {
        if (heard.ssi_signo == SIGUSR1)
            watch->is_revoked |=
                watch->attempt && task_is_revoked(watch->worker, watch->attempt->task, true);
        else if (heard.ssi_signo != SIGCHLD)
            watch->worker->must_stop = true;
    }
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || !ended.si_pid)
            return;
        reap(watch, ended.si_pid);
    }
}

bool watch_is_flooded(const struct watch *watch, enum stage stage)
{
    const long long mib = stage == STAGE_RUN ? OUTPUT_LIMIT_MIB : SIDE_OUTPUT_LIMIT_MIB;
    return watch->children[stage].bytes > mib << 20;
}

static void drain(struct watch *watch, enum stage stage, enum stream stream)
{
    struct child *child = &watch->children[stage];
    int *pipe = &watch->files[stage * STREAMS + stream].fd;
    char chunk[65536];
    const ssize_t count = read(*pipe, chunk, sizeof chunk);
    if (count <= 0)
        close_file(pipe);
    if (count <= 0 || watch_is_flooded(watch, stage))
        return;
    child->bytes += count;
    if (stage == STAGE_RUN) {
        log_append(watch->worker, stream, chunk, (size_t)count);
    } else if (!write_all(child->kept[stream], chunk, (size_t)count)) {
        complain("can't keep the output of '%s'", stage_names[stage]);
        watch->worker->must_stop = watch->worker->cannot_write = true;
    }
}

void watch_attend(struct watch *watch, double seconds)
{
    const int milliseconds = seconds <= 0     ? 0
                             : seconds > 3600 ? 3600000
                                              : (int)(seconds * 1000) + 1;
    if (poll(watch->files, SIGNALS + 1, milliseconds) <= 0)
        return;
    if (watch->files[SIGNALS].revents)
        read_signals(watch);
    for (unsigned i = 0; i < SIGNALS; i++)
        if (watch->files[i].revents)
            drain(watch, i / STREAMS, i % STREAMS);
}

static bool attend_until(struct watch *watch, bool (*is_over)(const struct watch *, enum stage),
                         enum stage stage, double seconds)
{
    for (const double deadline = clock_now() + seconds; !is_over(watch, stage);) {
        if (clock_now() >= deadline)
            return false;
        watch_attend(watch, TICK_SECONDS);
    }
    return true;
}

static bool pipes_are_closed(const struct watch *watch, enum stage stage)
{
    const struct pollfd *pipes = &watch->files[(size_t)stage * STREAMS];
    return pipes[STREAM_OUT].fd < 0 && pipes[STREAM_ERR].fd < 0;
}

static bool group_is_gone(const struct watch *watch, enum stage stage)
{
    const struct child *child = &watch->children[stage];
    return !child->leader || child->is_gone || (child->has_exited && kill(-child->leader, 0) != 0);
}

static bool was_told_to_stop(const struct watch *watch, enum stage stage __attribute__((unused)))
{
    return watch->worker->must_stop;
}

void watch_await_stop(struct watch *watch, double seconds)
{
    watch_attend(watch, 0);
    attend_until(watch, was_told_to_stop, STAGE_RUN, seconds);
}

void signals_check(struct worker *worker, double seconds)
{
    struct watch watch = watch_new(worker, NULL);
    watch_await_stop(&watch, seconds);
}

static void stop_steps(const struct watch *of_attempt)
{
    struct watch watch = watch_new(of_attempt->worker, NULL);
    const pid_t leader = shell_start_stop_steps(watch.worker, of_attempt->attempt);
    watch.children[STAGE_RUN].leader = leader;
    if (leader > 0)
        attend_until(&watch, group_is_gone, STAGE_RUN, KILL_SECONDS);
}

/* Whether the group is gone within that time. */
static bool signal_group(struct watch *watch, enum stage stage, int number, double seconds)
{
    if (group_is_gone(watch, stage))
        return true;
    kill(-watch->children[stage].leader, number);
    kill(-watch->children[stage].leader, SIGCONT);
    return attend_until(watch, group_is_gone, stage, seconds);
}

void watch_interrupt(struct watch *watch, enum stage stage)
{
    signal_group(watch, stage, SIGINT, INTERRUPT_SECONDS);
}

void watch_stop(struct watch *watch, enum stage stage)
{
    close_writers(&watch->children[stage]);
    if (watch->children[stage].has_exited)
        attend_until(watch, pipes_are_closed, stage, STRAGGLER_SECONDS);
    if (!signal_group(watch, stage, SIGTERM, TERM_SECONDS)) {
        signal_group(watch, stage, SIGKILL, KILL_SECONDS);
        watch->has_killed = true;
    }
    watch->children[stage].is_gone = true;
    attend_until(watch, pipes_are_closed, stage, STRAGGLER_SECONDS);
    for (enum stream stream = 0; stream < STREAMS; stream++)
        close_file(&watch->files[stage * STREAMS + stream].fd);
}

static bool has_no_stray(const struct watch *watch, enum stage stage __attribute__((unused)))
{
    return !strays_signal(watch->worker, 0);
}

/* Each one that dies leaves its own children to the worker. */
static bool has_killed_every_stray(const struct watch *watch,
                                   enum stage stage __attribute__((unused)))
{
    return !strays_signal(watch->worker, SIGKILL);
}

bool strays_stop(struct worker *worker)
{
    struct watch watch = watch_new(worker, NULL);
    if (!strays_signal(worker, SIGTERM)
        || attend_until(&watch, has_no_stray, STAGE_RUN, KILL_SECONDS))
        return false;
    attend_until(&watch, has_killed_every_stray, STAGE_RUN, KILL_SECONDS);
    return true;
}

void watch_stop_all(struct watch *watch)
{
    for (enum stage stage = STAGES; stage-- > 0;)
        watch_stop(watch, stage);
    if (strays_stop(watch->worker) || watch->has_killed)
        stop_steps(watch);
}

void watch_close(struct watch *watch)
{
    for (enum stage stage = 0; stage < STAGES; stage++)
        for (enum stream stream = 0; stream < STREAMS; stream++)
            close_file(&watch->children[stage].kept[stream]);
}

/* Gives the end to write to, or -1. */
static int open_stream(struct watch *watch, enum stage stage, enum stream stream)
{
    int ends[2];
    if ((stage != STAGE_RUN
         && (watch->children[stage].kept[stream] = memfd_create("output", MFD_CLOEXEC)) < 0)
        || pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    watch->files[stage * STREAMS + stream].fd = ends[0];
    return ends[1];
}

bool watch_start(struct watch *watch, enum stage stage)
{
    struct child *child = &watch->children[stage];
    const bool is_hook = stage == STAGE_BEFORE || stage == STAGE_AFTER;
    const int out = child->writers[STREAM_OUT] = open_stream(watch, stage, STREAM_OUT);
    if (!is_hook)
        child->writers[STREAM_ERR] = open_stream(watch, stage, STREAM_ERR);
    const int err = is_hook ? out : child->writers[STREAM_ERR];
    child->started_at = clock_now();
    const pid_t leader = out >= 0 && err >= 0
                             ? shell_start_stage(watch->worker, watch->attempt, stage, out, err)
                             : -1;
    if (leader > 0) {
        child->leader = leader;
    } else {
        complain("can't start run %s", watch->attempt->task->run);
        watch->worker->must_stop = true;
    }
    return leader > 0;
}
