/* The Cobalt back end: qsub, qstat, qdel and nodelist, and the log that Cobalt keeps of each job.
 */
#include "scheduler/backends/cobalt_replies.h"
#include "scheduler/backends/cobalt_script.h"
#include "templates/diagnostic.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char DEFAULT_QUEUE[] = "default";

static char *log_path(const char *folder)
{
    return g_build_filename(folder, "0.cobaltlog", NULL);
}

/* Cobalt drops the spaces in a script's path, and hands the rest to ssh without quotes. */
static bool check_folder(const char *folder, GError **error)
{
    return path_is_plain(folder)
           || input_fail(error,
                         "cobalt can't run a script in %s; with --dir, keep the campaign's state "
                         "under a path of only letters, digits and _-+.,",
                         folder);
}

static bool make_executable(const char *path, GError **error)
{
    struct stat status;
    return (stat(path, &status) == 0 && chmod(path, status.st_mode | S_IXUSR) == 0)
           || system_fail(error, "can't make %s executable", path);
}

static struct reply *call_qsub(const struct submission *submission, int64_t seconds, GError **error)
{
    g_autofree char *log = log_path(submission->folder);
    /* Cobalt drops what it has to say if the log is missing, as it is when qsub dies early. */
    if (!check_folder(submission->folder, error) || !make_executable(submission->script_path, error)
        || !g_file_set_contents(log, "", 0, error))
        return NULL;
    g_autofree char *output = g_build_filename(submission->folder, "0.log", NULL);
    g_autofree char *time = g_strdup_printf("--time=%" PRId64, (seconds + 59) / 60);
    const char *script = submission->script_path;
    return qsub_call_to_submit(submission,
                               (const char *const[]){"qsub", "--jobname", submission->name, "-o",
                                                     output, "-e", output, "--debuglog", log,
                                                     seconds ? time : script,
                                                     seconds ? script : NULL, NULL},
                               error);
}

/* By user, not by id: where it finds none of the ids, qstat fails without a word. */
static bool list_live(GPtrArray *jobs, GError **error)
{
    g_autofree char *lines = qsub_ask(
        site_of(jobs),
        (const char *const[]){"qstat", "-l", COBALT_COLUMNS, "-u", g_get_user_name(), NULL}, error);
    return lines
           && (cobalt_read_jobs(lines, jobs)
               || command_fail("qstat", "it ignored the format that it was given", error));
}

static char *list_queues(const struct site *site, GError **error)
{
    return qsub_ask(site, (const char *const[]){"qstat", "-Q", "-l", NULL}, error);
}

static bool find_queue(const struct site *site, const char *name, struct queue *queue,
                       GError **error)
{
    g_autofree char *lines = list_queues(site, error);
    if (lines)
        *queue = cobalt_read_queue(lines, name ? name : DEFAULT_QUEUE);
    return lines != NULL;
}

static const struct dialect dialect = {call_qsub, cobalt_read_qsub, list_live, find_queue};

static enum submit_outcome submit(const struct submission *submission, struct receipt *receipt)
{
    const enum submit_outcome outcome = qsub_submit(&dialect, submission, receipt);
    g_autofree char *log = log_path(submission->folder);
    if (outcome != SUBMIT_ACCEPTED && outcome != SUBMIT_UNKNOWN)
        unlink(log);
    return outcome;
}

/* Cobalt forgets a job at its end, and writes the log some seconds later. */
static void read_end(struct job *job)
{
    g_autofree char *path = log_path(job->folder);
    g_autofree char *bytes = NULL;
    size_t length = 0;
    g_autofree char *log =
        g_file_get_contents(path, &bytes, &length, NULL) ? text_from_bytes(bytes, length) : NULL;
    if (log)
        cobalt_read_log(log, g_get_user_name(), job);
    job->is_provisional = job->news == NEWS_UNLISTED && !job->is_dismissed;
}

