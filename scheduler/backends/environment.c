#include "scheduler/backends/environment.h"

#include "templates/diagnostic.h"

#include <fnmatch.h>
#include <string.h>

/* Each list is of shell patterns. */
// clang-format off
static const char *const SECRET[] = {
    "*TOKEN*", "*KEY*", "*PASS*", "*PWD*", "*_PW", "*SECRET*", "*CRED*", "*AUTH*", "*JWT*",
    "*COOKIE*", "*PRIVATE*", "*SESSION*", "*SIGNATURE*", "*WEBHOOK*", "*_PAT", "*_DSN", NULL};

/* They belong to a login or a shell, so each controller passes on its own. */
static const char *const OF_LOGIN[] = {
    "_", "PWD", "OLDPWD", "SHLVL", "HOST", "HOSTNAME", "MAIL", "MAILTO", "DISPLAY", "*TERM*",
    "TMUX*", "STY", "SSH_*", "XDG_*", "DBUS_*", "KRB5CCNAME", "TMPDIR", "LS_COLORS", "LESS*",
    "HIST*", "PS[1-4]", "PROMPT_COMMAND", "EDITOR", "VISUAL", "PAGER", "COLUMNS", "LINES", NULL};

static const char *const DECISIVE[] = {
    /* The user, and where programs and libraries are */
    "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_*", "TZ", "*PATH", "LD_*", "*_HOME", "*_ROOT",
    "*_DIR", "*_PREFIX", "PYTHON*", "VIRTUAL_ENV", "CONDA_*", "PERL5LIB", "R_LIBS*", "JULIA_*",
    "SCRATCH", "WORK", "PROJECT", "CC", "CXX", "FC",
    /* Modules, with the shell functions that load them */
    "LOADEDMODULES", "_LMFILES_*", "MODULE*", "__MODULES_*", "LMOD_*", "__LMOD_*", "_ModuleTable*",
    "EBROOT*", "EBVERSION*", "SPACK_*", "CRAY*", "PE_*", "BASH_ENV", "BASH_FUNC_*module*",
    "BASH_FUNC_ml[%(]*", "BASH_FUNC_*spack*", "BASH_FUNC_*conda*",
    /* The scheduler */
    "SLURM_*", "SBATCH_*", "SRUN_*", "PBS_*", "PALS_*", "COBALT_*",
    /* MPI, networks, threads and GPUs */
    "MPI*", "OMPI_*", "OPAL_*", "PRTE_*", "PMIX_*", "I_MPI_*", "MV2_*", "MVP_*", "HYDRA_*", "UCX_*",
    "UCC_*", "FI_*", "PSM*", "HWLOC_*", "OMP_*", "GOMP_*", "KMP_*", "MKL_*", "*_NUM_THREADS",
    "MALLOC_*", "GLIBC_TUNABLES", "NCCL_*", "RCCL_*", "CUDA*", "CUFILE_*", "NVSHMEM_*", "HIP_*",
    "HSA_*", "ROC[MR]_*", "ZE_*", "HDF5_*", NULL};

static const char *const ADDRESS[] = {
    "SLURM_CONF", "SLURM_CONF_SERVER", "PBS_CONF_FILE", "PBS_DEFAULT", "PBS_SERVER",
    "COBALT_CONFIG_FILES", NULL};

static const char *const OF_JOB[] = {
    "SLURM*", "SRUN_*", "PBS_*", "COBALT_*", "NCPUS", "PMI_*", "PMIX_*", "*_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK", NULL};
static const char *const OUTLASTS_JOB[] = {
    "SLURM_CONF*", "SLURM_JWT", "SLURM_CLUSTERS", "SLURM_MPI_TYPE", "PMIX_MCA_*", "PBS_CONF_FILE",
    "PBS_DEFAULT", "PBS_SERVER", "PBS_EXEC", "PBS_HOME", "COBALT_CONFIG_FILES", NULL};

/* Bash refuses to have them set, or counts in them. */
static const char *const OF_BASH[] = {
    "_", "BASH", "BASHOPTS", "BASHPID", "BASH_VERSINFO", "SHELLOPTS", "UID", "EUID", "PPID",
    "SECONDS", "RANDOM", "IFS", NULL};
// clang-format on

static bool matches_any(const char *name, const char *const *patterns, int flags)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, flags) == 0)
            return true;
    return false;
}

static char *name_of(const char *entry)
{
    return g_strndup(entry, strcspn(entry, "="));
}

static bool looks_secret(const char *name)
{
    return matches_any(name, SECRET, FNM_CASEFOLD);
}

static bool is_in_job(char **environment)
{
    return g_environ_getenv(environment, "SLURM_JOB_ID")
           || g_environ_getenv(environment, "PBS_JOBID")
           || g_environ_getenv(environment, "COBALT_JOBID");
}

bool environment_is_of_job(char **environment, const char *entry)
{
    g_autofree char *name = name_of(entry);
    return matches_any(name, OF_JOB, 0) && !matches_any(name, OUTLASTS_JOB, 0)
           && is_in_job(environment);
}

