/* The back end without a scheduler: a job is a detached process, known by a file that names it. */
#include "scheduler/backends/backend.h"
#include "scheduler/backends/process.h"

#include <signal.h>
#include <string.h>

static char *identity_path(const char *folder, unsigned element)
{
    return g_strdup_printf("%s/%u.pid", folder, element);
}

static bool start_job(const struct submission *submission, unsigned element, GPtrArray *ids,
                      GError **error)
{
    g_autofree char *number = g_strdup_printf("%u", element);
    g_autofree char *log = g_strdup_printf("%s/%u.log", submission->folder, element);
    g_autofree char *path = identity_path(submission->folder, element);
    /* It waits for the file that names it: a job that no poll can find must do no work. */
    static const char gate[] = "until [[ -e $1 ]]; do ((SECONDS < 10)) || exit; sleep 0.01; done; "
                               "CAMPAIGN_ELEMENT=$3 exec bash \"$2\"";
    const char *const argv[] = {"bash", "--norc", "-c", gate, "job", path, submission->script_path,
                                number, NULL};
    GPid pid;
    if (!process_detach(
            &(struct command){argv, site_environment(submission->site), submission->start_folder},
            log, &pid, error))
        return false;
    g_ptr_array_add(ids, g_strdup_printf("%d", pid));
    g_autofree char *identity = process_identity(pid);
    return !identity || g_file_set_contents(path, identity, -1, error);
}

static enum submit_outcome submit_local(const struct submission *submission,
                                        struct receipt *receipt)
{
    g_autoptr(GError) error = NULL;
    for (unsigned element = 0; element < submission->count; element++) {
        if (!start_job(submission, element, receipt->ids, &error)) {
            receipt->words = g_strdup(error->message);
            return receipt->ids->len ? SUBMIT_UNKNOWN : SUBMIT_REFUSED;
        }
    }
    return SUBMIT_ACCEPTED;
}

static char *read_identity(const struct job *job)
{
    g_autofree char *path = identity_path(job->folder, job->element);
    char *identity = NULL;
    g_file_get_contents(path, &identity, NULL, NULL);
    return identity;
}

static bool poll_local(GPtrArray *jobs, GError **error G_GNUC_UNUSED)
{
    for (unsigned i = 0; i < jobs->len; i++) {
        struct job *job = jobs->pdata[i];
        g_autofree char *identity = read_identity(job);
        if (!identity)
            continue;
        const enum liveness liveness = process_liveness(identity);
        job->news = liveness == PROCESS_ALIVE  ? NEWS_RUNNING
                    : liveness == PROCESS_GONE ? NEWS_FAILED
                                               : NEWS_NONE;
        job->reason = g_strdup(liveness == PROCESS_GONE ? "its process ended" : NULL);
        if (!job->scheduler_id)
            job->scheduler_id = g_strndup(identity, strcspn(identity, "."));
    }
    return true;
}

static void signal_local(const GPtrArray *jobs, bool is_nudge)
{
    for (unsigned i = 0; i < jobs->len; i++) {
        g_autofree char *identity = read_identity(jobs->pdata[i]);
        if (!identity || process_liveness(identity) != PROCESS_ALIVE)
            continue;
        const GPid pid = (GPid)g_ascii_strtoll(identity, NULL, 10);
        kill(is_nudge ? pid : -pid, is_nudge ? SIGUSR1 : SIGTERM);
    }
}

static bool cancel_local(GPtrArray *jobs, GError **error G_GNUC_UNUSED)
{
    signal_local(jobs, false);
    return true;
}

static void nudge_local(GPtrArray *jobs)
{
    signal_local(jobs, true);
}

const struct backend local_backend = {
    .name = "local",
    .usual_max_jobs = 1,
    .largest_array = 1000,
    .element_word = "\"${CAMPAIGN_ELEMENT:-0}\"",
    .hosts_word = "\"$HOSTNAME\"",
    .launch_by_hand = "mpirun -n \"$NP\"",
    .hosts_by_hand = " --host \"$HOSTS\" --map-by node --oversubscribe -x PATH",
    .submit = submit_local,
    .poll = poll_local,
    .cancel = cancel_local,
    .nudge = nudge_local,
};
