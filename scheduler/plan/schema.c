#include "scheduler/plan/schema.h"

#include "db/store/rows.h"
#include "scheduler/plan/schema_keys.h"

#include <string.h>

const char *const run_variable_names[] = {"NP",    "NODES",    "REPEAT", "BATCH",   "ATTEMPT",
                                          "HOSTS", "HOSTFILE", "RUN_ID", "RUN_DIR", NULL};

static const char *const shell_names[] = {
    "PATH",   "IFS",        "HOME",  "PWD",  "OLDPWD", "SHELL",  "SHELLOPTS", "ENV",
    "CDPATH", "GLOBIGNORE", "UID",   "EUID", "PPID",   "GROUPS", "RANDOM",    "SECONDS",
    "LINENO", "OPTIND",     "SHLVL", "PS4",  "LANG",   "_",      "FUNCNAME",  "POSIXLY_CORRECT",
    NULL};

static const struct key *find_key(const struct key *keys, const char *name)
{
    for (; keys && keys->name; keys++)
        if (g_str_equal(keys->name, name) || g_str_equal(keys->name, "*"))
            return keys;
    return NULL;
}

static const char *shape_words(unsigned shapes)
{
    static const char *const words[] = {
        "nothing", "a single value",   "a list",          "a value or a list",
        "a map",   "a value or a map", "a map or a list", "a value, list or map"};
    return words[shapes & ANY];
}

static bool fail_unknown_key(const struct key *keys, unsigned level, const struct node *name,
                             GError **error)
{
    const char *outer = find_key(job_keys, name->text)     ? "job"
                        : find_key(hosts_keys, name->text) ? "hosts"
                                                           : NULL;
    if (keys == spec_keys && outer)
        return input_fail_at(error, name->place, "unknown key '%s'; it belongs under '%s'",
                             name->text, outer);
    if (keys == job_keys && find_key(spec_keys, name->text))
        return input_fail_at(error, name->place, "unknown key '%s'; it belongs outside 'job'",
                             name->text);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; keys->name; keys++)
        if (level != IN_CONFIG || keys->levels & level)
            g_ptr_array_add(names, (char *)keys->name);
    g_ptr_array_add(names, NULL);
    return input_unknown(error, name->place, "key", name->text, (const char *const *)names->pdata);
}

static bool check_shape(const struct key *key, const struct node *name, const struct node *value,
                        GError **error)
{
    const unsigned shape = 1U << value->kind;
    if (node_is_empty(value) && !(key->shapes & MAY_BE_EMPTY))
        return input_fail_at(error, name->place, "'%s' has no value; give %s, or remove it",
                             name->text, shape_words(key->shapes));
    if (!(key->shapes & shape))
        return input_fail_at(error, value->place, "'%s' takes %s, not %s%s", name->text,
                             shape_words(key->shapes), shape_words(shape),
                             key->shapes & VALUE ? "; if this is text, put it in single quotes"
                                                 : "");
    for (unsigned i = 0; key->shapes & FLAT && i < node_size(value); i++)
        if (node_item(value, i)->kind != NODE_SCALAR)
            return input_fail_at(error, node_item(value, i)->place,
                                 "the items of '%s' are single values; put this one in quotes",
                                 name->text);
    return true;
}

static bool check_map(const struct node *map, const struct key *keys, unsigned level,
                      GError **error)
{
    if (map->kind != NODE_MAP)
        return input_fail_at(error, map->place, "expected lines of the form 'key: value' here");
    for (unsigned i = 0; i < node_size(map); i++) {
        const struct node *name = node_key(map, i);
        const struct node *value = node_item(map, i);
        const struct key *key = find_key(keys, name->text);
        if (!key)
            return fail_unknown_key(keys, level, name, error);
        if (!*name->text)
            return input_fail_at(error, name->place, "this name is empty; give one");
        if (key->levels && !(key->levels & level))
            return input_fail_at(error, name->place, "'%s' belongs at the top level of the spec",
                                 name->text);
        if (!check_shape(key, name, value, error)
            || (value->kind == NODE_MAP && !(key->shapes & CHECKED_APART)
                && !check_map(value, key->members, 0, error)))
            return false;
    }
    return true;
}

static bool check_layer(const struct node *layer, unsigned level, GError **error)
{
    if (!check_map(layer, spec_keys, level, error))
        return false;
    const struct node *inner;
    for (unsigned i = 0; (inner = node_item(node_get(layer, "experiments"), i)); i++)
        if (!check_layer(inner, IN_EXPERIMENT, error))
            return false;
    for (unsigned i = 0; (inner = node_item(node_get(layer, "profiles"), i)); i++)
        if (!check_layer(inner, IN_PROFILE, error))
            return false;
    return true;
}

bool schema_check_spec(const struct node *root, GError **error)
{
    return check_layer(root, IN_SPEC, error);
}

bool schema_check_config(const struct node *root, GError **error)
{
    return check_layer(root, IN_CONFIG, error);
}

bool schema_check_range(const struct node *range, GError **error)
{
    return check_map(range, range_keys, 0, error);
}

bool schema_check_judge(const struct node *judge, GError **error)
{
    return check_map(judge, judge_keys, 0, error);
}

bool schema_check_plot(const struct node *plot, GError **error)
{
    return check_map(plot, plot_keys, 0, error);
}

bool schema_check_format(const struct node *root, GError **error)
{
    return check_map(root, format_keys, 0, error);
}

bool schema_check_name(const char *name, struct place place, GError **error)
{
    if (!*name || name[name_length(name)])
        return input_fail_at(
            error, place, "'%s' can't be a name: use letters, digits and _, a letter first", name);
    if (name_is_reserved(name) || g_strv_contains(run_variable_names, name)
        || g_str_has_prefix(name, "CAMPAIGN_"))
        return input_fail_at(error, place, "campaign sets '%s' itself; choose another name", name);
    if (g_strv_contains(shell_names, name) || g_str_has_prefix(name, "BASH"))
        return input_fail_at(error, place, "setting '%s' would break bash; choose another name",
                             name);
    return true;
}