static bool poll_site(GPtrArray *jobs, GError **error)
{
    for (unsigned i = 0; i < jobs->len; i++)
        if (!((const struct job *)jobs->pdata[i])->scheduler_id)
            qsub_adopt_id(jobs->pdata[i]);
    if (!list_live(jobs, error))
        return false;
    for (unsigned i = 0; i < jobs->len; i++)
        if (((const struct job *)jobs->pdata[i])->news == NEWS_UNLISTED)
            read_end(jobs->pdata[i]);
    return true;
}

static bool poll_cobalt(GPtrArray *jobs, GError **error)
{
    return for_each_site(jobs, "qstat", poll_site, error);
}

static bool cancel_at_site(GPtrArray *jobs, GError **error)
{
    return qsub_cancel(&dialect, jobs, (const char *const[]){NULL}, error);
}

static bool cancel(GPtrArray *jobs, GError **error)
{
    return for_each_site(jobs, "qstat", cancel_at_site, error);
}

static GPtrArray *list_hosts(const struct site *site, const char *partition, bool all_partitions,
                             GError **error)
{
    g_autofree char *lines = qsub_ask(site, (const char *const[]){"nodelist", NULL}, error);
    if (!lines)
        return NULL;
    GPtrArray *hosts =
        cobalt_read_hosts(lines, partition || all_partitions ? partition : DEFAULT_QUEUE);
    if (!hosts)
        command_fail(
            "nodelist",
            "it lists no hosts; campaign knows Cobalt on clusters, not on a Cray or Blue Gene",
            error);
    return hosts;
}

static bool longest_job(const char *partition, int64_t *seconds, GError **error)
{
    return qsub_longest_job(&dialect, partition, seconds, error);
}

static bool examine(GArray *found)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *queues = list_queues(NULL, &error);
    if (!queues) {
        diagnose(found, HEALTH_BAD, "scheduler",
                 "Cobalt does not answer; check your site's notices:\n%s", error->message);
        return false;
    }
    diagnose(found, HEALTH_DOUBTFUL, "scheduler", "Cobalt answers; " QSUB_UNTRIED);
    g_autoptr(GPtrArray) hosts = list_hosts(NULL, NULL, true, &error);
    if (hosts)
        diagnose(found, HEALTH_GOOD, "hosts", "nodelist shows %u", hosts->len);
    else
        diagnose(found, HEALTH_DOUBTFUL, "hosts", "host batches will not work:\n%s",
                 error->message);
    return true;
}

static void rehearse(const struct submission *submission, GArray *found)
{
    g_autoptr(GError) error = NULL;
    if (check_folder(submission->folder, &error))
        qsub_rehearse(&dialect, submission, found);
    else
        diagnose(found, HEALTH_BAD, "folder", "%s", error->message);
}

static bool is_installed(void)
{
    return strstr(qsub_version(), ", Cobalt ") != NULL;
}

const struct backend cobalt_backend = {
    .name = "cobalt",
    .command = "qsub",
    .owns_command = is_installed,
    .usual_max_jobs = 16,
    .largest_array = 1,
    .shortest_job = 300,
    .starts_bare = true,
    .hosts_hole = "location",
    .element_word = "0",
    .hosts_word = "\"$(awk '!seen[$0]++' \"$COBALT_NODEFILE\")\"",
    .version_word = "\"$(qstat --version 2>/dev/null | sed -n 's/.*Cobalt[ +]*/Cobalt /p')\"",
    .id_word = "\"$COBALT_JOBID\"",
    .launch_by_hand = "mpirun -n \"$NP\"",
    .hosts_by_hand = " --host \"$HOSTS\"",
    .objects = cobalt_objects,
    .add_holes = cobalt_add_holes,
    .submit = submit,
    .poll = poll_cobalt,
    .cancel = cancel,
    .list_hosts = list_hosts,
    .longest_job = longest_job,
    .examine = examine,
    .rehearse = rehearse,
    .explain = cobalt_explain,
};
