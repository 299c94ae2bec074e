/* The back end for PBS Pro and OpenPBS: qsub, qstat, qselect, qdel and pbsnodes. */
#include "scheduler/backends/pbs_replies.h"
#include "scheduler/backends/pbs_script.h"
#include "templates/diagnostic.h"

#include <inttypes.h>
#include <string.h>

/* A partition is "QUEUE", "QUEUE@SERVER" or "@SERVER". This is NULL for the usual server. */
static const char *server_in(const char *partition)
{
    const char *at = partition ? strchr(partition, '@') : NULL;
    return at && at[1] ? at + 1 : NULL;
}

static char *cluster_of(const struct submission *submission)
{
    return g_strdup(server_in(submission->partition));
}

static const char *server_of(const struct site *site, const char *partition)
{
    return site && site->cluster && *site->cluster ? site->cluster : server_in(partition);
}

/*
 * PBS holds its own output back until the job's end, so the script writes the log itself. With -f,
 * qsub leaves no process behind, and -C overrules PBS_DPREFIX.
 */
static struct reply *call_qsub(const struct submission *submission, int64_t seconds, GError **error)
{
    /* The path may go to scp, and qsub refuses all but ASCII in it. */
    g_autofree char *output = path_is_plain(submission->folder)
                                  ? g_build_filename(submission->folder, "0.out", NULL)
                                  : g_strdup("/dev/null");
    g_autofree char *time = g_strdup_printf("-lwalltime=%" PRId64, seconds);
    const char *script = submission->script_path;
    return qsub_call_to_submit(
        submission,
        (const char *const[]){"qsub", "-f", "-C", "#PBS", "-N", submission->name, "-j", "oe", "-o",
                              output, seconds ? time : script, seconds ? script : NULL, NULL},
        error);
}

static bool find_by_name(struct job *job, GError **error)
{
    const char *server = server_of(&job->site, NULL);
    g_autofree char *place = g_strconcat("@", server, NULL);
    g_autofree char *lines =
        qsub_ask(&job->site,
                 (const char *const[]){"qselect", "-u", g_get_user_name(), "-N", job->name,
                                       server ? "-q" : NULL, place, NULL},
                 error);
    /* If a wrapper has made two, the one that starts first will say so itself. */
    g_auto(GStrv) ids = g_strsplit(lines ? lines : "", "\n", -1);
    for (char **id = ids; *id && !job->scheduler_id; id++)
        job->scheduler_id = pbs_read_id(*id);
    return lines != NULL;
}

/* Those that have an id, and of which there is no news yet. */
static GPtrArray *unheard_of(const GPtrArray *jobs)
{
    GPtrArray *unheard = g_ptr_array_new();
    for (unsigned i = 0; i < jobs->len; i++) {
        struct job *job = jobs->pdata[i];
        if (job->scheduler_id && job->news == NEWS_UNLISTED)
            g_ptr_array_add(unheard, job);
    }
    return unheard;
}

static struct reply *call_qstat(const GPtrArray *jobs, const char *option, GError **error)
{
    return qsub_call_on(jobs, (const char *const[]){"qstat", "-f", "-w", option, NULL}, error);
}

static bool read_qstat(const struct reply *reply, GPtrArray *jobs, GError **error)
{
    return reply
           && (pbs_read_jobs(reply, g_get_user_name(), jobs)
               || command_fail(
                   "qstat", *reply->err ? reply->err : "it did not list the jobs in full", error));
}

/* With -E, all ids go to the server in one request. */
static bool list_live(GPtrArray *jobs, GError **error)
{
    for (unsigned i = 0; i < jobs->len; i++)
        if (!((const struct job *)jobs->pdata[i])->scheduler_id
            && !find_by_name(jobs->pdata[i], error))
            return false;
    g_autoptr(GPtrArray) known = unheard_of(jobs);
    if (!known->len)
        return true;
    SCOPED(reply) reply = call_qstat(known, "-E", error);
    return read_qstat(reply, known, error);
}

/* Without -E, so that qstat also follows each job that has moved to another server. */
static bool list_gone(GPtrArray *jobs, GError **error)
{
    SCOPED(reply) reply = call_qstat(jobs, "-x", error);
    if (!reply || !pbs_lacks_history(reply))
        return read_qstat(reply, jobs, error);
    SCOPED(reply) live = call_qstat(jobs, NULL, error);
    return read_qstat(live, jobs, error);
}

static bool poll_site(GPtrArray *jobs, GError **error)
{
    for (unsigned i = 0; i < jobs->len; i++)
        qsub_adopt_id(jobs->pdata[i]);
    if (!list_live(jobs, error))
        return false;
    g_autoptr(GPtrArray) gone = unheard_of(jobs);
    return !gone->len || list_gone(gone, error);
}

static bool poll_pbs(GPtrArray *jobs, GError **error)
{
    return for_each_site(jobs, "qstat", poll_site, error);
}