json_t *environment_record(char **environment, const json_t *mentioned)
{
    json_t *kept = json_object();
    json_t *named = json_object(); /* to whether the spec reads it */
    for (char **entry = environment; *entry; entry++) {
        g_autofree char *name = name_of(*entry);
        const char *value = *entry + strlen(name);
        const bool is_mentioned = json_object_get(mentioned, name);
        if (!*value++ || matches_any(name, OF_LOGIN, 0)
            || environment_is_of_job(environment, *entry) || (looks_secret(name) && !is_mentioned))
            continue;
        /* JSON holds only UTF-8. */
        g_autofree char *escaped = g_strescape(value, NULL);
        const bool has_password = fnmatch("*://*@*", value, 0) == 0;
        if ((is_mentioned || matches_any(name, DECISIVE, 0)) && !looks_secret(name)
            && !has_password)
            json_put_text(kept, name, escaped);
        else
            json_object_set_new(named, name, json_boolean(is_mentioned));
    }
    return json_pack("{sososb}", "kept", kept, "named", named, "in_job", is_in_job(environment));
}

GPtrArray *environment_restore(const json_t *record, char **present)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
    json_t *kept = json_object_get(record, "kept");
    const bool was_in_job = json_is_true(json_object_get(record, "in_job"));
    for (char **entry = present; *entry; entry++) {
        g_autofree char *name = name_of(*entry);
        if (!json_object_get(kept, name)
            && (json_object_get(json_object_get(record, "named"), name) || looks_secret(name)
                || matches_any(name, OF_LOGIN, 0)
                || (was_in_job && environment_is_of_job(present, *entry))))
            g_ptr_array_add(entries, g_strdup(*entry));
    }
    const char *name;
    json_t *escaped;
    json_object_foreach (kept, name, escaped) {
        g_autofree char *value = g_strcompress(json_string_value(escaped));
        g_ptr_array_add(entries, g_strconcat(name, "=", value, NULL));
    }
    g_ptr_array_add(entries, NULL);
    return entries;
}

/* An entry "BASH_FUNC_name%%=() { ... }". A body that this bash can't read must not end the job. */
static void add_function(GString *script, const char *entry, const char *value)
{
    g_autofree char *name = g_strndup(entry, strcspn(entry, "%(="));
    if (!g_str_has_prefix(value, "() {") || !*name
        || name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.:")])
        return;
    g_autofree char *definition = g_strconcat("function ", name, value, NULL);
    g_autofree char *quoted = g_shell_quote(definition);
    g_string_append_printf(script, "eval %s && export -f -- %s || true\n", quoted, name);
}

char *environment_script(char **environment)
{
    static const char function_prefix[] = "BASH_FUNC_";
    GString *script = g_string_new(NULL);
    for (char **entry = environment; *entry; entry++) {
        g_autofree char *name = name_of(*entry);
        const char *value = *entry + strlen(name);
        if (!*value++ || matches_any(name, OF_BASH, 0)
            || environment_is_of_job(environment, *entry))
            continue;
        if (g_str_has_prefix(name, function_prefix)) {
            add_function(script, *entry + strlen(function_prefix), value);
        } else if (*name && !name[name_length(name)]) {
            g_autofree char *quoted = g_shell_quote(value);
            if (matches_any(name, OF_LOGIN, 0) || matches_any(name, OF_JOB, 0))
                g_string_append_printf(script, "[[ -v %s ]] || ", name);
            g_string_append_printf(script, "export %s=%s\n", name, quoted);
        }
    }
    return g_string_free(script, FALSE);
}

static void add_name(char **names, const char *name)
{
    g_autofree char *earlier = *names;
    *names = earlier ? g_strconcat(earlier, ", ", name, NULL) : g_strdup(name);
}

char *environment_lacks(const json_t *record, char **present, bool only_mentioned)
{
    char *names = NULL;
    const char *name;
    json_t *is_mentioned;
    json_object_foreach (json_object_get(record, "named"), name, is_mentioned)
        if (!g_environ_getenv(present, name) && (!only_mentioned || json_is_true(is_mentioned)))
            add_name(&names, name);
    return names;
}

char *environment_changes(const json_t *before, const json_t *after, bool only_address)
{
    json_t *old = json_object_get(before, "kept");
    json_t *new = json_object_get(after, "kept");
    g_autoptr(json_t) both = json_copy(old);
    json_object_update(both, new);
    char *names = NULL;
    const char *name;
    json_t *value;
    json_object_foreach (both, name, value)
        if (!json_equal(json_object_get(old, name), json_object_get(new, name))
            && (!only_address || g_strv_contains(ADDRESS, name)))
            add_name(&names, name);
    return names;
}

char *environment_address(char **environment, const char *command)
{
    GString *address = g_string_new(NULL);
    const char *path = g_environ_getenv(environment, "PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : "", ":", -1);
    for (char **folder = folders; *folder && !address->len; folder++) {
        g_autofree char *program = g_build_filename(*folder, command, NULL);
        if (g_file_test(program, G_FILE_TEST_IS_EXECUTABLE))
            g_string_append(address, program);
    }
    for (const char *const *name = ADDRESS; *name; name++) {
        const char *value = g_environ_getenv(environment, *name);
        g_string_append_printf(address, "\n%s", value ? value : "");
    }
    return g_string_free(address, FALSE);
}
