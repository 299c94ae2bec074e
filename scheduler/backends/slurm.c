/* The Slurm back end: sbatch, squeue, sacct, scancel and sinfo, called by argv. */
#include "scheduler/backends/slurm_call.h"
#include "scheduler/backends/slurm_doctor.h"
#include "scheduler/backends/slurm_poll.h"
#include "scheduler/backends/slurm_reasons.h"
#include "scheduler/backends/slurm_replies.h"
#include "scheduler/backends/slurm_script.h"
#include "templates/diagnostic.h"

#include <string.h>

/* Slurm may list a job that it refused, as failed. */
static bool is_in_queue(const struct submission *submission)
{
    g_autofree char *cluster = slurm_cluster_of(submission);
    g_autofree char *lines =
        slurm_list_queue(&(struct site){submission->site->environment, cluster}, NULL);
    g_autoptr(GPtrArray) jobs = job_list_new();
    struct job *job = g_new(struct job, 1);
    *job = (struct job){.name = g_strdup(submission->name)};
    g_ptr_array_add(jobs, job);
    return lines && slurm_read_jobs(lines, jobs) && job->news != NEWS_UNLISTED
           && job->news != NEWS_FAILED;
}

static enum submit_outcome submit_slurm(const struct submission *submission,
                                        struct receipt *receipt)
{
    const bool is_array = submission->count > 1;
    if (is_array && !slurm_can_number_logs(submission->folder)) {
        receipt->words = g_strdup("an array can't have its logs under a path with a backslash");
        return SUBMIT_TOO_MANY;
    }
    g_autoptr(GError) error = NULL;
    SCOPED(reply) reply = slurm_call_sbatch(submission, "--parsable", &error);
    if (!reply) {
        receipt->words = g_strdup(error->message);
        return error->domain == G_SPAWN_ERROR ? SUBMIT_HINDERED : SUBMIT_REFUSED;
    }
    g_autofree char *id = NULL;
    const enum submit_outcome outcome = slurm_read_sbatch(reply, &id);
    if (!id) {
        receipt->words = reply_words(reply);
        /* Words that are not known here need not mean that there is no job. */
        return outcome == SUBMIT_REFUSED && is_in_queue(submission) ? SUBMIT_UNKNOWN : outcome;
    }
    char *semicolon = strchrnul(id, ';');
    receipt->cluster = *semicolon ? g_strdup(semicolon + 1) : NULL;
    *semicolon = '\0';
    for (unsigned i = 0; i < submission->count; i++)
        g_ptr_array_add(receipt->ids, is_array ? g_strdup_printf("%s_%u", id, i) : g_strdup(id));
    return outcome;
}

/* With the name too, scancel spares a later job that has been given the same id. */
static bool signal_submission(const GPtrArray *jobs, bool is_nudge, GError **error)
{
    const struct job *first = jobs->pdata[0];
    g_autofree char *name = g_strconcat("--name=", first->name, NULL);
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_add(argv, (char *)"scancel");
    /* Quiet, because a job that has just ended is no error. */
    g_ptr_array_add(argv, (char *)"--quiet");
    g_ptr_array_add(argv, name);
    if (is_nudge) {
        g_ptr_array_add(argv, (char *)"--batch");
        g_ptr_array_add(argv, (char *)"--signal=USR1");
    }
    for (unsigned i = 0; i < jobs->len; i++)
        g_ptr_array_add(argv, ((struct job *)jobs->pdata[i])->scheduler_id);
    g_ptr_array_add(argv, NULL);
    SCOPED(reply) reply = slurm_call(&first->site, (const char *const *)argv->pdata, error);
    return reply && (slurm_has_signalled(reply) || command_fail("scancel", reply->err, error));
}

static bool signal_slurm(GPtrArray *jobs, bool is_nudge, GError **error)
{
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < jobs->len; i++) {
        struct job *job = jobs->pdata[i];
        if (!g_hash_table_contains(by_name, job->name))
            g_hash_table_insert(by_name, job->name, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_name, job->name), job);
    }
    g_autoptr(GList) groups = g_hash_table_get_values(by_name);
    for (const GList *group = groups; group; group = group->next)
        if (!signal_submission(group->data, is_nudge, error))
            return false;
    return true;
}

static bool cancel_slurm(GPtrArray *jobs, GError **error)
{
    return signal_slurm(jobs, false, error);
}

