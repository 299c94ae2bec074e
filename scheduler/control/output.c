#include "scheduler/control/output.h"

#include "scheduler/worker/protocol.h"
#include "templates/diagnostic.h"

#include <sys/stat.h>

enum { TAIL_BYTES = 1500, TAIL_LINES = 8 };

struct span *span_of_row(const struct campaign *campaign, const struct cursor *row, bool of_stderr)
{
    struct span *span = g_new(struct span, 1);
    *span = (struct span){campaign_path(campaign, "jobs/%s%s", cursor_text(row, 0),
                                        of_stderr ? STDERR_ENDING : STDOUT_ENDING),
                          cursor_integer(row, of_stderr ? 3 : 1),
                          cursor_integer(row, of_stderr ? 4 : 2)};
    return span;
}

struct span *span_of_attempt(const struct campaign *campaign, int64_t attempt, bool of_stderr)
{
    SQL_EACH (row, campaign->store,
              "SELECT " SPAN_COLUMNS " FROM attempt JOIN worker ON worker.id = worker"
              " WHERE attempt.id = ?",
              attempt)
        return span_of_row(campaign, &row, of_stderr);
    struct span *none = g_new0(struct span, 1);
    none->path = g_strdup("");
    return none;
}

void span_move_to(struct span *span, const json_t *offset_and_length)
{
    span->offset = json_integer_value(json_array_get(offset_and_length, 0));
    span->length = MAX(0, json_integer_value(json_array_get(offset_and_length, 1)));
}

const char *const part_names[] = {PART_BEFORE, PART_MONITOR, PART_MONITOR_ERRORS, PART_AFTER, NULL};

struct span *span_of_part(const struct campaign *campaign, int64_t attempt, const char *part)
{
    g_autoptr(json_t) parts =
        SQL_JSON(campaign->store, "SELECT parts FROM attempt WHERE id = ?", attempt);
    struct span *span =
        json_object_get(parts, part) ? span_of_attempt(campaign, attempt, false) : NULL;
    if (span)
        span_move_to(span, json_object_get(parts, part));
    return span;
}

struct span *span_of_prologue(const struct campaign *campaign, int64_t worker)
{
    struct span *span = span_of_job(
        campaign, SQL_NUMBER(campaign->store, "SELECT job FROM worker WHERE id = ?", worker));
    /* A requeued job adds to the same log. */
    span->offset = SQL_NUMBER(
        campaign->store,
        "SELECT max(earlier.prologue_bytes) FROM worker JOIN worker AS earlier"
        " ON earlier.job = worker.job AND earlier.start < worker.start WHERE worker.id = ?",
        worker);
    span->length =
        MAX(0, SQL_NUMBER(campaign->store, "SELECT prologue_bytes FROM worker WHERE id = ?", worker)
                   - span->offset);
    return span;
}

struct span *span_of_job(const struct campaign *campaign, int64_t job)
{
    g_autofree char *name = SQL_STRING(
        campaign->store, "SELECT submission || '/' || element FROM job WHERE id = ?", job);
    struct span *span = g_new(struct span, 1);
    *span = (struct span){campaign_path(campaign, "jobs/%s.log", name ? name : ""), 0, -1};
    return span;
}

void span_free(struct span *span)
{
    g_free(span->path);
    g_free(span);
}

int64_t span_length(const struct span *span)
{
    struct stat status;
    if (span->length >= 0)
        return span->length;
    return stat(span->path, &status) == 0 ? MAX(0, status.st_size - span->offset) : 0;
}

void open_log_close(struct open_log *log)
{
    g_clear_pointer(&log->file, fclose);
    g_clear_pointer(&log->path, g_free);
}

GBytes *span_read_from(struct open_log *log, const struct span *span, GError **error)
{
    const size_t length = (size_t)MIN(span_length(span), (int64_t)(OUTPUT_LIMIT_MIB + 1) << 20);
    if (!length)
        return g_bytes_new_static("", 0);
    if (g_strcmp0(log->path, span->path) != 0) {
        open_log_close(log);
        if (!(log->file = fopen(span->path, "re"))) {
            system_fail(error, "can't read %s", span->path);
            return NULL;
        }
        log->path = g_strdup(span->path);
        log->offset = 0;
    }
    g_autofree char *bytes = g_malloc(length);
    if ((log->offset == span->offset || fseeko(log->file, span->offset, SEEK_SET) == 0)
        && fread(bytes, 1, length, log->file) == length) {
        log->offset = span->offset + (int64_t)length;
        return g_bytes_new_take(g_steal_pointer(&bytes), length);
    }
    open_log_close(log);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO, "%s is shorter than its journal says",
                span->path);
    return NULL;
}

GBytes *span_read(const struct span *span, GError **error)
{
    struct open_log log __attribute__((cleanup(open_log_close))) = {0};
    return span_read_from(&log, span, error);
}

char *span_last_lines(const struct span *span)
{
    const int64_t length = span_length(span);
    const int64_t kept = MIN(length, TAIL_BYTES);
    g_autoptr(GBytes) bytes =
        span_read(&(struct span){span->path, span->offset + length - kept, kept}, NULL);
    if (!bytes)
        return g_strdup("");
    g_autofree char *text =
        g_strchomp(text_from_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
    char *start = text + strlen(text);
    for (int lines = 0; start > text && (lines += start[-1] == '\n') < TAIL_LINES;)
        start--;
    return text_disarm(g_strdup(start));
}

char *run_dir_stem(const struct campaign *campaign, const char *run_name)
{
    return campaign_path(campaign, "runs/%.2s/%s", run_name, run_name);
}
