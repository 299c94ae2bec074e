/* Making sure that a run's `inputs` still hold what the controller hashed. */
#include "scheduler/worker/worker.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DIGEST_LENGTH = 64 };

/* A file is hashed once in a job, and again only when it has been written to. */
struct checked_input {
    struct stat status;
    char digest[DIGEST_LENGTH];
};

/* By coreutils, which every node with bash has, since the worker links no library. */
static bool hash_file(const struct worker *worker, int file, char digest[DIGEST_LENGTH])
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    const pid_t child =
        spawn(worker, &(struct program){.words = (const char *const[]){"sha256sum", NULL},
                                        .environment = environ,
                                        .files = {file, ends[1], STDERR_FILENO}});
    close(ends[1]);
    size_t length = 0;
    char *line = read_all(ends[0], &length);
    close(ends[0]);
    const bool is_hashed =
        child > 0 && waitpid(child, NULL, 0) == child && line && length > DIGEST_LENGTH;
    if (is_hashed)
        memcpy(digest, line, DIGEST_LENGTH);
    free(line);
    return is_hashed;
}

/* NULL, with must_stop set, if it can't be hashed. */
static const char *digest_of(struct worker *worker, int file, const struct stat *status)
{
    for (size_t i = 0; i < worker->checked_input_count; i++)
        if (file_is_unchanged(&worker->checked_inputs[i].status, status))
            return worker->checked_inputs[i].digest;
    struct checked_input checked = {.status = *status};
    const size_t count = worker->checked_input_count;
    struct checked_input *grown =
        hash_file(worker, file, checked.digest)
            ? reallocarray(worker->checked_inputs, count + 1, sizeof checked)
            : NULL;
    if (!grown) {
        worker->must_stop = true;
        return NULL;
    }
    worker->checked_inputs = grown;
    grown[worker->checked_input_count++] = checked;
    return grown[count].digest;
}

const char *inputs_find_changed(struct worker *worker, const struct task *task)
{
    size_t index = 0;
    for (const char *field; (field = task_next(task, FIELD_INPUT, &index));) {
        const char *name =
            strnlen(field, DIGEST_LENGTH + 1) > DIGEST_LENGTH ? field + DIGEST_LENGTH + 1 : "";
        char path[PATH_MAX];
        const int file =
            task_path(task, name, path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
        struct stat status;
        const char *digest = file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode)
                                 ? digest_of(worker, file, &status)
                                 : NULL;
        if (file >= 0)
            close(file);
        if (!digest || memcmp(digest, field, DIGEST_LENGTH) != 0)
            return name;
    }
    return NULL;
}

void inputs_forget(struct worker *worker)
{
    free(worker->checked_inputs);
    worker->checked_inputs = NULL;
    worker->checked_input_count = 0;
}