static void nudge_slurm(GPtrArray *jobs)
{
    signal_slurm(jobs, true, NULL);
}

static bool exclude_hosts(const struct site *site, const char *ids, const char *hosts,
                          GError **error)
{
    g_autofree char *jobs = g_strconcat("JobId=", ids, NULL);
    g_autofree char *excluded = g_strconcat("ExcNodeList=", hosts, NULL);
    SCOPED(reply)
    reply =
        slurm_call(site, (const char *const[]){"scontrol", "update", jobs, excluded, NULL}, error);
    return reply && (slurm_has_updated(reply) || command_fail("scontrol", reply->err, error));
}

static bool avoid_slurm(GPtrArray *jobs, const char *script, const char *hosts, GError **error)
{
    if (!jobs->len)
        return true;
    const struct job *first = jobs->pdata[0];
    g_autofree char *excluded = slurm_script_excludes(script, first->start_folder, hosts, error);
    g_auto(GStrv) arrays = slurm_join_ids(jobs);
    for (char **ids = arrays; excluded && *ids; ids++)
        if (!exclude_hosts(&first->site, *ids, excluded, error))
            return false;
    return excluded != NULL;
}

static char *ask_sinfo(const struct site *site, const char *format, const char *partition,
                       GError **error)
{
    g_autofree char *chosen = partition ? g_strconcat("--partition=", partition, NULL) : NULL;
    const char *by_node = strstr(format, "%N") ? "--Node" : "--summarize";
    return slurm_ask(site,
                     (const char *const[]){"sinfo", "--noheader", by_node, format,
                                           chosen ? chosen : "--all", NULL},
                     error);
}

static const char *partition_or_usual(const struct site *site, const char *partition)
{
    return partition ? partition : g_environ_getenv(site_environment(site), "SBATCH_PARTITION");
}

static GPtrArray *list_slurm_hosts(const struct site *site, const char *partition,
                                   bool all_partitions, GError **error)
{
    partition = all_partitions ? partition : partition_or_usual(site, partition);
    g_autofree char *lines = ask_sinfo(site, "--format=%N|%P|%T", partition, error);
    return lines ? slurm_read_hosts(lines, !partition && !all_partitions) : NULL;
}

static bool longest_slurm_job(const char *partition, int64_t *seconds, GError **error)
{
    partition = partition_or_usual(NULL, partition);
    g_autofree char *lines = ask_sinfo(NULL, "--format=%P|%l", partition, error);
    if (lines)
        *seconds = slurm_read_limit(lines, !partition);
    return lines != NULL;
}

static bool slurm_rank_usage(const struct site *site, const char *job, const char *step_name,
                             struct rank_usage *usage)
{
    g_autofree char *lines =
        slurm_ask(site,
                  (const char *const[]){"sacct", "--noheader", "--parsable2", "--jobs", job,
                                        "--format=TotalCPU,MaxRSS,JobName", NULL},
                  NULL);
    return lines && slurm_read_usage(lines, step_name, usage);
}

const struct backend slurm_backend = {
    .name = "slurm",
    .command = "sbatch",
    .usual_max_jobs = 16,
    /* The default MaxArraySize allows indices up to 1000. */
    .largest_array = 1000,
    .hosts_hole = "nodelist",
    .element_word = "\"${SLURM_ARRAY_TASK_ID:-0}\"",
    .hosts_word = "\"$(scontrol show hostnames)\"",
    .version_word = "\"$(scontrol --version)\"",
    .id_word = "\"$SLURM_JOB_ID\"",
    .launch_by_hand = "srun --mpi=pmix --nodes=\"$NODES\" --ntasks=\"$NP\"",
    .hosts_by_hand = " --nodelist=\"$HOSTS\"",
    .quote = slurm_quote,
    .submit = submit_slurm,
    .poll = slurm_poll,
    .cancel = cancel_slurm,
    .nudge = nudge_slurm,
    .list_hosts = list_slurm_hosts,
    .longest_job = longest_slurm_job,
    .cluster_of = slurm_cluster_of,
    .examine = slurm_examine,
    .rehearse = slurm_rehearse,
    .explain = slurm_explain,
    .avoid = avoid_slurm,
    .read_complaint = slurm_read_complaint,
    .rank_usage = slurm_rank_usage,
};
