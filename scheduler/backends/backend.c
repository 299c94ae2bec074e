#include "scheduler/backends/backend.h"

#include "templates/diagnostic.h"

#include <string.h>
#include <unistd.h>

static const struct backend *const backends[] = {&slurm_backend, &local_backend};

static bool is_on_path(const char *command)
{
    g_autofree char *path = g_find_program_in_path(command);
    return path != NULL;
}

const struct backend *backend_find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(backends) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(backends); i++) {
        if (g_ascii_strcasecmp(name, backends[i]->name) == 0)
            return backends[i];
        names[i] = backends[i]->name;
    }
    input_unknown(error, (struct place){0}, "scheduler", name, names);
    return NULL;
}

const struct backend *backend_detect(GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(backends); i++)
        if (backends[i]->command && is_on_path(backends[i]->command))
            return backends[i];
    /* This is some cluster's login node, and no place for the runs. */
    if (is_on_path("qsub") || is_on_path("bsub")) {
        input_fail(error, "this machine has a scheduler that campaign has no back end for; to run "
                          "on the machine itself, give --scheduler local");
        return NULL;
    }
    return &local_backend;
}

bool backend_check_present(const struct backend *backend, GError **error)
{
    if (!backend->command || is_on_path(backend->command))
        return true;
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