/* Its record, from `qstat -B`. */
static GHashTable *ask_server(const struct site *site, const char *server, GError **error)
{
    g_autofree char *lines =
        qsub_ask(site, (const char *const[]){"qstat", "-B", "-f", server, NULL}, error);
    if (!lines)
        return NULL;
    g_autoptr(GPtrArray) records = records_read(lines, "Server:", '=');
    return records->len || command_fail("qstat", "it lists no server", error)
               ? g_hash_table_ref(records->pdata[0])
               : NULL;
}

static char *queue_name(const char *partition, GHashTable *server)
{
    return partition && *partition != '@' ? g_strndup(partition, strcspn(partition, "@"))
                                          : g_strdup(record_at(server, "default_queue"));
}

static bool find_queue(const struct site *site, const char *partition, struct queue *queue,
                       GError **error)
{
    const char *host = server_of(site, partition);
    g_autoptr(GHashTable) server = ask_server(site, host, error);
    if (!server)
        return false;
    g_autofree char *place = host ? g_strconcat("@", host, NULL) : NULL;
    g_autofree char *lines =
        qsub_ask(site, (const char *const[]){"qstat", "-Q", "-f", place, NULL}, error);
    g_autofree char *name = queue_name(partition, server);
    if (lines)
        *queue = pbs_read_queue(lines, name, server);
    return lines != NULL;
}

static const struct dialect dialect = {call_qsub, pbs_read_qsub, list_live, find_queue};

static enum submit_outcome submit(const struct submission *submission, struct receipt *receipt)
{
    return qsub_submit(&dialect, submission, receipt);
}

static bool cancel_at_site(GPtrArray *jobs, GError **error)
{
    static const char *const harmless[] = {"Unknown Job Id", "Job has finished",
                                           "Request invalid for state of job",
                                           "Delete already in progress", NULL};
    return qsub_cancel(&dialect, jobs, harmless, error);
}

static bool cancel(GPtrArray *jobs, GError **error)
{
    return for_each_site(jobs, "qstat", cancel_at_site, error);
}

static GPtrArray *list_hosts(const struct site *site, const char *partition, bool all_partitions,
                             GError **error)
{
    const char *host = server_of(site, partition);
    g_autoptr(GHashTable) server = NULL;
    if (!all_partitions && !(server = ask_server(site, host, error)))
        return NULL;
    g_autofree char *queue = server ? queue_name(partition, server) : NULL;
    g_autofree char *lines = qsub_ask(
        site, (const char *const[]){"pbsnodes", "-a", "-v", host ? "-s" : NULL, host, NULL}, error);
    return lines ? pbs_read_hosts(lines, queue) : NULL;
}

static bool longest_job(const char *partition, int64_t *seconds, GError **error)
{
    return qsub_longest_job(&dialect, partition, seconds, error);
}

static bool examine(GArray *found)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) server = ask_server(NULL, NULL, &error);
    if (!server) {
        diagnose(found, HEALTH_BAD, "scheduler",
                 "PBS does not answer; check PBS_DEFAULT and your site's notices:\n%s",
                 error->message);
        return false;
    }
    diagnose(found, HEALTH_DOUBTFUL, "scheduler", "PBS %s answers on '%s'; " QSUB_UNTRIED,
             record_at(server, "pbs_version"), record_name(server));
    if (g_str_equal(record_at(server, "job_history_enable"), "True"))
        diagnose(found, HEALTH_GOOD, "history", "PBS remembers how jobs ended");
    else
        diagnose(
            found, HEALTH_DOUBTFUL, "history",
            "this server keeps none, so a job that you qdel counts as lost, and is replaced; use 'campaign cancel'");
    return true;
}

static void rehearse(const struct submission *submission, GArray *found)
{
    qsub_rehearse(&dialect, submission, found);
}

static bool is_installed(void)
{
    return strstr(qsub_version(), "pbs_version = ") != NULL;
}

const struct backend pbs_backend = {
    .name = "pbs",
    .command = "qsub",
    .owns_command = is_installed,
    .usual_max_jobs = 16,
    .largest_array = 1,
    .starts_bare = true,
    .hosts_hole = "select",
    .element_word = "0",
    .hosts_word = "\"$(awk '!seen[$0]++' \"$PBS_NODEFILE\")\"",
    .version_word = "\"$(qstat --version 2>/dev/null | sed -n 's/^pbs_version =/PBS/p')\"",
    .id_word = "\"$PBS_JOBID\"",
    .launch_by_hand = "mpirun -n \"$NP\"",
    .hosts_by_hand = " --host \"$HOSTS\"",
    .quote = pbs_quote,
    .objects = pbs_objects,
    .add_holes = pbs_add_holes,
    .submit = submit,
    .poll = poll_pbs,
    .cancel = cancel,
    .list_hosts = list_hosts,
    .longest_job = longest_job,
    .cluster_of = cluster_of,
    .examine = examine,
    .rehearse = rehearse,
    .explain = pbs_explain,
};
