#include "scheduler/control/awaited.h"

#include "scheduler/control/runs.h"

struct cluster_hosts {
    GPtrArray *hosts; /* NULL if the scheduler would not list them */
    GHashTable *index;
};

static void cluster_hosts_free(void *data)
{
    struct cluster_hosts *known = data;
    g_clear_pointer(&known->index, g_hash_table_unref);
    g_clear_pointer(&known->hosts, g_ptr_array_unref);
    g_free(known);
}

/* Whatever reason the scheduler gives, a dead host may stand behind it. */
static bool is_queued_batch(const struct job *job)
{
    return (job->news == NEWS_QUEUED || job->news == NEWS_QUEUED_FOR_HOST) && job->batch_hosts
           && !job->is_dismissed && !job->is_settled;
}

static const char *cluster_key(const struct job *job)
{
    return job->site.cluster ? job->site.cluster : "";
}

GHashTable *awaited_survey(const struct backend *backend, const GPtrArray *jobs)
{
    GHashTable *survey = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, cluster_hosts_free);
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct job *job = jobs->pdata[i];
        if (!is_queued_batch(job) || g_hash_table_contains(survey, cluster_key(job)))
            continue;
        GPtrArray *hosts = backend->list_hosts(&job->site, NULL, true, NULL);
        struct cluster_hosts *known = g_new(struct cluster_hosts, 1);
        *known = (struct cluster_hosts){hosts, hosts ? host_index_new(hosts) : NULL};
        g_hash_table_insert(survey, g_strdup(cluster_key(job)), known);
    }
    return survey;
}

/* One that is only away may be back in a moment, so the scheduler must miss it too. */
static bool ends_wait(const struct host *host, const struct job *job)
{
    const bool is_away =
        host->use == HOST_AWAY || (host->use == HOST_RESERVED && !job->has_reservation);
    return host->use == HOST_OUT || (is_away && job->news == NEWS_QUEUED_FOR_HOST);
}

void awaited_apply(const struct pass *pass, GHashTable *survey, const struct job *job)
{
    const struct cluster_hosts *known = g_hash_table_lookup(survey, cluster_key(job));
    if (!known || !known->index || !is_queued_batch(job))
        return;
    g_autoptr(GString) lost = g_string_new(NULL);
    g_autoptr(GString) busy = g_string_new(NULL);
    g_auto(GStrv) names = g_strsplit(job->batch_hosts, ",", -1);
    for (char **name = names; *name; name++) {
        const struct host *host = host_index_find(known->index, *name);
        if (host && ends_wait(host, job))
            g_string_append_printf(lost, "%sits host %s is %s", lost->len ? ", " : "", *name,
                                   host->trouble);
        else if (host && host->use == HOST_BUSY)
            g_string_append_printf(busy, "%s%s", busy->len ? "," : "", *name);
    }
    SQL_RUN(pass->store, "UPDATE job SET busy_hosts = ?1 WHERE id = ?2 AND busy_hosts IS NOT ?1",
            busy->len ? busy->str : NULL, job->id);
    if (lost->len)
        pool_stop(pass->campaign, job->pool, lost->str);
}
