/* One attempt's processes: started, drained into the logs, and all gone before the next. */
#include "scheduler/worker/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* srun and mpirun stop their ranks on SIGTERM, but need time for it. */
static const double TERM_SECONDS = 10;
static const double KILL_SECONDS = 3;
/* For the last words of a `tee` that outlives bash. */
static const double STRAGGLER_SECONDS = 0.25;
/* A scheduler signals a job's processes one by one, so the run may die before the worker hears. */
static const double SIGNAL_LAG_SECONDS = 1;
static const double TICK_SECONDS = 0.01;

struct watch {
    struct worker *worker;
    const struct task *task;
    pid_t leader;
    bool has_exited;
    int status;
    double ended_at;
    long long bytes;
    bool is_revoked;
    struct pollfd files[STREAMS + 1]; /* the pipes, then the signals */
};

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
    /* Orphans become ours to reap; otherwise a run's group might never empty. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    worker->signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    return worker->signals >= 0 || complain("can't listen for signals");
}

static void read_signals(struct watch *watch)
{
    struct signalfd_siginfo heard;
    while (read(watch->worker->signals, &heard, sizeof heard) > 0) {
        if (heard.ssi_signo == SIGUSR1)
            watch->is_revoked |= watch->task && task_is_revoked(watch->worker, watch->task, true);
        else if (heard.ssi_signo != SIGCHLD)
            watch->worker->must_stop = true;
    }
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == watch->leader) {
            watch->ended_at = clock_now();
            watch->has_exited = true;
            watch->status = status;
        }
    }
}

static bool is_flooded(const struct watch *watch)
{
    return watch->bytes > (long long)OUTPUT_LIMIT_MIB << 20;
}

static void drain(struct watch *watch, enum stream stream)
{
    char chunk[65536];
    const ssize_t count = read(watch->files[stream].fd, chunk, sizeof chunk);
    if (count <= 0) {
        close(watch->files[stream].fd);
        watch->files[stream].fd = -1;
    } else if (!is_flooded(watch)) {
        log_append(watch->worker, stream, chunk, (size_t)count);
        watch->bytes += count;
    }
}

/* Waits that long at most, or without end if it is negative. Returns whether anything happened. */
static bool attend(struct watch *watch, double seconds)
{
    const int milliseconds = seconds < 0 ? -1 : seconds > 3600 ? 3600000 : (int)(seconds * 1000);
    if (poll(watch->files, STREAMS + 1, milliseconds) <= 0)
        return false;
    if (watch->files[STREAMS].revents)
        read_signals(watch);
    for (enum stream stream = 0; stream < STREAMS; stream++)
        if (watch->files[stream].revents)
            drain(watch, stream);
    return true;
}

static void attend_until(struct watch *watch, bool (*is_over)(const struct watch *), double seconds)
{
    for (const double deadline = clock_now() + seconds; !is_over(watch) && clock_now() < deadline;)
        attend(watch, TICK_SECONDS);
}

static bool pipes_are_closed(const struct watch *watch)
{
    return watch->files[STREAM_OUT].fd < 0 && watch->files[STREAM_ERR].fd < 0;
}

static bool group_is_gone(const struct watch *watch)
{
    return watch->has_exited && kill(-watch->leader, 0) != 0;
}

static bool was_told_to_stop(const struct watch *watch)
{
    return watch->worker->must_stop;
}

static struct watch watch_signals(struct worker *worker)
{
    return (struct watch){
        .worker = worker,
        .files = {{-1, POLLIN, 0}, {-1, POLLIN, 0}, {worker->signals, POLLIN, 0}},
    };
}

void signals_check(struct worker *worker, double seconds)
{
    struct watch watch = watch_signals(worker);
    attend(&watch, 0);
    attend_until(&watch, was_told_to_stop, seconds);
}

