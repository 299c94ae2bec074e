#include "scheduler/plan/recipe.h"

#include "scheduler/plan/inputs.h"
#include "scheduler/plan/mentions.h"
#include "scheduler/plan/schema.h"
#include "scheduler/plan/values.h"
#include "templates/render.h"

/* Every run has its own copy of them in its block. */
enum { MOST_FILES_MIB = 1 };

static const char FILE_KEY_PREFIX[] = "files.";

struct cook {
    json_t *recipe;
    const struct settings_request *request;
    const struct node *keys;
    struct bindings bindings;
};

static void add_var(const struct cook *cook, const char *name)
{
    g_autofree char *key = g_strconcat("vars.", name, NULL);
    if (!json_object_get(cook->request->parameters, name))
        json_put_text(cook->recipe, key, json_text_at(cook->request->spec->vars, name));
}

/* Unlike a limit, it may be zero. */
static bool read_delay(const struct cook *cook, const struct node *monitor, int64_t *seconds,
                       GError **error)
{
    const struct node *node = node_get(monitor, "delay");
    g_autofree char *text = node ? value_text(node, &cook->bindings, error) : NULL;
    if (!text)
        return !node;
    return (*text == '0' && !strpbrk(text, "123456789"))
           || value_seconds_at(monitor, "delay", &cook->bindings, seconds, error);
}

static bool add_scripts(const struct cook *cook, GError **error)
{
    const struct node *monitor = node_get(cook->keys, "monitor");
    int64_t delay = 0;
    if (monitor && !node_get(monitor, "run"))
        return input_fail_at(error, monitor->place,
                             "'monitor' has no command; add one, as in run: mpstat 1");
    if (!read_delay(cook, monitor, &delay, error))
        return false;
    json_put_integer(cook->recipe, "monitor_delay", delay);
    json_put_text(cook->recipe, "monitor", node_text_at(monitor, "run"));
    static const char *const own[] = {"run", "before", "after"};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        json_put_text(cook->recipe, own[i], node_text_at(cook->keys, own[i]));

    static const char *const all[] = {"run", "before", "after", "monitor", "prologue", "launcher"};
    g_autoptr(json_t) named = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (json_text_at(cook->recipe, all[i]))
            script_pick_named(json_text_at(cook->recipe, all[i]), cook->request->spec->vars, named);
    const char *name;
    json_t *unused;
    json_object_foreach (named, name, unused)
        add_var(cook, name);
    return true;
}

static bool add_env(const struct cook *cook, GError **error)
{
    const struct node *env = node_get(cook->keys, "env");
    for (unsigned i = 0; i < node_size(env); i++) {
        const struct node *key = node_key(env, i);
        if (!*key->text || key->text[name_length(key->text)])
            return input_fail_at(error, key->place, "'%s' can't name an environment variable",
                                 key->text);
        if (g_strv_contains(run_variable_names, key->text) || g_str_equal(key->text, "BASH_ENV")
            || json_object_get(cook->request->parameters, key->text))
            return input_fail_at(error, key->place, "campaign sets '%s' itself; remove it here",
                                 key->text);
        g_autofree char *name = g_strconcat("env.", key->text, NULL);
        g_autofree char *value = value_text(node_item(env, i), &cook->bindings, error);
        if (!value)
            return false;
        json_put_text(cook->recipe, name, value);
    }
    return true;
}

static struct holes *file_holes(const json_t *recipe, json_t *vars, json_t *parameters,
                                const struct run_counters *run)
{
    g_autoptr(json_t) values = json_copy(vars);
    json_object_update(values, parameters);
    json_put_digits(values, "NP", json_integer_at(recipe, "ranks"));
    /* Where the scheduler places the ranks, the nodes are not known yet. */
    if (json_integer_at(recipe, "nodes"))
        json_put_digits(values, "NODES", json_integer_at(recipe, "nodes"));
    json_put_text(values, "RUN_ID", run->name);
    json_put_text(values, "REPEAT", run->repeat);
    json_put_text(values, "BATCH", run->batch);
    struct holes *holes = holes_new();
    const char *name;
    json_t *value;
    json_object_foreach (values, name, value)
        holes_add(holes, name, json_string_value(value));
    return holes;
}

static bool check_file_name(const struct node *files, unsigned index, GError **error)
{
    const struct node *name = node_key(files, index);
    g_auto(GStrv) parts = g_strsplit(name->text, "/", -1);
    for (char **part = parts; *part; part++)
        if (!**part || g_str_equal(*part, "..") || g_str_equal(*part, ".") || strchr(*part, '\n'))
            return input_fail_at(error, name->place,
                                 "'%s' is no name of a file inside RUN_DIR; write one such as "
                                 "HPL.dat or conf/a.ini",
                                 name->text);
    if (strstr(name->text, "{{") || strchr(name->text, '$'))
        return input_fail_at(error, name->place,
                             "a file's name is not filled in; each attempt has its own RUN_DIR, so "
                             "give a fixed name");
    return true;
}

