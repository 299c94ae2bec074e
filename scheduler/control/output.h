/* What attempts and jobs printed: finding it in the logs. */
#ifndef SCHEDULER_CONTROL_OUTPUT_H
#define SCHEDULER_CONTROL_OUTPUT_H

#include "scheduler/control/campaign.h"

#include <stdio.h>

/* A part of a file. */
struct span {
    char *path;
    int64_t offset;
    int64_t length; /* -1: to the end */
};

struct span *span_of_attempt(const struct campaign *campaign, int64_t attempt, bool of_stderr);
/* The same from a query of `attempt` and `worker` whose columns begin with these. */
#define SPAN_COLUMNS                                                                               \
    "worker.name, stdout_at, coalesce(stdout_bytes, -1), stderr_at, coalesce(stderr_bytes, -1)"
enum { SPAN_COLUMN_COUNT = 5 };
struct span *span_of_row(const struct campaign *campaign, const struct cursor *row, bool of_stderr);

struct span *span_of_job(const struct campaign *campaign, int64_t job);
/* What its job printed before that worker began. */
struct span *span_of_prologue(const struct campaign *campaign, int64_t worker);

/* What an attempt prints beside its run, NULL-terminated. */
extern const char *const part_names[];
/* NULL if the attempt has no such part, or has not ended. */
struct span *span_of_part(const struct campaign *campaign, int64_t attempt, const char *part);

void span_move_to(struct span *span, const json_t *offset_and_length);
int64_t span_length(const struct span *span);

void span_free(struct span *span);
SCOPED_TYPE(span)

/* Fails where the file is shorter than the span, as it can be for a while on NFS. */
GBytes *span_read(const struct span *span, GError **error);

/* The file that was read last, since a parallel file system feels every open. Starts as {0}. */
struct open_log {
    char *path;
    FILE *file;
    int64_t offset;
};
GBytes *span_read_from(struct open_log *log, const struct span *span, GError **error);
void open_log_close(struct open_log *log);

/* Its last few lines as text that is safe on a terminal; empty if there are none. */
char *span_last_lines(const struct span *span);

/* Where the RUN_DIR of a run's attempts lies, less the attempt's number. */
char *run_dir_stem(const struct campaign *campaign, const char *run_name);

#endif