/* In the child. Ignored and blocked signals would otherwise outlive exec. */
static void become_leader(void)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int number = 1; number < SIGSYS; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static void stop_steps(struct worker *worker)
{
    struct watch watch = watch_signals(worker);
    watch.leader = fork();
    if (watch.leader == 0) {
        become_leader();
        shell_exec_stop_steps(worker);
    }
    if (watch.leader > 0)
        attend_until(&watch, group_is_gone, KILL_SECONDS);
}

static void stop_group(struct watch *watch)
{
    if (group_is_gone(watch))
        return;
    kill(-watch->leader, SIGTERM);
    kill(-watch->leader, SIGCONT);
    attend_until(watch, group_is_gone, TERM_SECONDS);
    if (group_is_gone(watch))
        return;
    kill(-watch->leader, SIGKILL);
    attend_until(watch, group_is_gone, KILL_SECONDS);
    stop_steps(watch->worker);
}

static bool start(struct watch *watch, long attempt, const char *run_dir)
{
    int out[2];
    int err[2];
    if (pipe2(out, O_CLOEXEC) != 0 || pipe2(err, O_CLOEXEC) != 0 || (watch->leader = fork()) < 0)
        return complain("can't start run %s", watch->task->run);
    if (watch->leader == 0) {
        become_leader();
        dup2(out[1], STDOUT_FILENO);
        dup2(err[1], STDERR_FILENO);
        shell_exec_task(watch->worker, watch->task, attempt, run_dir);
    }
    setpgid(watch->leader, watch->leader);
    close(out[1]);
    close(err[1]);
    watch->files[STREAM_OUT].fd = out[0];
    watch->files[STREAM_ERR].fd = err[0];
    return true;
}

/* NULL if the run ended by itself; otherwise why it has to be stopped. */
static const char *watch_run(struct watch *watch, double started_at)
{
    struct worker *worker = watch->worker;
    while (!worker->must_stop && !is_flooded(watch)) {
        if (watch->has_exited)
            return NULL;
        if (watch->is_revoked)
            return HOW_REVOKED;
        const double left = started_at + (double)watch->task->seconds - clock_now();
        if (watch->task->seconds && left <= 0)
            return HOW_TIMEOUT;
        /* The results of the short runs before it must not wait for the end of a long one. */
        if (worker->has_unsynced_result && clock_now() - started_at >= 1)
            journal_sync(worker);
        attend(watch, worker->has_unsynced_result ? 0.25 : watch->task->seconds ? left : -1);
    }
    return worker->must_stop ? HOW_INTERRUPTED : HOW_FLOOD;
}

struct ending supervise(struct worker *worker, const struct task *task, long attempt,
                        const char *run_dir)
{
    struct watch watch = watch_signals(worker);
    watch.task = task;
    const double started_at = clock_now();
    if (!start(&watch, attempt, run_dir)) {
        worker->must_stop = true;
        return (struct ending){HOW_INTERRUPTED, 0, 0};
    }
    const char *how = watch_run(&watch, started_at);
    const double seconds = (watch.has_exited ? watch.ended_at : clock_now()) - started_at;
    if (!how)
        attend_until(&watch, pipes_are_closed, STRAGGLER_SECONDS);
    stop_group(&watch);
    attend_until(&watch, pipes_are_closed, STRAGGLER_SECONDS);
    for (enum stream stream = 0; stream < STREAMS; stream++)
        if (watch.files[stream].fd >= 0)
            close(watch.files[stream].fd);

    const bool was_killed = WIFSIGNALED(watch.status);
    const int code = was_killed ? WTERMSIG(watch.status) : WEXITSTATUS(watch.status);
    const int signal_number = was_killed ? code : code - 128;
    if (!how && (signal_number == SIGTERM || signal_number == SIGKILL))
        signals_check(worker, SIGNAL_LAG_SECONDS);
    if (!how)
        how = worker->must_stop    ? HOW_INTERRUPTED
              : is_flooded(&watch) ? HOW_FLOOD
              : was_killed         ? HOW_SIGNAL
                                   : HOW_EXIT;
    return (struct ending){how, code, seconds};
}
