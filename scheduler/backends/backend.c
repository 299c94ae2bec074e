#include "scheduler/backends/backend.h"

#include "scheduler/backends/environment.h"
#include "scheduler/backends/qsub.h"
#include "templates/diagnostic.h"

#include <string.h>
#include <unistd.h>

/* Slurm comes first, as it may bring a qsub of its own. */
static const struct backend *const backends[] = {&slurm_backend, &pbs_backend, &cobalt_backend,
                                                 &local_backend};

static bool is_on_path(const char *command)
{
    g_autofree char *path = g_find_program_in_path(command);
    return path != NULL;
}

const char *const *backend_names(void)
{
    static const char *names[G_N_ELEMENTS(backends) + 1];
    for (size_t i = 0; i < G_N_ELEMENTS(backends); i++)
        names[i] = backends[i]->name;
    return names;
}

const struct backend *backend_find(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(backends); i++)
        if (g_ascii_strcasecmp(name, backends[i]->name) == 0)
            return backends[i];
    input_unknown(error, (struct place){0}, "scheduler", name, backend_names());
    return NULL;
}

static bool is_installed(const struct backend *backend)
{
    return is_on_path(backend->command) && (!backend->owns_command || backend->owns_command());
}

/* What the qsub on PATH has shown of itself. */
static char *describe_qsub(void)
{
    const char *version = qsub_version();
    return g_strdup_printf("to 'qstat --version' it answers '%.*s'",
                           (int)MIN(strcspn(version, "\n"), 200), version);
}

const struct backend *backend_detect(GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(backends); i++)
        if (backends[i]->command && is_installed(backends[i]))
            return backends[i];
    if (!is_on_path("qsub") && !is_on_path("bsub"))
        return &local_backend;
    /* This is some cluster's login node, and no place for the runs. */
    g_autofree char *sign = is_on_path("qsub") ? describe_qsub() : g_strdup("bsub is on PATH");
    input_fail(
        error,
        "this machine has a scheduler that is not Slurm, PBS Pro, OpenPBS or Cobalt (%s), so "
        "campaign has no back end for it; to run on the machine itself, give --scheduler local",
        sign);
    return NULL;
}

bool backend_check_present(const struct backend *backend, GError **error)
{
    if (!backend->command || is_installed(backend))
        return true;
    g_autofree char *sign = is_on_path(backend->command) ? describe_qsub() : NULL;
    if (sign)
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT,
                    "the scheduler is %s, but the %s on PATH is another's (%s); load the right "
                    "module, or name that one with --scheduler",
                    backend->name, backend->command, sign);
    else
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT,
                    "the scheduler is %s, but %s is not on PATH; load its module, or give "
                    "--scheduler local to run on this machine",
                    backend->name, backend->command);
    return false;
}

char **site_environment(const struct site *site)
{
    return site && site->environment ? (char **)site->environment->pdata : environ;
}

static void job_free(void *data)
{
    struct job *job = data;
    g_free(job->folder);
    g_free(job->name);
    g_free(job->start_folder);
    g_free(job->batch_hosts);
    g_clear_pointer(&job->site.environment, g_ptr_array_unref);
    g_free(job->site.cluster);
    g_free(job->scheduler_id);
    g_free(job->reason);
    g_free(job->hosts);
    g_free(job);
}

GPtrArray *job_list_new(void)
{
    return g_ptr_array_new_with_free_func(job_free);
}

void job_tell(struct job *job, enum job_news news, const char *reason)
{
    job->news = news;
    g_free(job->reason);
    job->reason = g_strdup(reason);
}

void job_tell_of_deletion(struct job *job, const char *by, const char *owner)
{
    g_autofree char *reason = g_strconcat("deleted by ", by, NULL);
    if (g_str_equal(by, owner))
        job_tell(job, NEWS_CANCELLED, "deleted");
    else
        job_tell(job, NEWS_FAILED, reason);
}

size_t job_number(const char *id)
{
    return (size_t)g_ascii_strtoull(id, NULL, 10);
}

bool for_each_site(const GPtrArray *jobs, const char *command,
                   bool (*act)(GPtrArray *jobs, GError **error), GError **error)
{
    g_autoptr(GHashTable) addresses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) sites =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < jobs->len; i++) {
        struct job *job = jobs->pdata[i];
        GPtrArray *environment = job->site.environment;
        if (!g_hash_table_contains(addresses, environment))
            g_hash_table_insert(addresses, environment,
                                environment_address((char **)environment->pdata, command));
        g_autofree char *key =
            g_strconcat(g_hash_table_lookup(addresses, environment), "\n", job->site.cluster, NULL);
        if (!g_hash_table_contains(sites, key))
            g_hash_table_insert(sites, g_strdup(key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(sites, key), job);
    }
    g_autoptr(GList) groups = g_hash_table_get_values(sites);
    for (const GList *group = groups; group; group = group->next)
        if (!act(group->data, error))
            return false;
    return true;
}

const struct site *site_of(const GPtrArray *jobs)
{
    return &((const struct job *)jobs->pdata[0])->site;
}

static void host_free(void *data)
{
    struct host *host = data;
    g_free(host->name);
    g_free(host->trouble);
    g_free(host);
}

GPtrArray *host_list_new(void)
{
    return g_ptr_array_new_with_free_func(host_free);
}

struct host *host_list_add(GPtrArray *hosts, const char *name, const char *state, enum host_use use)
{
    struct host *host = g_new0(struct host, 1);
    host->name = g_strdup(name);
    host_set_use(host, state, use);
    g_ptr_array_add(hosts, host);
    return host;
}

void host_set_use(struct host *host, const char *state, enum host_use use)
{
    g_free(host->trouble);
    host->trouble = use >= HOST_RESERVED ? g_strdup(state) : NULL;
    host->use = use;
}

void host_list_admit_reserved(GPtrArray *hosts)
{
    for (unsigned i = 0; hosts && i < hosts->len; i++) {
        struct host *host = hosts->pdata[i];
        if (host->use == HOST_RESERVED)
            g_clear_pointer(&host->trouble, g_free);
    }
}

GHashTable *host_index_new(const GPtrArray *hosts)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < hosts->len; i++) {
        struct host *host = hosts->pdata[i];
        g_hash_table_insert(index, g_ascii_strdown(host->name, -1), host);
    }
    return index;
}

const struct host *host_index_find(GHashTable *index, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const struct host *host = g_hash_table_lookup(index, lower);
    *strchrnul(lower, '.') = '\0';
    return host ? host : g_hash_table_lookup(index, lower);
}
