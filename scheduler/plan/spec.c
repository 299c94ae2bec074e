#include "scheduler/plan/spec.h"

#include "scheduler/plan/experiment.h"
#include "scheduler/plan/input_file.h"
#include "scheduler/plan/needs.h"
#include "scheduler/plan/pairing.h"
#include "scheduler/plan/plots.h"
#include "scheduler/plan/schema.h"

/* The list or range of which `value` is nothing but the `$name`, among the vars that are known. */
static const struct node *follow_alias(const struct spec *spec, const json_t *parameters,
                                       const struct node *value)
{
    g_autofree char *name = value ? value_lone_name(value) : NULL;
    const struct node *var =
        name && json_object_get(spec->vars, name) && !json_object_get(parameters, name)
            ? node_get(spec->var_nodes, name)
            : NULL;
    return var && var->kind != NODE_SCALAR ? var : value;
}

const struct node *spec_follow_list(const struct spec *spec, const json_t *parameters,
                                    const struct node *node)
{
    const struct node *list = follow_alias(spec, parameters, node);
    return list && list->kind == NODE_LIST ? list : node;
}

static bool resolve_vars(const struct layers *layers, GError **error)
{
    const struct node *written = node_get(layers->root, "vars");
    struct node *vars = forest_map(layers->spec->forest, written);
    layers->spec->var_nodes = vars;
    for (unsigned i = 0; i < node_size(written); i++) {
        const struct node *name = node_key(written, i);
        const struct node *override = node_get(layers->overrides, name->text);
        const struct node *value =
            override ? override : follow_alias(layers->spec, NULL, node_item(vars, i));
        if (!schema_check_name(name->text, name->place, error))
            return false;
        if (value->is_plain
            && (!*value->text || g_str_equal(value->text, "~") || g_str_equal(value->text, "null")))
            return input_fail_at(error, name->place, "'%s' has no value; give --set %s=VALUE",
                                 name->text, name->text);
        g_autofree char *text =
            grid_axis_text(layers->spec->forest, value, layers->spec->vars, error);
        if (!text)
            return false;
        json_put_text(layers->spec->vars, name->text, text);
        node_put(vars, name, value);
    }
    return true;
}

/* It names a file of the export. */
bool spec_check_experiment_name(const char *name, struct place place, GError **error)
{
    return (*name && *name != '.' && !strpbrk(name, "/\n"))
           || input_fail_at(error, place,
                            "an experiment's name can't be empty, hold '/' or start with '.'");
}

static bool add_experiments(const struct layers *layers, GError **error)
{
    const struct node *experiments = node_get(layers->root, "experiments");
    g_autofree char *stem = spec_stem(layers->request->path);
    if (!experiments)
        return experiment_add(layers, stem, NULL, error);
    for (unsigned i = 0; i < node_size(experiments); i++) {
        const struct node *name = node_key(experiments, i);
        if (!spec_check_experiment_name(name->text, name->place, error))
            return false;
        /* It names a view, and SQL ignores case. */
        for (unsigned k = 0; k < i; k++)
            if (g_ascii_strcasecmp(name->text, node_key(experiments, k)->text) == 0)
                return input_fail_at(error, name->place,
                                     "'%s' differs from '%s' in case alone; rename one", name->text,
                                     node_key(experiments, k)->text);
        if (!experiment_add(layers, name->text, node_item(experiments, i), error))
            return false;
    }
    return node_size(experiments)
           || input_fail_at(error, experiments->place, "'experiments' is empty; add one");
}

static bool check_overrides(const struct layers *layers, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    json_list_keys(layers->spec->vars, names);
    for (unsigned i = 0; i < layers->spec->experiments->len; i++)
        json_list_keys(
            grid_parameters(((struct experiment *)layers->spec->experiments->pdata[i])->grid),
            names);
    g_ptr_array_add(names, NULL);
    for (unsigned i = 0; i < node_size(layers->overrides); i++) {
        const struct node *name = node_key(layers->overrides, i);
        if (!g_strv_contains((const char *const *)names->pdata, name->text))
            return input_unknown(error, name->place, "var or axis", name->text,
                                 (const char *const *)names->pdata);
    }
    return true;
}

static json_t *snapshot_request(const struct spec_request *request)
{
    json_t *assignments = json_array();
    for (char **each = request->assignments; each && *each; each++)
        json_array_append_new(assignments, json_string(*each));
    json_t *snapshot = json_pack("{s{}so}", "files", "set", assignments);
    json_put_text(snapshot, "spec", request->path);
    json_put_text(snapshot, "profile", request->profile);
    json_put_text(snapshot, "scheduler", request->scheduler);
    json_put_text(snapshot, "max_jobs", request->max_jobs);
    return snapshot;
}

static bool find_folder(struct spec *spec, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    spec->folder = realpath(folder, NULL);
    if (!spec->folder)
        return system_fail(error, "can't find the folder %s", folder);
    return g_utf8_validate(spec->folder, -1, NULL)
           || input_fail(error, "the path of the spec's folder is not UTF-8; rename it");
}

struct spec *spec_load(const struct spec_request *request, GError **error)
{
    SCOPED(spec) spec = g_new0(struct spec, 1);
    spec->forest = forest_new();
    spec->vars = json_object();
    spec->experiments = g_ptr_array_new_with_free_func((GDestroyNotify)experiment_free);
    spec->snapshot = snapshot_request(request);
    SCOPED(layers) layers = layers_load(spec, request, error);
    if (layers && find_folder(spec, request->path, error) && resolve_vars(layers, error)
        && add_experiments(layers, error) && check_overrides(layers, error)
        && needs_link(spec, error) && pairing_link(spec, error)
        && plots_read(spec, node_get(layers->root, "plots"), error))
        return g_steal_pointer(&spec);
    return NULL;
}

void spec_free(struct spec *spec)
{
    g_ptr_array_unref(spec->experiments);
    forest_free(spec->forest);
    json_decref(spec->vars);
    json_decref(spec->snapshot);
    g_free(spec->folder);
    g_free(spec);
}

struct experiment *spec_find_experiment(const struct spec *spec, const char *name)
{
    for (unsigned i = 0; i < spec->experiments->len; i++) {
        struct experiment *experiment = spec->experiments->pdata[i];
        if (g_str_equal(experiment->name, name))
            return experiment;
    }
    return NULL;
}

struct experiment *spec_require_experiment(const struct spec *spec, const char *name,
                                           struct place place, GError **error)
{
    struct experiment *found = spec_find_experiment(spec, name);
    if (found)
        return found;
    g_autofree const char **names = g_new0(const char *, spec->experiments->len + 1);
    for (unsigned i = 0; i < spec->experiments->len; i++)
        names[i] = ((const struct experiment *)spec->experiments->pdata[i])->name;
    input_unknown(error, place, "experiment", name, names);
    return NULL;
}

char *spec_read_file(const struct spec *spec, const struct node *node, const char *path,
                     GError **error)
{
    g_autofree char *full = g_str_has_prefix(path, "~/")
                                ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                : g_build_filename(*path == '/' ? "" : spec->folder, path, NULL);
    g_autoptr(GBytes) bytes = input_file_read(full, error);
    char *text = bytes ? text_from_saved(bytes, path, error) : NULL;
    if (!text)
        input_locate(error, node->place);
    return text;
}

char *spec_stem(const char *path)
{
    char *stem = g_path_get_basename(path);
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    return stem;
}
