/* The worker's journal and its two logs. */
#include "scheduler/worker/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

/* A sync costs more than a short run, so those share one. */
static const double SYNC_SECONDS = 1;

static int create_file(const struct worker *worker, const char *ending)
{
    char path[PATH_MAX];
    if (!make_path(path, "%s%s", worker->stem, ending))
        return -1;
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static bool create_other_files(struct worker *worker, int out)
{
    const int err = out < 0 ? -1 : create_file(worker, STDERR_ENDING);
    const int journal = err < 0 ? -1 : create_file(worker, JOURNAL_ENDING);
    worker->logs[STREAM_OUT] = (struct log){.file = out};
    worker->logs[STREAM_ERR] = (struct log){.file = err};
    worker->journal = journal < 0 ? NULL : fdopen(journal, "w");
    return worker->journal
           || complain("can't write in %s (is it on a file system that this node shares?)",
                       worker->submission);
}

bool journal_open(struct worker *worker)
{
    /* A requeued job starts again under the same name, and takes the next number. */
    int out = -1;
    errno = EEXIST;
    for (int start = 1; out < 0 && errno == EEXIST; start++)
        if (make_path(worker->stem, "%s/%s.%d", worker->submission, worker->element, start))
            out = create_file(worker, STDOUT_ENDING);
    return create_other_files(worker, out);
}

bool journal_open_for_slot(struct worker *worker)
{
    fclose(worker->journal);
    for (enum stream stream = 0; stream < STREAMS; stream++)
        close(worker->logs[stream].file);
    char first[PATH_MAX];
    return make_path(first, "%s", worker->stem)
           && make_path(worker->stem, "%s.%ld", first, worker->slot)
           && create_other_files(worker, create_file(worker, STDOUT_ENDING));
}

static void give_up(struct worker *worker, const char *what)
{
    complain("can't write the %s of %s", what, worker->stem);
    worker->must_stop = worker->cannot_write = true;
}

void journal_begin(struct worker *worker, const char *event)
{
    journal_add(worker, "{\"event\":\"%s\"", event);
}

void journal_add(struct worker *worker, const char *format, ...)
{
    /* After a failed write, what followed would be joined to half a line. */
    if (ferror(worker->journal))
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(worker->journal, format, arguments);
    va_end(arguments);
}

void journal_add_string(struct worker *worker, const char *text)
{
    journal_add(worker, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\')
            journal_add(worker, "\\u%04x", *at);
        else
            journal_add(worker, "%c", *at);
    }
    journal_add(worker, "\"");
}

void journal_add_member(struct worker *worker, const char *name, const char *text)
{
    if (!text)
        return;
    journal_add(worker, ",\"%s\":", name);
    journal_add_string(worker, text);
}

void journal_add_time(struct worker *worker)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    journal_add(worker, ",\"time\":%lld.%03ld", (long long)now.tv_sec, now.tv_nsec / 1000000);
}

void journal_end(struct worker *worker)
{
    journal_add(worker, "}\n");
    worker->is_journal_synced = false;
    if (fflush(worker->journal) != 0 || ferror(worker->journal))
        give_up(worker, "journal");
}

void log_append(struct worker *worker, enum stream stream, const char *bytes, size_t length)
{
    struct log *log = &worker->logs[stream];
    log->is_synced = false;
    if (write_all(log->file, bytes, length))
        log->size += (long long)length;
    else if (!worker->cannot_write)
        give_up(worker, "output");
}

static bool sync_once(int file, bool *is_synced)
{
    *is_synced = *is_synced || fdatasync(file) == 0;
    return *is_synced;
}

void journal_sync(struct worker *worker)
{
    struct log *out = &worker->logs[STREAM_OUT];
    struct log *err = &worker->logs[STREAM_ERR];
    if (!sync_once(out->file, &out->is_synced) || !sync_once(err->file, &err->is_synced)
        || !sync_once(fileno(worker->journal), &worker->is_journal_synced))
        give_up(worker, "files");
    worker->synced_at = clock_now();
    worker->has_unsynced_result = false;
}

bool journal_sync_is_due(const struct worker *worker)
{
    return clock_now() - worker->synced_at >= SYNC_SECONDS;
}
