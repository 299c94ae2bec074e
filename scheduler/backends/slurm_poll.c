#include "scheduler/backends/slurm_poll.h"

#include "scheduler/backends/slurm_call.h"
#include "scheduler/backends/slurm_replies.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* The login node's clock may differ from the controller's. */
enum { CLOCK_SLACK_SECONDS = 3600 };

/* By user, not by id: with one purged id squeue fails, and with several it fetches every job. */
char *slurm_list_queue(const struct site *site, GError **error)
{
    g_autofree char *user = g_strdup_printf("--user=%u", getuid());
    SCOPED(reply)
    reply =
        slurm_call(site,
                   (const char *const[]){"squeue", user, "--all", "--noheader", "--array",
                                         "--states=all", "--format=%i|%T|%N|%S|%P|%r|%j|%o", NULL},
                   error);
    /* A site's wrapper may lose the exit status. */
    if (!reply
        || ((reply->status != 0 || strstr(reply->err, "slurm_load_jobs error"))
            && !command_fail("squeue", reply->err, error)))
        return NULL;
    return g_steal_pointer(&reply->out);
}

static char *join_keys(GHashTable *set)
{
    g_autofree void **keys = g_hash_table_get_keys_as_array(set, NULL);
    return g_strjoinv(",", (char **)keys);
}

/*
 * Ids are the better question: sacct then also lists jobs that never became eligible, and a site's
 * limit on the window does not apply. The start keeps out earlier jobs that had the same ids.
 */
static struct reply *call_sacct(const GPtrArray *jobs, bool by_id)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const double now = (double)g_get_real_time() / G_USEC_PER_SEC;
    int64_t oldest = 0;
    int64_t youngest = G_MAXINT64;
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct job *job = jobs->pdata[i];
        g_hash_table_add(keys, by_id ? g_strndup(job->scheduler_id, strcspn(job->scheduler_id, "_"))
                                     : g_strdup(job->name));
        oldest = MAX(oldest, (int64_t)(now - job->submitted));
        youngest = MIN(youngest, (int64_t)(now - job->submitted));
    }
    g_autofree char *listed = join_keys(keys);
    g_autofree char *user = g_strdup_printf("--user=%u", getuid());
    g_autofree char *start =
        g_strdup_printf("--starttime=now-%" PRId64 "seconds", oldest + CLOCK_SLACK_SECONDS);
    g_autofree char *end = g_strdup_printf("--endtime=now%+" PRId64 "seconds",
                                           CLOCK_SLACK_SECONDS - (by_id ? 0 : youngest));
    return slurm_call(site_of(jobs),
                      (const char *const[]){
                          "sacct", "--noheader", "--parsable2", "--allocations", user, start, end,
                          by_id ? "--jobs" : "--name", listed,
                          "--format=JobID,State,NodeList,Start,Partition,ExitCode,JobName", NULL},
                      NULL);
}

/* squeue forgets a job soon after its end, and never says who cancelled it. */
static void ask_accounting(const GPtrArray *jobs, bool by_id)
{
    g_autoptr(GPtrArray) unsure = g_ptr_array_new();
    for (unsigned i = 0; i < jobs->len; i++) {
        struct job *job = jobs->pdata[i];
        if ((job->news == NEWS_UNLISTED || job->news == NEWS_CANCELLED) && !job->is_dismissed
            && (job->scheduler_id != NULL) == by_id)
            g_ptr_array_add(unsure, job);
    }
    SCOPED(reply) reply = unsure->len ? call_sacct(unsure, by_id) : NULL;
    if (reply)
        slurm_read_accounts(reply, unsure);
}

static bool poll_site(GPtrArray *jobs, GError **error)
{
    g_autofree char *lines = slurm_list_queue(site_of(jobs), error);
    if (!lines)
        return false;
    if (!slurm_read_jobs(lines, jobs))
        return command_fail("squeue", "it ignored the format that it was given", error);
    ask_accounting(jobs, true);
    ask_accounting(jobs, false);
    return true;
}

bool slurm_poll(GPtrArray *jobs, GError **error)
{
    return for_each_site(jobs, "squeue", poll_site, error);
}
