/* A host file as `campaign batch` takes it: each line counts once, and is passed on as it is. */
#ifndef SCHEDULER_PLAN_HOST_LINES_H
#define SCHEDULER_PLAN_HOST_LINES_H

#include "scheduler/plan/batches.h"

struct host_lines {
    GPtrArray *lines;     /* without those whose host is out of service */
    GPtrArray *all_names; /* with those, and with repeats */
    GPtrArray *notes;     /* for the user */
};

/* A scheduler, if the back end has one, is asked which hosts it has in service. */
struct host_lines *host_lines_read(const char *path, const struct backend *backend, GError **error);
void host_lines_free(struct host_lines *file);
SCOPED_TYPE(host_lines)

/* The lines from `from` up to `to`: as a file's text, and as distinct hosts joined by commas. */
char *host_lines_text(const struct host_lines *file, unsigned from, unsigned to);
char *host_lines_names(const struct host_lines *file, unsigned from, unsigned to);

#endif
