#include "tests/unit/jobs.h"

GPtrArray *one_job(const char *name, const char *folder, unsigned element, const char *id)
{
    GPtrArray *jobs = job_list_new();
    struct job *job = g_new(struct job, 1);
    *job = (struct job){.name = g_strdup(name),
                        .folder = g_strdup(folder),
                        .element = element,
                        .scheduler_id = g_strdup(id)};
    g_ptr_array_add(jobs, job);
    return jobs;
}

char *submission_text(enum submit_outcome (*read)(const struct reply *, char **),
                      const struct reply *reply)
{
    static const char *const names[] = {
        [SUBMIT_ACCEPTED] = "accepted", [SUBMIT_REFUSED] = "refused",
        [SUBMIT_TOO_MANY] = "too many", [SUBMIT_DEFERRED] = "deferred",
        [SUBMIT_HINDERED] = "hindered", [SUBMIT_UNKNOWN] = "unknown"};
    g_autofree char *id = NULL;
    const enum submit_outcome outcome = read(reply, &id);
    return g_strjoin(" ", names[outcome], id, NULL);
}

const char *news_name(enum job_news news)
{
    static const char *const names[] = {
        [NEWS_UNLISTED] = "unlisted",  [NEWS_NONE] = "none",
        [NEWS_QUEUED] = "queued",      [NEWS_QUEUED_FOR_HOST] = "for host",
        [NEWS_NEVER_STARTS] = "never", [NEWS_STRANDED] = "stranded",
        [NEWS_RUNNING] = "running",    [NEWS_COMPLETED] = "completed",
        [NEWS_FAILED] = "failed",      [NEWS_OUT_OF_MEMORY] = "out of memory",
        [NEWS_CANCELLED] = "cancelled"};
    return names[news];
}
