/* Between ingest.c, which follows journals, and attempts.c, which acts on their runs' events. */
#ifndef SCHEDULER_CONTROL_INGEST_H
#define SCHEDULER_CONTROL_INGEST_H

#include "scheduler/control/findings.h"
#include "scheduler/control/output.h"
#include "scheduler/control/pass.h"

struct journal {
    struct pass *pass;
    const char *path;
    int64_t worker;
    int64_t job;
    int64_t pool;
    bool is_final; /* its job is long over: what is missing now will never come */
    struct examiner *examiner;
    struct open_log errors;
    bool has_started_run; /* these two have been stored in this pass */
    bool has_proven_job;
};

enum progress { INGEST_APPLIED, INGEST_LATER, INGEST_FAILED };

/* Whether it has the members that ingest relies on, with values that a worker could write. */
bool event_is_sound(const json_t *event);

void ingest_stale(const struct journal *journal, const json_t *event);
void ingest_start(struct journal *journal, const json_t *event);
enum progress ingest_end(struct journal *journal, const json_t *event, GError **error);

#endif
