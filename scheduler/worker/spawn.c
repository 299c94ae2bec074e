/* Starting a process as the leader of a new group, which dies with the worker. */
#include "scheduler/worker/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { EXIT_NOT_STARTED = 126 };

void spawn_prepare(struct worker *worker)
{
    sigemptyset(&worker->ignored_signals);
    struct sigaction action;
    for (int number = 1; number < SIGSYS; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&worker->ignored_signals, number);
}

void spawn_forget_peak(void)
{
    const int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        write_all(file, "5", 1);
        close(file);
    }
}

/* Ignored and blocked signals would outlive exec. */
static void reset_signals(const struct worker *worker)
{
    for (int number = 1; number < SIGSYS; number++)
        if (sigismember(&worker->ignored_signals, number))
            signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void become(const struct worker *worker, const struct program *program)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    reset_signals(worker);
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        if (program->files[number] != number)
            dup2(program->files[number], number);
    if (program->folder && chdir(program->folder) != 0) {
        complain("can't enter %s", program->folder);
    } else if (!program->to_furnish || run_dir_fill(program->to_furnish)) {
        execvpe(program->words[0], (char *const *)program->words, program->environment);
        complain("can't start %s", program->words[0]);
    }
    _exit(EXIT_NOT_STARTED);
}

/*
 * fork() would copy the page tables for each run, and posix_spawn() can't tie a child's life to the
 * worker's. The child borrows the worker's memory, which is safe as there is no other thread and
 * no signal handler, and as it allocates nothing.
 */
pid_t spawn(const struct worker *worker, const struct program *program)
{
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    const pid_t child = vfork();
    if (child == 0)
        become(worker, program);
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    return child;
}
