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
static bool is_queued(const struct job *job)
{
    return job->news == NEWS_QUEUED || job->news == NEWS_QUEUED_FOR_HOST;
}

/* Its pool, or 0. */
static int64_t queued_batch(struct store *store, const struct job *job)
{
    if (!is_queued(job))
        return 0;
    return SQL_NUMBER(store,
                      "SELECT pool FROM job JOIN submission ON submission.id = submission"
                      " JOIN pool ON pool.id = pool WHERE job.id = ? AND is_pinned"
                      " AND ending IS NULL",
                      job->id);
}

static const char *cluster_key(const struct job *job)
{
    return job->site.cluster ? job->site.cluster : "";
}

GHashTable *awaited_survey(const struct pass *pass, const struct backend *backend,
                           const GPtrArray *jobs)
{
    GHashTable *survey = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, cluster_hosts_free);
    /* In one query, as outside a transaction each locks the store's file anew. */
    g_autoptr(GHashTable) batches = g_hash_table_new(NULL, NULL);
    SQL_EACH (row, pass->store,
              "SELECT job.id FROM job CROSS JOIN submission ON submission.id = submission"
              " CROSS JOIN pool ON pool.id = pool"
              " WHERE job.state <> 'settled' AND is_pinned AND ending IS NULL")
        g_hash_table_add(batches, GSIZE_TO_POINTER((size_t)cursor_integer(&row, 0)));
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct job *job = jobs->pdata[i];
        if (!is_queued(job) || !g_hash_table_contains(batches, GSIZE_TO_POINTER((size_t)job->id))
            || g_hash_table_contains(survey, cluster_key(job)))
            continue;
        GPtrArray *hosts = backend->list_hosts(&job->site, NULL, true, NULL);
        struct cluster_hosts *known = g_new(struct cluster_hosts, 1);
        *known = (struct cluster_hosts){hosts, hosts ? host_index_new(hosts) : NULL};
        g_hash_table_insert(survey, g_strdup(cluster_key(job)), known);
    }
    return survey;
}

/* One that is only away may be back in a moment, so the scheduler must miss it too. */
static bool ends_wait(const struct host *host, const struct job *job, const json_t *allocation)
{
    const bool is_away =
        host->use == HOST_AWAY
        || (host->use == HOST_RESERVED && !json_text_at(allocation, "reservation"));
    return host->use == HOST_OUT || (is_away && job->news == NEWS_QUEUED_FOR_HOST);
}

void awaited_apply(const struct pass *pass, GHashTable *survey, const struct job *job)
{
    const struct cluster_hosts *known = g_hash_table_lookup(survey, cluster_key(job));
    const int64_t pool = known && known->index ? queued_batch(pass->store, job) : 0;
    if (!pool)
        return;
    g_autoptr(json_t) allocation =
        SQL_JSON(pass->store, "SELECT allocation FROM pool WHERE id = ?", pool);
    g_autoptr(GString) lost = g_string_new(NULL);
    g_autoptr(GString) busy = g_string_new(NULL);
    g_auto(GStrv) names = g_strsplit(allocation ? json_text_at(allocation, "hosts") : "", ",", -1);
    for (char **name = names; *name; name++) {
        const struct host *host = host_index_find(known->index, *name);
        if (host && ends_wait(host, job, allocation))
            g_string_append_printf(lost, "%sits host %s is %s", lost->len ? ", " : "", *name,
                                   host->trouble);
        else if (host && host->use == HOST_BUSY)
            g_string_append_printf(busy, "%s%s", busy->len ? "," : "", *name);
    }
    SQL_RUN(pass->store, "UPDATE job SET busy_hosts = ?1 WHERE id = ?2 AND busy_hosts IS NOT ?1",
            busy->len ? busy->str : NULL, job->id);
    if (lost->len)
        pool_stop(pass->campaign, pool, lost->str);
}