/* Adds its size to `bytes`. */
static bool add_file(const struct cook *cook, const struct node *name, const struct node *node,
                     struct holes *holes, size_t *bytes, GError **error)
{
    const struct node *source = node_get(node, "template");
    if (node->kind == NODE_MAP && !source)
        return input_fail_at(error, node->place, "give the file's text, or {template: PATH}");
    g_autofree char *path = source ? value_text(source, &cook->bindings, error) : NULL;
    g_autofree char *text = !source ? g_strdup(node->text)
                            : path  ? spec_read_file(cook->request->spec, source, path, error)
                                    : NULL;
    const struct place origin = source ? (struct place){path, 1, 1} : node->text_place;
    g_autofree char *trial = text ? template_render(text, origin, holes, error) : NULL;
    if (!trial)
        return false;
    if ((*bytes += MAX(strlen(text), strlen(trial))) > (size_t)MOST_FILES_MIB << 20)
        return input_fail_at(
            error, name->place,
            "'files' hold more than the limit of %d MiB; copy large ones in 'before'",
            MOST_FILES_MIB);
    g_autofree char *key = g_strconcat(FILE_KEY_PREFIX, name->text, NULL);
    json_put_text(cook->recipe, key, text);
    return true;
}

static bool add_files(const struct cook *cook, GError **error)
{
    const struct node *files = node_get(cook->keys, "files");
    json_t *vars = cook->request->spec->vars;
    if (!files)
        return true;
    SCOPED(holes)
    holes = file_holes(cook->recipe, vars, cook->request->parameters,
                       &(struct run_counters){"", "", ""});
    size_t bytes = 0;
    for (unsigned i = 0; i < node_size(files); i++)
        if (!check_file_name(files, i, error)
            || !add_file(cook, node_key(files, i), node_item(files, i), holes, &bytes, error))
            return false;
    const char *name;
    json_t *unused;
    json_object_foreach (vars, name, unused)
        if (holes_used(holes, name))
            add_var(cook, name);
    return true;
}

static bool add_inputs(const struct cook *cook, GError **error)
{
    const struct settings_request *request = cook->request;
    /* What it needs may be what makes them; they are hashed again once that is done. */
    const bool may_lack = json_object_size(request->experiment->needs) > 0;
    g_autoptr(json_t) patterns = json_array();
    const struct node *node;
    for (unsigned i = 0; (node = node_each(spec_follow_list(request->spec, request->parameters,
                                                            node_get(cook->keys, "inputs")),
                                           i));
         i++) {
        g_autofree char *pattern = value_text(node, &cook->bindings, error);
        if (!pattern)
            return false;
        json_array_append_new(patterns, json_string(pattern));
        if (!inputs_hash(cook->recipe, pattern, request->spec->folder, request->digests,
                         may_lack ? NULL : error)
            && !may_lack)
            return input_locate(error, node->place);
    }
    if (json_array_size(patterns))
        json_object_set(cook->recipe, "inputs", patterns);
    return true;
}

bool recipe_add_work(json_t *recipe, const struct settings_request *request, GError **error)
{
    const struct cook cook = {recipe, request, request->experiment->keys,
                              bindings_of(NULL, request->parameters, request->spec->vars)};
    return add_scripts(&cook, error) && add_env(&cook, error) && add_files(&cook, error)
           && add_inputs(&cook, error);
}

char *recipe_text(const json_t *recipe)
{
    return json_sorted_text(recipe);
}

json_t *recipe_members(json_t *recipe, const char *prefix)
{
    json_t *members = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (recipe, key, value)
        if (g_str_has_prefix(key, prefix))
            json_object_set(members, key + strlen(prefix), value);
    return members;
}

json_t *recipe_environment(json_t *recipe, json_t *parameters)
{
    json_t *variables = json_copy(parameters);
    g_autoptr(json_t) env = recipe_members(recipe, "env.");
    g_autoptr(json_t) vars = recipe_members(recipe, "vars.");
    json_object_update(variables, env);
    json_object_update_missing(variables, vars);
    json_put_digits(variables, "NP", json_integer_at(recipe, "ranks"));
    return variables;
}

json_t *recipe_files(json_t *recipe, json_t *parameters, const struct run_counters *run)
{
    json_t *files = recipe_members(recipe, FILE_KEY_PREFIX);
    if (!json_object_size(files))
        return files;
    g_autoptr(json_t) vars = recipe_members(recipe, "vars.");
    SCOPED(holes) holes = file_holes(recipe, vars, parameters, run);
    const char *name;
    json_t *text;
    json_object_foreach (files, name, text) {
        /* Its holes were checked when the recipe was made. */
        g_autofree char *finished = template_render_again(json_string_value(text), holes);
        json_put_text(files, name, finished);
    }
    return files;
}
