/* The environment of a run, and the bash that runs it. */
#include "scheduler/worker/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_NOT_STARTED = 126 };

static bool set_number(const char *name, long number)
{
    char text[24];
    snprintf(text, sizeof text, "%ld", number);
    return setenv(name, text, 1) == 0;
}

static bool host_file_path(const struct worker *worker, char path[PATH_MAX])
{
    return make_path(path, "%s.hosts", worker->stem);
}

static bool describe_hosts(const struct worker *worker)
{
    char path[PATH_MAX];
    FILE *file = host_file_path(worker, path) ? fopen(path, "we") : NULL;
    long count = 1;
    for (const char *at = worker->hosts; file && *at; at++) {
        fputc(*at == ',' ? '\n' : *at, file);
        count += *at == ',';
    }
    if (!file || fputc('\n', file) < 0 || fclose(file) != 0)
        return complain("can't write %s", path);
    return setenv("HOSTS", worker->hosts, 1) == 0 && setenv("HOSTFILE", path, 1) == 0
           && set_number("NODES", count);
}

/*
 * A child bash gets the batch script's functions, `launch` and `module` among them, only by
 * reading them. They are kept in memory, where reading costs the file server nothing.
 */
static bool keep_functions(int functions)
{
    size_t length;
    char *text = read_all(functions, &length);
    close(functions);
    const int memory = memfd_create("campaign-functions", 0);
    char path[PATH_MAX];
    const bool is_kept =
        text && memory >= 0 && dprintf(memory, "unset BASH_ENV; exec %d<&-\n", memory) > 0
        && write_all(memory, text, length) && make_path(path, "/proc/self/fd/%d", memory)
        && setenv("BASH_ENV", path, 1) == 0;
    free(text);
    return is_kept || complain("can't keep the batch script's functions");
}

bool shell_prepare(struct worker *worker, int functions)
{
    return unsetenv("RUN_DIR") == 0 && keep_functions(functions) && describe_hosts(worker);
}

void shell_clean_up(const struct worker *worker)
{
    char path[PATH_MAX];
    if (host_file_path(worker, path))
        unlink(path);
}

static bool make_folders(const char *folder)
{
    char path[PATH_MAX];
    if (!make_path(path, "%s/", folder))
        return false;
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (access(path, F_OK) != 0 && mkdir(path, 0777) != 0 && errno != EEXIST)
            return complain("can't make %s", path);
        *slash = '/';
    }
    return true;
}

static bool set_environment(const struct worker *worker, const struct task *task, long attempt)
{
    for (size_t i = 0; i < task->field_count; i++)
        if (strcmp(task->fields[i].tag, FIELD_ENV) == 0 && putenv(task->fields[i].value) != 0)
            return false;
    const char *inherited = getenv("PATH");
    char *path;
    return asprintf(&path, "PATH=%s:%s", worker->kernels, inherited ? inherited : "/usr/bin:/bin")
               > 0
           && putenv(path) == 0 && setenv("RUN_ID", task->run, 1) == 0
           && set_number("ATTEMPT", attempt);
}

void shell_exec_task(const struct worker *worker, const struct task *task, long attempt,
                     const char *run_dir)
{
    if (chdir(task->folder) != 0) {
        complain("can't enter %s", task->folder);
    } else if (set_environment(worker, task, attempt)
               && (!run_dir || (make_folders(run_dir) && setenv("RUN_DIR", run_dir, 1) == 0))) {
        execl(worker->shell, "bash", "-euo", "pipefail", "-c", "--", task->script, "run", NULL);
        complain("can't start %s", worker->shell);
    }
    _exit(EXIT_NOT_STARTED);
}

void shell_exec_stop_steps(const struct worker *worker)
{
    execl(worker->shell, "bash", "-c", "! declare -F stop_steps >/dev/null || stop_steps", NULL);
    _exit(EXIT_NOT_STARTED);
}
