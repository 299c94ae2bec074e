#include "scheduler/plan/script.h"

#include "scheduler/backends/backend.h"
#include "scheduler/worker/protocol.h"
#include "templates/builtin.h"
#include "templates/diagnostic.h"
#include "templates/render.h"

#include <inttypes.h>

enum { USUAL_JOB_SECONDS = 3600, MARGIN_SECONDS = 60, PROLOGUE_SECONDS = 240 };

const char *const script_directive_names[] = {"partition",   "account",  "qos", "constraint",
                                              "reservation", "nodelist", NULL};

char *shell_word(const char *text)
{
    const bool is_plain =
        *text && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,/:")];
    return is_plain ? g_strdup(text) : g_shell_quote(text);
}

void append_word(GString *text, const char *before, const char *word)
{
    g_autofree char *quoted = shell_word(word);
    g_string_append_printf(text, "%s%s", before, quoted);
}

static void add_number(struct holes *holes, const char *name, int64_t number)
{
    g_autofree char *text = number ? g_strdup_printf("%" PRId64, number) : NULL;
    holes_add(holes, name, text);
}

static void add_request(struct holes *holes, json_t *allocation, const struct backend *backend,
                        int64_t seconds)
{
    const int64_t slots = allocation_slots(allocation);
    static const char *const per_slot[] = {"ranks", "ranks_per_node", "gpus_per_node",
                                           "memory_mib"};
    for (size_t i = 0; i < G_N_ELEMENTS(per_slot); i++)
        add_number(holes, per_slot[i], json_integer_at(allocation, per_slot[i]) * slots);
    add_number(holes, "nodes", json_integer_at(allocation, "nodes"));
    add_number(holes, "cpus_per_rank", json_integer_at(allocation, "cpus_per_rank"));
    add_number(holes, "gpus_per_slot",
               slots > 1 ? json_integer_at(allocation, "gpus_per_node") : 0);
    holes_add(holes, "if_slots", slots > 1 ? "" : NULL);
    const char *hosts = json_text_at(allocation, "hosts");
    for (const char *const *name = script_directive_names; *name; name++) {
        const char *value =
            hosts && g_str_equal(*name, "nodelist") ? hosts : json_text_at(allocation, *name);
        g_autofree char *quoted = value && backend->quote ? backend->quote(value) : NULL;
        holes_add(holes, *name, quoted ? quoted : value);
    }
    holes_add(holes, "if_exclusive", json_integer_at(allocation, "exclusive") ? "" : NULL);
    holes_add(holes, "if_hosts", hosts ? "" : NULL);
    holes_add(holes, "option", NULL);
    size_t index;
    json_t *option;
    json_array_foreach (json_object_get(allocation, "options"), index, option)
        holes_add(holes, "option", json_string_value(option));
    g_autofree char *time =
        g_strdup_printf("%02" PRId64 ":%02" PRId64 ":00", seconds / 3600, seconds / 60 % 60);
    holes_add(holes, "time", seconds ? time : NULL);
    add_number(holes, "minutes", seconds / 60);
    if (backend->add_holes)
        backend->add_holes(allocation, holes);
}

static void add_prologue(struct holes *holes, json_t *allocation)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(allocation, "prologue_values"), name, value) {
        g_string_append_printf(text, "export %s", name);
        append_word(text, "=", json_string_value(value));
        g_string_append_c(text, '\n');
    }
    const char *prologue = json_text_at(allocation, "prologue");
    if (prologue)
        g_string_append(text, prologue);
    holes_add(holes, "prologue", prologue ? g_strchomp(text->str) : NULL);
}

char *script_launcher(const char *launcher, const char *options)
{
    g_autofree char *command = g_strstrip(g_strdup(launcher));
    const bool places_arguments = strstr(command, "$@") || strstr(command, "${@");
    GString *text = g_string_new("launch() { ");
    if (options)
        g_string_append_printf(text, "set -- %s \"$@\"; ", options);
    /* On one line, so that bash refuses a comment that would swallow the arguments. */
    g_string_append_printf(text, "%s%s}", command, places_arguments ? "\n" : " \"$@\"; ");
    return g_string_free(text, FALSE);
}

