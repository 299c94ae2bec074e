/* The environment of a run, and the bash that runs it. */
#include "scheduler/worker/worker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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
    /* Each bash would look up OLDPWD, and PWD with every folder above it. It sets PWD itself. */
    return unsetenv("PWD") == 0 && unsetenv("OLDPWD") == 0 && unsetenv("RUN_DIR") == 0
           && keep_functions(functions) && describe_hosts(worker);
}

void shell_clean_up(const struct worker *worker)
{
    char path[PATH_MAX];
    if (host_file_path(worker, path))
        unlink(path);
}

/* Entries NAME=VALUE, and then NULL. */
struct environment {
    char **entries;
    size_t count;
};

/* The entry of that name among the first `count`, or NULL. The name ends at a `=`. */
static char *find_entry(char *const *entries, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (*entries[i] == *name && strncmp(entries[i], name, strcspn(name, "=") + 1) == 0)
            return entries[i];
    return NULL;
}

/* Unless it has one of that name among its first `rivals`. */
static void add_entry(struct environment *environment, size_t rivals, char *entry)
{
    if (!find_entry(environment->entries, rivals, entry))
        environment->entries[environment->count++] = entry;
}

/* The worker's own variables, each ended by a NUL. NULL on failure; otherwise the caller frees it.
 */
static char *own_entries(const struct worker *worker, const struct attempt *attempt,
                         const char *stage, size_t *length)
{
    char *text = NULL;
    FILE *stream = open_memstream(&text, length);
    if (!stream)
        return NULL;
    const char *path = getenv("PATH");
    size_t index = 0;
    for (const char *entry; (entry = task_next(attempt->task, FIELD_ENV, &index));)
        if (strncmp(entry, "PATH=", strlen("PATH=")) == 0)
            path = entry + strlen("PATH=");
    fprintf(stream, "PATH=%s:%s%c", worker->kernels, path ? path : "/usr/bin:/bin", 0);
    fprintf(stream, "RUN_ID=%s%cATTEMPT=%ld%c", attempt->task->run, 0, attempt->number, 0);
    fprintf(stream, "CAMPAIGN_SLOT=%ld%cCAMPAIGN_STAGE=%s%c", worker->slot, 0, stage, 0);
    if (attempt->run_dir)
        fprintf(stream, "RUN_DIR=%s%c", attempt->run_dir, 0);
    if (fclose(stream) == 0)
        return text;
    free(text);
    return NULL;
}

/* Of two with one name, the worker's own counts, then the run's last, then the job's. */
static char **gather_entries(char *own, size_t own_length, const struct task *task)
{
    size_t most = task->field_count + 1;
    for (const char *entry = own; entry < own + own_length; entry += strlen(entry) + 1)
        most++;
    for (char **entry = environ; *entry; entry++)
        most++;
    struct environment all = {calloc(most, sizeof *all.entries), 0};
    if (!all.entries)
        return NULL;
    for (char *entry = own; entry < own + own_length; entry += strlen(entry) + 1)
        add_entry(&all, 0, entry);
    for (size_t i = task->field_count; i-- > 0;)
        if (strcmp(task->fields[i].tag, FIELD_ENV) == 0)
            add_entry(&all, all.count, task->fields[i].value);
    const size_t rivals = all.count;
    for (char **entry = environ; *entry; entry++)
        add_entry(&all, rivals, *entry);
    return all.entries;
}

static pid_t spawn_for(const struct worker *worker, const struct attempt *attempt,
                       const char *stage, struct program program)
{
    size_t length;
    char *own = own_entries(worker, attempt, stage, &length);
    char **entries = own ? gather_entries(own, length, attempt->task) : NULL;
    program.environment = entries;
    const pid_t leader = entries ? spawn(worker, &program) : -1;
    free(entries);
    free(own);
    return leader;
}

const char *const stage_names[STAGES] = {PART_BEFORE, "run", PART_MONITOR, PART_AFTER};

pid_t shell_start_stage(const struct worker *worker, const struct attempt *attempt,
                        enum stage stage, int out, int err)
{
    const struct task *task = attempt->task;
    const bool is_first = stage == (task->scripts[STAGE_BEFORE] ? STAGE_BEFORE : STAGE_RUN);
    /* Called just `bash`, it would search PATH for itself. Under sshd, it would read .bashrc
     * in place of BASH_ENV. */
    const char *const words[] = {
        worker->shell,        "--norc",           "-euo", "pipefail", "-c", "--",
        task->scripts[stage], stage_names[stage], NULL};
    return spawn_for(worker, attempt, stage_names[stage],
                     (struct program){.words = words,
                                      .files = {STDIN_FILENO, out, err},
                                      .folder = task->folder,
                                      .to_furnish = attempt->run_dir && is_first ? attempt : NULL});
}

pid_t shell_start_stop_steps(const struct worker *worker, const struct attempt *attempt)
{
    const char *const words[] = {worker->shell, "--norc", "-c",
                                 "! declare -F stop_steps >/dev/null || stop_steps", NULL};
    return spawn_for(
        worker, attempt, "stop",
        (struct program){.words = words, .files = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}});
}
