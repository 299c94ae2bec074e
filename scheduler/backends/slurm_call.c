#include "scheduler/backends/slurm_call.h"

#include "scheduler/backends/environment.h"
#include "scheduler/backends/slurm_script.h"
#include "templates/diagnostic.h"

#include <fnmatch.h>
#include <string.h>

/* They would hide a job's id, output or failure, or change what becomes of its runs. */
static const char *const never_passed[] = {"SBATCH_ARRAY_INX",    "SBATCH_WAIT",
                                           "SBATCH_JOB_NAME",     "SBATCH_INPUT",
                                           "SBATCH_OUTPUT",       "SBATCH_ERROR",
                                           "SBATCH_OPEN_MODE",    "SBATCH_EXPORT",
                                           "SBATCH_GET_USER_ENV", "SBATCH_SIGNAL",
                                           "SBATCH_REQUEUE",      "SBATCH_NO_REQUEUE",
                                           "SLURM_EXIT_ERROR",    NULL};

/* Beside these, SBATCH_A_B is the variable of --a-b. */
static const struct {
    const char *variables;
    const char *option;
    char letter;
} rival_options[] = {
    {"SBATCH_PARTITION", "--partition", 'p'},
    {"SBATCH_ACCOUNT", "--account", 'A'},
    {"SBATCH_QOS", "--qos", 'q'},
    {"SBATCH_CONSTRAINT", "--constraint", 'C'},
    {"SBATCH_DISTRIBUTION", "--distribution", 'm'},
    {"SBATCH_TIMELIMIT", "--time", 't'},
    {"S*_CLUSTERS", "--clusters", 'M'},
    {"S*_CLUSTERS", "--cluster", 0},
    {"SLURM_HINT", "--hint", 0},
    {"SBATCH_MEM_PER_*", "--mem", 0},
    {"SBATCH_MEM_PER_*", "--mem-per-cpu", 0},
    {"SBATCH_MEM_PER_*", "--mem-per-gpu", 0},
    {"SBATCH_GPUS*", "--gpus", 'G'},
    {"SBATCH_GPUS*", "--gpus-per-node", 0},
    {"SBATCH_CPUS_PER_GPU", "--cpus-per-task", 'c'},
};

static bool has_option(const char *script, const char *option, char letter)
{
    g_autofree char *value = slurm_script_option(script, option, letter);
    return value != NULL;
}

/* A variable beats a directive, so it goes where the script has its own say. */
bool slurm_withholds(const char *entry, const char *script)
{
    static const char prefix[] = "SBATCH_";
    g_autofree char *name = g_strndup(entry, strcspn(entry, "="));
    for (size_t i = 0; i < G_N_ELEMENTS(rival_options); i++)
        if (fnmatch(rival_options[i].variables, name, 0) == 0
            && has_option(script, rival_options[i].option, rival_options[i].letter))
            return true;
    if (g_strv_contains(never_passed, name))
        return true;
    if (!g_str_has_prefix(name, prefix))
        return false;
    g_autofree char *words = g_ascii_strdown(name + strlen(prefix), -1);
    g_autofree char *option = g_strconcat("--", g_strdelimit(words, "_", '-'), NULL);
    return has_option(script, option, 0);
}

static bool is_query_setting(const char *entry)
{
    static const char *const prefixes[] = {"SQUEUE_",
                                           "SACCT_",
                                           "SINFO_",
                                           "SCANCEL_",
                                           "SCONTROL_",
                                           "SLURM_CLUSTERS=",
                                           "SLURM_EXIT_ERROR=",
                                           "SLURM_TIME_FORMAT=",
                                           "SLURM_BITSTR_LEN=",
                                           "SLURM_JSON=",
                                           "SLURM_YAML="};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(entry, prefixes[i]))
            return true;
    return false;
}

/* For sbatch if there is a script. Its entries are borrowed. */
static GPtrArray *clean_environment(const struct site *site, const char *script)
{
    char **given = site_environment(site);
    GPtrArray *entries = g_ptr_array_new();
    for (char **entry = given; *entry; entry++)
        if (!environment_is_of_job(given, *entry)
            && !(script ? slurm_withholds(*entry, script) : is_query_setting(*entry)))
            g_ptr_array_add(entries, *entry);
    if (!script) {
        g_ptr_array_add(entries, (char *)"SLURM_TIME_FORMAT=%s");
        /* Lists of array elements are otherwise cut at 64 bytes. */
        g_ptr_array_add(entries, (char *)"SLURM_BITSTR_LEN=0");
    }
    g_ptr_array_add(entries, NULL);
    return entries;
}