static void add_launch(struct holes *holes, const json_t *allocation)
{
    const char *launcher = json_text_at(allocation, "launcher");
    const char *options = json_text_at(allocation, "launch_options");
    g_autofree char *function = launcher ? script_launcher(launcher, options) : NULL;
    holes_add(holes, "launcher", function);
    holes_add(holes, "launch_options", options);
    g_autofree char *helpers = g_strchomp(g_strdup(builtin_text("templates/parts/open_mpi.sh")));
    holes_add(holes, "open_mpi", helpers);
}

static void add_worker(struct holes *holes, json_t *allocation, const struct backend *backend,
                       const struct script_facts *facts)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_word(text, "exec ", facts->worker);
    append_word(text, " \\\n    --pool ", facts->pool_folder);
    g_string_append_printf(text, " --first-block %" PRId64, facts->first_block);
    append_word(text, " \\\n    --submission ", facts->submission_folder);
    g_string_append_printf(text, " --element %s \\\n    --hosts ", backend->element_word);
    const char *hosts = json_text_at(allocation, "hosts");
    g_string_append(text, hosts ? hosts : backend->hosts_word);
    if (json_integer_at(allocation, "runs_per_job"))
        g_string_append_printf(text, " --max-runs %" PRId64,
                               json_integer_at(allocation, "runs_per_job"));
    if (allocation_slots(allocation) > 1)
        g_string_append_printf(text, " --slots %" PRId64, allocation_slots(allocation));
    if (facts->seconds)
        g_string_append_printf(text, " --job-seconds %" PRId64 " --used-seconds \"$SECONDS\"",
                               facts->seconds);
    if (backend->version_word)
        g_string_append_printf(text, " \\\n    --job-id %s --scheduler-version %s",
                               backend->id_word, backend->version_word);
    /* MPICH gives its number on the second line. */
    g_string_append(text, " \\\n    --mpi-version \"$(timeout 10 mpirun --version 2>/dev/null"
                          " </dev/null | sed '/[0-9]/q')\"");
    g_string_append(text, " \\\n    --shell \"$BASH\" 3< <(shopt -p extglob || true; declare -f)");
    holes_add(holes, "worker", text->str);
}

/* So that the controller need not wait for its next poll to learn of a failed prologue. */
static void add_early_exit(struct holes *holes, const struct backend *backend,
                           const struct script_facts *facts)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_word(text, "campaign_exited=", facts->submission_folder);
    g_string_append_printf(
        text,
        "/%s" EARLY_EXIT_ENDING "\n"
        "trap 'echo \"the batch script ended with status $?\" >&2; : >\"$campaign_exited\"' EXIT",
        backend->element_word);
    holes_add(holes, "report_early_exit", text->str);
}

static void add_setup(struct holes *holes, const json_t *allocation, const struct backend *backend,
                      const struct script_facts *facts)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_word(text, ". ", facts->submission_folder);
    append_word(text, "/" ENVIRONMENT_FILE "\nexec >>", facts->submission_folder);
    g_string_append_printf(text, "/%s.log 2>&1", backend->element_word);
    append_word(text, "\ncd ", json_text_at(allocation, "folder"));
    holes_add(holes, "setup", backend->starts_bare ? text->str : NULL);
}

