#include "scheduler/plan/layers.h"

#include "scheduler/plan/input_file.h"
#include "scheduler/plan/schema.h"

static const char SITE_CONFIG[] = "/etc/campaign/config.yaml";

static const struct node *load_file(struct spec *spec, const char *path, const char *given,
                                    GError **error)
{
    g_autoptr(GBytes) bytes =
        given ? g_bytes_new(given, strlen(given)) : input_file_read(path, error);
    if (!bytes)
        return NULL;
    g_autofree char *text = text_from_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    json_put_text(json_object_get(spec->snapshot, "files"), path, text);
    return forest_parse(spec->forest, bytes, path, error);
}

/* Maps merge, to any depth if `deeply`; a grid, and all else, replaces. */
static const struct node *overlay(struct forest *forest, const struct node *base,
                                  const struct node *over, bool deeply)
{
    if (!base || !over || base->kind != NODE_MAP || over->kind != NODE_MAP)
        return over ? over : base;
    struct node *merged = forest_map(forest, base);
    for (unsigned i = 0; i < node_size(over); i++) {
        const struct node *key = node_key(over, i);
        const bool merges = deeply ? !g_str_equal(key->text, "grid")
                                   : g_str_equal(key->text, "job") || g_str_equal(key->text, "env");
        node_put(
            merged, key,
            overlay(forest, merges ? node_get(base, key->text) : NULL, node_item(over, i), deeply));
    }
    return merged;
}

static bool load_config(struct layers *layers, const char *path, bool must_exist, GError **error)
{
    if (!must_exist && !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    const struct node *config = load_file(layers->spec, path, NULL, error);
    if (!config || !schema_check_config(config, error))
        return false;
    layers->config_job =
        overlay(layers->spec->forest, layers->config_job, node_get(config, "job"), false);
    if (node_get(config, "prologue"))
        g_ptr_array_add(layers->config_prologues, (struct node *)node_get(config, "prologue"));
    return true;
}

static bool load_configs(struct layers *layers, GError **error)
{
    const char *chosen = g_getenv("CAMPAIGN_CONFIG");
    const bool is_chosen = chosen && *chosen;
    g_autofree char *usual =
        g_build_filename(g_get_user_config_dir(), "campaign", "config.yaml", NULL);
    return load_config(layers, SITE_CONFIG, false, error)
           && load_config(layers, is_chosen ? chosen : usual, is_chosen, error);
}

static bool apply_profile(struct layers *layers, GError **error)
{
    const char *name = layers->request->profile;
    if (!name)
        return true;
    const struct node *profiles = node_get(layers->root, "profiles");
    const struct node *profile = node_get(profiles, name);
    if (profile) {
        layers->root = overlay(layers->spec->forest, layers->root, profile, true);
        return true;
    }
    g_autofree const char **names = g_new0(const char *, node_size(profiles) + 1);
    for (unsigned i = 0; i < node_size(profiles); i++)
        names[i] = node_key(profiles, i)->text;
    return input_unknown(error, profiles ? profiles->place : layers->root->place, "profile", name,
                         names);
}

static bool read_assignments(struct layers *layers, GError **error)
{
    struct forest *forest = layers->spec->forest;
    layers->overrides = forest_map(forest, NULL);
    for (char **assignment = layers->request->assignments; assignment && *assignment;
         assignment++) {
        const char *equals = strchr(*assignment, '=');
        if (!equals)
            return input_fail(error, "--set %s: write NAME=VALUE", *assignment);
        g_autofree char *name = g_strndup(*assignment, (size_t)(equals - *assignment));
        g_autofree char *origin = g_strconcat("--set ", name, NULL);
        const char *text = equals + 1;
        g_autoptr(GBytes) yaml = g_bytes_new(text, strlen(text));
        const struct node *value = *text == '[' || *text == '{'
                                       ? forest_parse(forest, yaml, origin, error)
                                       : forest_scalar(forest, text, origin);
        if (!value)
            return false;
        node_put(layers->overrides, forest_scalar(forest, name, "--set"), value);
    }
    return true;
}

static void put_option(struct forest *forest, struct node *map, const char *key, const char *text,
                       const char *option)
{
    if (text)
        node_put(map, forest_scalar(forest, key, option), forest_scalar(forest, text, option));
}

struct layers *layers_load(struct spec *spec, const struct spec_request *request, GError **error)
{
    SCOPED(layers) layers = g_new(struct layers, 1);
    *layers =
        (struct layers){.spec = spec, .request = request, .config_prologues = g_ptr_array_new()};
    if ((layers->root = load_file(spec, request->path, request->text, error))
        && schema_check_spec(layers->root, error) && load_configs(layers, error)
        && apply_profile(layers, error) && read_assignments(layers, error))
        return g_steal_pointer(&layers);
    return NULL;
}

void layers_free(struct layers *layers)
{
    g_ptr_array_unref(layers->config_prologues);
    g_free(layers);
}

const struct node *layers_keys(const struct layers *layers, const struct node *own)
{
    struct forest *forest = layers->spec->forest;
    struct node *keys = forest_map(forest, overlay(forest, layers->root, own, false));
    struct node *job =
        forest_map(forest, overlay(forest, layers->config_job, node_get(keys, "job"), false));
    put_option(forest, job, "scheduler", layers->request->scheduler, "--scheduler");
    put_option(forest, job, "max_jobs", layers->request->max_jobs, "-j");
    node_put(keys, forest_scalar(forest, "job", "job"), job);
    keys->place = own ? own->place : layers->root->place;
    return keys;
}
