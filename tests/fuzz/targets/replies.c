/* What the schedulers' commands print. The parts are a command's exit status, stdout and stderr. */
#include "scheduler/backends/cobalt_replies.h"
#include "scheduler/backends/pbs_replies.h"
#include "scheduler/backends/slurm_reasons.h"
#include "scheduler/backends/slurm_replies.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

enum { STATUS, OUT, ERR, PARTS };

#define NAME "c-1f"
#define FOLDER "/s"

/* `doubt` is how that scheduler says that its answer was lost. */
static void check_submission(enum submit_outcome (*read)(const struct reply *, char **),
                             const char *doubt, const struct reply *reply)
{
    g_autofree char *id = NULL;
    const enum submit_outcome outcome = read(reply, &id);
    g_assert((outcome == SUBMIT_ACCEPTED) == (id != NULL));
    g_assert(!id || (reply->status == 0 && g_ascii_isdigit(*id) && !strpbrk(id, " \t\n")));
    /* Any other outcome would have the jobs submitted again. */
    if (reply->status <= 0 || strstr(reply->err, doubt))
        g_assert(outcome == SUBMIT_ACCEPTED || outcome == SUBMIT_UNKNOWN);
}

/* Elements of one submission, of which only the odd ones have an id. */
static GPtrArray *some_jobs(void)
{
    static const unsigned elements[] = {0, 1, 2, 13};
    GPtrArray *jobs = job_list_new();
    for (size_t i = 0; i < G_N_ELEMENTS(elements); i++) {
        struct job *job = g_new(struct job, 1);
        *job = (struct job){.name = g_strdup(NAME),
                            .folder = g_strdup(FOLDER),
                            .element = elements[i],
                            .scheduler_id = i % 2 ? g_strdup_printf("7_%u", elements[i]) : NULL};
        g_ptr_array_add(jobs, job);
    }
    return jobs;
}

/* Ids go to scancel, where any other word could name other jobs. */
static void check_id(const struct job *job, bool was_known)
{
    g_autofree char *own_end = g_strdup_printf("_%u", job->element);
    const char *id = job->scheduler_id;
    const char *end = id + strspn(id, G_CSET_DIGITS "+");
    g_assert(end > id && (g_str_equal(end, own_end) || (!*end && !job->element)));
    g_assert(!was_known || g_str_has_prefix(id, "7_"));
}

static void check_jobs(const GPtrArray *jobs, const char *lines)
{
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct job *job = jobs->pdata[i];
        if (job->scheduler_id)
            check_id(job, i % 2);
        if (job->news == NEWS_UNLISTED)
            continue;
        g_assert(job->scheduler_id && job->reason && job->expected_start >= 0);
        g_assert(strstr(lines, NAME) || strstr(lines, FOLDER));
        g_assert(!job->hosts || (*job->hosts && !strpbrk(job->hosts, " []\n")));
        slurm_explain(job->reason);
    }
    g_strfreev(slurm_join_ids(jobs));
}

static void check_queue(const struct reply *reply)
{
    g_autoptr(GPtrArray) jobs = some_jobs();
    const bool is_read = slurm_read_jobs(reply->out, jobs);
    check_jobs(jobs, reply->out);
    /* A site's notice changes nothing. */
    g_autofree char *with_notice = g_strconcat("Maintenance | on Monday\n", reply->out, NULL);
    g_autoptr(GPtrArray) again = some_jobs();
    g_assert(slurm_read_jobs(with_notice, again) == is_read);
    for (unsigned i = 0; i < jobs->len; i++) {
        const enum job_news news = ((const struct job *)jobs->pdata[i])->news;
        g_assert(news == ((const struct job *)again->pdata[i])->news);
        g_assert(is_read || news == NEWS_UNLISTED);
    }
}

static void check_accounts(const struct reply *reply)
{
    g_autoptr(GPtrArray) jobs = some_jobs();
    slurm_read_accounts(reply, jobs);
    check_jobs(jobs, reply->out);
    for (unsigned i = 0; i < jobs->len; i++) {
        const enum job_news news = ((const struct job *)jobs->pdata[i])->news;
        g_assert(news == NEWS_UNLISTED || (reply->status == 0 && news >= NEWS_COMPLETED));
    }
}

/* Takes both over. The second is a part of the first. */
static void check_hosts(GPtrArray *all, GPtrArray *some)
{
    g_assert_cmpuint(some->len, <=, all->len);
    g_autoptr(GHashTable) index = host_index_new(all);
    for (unsigned i = 0; i < all->len; i++) {
        const struct host *host = all->pdata[i];
        g_assert(*host->name && !strpbrk(host->name, " \t,") && host_index_find(index, host->name));
        g_assert((host->trouble != NULL) == (host->use >= HOST_RESERVED));
    }
    g_ptr_array_unref(all);
    g_ptr_array_unref(some);
}