char *script_render(json_t *allocation, const struct script_facts *facts, GError **error)
{
    const struct backend *backend = backend_find(json_text_at(allocation, "scheduler"), error);
    if (!backend)
        return NULL;
    SCOPED(holes) holes = holes_new();
    add_request(holes, allocation, backend, facts->seconds);
    add_prologue(holes, allocation);
    add_launch(holes, allocation);
    add_worker(holes, allocation, backend, facts);
    add_early_exit(holes, backend, facts);
    add_setup(holes, allocation, backend, facts);

    g_autofree char *builtin = g_strdup_printf("templates/jobs/%s.sh", backend->name);
    const char *own = json_text_at(allocation, "template");
    const struct place top = {own ? json_text_at(allocation, "template_file") : builtin, 1, 1};
    g_autofree char *script = template_render(own ? own : builtin_text(builtin), top, holes, error);
    if (!script)
        return NULL;
    if (!g_str_has_prefix(script, "#!")
        || !g_strstr_len(script, (gssize)strcspn(script, "\n"), "bash"))
        input_fail_at(error, top, "a batch script must begin with #!/bin/bash");
    else if (!holes_used(holes, "worker"))
        input_fail_at(error, top, "this template would run nothing; end it with {{worker}}");
    else if (backend->starts_bare && !holes_used(holes, "setup"))
        input_fail_at(error, top,
                      "this template's jobs would lack their environment and log; "
                      "add {{setup}} after the directives");
    else if (json_text_at(allocation, "prologue") && !holes_used(holes, "prologue"))
        input_fail_at(error, top, "this template would skip the prologue; add {{prologue}}");
    else if (json_text_at(allocation, "launcher") && !holes_used(holes, "launcher"))
        input_fail_at(error, top, "this template would ignore the launcher; add {{launcher}}");
    else if (json_text_at(allocation, "launch_options") && !json_text_at(allocation, "launcher")
             && !holes_used(holes, "launch_options"))
        input_fail_at(error, top,
                      "this template would ignore launch_options; use {{launch_options}}");
    else if (backend->hosts_hole && json_text_at(allocation, "hosts")
             && !holes_used(holes, backend->hosts_hole))
        input_fail_at(error, top, "this template would ignore the host batch; use {{%s}}",
                      backend->hosts_hole);
    else
        return g_steal_pointer(&script);
    return NULL;
}

static int64_t divide_up(int64_t amount, int64_t parts)
{
    return (amount + parts - 1) / parts;
}

int64_t allocation_slots(const json_t *allocation)
{
    return MAX(1, json_integer_at(allocation, "slots"));
}

int64_t workload_margin_seconds(const struct workload *work, const json_t *allocation)
{
    return MARGIN_SECONDS + (json_text_at(allocation, "prologue") ? PROLOGUE_SECONDS : 0)
           + (work->has_hooks ? HOOK_SECONDS : 0);
}

int64_t workload_width(const struct workload *work, const json_t *allocation, int64_t max_jobs)
{
    /* Jobs for the same hosts would wait for each other, or disturb each other. */
    if (json_text_at(allocation, "hosts"))
        return 1;
    const int64_t useful = divide_up(work->runs, MAX(1, json_integer_at(allocation, "runs_per_job"))
                                                     * allocation_slots(allocation));
    return MAX(1, max_jobs ? MIN(max_jobs, useful) : useful);
}

int64_t workload_job_seconds(const struct workload *work, const json_t *allocation, int64_t jobs,
                             int64_t partition_seconds)
{
    const int64_t margin = workload_margin_seconds(work, allocation);
    const int64_t workers = jobs * allocation_slots(allocation);
    const int64_t runs_per_job = json_integer_at(allocation, "runs_per_job");
    int64_t share = MIN(divide_up(work->runs, workers) * work->longest,
                        divide_up(work->seconds, workers) + work->longest);
    if (runs_per_job)
        share = MIN(work->seconds, runs_per_job * work->longest);
    const int64_t chosen = json_integer_at(allocation, "job_seconds");
    const int64_t longest = chosen ? chosen : MAX(USUAL_JOB_SECONDS, work->longest + margin);
    const char *scheduler = json_text_at(allocation, "scheduler");
    const struct backend *backend = scheduler ? backend_find(scheduler, NULL) : NULL;
    const int64_t seconds =
        MAX(divide_up(MIN(share + margin, longest), 60) * 60, backend ? backend->shortest_job : 0);
    return partition_seconds ? MIN(seconds, partition_seconds) : seconds;
}
