/* What PBS and Cobalt have in common: qsub takes one job at a time, qstat lists, qdel cancels. */
#ifndef SCHEDULER_BACKENDS_QSUB_H
#define SCHEDULER_BACKENDS_QSUB_H

#include "scheduler/backends/backend.h"
#include "scheduler/backends/replies.h"

#define QSUB_UNTRIED "this back end has not run at a real site, so try a small campaign first"

struct queue {
    bool exists;
    bool is_open;     /* to new jobs */
    int64_t shortest; /* the seconds that a job may ask for; 0 for no limit */
    int64_t longest;
};

/* And where they differ. */
struct dialect {
    /* Runs qsub. `seconds`, unless it is 0, replaces the script's time. */
    struct reply *(*call_qsub)(const struct submission *submission, int64_t seconds,
                               GError **error);
    /* Sets `id` where the outcome is SUBMIT_ACCEPTED. */
    enum submit_outcome (*read_qsub)(const struct reply *reply, char **id);
    /* Sets the news of those jobs of one site that are still in its queue. */
    bool (*list_live)(GPtrArray *jobs, GError **error);
    /* A NULL name is the default queue. */
    bool (*find_queue)(const struct site *site, const char *name, struct queue *queue,
                       GError **error);
};

/* What `qstat --version` prints, or why it could not be asked. The one call is remembered. */
const char *qsub_version(void);

/* Whether a shell would take the path as it stands. */
bool path_is_plain(const char *path);

/* Runs qsub, in the submission's folder. Fails only if it can't be started. */
struct reply *qsub_call_to_submit(const struct submission *submission, const char *const *argv,
                                  GError **error);

/* Any other command, which prints its times in UTC. A NULL site is this process's. */
struct reply *qsub_call(const struct site *site, const char *const *argv, GError **error);

/* The same, with the ids of the jobs, all of one site, after the given words. */
struct reply *qsub_call_on(const GPtrArray *jobs, const char *const *words, GError **error);

/* The same, giving its stdout if it succeeds. */
char *qsub_ask(const struct site *site, const char *const *argv, GError **error);

/* Takes the job's id from the file that its worker wrote, if it has started. */
void qsub_adopt_id(struct job *job);

enum submit_outcome qsub_submit(const struct dialect *dialect, const struct submission *submission,
                                struct receipt *receipt);

/* For jobs of one site. `harmless` is what qdel says of a job that has just ended. */
bool qsub_cancel(const struct dialect *dialect, GPtrArray *jobs, const char *const *harmless,
                 GError **error);

bool qsub_longest_job(const struct dialect *dialect, const char *queue, int64_t *seconds,
                      GError **error);

/* Neither can try a request without making a job, so this looks only at the queue. */
void qsub_rehearse(const struct dialect *dialect, const struct submission *submission,
                   GArray *found);

#endif
