/* What the tests of the schedulers' replies share. */
#ifndef TESTS_UNIT_JOBS_H
#define TESTS_UNIT_JOBS_H

#include "scheduler/backends/backend.h"
#include "scheduler/backends/process.h"

/* A list of just that job. */
GPtrArray *one_job(const char *name, const char *folder, unsigned element, const char *id);

/* What `read` makes of the reply: the outcome, and any id after it. */
char *submission_text(enum submit_outcome (*read)(const struct reply *, char **),
                      const struct reply *reply);

const char *news_name(enum job_news news);

#endif
