#include "cmd/drive.h"
#include "scheduler/plan/duration.h"
#include "scheduler/plan/script.h"
#include "scheduler/plan/settings.h"

#include <inttypes.h>

static void print_member(const char *name, const json_t *value)
{
    g_autofree char *text =
        json_is_string(value) ? g_strdup(json_string_value(value)) : json_text(value);
    const bool has_lines = strchr(g_strchomp(text), '\n') != NULL;
    printf("  %s:%s", name, has_lines || !*text ? "\n" : " ");
    print_indented(stdout, has_lines ? "    " : "", text);
}

static void print_members(const char *title, json_t *object)
{
    if (json_object_size(object))
        printf("\n%s\n", title);
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value)
        print_member(name, value);
}

static void print_attempts(const struct campaign *campaign, int64_t run)
{
    enum { NUMBER, OUTCOME, CAUSE, DETAIL, STARTED, SECONDS, JOB, HOSTS, SUBMISSION };
    const char *title = "\nAttempts\n";
    SQL_EACH (
        attempt, campaign->store,
        "SELECT number, outcome, coalesce(': ' || cause, ''), coalesce(' (' || detail || ')', ''),"
        " strftime('%Y-%m-%dT%H:%M:%SZ', attempt.started, 'unixepoch'),"
        " coalesce(', took ' || round(seconds, 3) || ' s', ''), coalesce(scheduler_id, '?'),"
        " coalesce(hosts, '?'), submission FROM attempt JOIN worker ON worker.id = worker"
        " JOIN job ON job.id = job WHERE run = ? ORDER BY number",
        run) {
        g_autofree char *folder =
            campaign_submission_folder(campaign, cursor_integer(&attempt, SUBMISSION));
        printf("%s  %s  %s%s%s\n     started %s%s, in job %s on %s\n     script %s/script.sh\n",
               title, cursor_text(&attempt, NUMBER), cursor_text(&attempt, OUTCOME),
               cursor_text(&attempt, CAUSE), cursor_text(&attempt, DETAIL),
               cursor_text(&attempt, STARTED), cursor_text(&attempt, SECONDS),
               cursor_text(&attempt, JOB), cursor_text(&attempt, HOSTS), folder);
        title = "";
    }
}

static void add_variable(GString *line, const char *name, const char *value)
{
    g_autofree char *word = shell_word(value);
    g_string_append_printf(line, " %s=%s", name, word);
}

enum { NAME, STATE, CAUSE, EXPERIMENT, TAG, REPEAT, BATCH, LIMIT, PARAMETERS, RECIPE, ALLOCATION };

/* A subshell, so that pasting it changes nothing in the user's own. */
static void print_by_hand(const struct campaign *campaign, const struct cursor *run, json_t *recipe,
                          json_t *parameters)
{
    g_autoptr(json_t) allocation = cursor_json(run, ALLOCATION);
    const struct backend *backend = backend_find(json_text_at(recipe, "scheduler"), NULL);
    const char *hosts = json_text_at(allocation, "hosts");
    g_autoptr(json_t) variables = recipe_environment(recipe, parameters);
    g_autoptr(GString) exports = g_string_new("export");
    const char *name;
    json_t *value;
    json_object_foreach (variables, name, value)
        add_variable(exports, name, json_string_value(value));
    g_string_append_printf(
        exports, " NODES=%" PRId64 " REPEAT=%s BATCH=%s ATTEMPT=1 RUN_ID=%s HOSTS=%s",
        MAX(1, json_integer_at(recipe, "nodes")), cursor_text(run, REPEAT), cursor_text(run, BATCH),
        cursor_text(run, NAME), hosts ? hosts : "$HOSTNAME");
    const char *script = json_text_at(recipe, "run");
    const char *prologue = json_text_at(recipe, "prologue");
    g_autofree char *folder = shell_word(json_text_at(allocation, "folder"));
    g_autofree char *libexec = g_path_get_dirname(campaign->worker);
    g_autofree char *kernels = shell_word(libexec);
    printf("\nTo repeat it by hand, in bash\n(\nset -e\ncd %s\n%s\n", folder, exports->str);
    /* The command may use these through `env` or the prologue's functions. */
    const char *scripts = cursor_text(run, RECIPE);
    if (strstr(scripts, "RUN_DIR"))
        puts("export RUN_DIR=$(mktemp -d)");
    if (strstr(scripts, "HOSTFILE"))
        puts("export HOSTFILE=$(mktemp); tr , '\\n' <<<\"$HOSTS\" >\"$HOSTFILE\"");
    if (backend && strstr(scripts, "launch"))
        printf("launch() { %s \"$@\"; }\n", backend->launch_by_hand);
    printf("%sPATH=%s:$PATH\nset -euo pipefail\n", prologue ? prologue : "", kernels);
    print_indented(stdout, "", script);
    puts(") </dev/null");
}

static enum status run_show(struct invocation *call, GError **error)
{
    struct campaign *campaign = call->campaign;
    const int64_t id = open_up_to_date(campaign, false, error)
                           ? selection_find_run(campaign->store, call->operand, error)
                           : 0;
    if (!id)
        return STATUS_BAD_INPUT;
    /* A result's own recipe, where the spec has moved on since. */
    SQL_EACH (
        run, campaign->store,
        "SELECT run_id, runs.state, coalesce(': ' || runs.cause, ''), experiment, runs.tag,"
        " run.repeat, run.batch, run.seconds, run.parameters, body, allocation FROM run"
        " JOIN runs ON run_id = run.name JOIN pool ON pool.id = pool JOIN recipe ON recipe.id ="
        " coalesce((SELECT recipe FROM attempt WHERE id = result), run.recipe) WHERE run.id = ?",
        id) {
        g_autoptr(json_t) parameters = cursor_json(&run, PARAMETERS);
        g_autoptr(json_t) recipe = cursor_json(&run, RECIPE);
        g_autofree char *limit = duration_text(cursor_integer(&run, LIMIT));
        printf("Run %s: %s%s\n  experiment: %s\n  tag: %s\n  repeat: %s\n  batch: %s\n  time: %s\n",
               cursor_text(&run, NAME), cursor_text(&run, STATE), cursor_text(&run, CAUSE),
               cursor_text(&run, EXPERIMENT), cursor_text(&run, TAG), cursor_text(&run, REPEAT),
               cursor_text(&run, BATCH), cursor_integer(&run, LIMIT) ? limit : "none");
        print_members("Parameters", parameters);
        print_members("What else decides its result", recipe);
        print_attempts(campaign, id);
        print_by_hand(campaign, &run, recipe, parameters);
    }
    return store_ok(campaign->store, error) ? STATUS_OK : STATUS_SYSTEM_FAILED;
}

const struct subcommand show_command = {
    "show",
    run_show,
    NEEDS_STORE,
    HAS_OPERAND,
    TAKES_DIR,
    "[SPEC] RUN",
    "Describe one run, by its id or the start of it, and how to repeat it by hand",
    "  campaign show c41f\n"
    "  campaign show sweep.yaml c41f09e2b7d35a68\n",
};
