#include "scheduler/plan/lint.h"

#include "db/store/regex.h"
#include "scheduler/backends/process.h"
#include "scheduler/plan/mentions.h"
#include "scheduler/plan/plots.h"
#include "scheduler/plan/schema.h"
#include "scheduler/plan/script.h"

/* A script is one argument of bash, and Linux allows 128 KiB for that. */
enum { LONGEST_SCRIPT = 100000, CHECK_SECONDS = 30 };

/* `text` is the script, or what is made of it line for line. */
static bool check_syntax(const struct node *script, const char *text, GError **error)
{
    if (strlen(script->text) > LONGEST_SCRIPT)
        return input_fail_at(error, script->place,
                             "longer than the limit of %d bytes; put it in a file, and call that",
                             LONGEST_SCRIPT);
    const char *const argv[] = {"bash", "-n", "-O", "extglob", "-c", "--", text, NULL};
    g_auto(GStrv) environment = g_environ_setenv(NULL, "LC_ALL", "C", TRUE);
    SCOPED(reply)
    reply = process_run(&(struct command){argv, environment, NULL}, CHECK_SECONDS, error);
    if (!reply || reply->status == 0)
        return reply != NULL;
    /* "bash: -c: line 2: syntax error ..." */
    *strchrnul(reply->err, '\n') = '\0';
    char *words = strstr(reply->err, "line ");
    guint64 line = words ? g_ascii_strtoull(words + strlen("line "), &words, 10) : 0;
    size_t offset = 0;
    for (const char *end; line > 1 && (end = strchr(script->text + offset, '\n')) && end[1]; line--)
        offset = (size_t)(end - script->text) + 1;
    return input_fail_at(error, node_place_at(script, offset), "bash can't read this%s",
                         words ? words : reply->err);
}

/* Assignments, loops, and the commands that take the names of variables to set. */
static bool scripts_define(const GPtrArray *scripts, const char *name)
{
    g_autofree char *pattern = g_strdup_printf(
        "(?:^|[;&|({]|\\b(?:then|do|else|let)\\b)\\s*(?:\\w+=\\S*\\s+)*%s(?:\\[.*?\\])?\\+?="
        "|\\(\\(.*\\b%s\\s*=(?!=)|\\$\\{%s:?=|\\b(?:for|select)\\s+%s\\b"
        "|\\b(?:read|local|declare|typeset|export|readonly|mapfile|readarray|getopts|printf -v)\\b"
        "[^;&|\\n]*\\s%s\\b",
        name, name, name, name, name);
    SCOPED(regex) regex = regex_new(pattern, NULL, NULL);
    for (unsigned i = 0; regex && i < scripts->len; i++) {
        const char *text = ((const struct node *)scripts->pdata[i])->text;
        if (regex_search(regex, text, strlen(text), &(size_t){0}, NULL) == REGEX_MATCH)
            return true;
    }
    return false;
}

static void warn_of_names(const struct node *script, const GPtrArray *scripts,
                          const char *const *known, GPtrArray *warnings)
{
    g_autoptr(GArray) mentions = script_mentions(script->text);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < mentions->len; i++) {
        const struct mention *mention = &g_array_index(mentions, struct mention, i);
        if (!g_hash_table_add(seen, mention->name) || g_strv_contains(known, mention->name)
            || g_strv_contains(run_variable_names, mention->name) || g_getenv(mention->name))
            continue;
        const char *meant = nearest_name(mention->name, known);
        if (!meant || scripts_define(scripts, mention->name))
            continue;
        g_autofree char *place = place_prefix(node_place_at(script, mention->offset));
        g_ptr_array_add(warnings,
                        g_strdup_printf("%swarning: nothing defines $%s (did you mean $%s?)", place,
                                        mention->name, meant));
    }
}

GPtrArray *experiment_scripts(const struct experiment *experiment)
{
    GPtrArray *scripts = g_ptr_array_new();
    for (unsigned i = 0; i < experiment->prologues->len; i++)
        g_ptr_array_add(scripts, experiment->prologues->pdata[i]);
    const struct node *keys = experiment->keys;
    const struct node *const own[] = {
        node_get(keys, "before"), node_get(keys, "run"), node_get(node_get(keys, "monitor"), "run"),
        node_get(keys, "after"), node_get(node_get(keys, "job"), "launcher")};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (own[i])
            g_ptr_array_add(scripts, (struct node *)own[i]);
    return scripts;
}

bool lint_experiment(const struct spec *spec, const struct experiment *experiment,
                     GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) scripts = experiment_scripts(experiment);
    const struct node *launcher = node_get(node_get(experiment->keys, "job"), "launcher");
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    json_list_keys(experiment->parameters, known);
    json_list_keys(spec->vars, known);
    const struct node *env = node_get(experiment->keys, "env");
    for (unsigned i = 0; i < node_size(env); i++)
        g_ptr_array_add(known, (char *)node_key(env, i)->text);
    g_ptr_array_add(known, NULL);

    for (unsigned i = 0; i < scripts->len; i++) {
        const struct node *script = scripts->pdata[i];
        g_autofree char *function = script == launcher ? script_launcher(script->text, NULL) : NULL;
        if (!check_syntax(script, function ? function : script->text, error))
            return false;
        warn_of_names(script, scripts, (const char *const *)known->pdata, warnings);
    }
    plots_warn(experiment, warnings);
    return true;
}
