/* One attempt as the journal tells it: its start, the files that it wrote, and its end. */
#include "scheduler/worker/worker.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct capture {
    const char *name;
    char path[PATH_MAX];
    struct stat before; /* zeroes if there was no such file */
    long long offset;
    long long length; /* -1 unless the attempt wrote it */
};

static size_t find_captures(const struct task *task, const char *run_dir, struct capture **found)
{
    size_t count = 0;
    for (size_t i = 0; i < task->field_count; i++)
        count += strcmp(task->fields[i].tag, FIELD_CAPTURE) == 0;
    struct capture *capture = *found = count ? calloc(count, sizeof *capture) : NULL;
    for (size_t i = 0; capture && i < task->field_count; i++) {
        if (strcmp(task->fields[i].tag, FIELD_CAPTURE) != 0)
            continue;
        const char *name = task->fields[i].value;
        const size_t prefix = strlen(CAPTURE_IN_RUN_DIR);
        if (run_dir && strncmp(name, CAPTURE_IN_RUN_DIR, prefix) == 0)
            make_path(capture->path, "%s/%s", run_dir, name + prefix);
        else
            make_path(capture->path, "%s/%s", *name == '/' ? "" : task->folder, name);
        stat(capture->path, &capture->before);
        capture->name = name;
        capture++->length = -1;
    }
    return *found ? count : 0;
}

/* What an earlier run left there is not this one's result. */
static bool is_unchanged(const struct stat *before, const struct stat *after)
{
    return before->st_ino == after->st_ino && before->st_size == after->st_size
           && before->st_ctim.tv_sec == after->st_ctim.tv_sec
           && before->st_ctim.tv_nsec == after->st_ctim.tv_nsec;
}

/* Into the stdout log, where a later run can't overwrite it. */
static void copy_capture(struct worker *worker, struct capture *capture, struct ending *ending)
{
    const int file = open(capture->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    struct stat after;
    const bool is_new = fstat(file, &after) == 0 && S_ISREG(after.st_mode)
                        && !is_unchanged(&capture->before, &after);
    if (is_new && after.st_size > (long long)OUTPUT_LIMIT_MIB << 20) {
        ending->how = HOW_FLOOD;
    } else if (is_new) {
        capture->offset = worker->logs[STREAM_OUT].size;
        char chunk[65536];
        ssize_t count;
        while ((count = read(file, chunk, sizeof chunk)) > 0)
            log_append(worker, STREAM_OUT, chunk, (size_t)count);
        capture->length = count == 0 ? worker->logs[STREAM_OUT].size - capture->offset : -1;
    }
    close(file);
}

static void begin_event(struct worker *worker, const char *event, const struct task *task,
                        long attempt, long long out, long long err)
{
    journal_begin(worker, event);
    journal_add(worker, ",\"run\":\"%s\",\"attempt\":%ld,\"stdout\":%lld,\"stderr\":%lld",
                task->run, attempt, out, err);
}

static void add_captures(struct worker *worker, const struct capture *captures, size_t count)
{
    const char *separator = ",\"files\":{";
    for (size_t i = 0; i < count; i++) {
        if (captures[i].length < 0)
            continue;
        journal_add(worker, "%s", separator);
        journal_add_string(worker, captures[i].name);
        journal_add(worker, ":[%lld,%lld]", captures[i].offset, captures[i].length);
        separator = ",";
    }
    if (!separator[1])
        journal_add(worker, "}");
}

static bool has_failed(const struct ending *ending)
{
    if (strcmp(ending->how, HOW_EXIT) == 0)
        return ending->code != 0;
    return strcmp(ending->how, HOW_INTERRUPTED) != 0 && strcmp(ending->how, HOW_REVOKED) != 0;
}

bool attempt_make(struct worker *worker, const struct task *task, long attempt)
{
    char folder[PATH_MAX];
    const char *run_dir =
        task->run_dir && make_path(folder, "%s.%ld", task->run_dir, attempt) ? folder : NULL;
    const long long out_at = worker->logs[STREAM_OUT].size;
    const long long err_at = worker->logs[STREAM_ERR].size;
    begin_event(worker, EVENT_START, task, attempt, out_at, err_at);
    journal_add(worker, ",\"recipe\":%ld", task->recipe);
    journal_add_time(worker);
    journal_end(worker);
    if (journal_sync_is_due(worker))
        journal_sync(worker);
    if (worker->must_stop)
        return false;

    struct capture *captures;
    const size_t capture_count = find_captures(task, run_dir, &captures);
    struct ending ending = supervise(worker, task, attempt, run_dir);
    const long long out_bytes = worker->logs[STREAM_OUT].size - out_at;
    for (size_t i = 0; i < capture_count; i++)
        copy_capture(worker, &captures[i], &ending);
    /* NFS may report a full disk only now. The next start record will be synced as well. */
    if (journal_sync_is_due(worker)) {
        const double due_since = worker->synced_at;
        journal_sync(worker);
        worker->synced_at = due_since;
    }
    if (worker->must_stop)
        ending.how = HOW_INTERRUPTED;

    const bool again = has_failed(&ending) && attempt + 1 - task->attempt < task->tries;
    begin_event(worker, EVENT_END, task, attempt, out_bytes,
                worker->logs[STREAM_ERR].size - err_at);
    journal_add(worker, ",\"how\":\"%s\",\"code\":%d,\"seconds\":%.6f,\"again\":%s", ending.how,
                ending.code, ending.seconds, again ? "true" : "false");
    add_captures(worker, captures, capture_count);
    journal_end(worker);
    worker->has_unsynced_result = true;
    free(captures);
    return again;
}