static const char *cluster_in(char **environment)
{
    const char *cluster = g_environ_getenv(environment, "SLURM_CLUSTERS");
    cluster = cluster ? cluster : g_environ_getenv(environment, "SBATCH_CLUSTERS");
    return cluster && *cluster ? cluster : NULL;
}

char *slurm_cluster_of(const struct submission *submission)
{
    char *cluster = slurm_script_option(submission->script, "--clusters", 'M');
    cluster = cluster ? cluster : slurm_script_option(submission->script, "--cluster", 0);
    return cluster ? cluster : g_strdup(cluster_in(site_environment(submission->site)));
}

static bool check_directives(const char *script, GError **error)
{
    static const struct {
        const char *option;
        char letter;
    } refused[] = {{"--array", 'a'}, {"--wait", 'W'}, {"--test-only", 0}, {"hetjob", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        if (has_option(script, refused[i].option, refused[i].letter))
            return input_fail(
                error,
                "a job with %s can't be followed; take that out of 'options' or the template",
                refused[i].option);
    return true;
}

static char *output_option(const struct submission *submission)
{
    const char *special = slurm_can_number_logs(submission->folder) ? "%" : "\\";
    g_autofree char *doubled = g_strconcat(special, special, NULL);
    g_auto(GStrv) parts = g_strsplit(submission->folder, special, -1);
    g_autofree char *folder = g_strjoinv(doubled, parts);
    return g_strdup_printf("--output=%s/%s.log", folder, submission->count > 1 ? "%a" : "0");
}

struct reply *slurm_call_sbatch(const struct submission *submission, const char *mode,
                                GError **error)
{
    g_autofree char *excluded = NULL;
    if (!check_directives(submission->script, error)
        || (submission->avoid
            && !(excluded = slurm_script_excludes(submission->script, submission->start_folder,
                                                  submission->avoid, error))))
        return NULL;
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    /* sbatch would obey a #PBS or #BSUB comment in the prologue. */
    const char *const fixed[] = {"sbatch", mode, "--ignore-pbs", "--open-mode=append"};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_ptr_array_add(argv, g_strdup(fixed[i]));
    g_ptr_array_add(argv, g_strconcat("--job-name=", submission->name, NULL));
    g_ptr_array_add(argv, output_option(submission));
    if (submission->count > 1)
        g_ptr_array_add(argv, g_strdup_printf("--array=0-%u", submission->count - 1));
    if (excluded)
        g_ptr_array_add(argv, g_strconcat("--exclude=", excluded, NULL));
    g_ptr_array_add(argv, g_strdup(submission->script_path));
    g_ptr_array_add(argv, NULL);
    g_autoptr(GPtrArray) environment = clean_environment(submission->site, submission->script);
    return process_run(&(struct command){(const char *const *)argv->pdata,
                                         (char **)environment->pdata, submission->start_folder},
                       LONGEST_SUBMIT_SECONDS, error);
}

struct reply *slurm_call(const struct site *site, const char *const *argv, GError **error)
{
    const char *cluster =
        site && site->cluster ? site->cluster : cluster_in(site_environment(site));
    g_autofree char *option =
        cluster && *cluster ? g_strconcat("--clusters=", cluster, NULL) : NULL;
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, (char *)*argv++);
    if (option)
        g_ptr_array_add(words, option);
    do
        g_ptr_array_add(words, (char *)*argv);
    while (*argv++);
    g_autoptr(GPtrArray) environment = clean_environment(site, NULL);
    return process_run(
        &(struct command){(const char *const *)words->pdata, (char **)environment->pdata, NULL},
        LONGEST_QUERY_SECONDS, error);
}

char *slurm_ask(const struct site *site, const char *const *argv, GError **error)
{
    SCOPED(reply) reply = slurm_call(site, argv, error);
    if (!reply || (reply->status != 0 && !command_fail(argv[0], reply->err, error)))
        return NULL;
    return g_steal_pointer(&reply->out);
}