static void check_figures(const char *lines)
{
    const int64_t shortest = slurm_read_limit(lines, false);
    const int64_t usual = slurm_read_limit(lines, true);
    g_assert(shortest >= 0 && (!usual || usual >= shortest));
    struct rank_usage usage;
    if (slurm_read_usage(lines, "step", &usage))
        g_assert(isfinite(usage.cpu_seconds) && usage.cpu_seconds >= 0 && usage.peak_kib >= 0);
}

static GPtrArray *job_with_id(const char *id)
{
    GPtrArray *jobs = job_list_new();
    struct job *job = g_new(struct job, 1);
    *job = (struct job){
        .name = g_strdup(NAME), .folder = g_strdup(FOLDER), .scheduler_id = g_strdup(id)};
    g_ptr_array_add(jobs, job);
    return jobs;
}

static void check_pbs(const struct reply *reply)
{
    check_submission(pbs_read_qsub, "End of File", reply);
    g_autoptr(GPtrArray) jobs = job_with_id("7.s");
    const struct job *job = jobs->pdata[0];
    const bool is_read = pbs_read_jobs(reply, "me", jobs);
    /* A job counts as gone only on the server's word, and as ours only by its name. */
    g_assert(!is_read || strstr(reply->out, "Job Id:") || strstr(reply->err, "Unknown Job Id")
             || strstr(reply->err, "Job has finished"));
    g_assert(!is_read || reply->status >= 0);
    g_assert(job->news == NEWS_UNLISTED || (is_read && strstr(reply->out, NAME)));
    g_assert(job->expected_start >= 0
             && (job->news != NEWS_NEVER_STARTS || pbs_explain(job->reason)));
    g_autoptr(GHashTable) server = g_hash_table_new(g_str_hash, g_str_equal);
    const struct queue queue = pbs_read_queue(reply->out, "q", server);
    g_assert(queue.shortest >= 0 && queue.longest >= 0);
    check_hosts(pbs_read_hosts(reply->out, NULL), pbs_read_hosts(reply->out, "q"));
}

static void check_cobalt(const struct reply *reply)
{
    check_submission(cobalt_read_qsub, "FATAL EXCEPTION", reply);
    g_autoptr(GPtrArray) jobs = job_with_id("7");
    struct job *job = jobs->pdata[0];
    const bool is_read = cobalt_read_jobs(reply->out, jobs);
    /* It lists only live jobs, and their ids go to qdel. */
    g_assert(job->news == NEWS_UNLISTED
             || (is_read && job->news < NEWS_COMPLETED
                 && (strstr(reply->out, NAME) || strstr(reply->out, FOLDER))));
    g_assert(*job->scheduler_id && !job->scheduler_id[strspn(job->scheduler_id, G_CSET_DIGITS)]);
    g_assert(job->news != NEWS_NEVER_STARTS || cobalt_explain(job->reason));
    job->news = NEWS_UNLISTED;
    cobalt_read_log(reply->out, "me", job);
    g_assert(job->news == NEWS_UNLISTED || (job->news >= NEWS_COMPLETED && job->reason));
    const struct queue queue = cobalt_read_queue(reply->out, "q");
    g_assert(queue.shortest >= 0 && queue.longest >= 0);
    GPtrArray *hosts = cobalt_read_hosts(reply->out, NULL);
    if (hosts)
        check_hosts(hosts, cobalt_read_hosts(reply->out, "q"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(GStrv) parts = fuzz_parts(data, size, PARTS);
    const int status = (int)CLAMP(g_ascii_strtoll(parts[STATUS], NULL, 10), -1, 255);
    const struct reply reply = {status, parts[OUT], parts[ERR]};
    check_pbs(&reply);
    check_cobalt(&reply);
    check_submission(slurm_read_sbatch, "Socket timed out", &reply);
    check_queue(&reply);
    check_accounts(&reply);
    check_hosts(slurm_read_hosts(reply.out, false), slurm_read_hosts(reply.out, true));
    check_figures(reply.out);
    g_assert(slurm_has_updated(&reply) || status != 0);
    g_assert(slurm_read_complaint(reply.err) != OF_MEMORY || strcasestr(reply.err, "oom")
             || strcasestr(reply.err, "memory"));
    return 0;
}
