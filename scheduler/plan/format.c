#include "scheduler/plan/format.h"

#include "db/readers/format.h"
#include "db/readers/reader.h"
#include "scheduler/plan/column_keys.h"
#include "scheduler/plan/schema.h"
#include "templates/builtin.h"

static const char FOLDER[] = "templates/formats/";
static const char ENDING[] = ".yaml";
static const char PARTS[] = "templates/parts/";

static json_t *stored_form(const char *key, const struct node *node, bool has_lists)
{
    static const char *const lists[] = {"forms", "rows", "context", "footer", "strip", NULL};
    if (node->kind != NODE_MAP)
        return has_lists && g_strv_contains(lists, key) ? texts_from_node(node)
                                                        : json_string(node->text);
    json_t *map = json_object();
    for (unsigned i = 0; i < node_size(node); i++)
        json_object_set_new(map, node_key(node, i)->text,
                            stored_form(node_key(node, i)->text, node_item(node, i), has_lists));
    return map;
}

static void put_key(const struct node *map, const char *key, json_t *stored)
{
    /* The keys in these are the user's own words. */
    static const char *const free_maps[] = {"fail", "reject", "replace", "scale", "overall", NULL};
    if (node_get(map, key))
        json_object_set_new(stored, key,
                            stored_form(key, node_get(map, key), !g_strv_contains(free_maps, key)));
}

static bool check_regexes(const struct node *node, GError **error)
{
    if (node && node->kind == NODE_SCALAR) {
        SCOPED(regex) regex = regex_from_node(node, error);
        return regex != NULL;
    }
    for (unsigned i = 0; i < node_size(node); i++)
        if (!check_regexes(node_item(node, i), error))
            return false;
    return true;
}

static bool put_regexes(const struct node *map, const char *const *keys, json_t *stored,
                        GError **error)
{
    for (; *keys; keys++) {
        if (!check_regexes(node_get(map, *keys), error))
            return false;
        put_key(map, *keys, stored);
    }
    return true;
}

static bool need_key(const struct node *map, const char *owner, const char *key,
                     const char *meaning, GError **error)
{
    return !map || node_get(map, key)
           || input_fail_at(error, map->place, "'%s' needs '%s': %s", owner, key, meaning);
}

static bool check_readers(const struct node *root, GError **error)
{
    static const struct {
        const char *reader;
        const char *key;
        const char *meaning;
    } musts[] = {
        {"table", "header", "a regex that finds the header line"},
        {"table", "row", "a regex that tells rows from other lines"},
        {"labels", "row", "a regex that finds the lines that are rows"},
        {"labels", "label", "a regex that finds each label, such as '(\\w+):'"},
        {"lines", "row", "a regex that finds the lines that are rows"},
        {"lines", "forms", "regexes for a whole row, with a named group for each value"},
        {"json", "rows", "the path of the objects that are rows, such as results.runs"},
    };
    bool has_reader = false;
    for (size_t i = 0; i < G_N_ELEMENTS(musts); i++) {
        const struct node *reader = node_get(root, musts[i].reader);
        if (!need_key(reader, musts[i].reader, musts[i].key, musts[i].meaning, error))
            return false;
        has_reader |= reader != NULL;
    }
    if (!has_reader)
        return input_fail_at(error, root->place,
                             "this format says nowhere how to find rows; add 'table', 'labels', "
                             "'lines' or 'json'");
    const struct node *needs = node_get(root, "needs");
    for (unsigned i = 0; i < node_size(needs); i++) {
        const char *name = node_key(needs, i)->text;
        if (!need_key(node_item(needs, i), name, "line", "a regex for what must come", error)
            || !need_key(node_item(needs, i), name, "after", "a regex for what it follows", error))
            return false;
    }
    const struct node *table = node_get(root, "table");
    const struct node *labels = node_get(root, "labels");
    return (!node_get(table, "summary")
            || need_key(table, "summary", "join", "the column that its rows share with those above",
                        error))
           && (!labels || check_one_group(node_get(labels, "label"), "'label'", "the name", error));
}

static const struct node *parse_format(struct forest *forest, const char *text, const char *file,
                                       GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    const struct node *root = forest_parse(forest, bytes, file, error);
    return root && schema_check_format(root, error) ? root : NULL;
}

/* A part's `strip` comes before the format's own, and its causes after. */
static bool use_part(const struct node *name, json_t *definition, GError **error)
{
    g_autofree char *path = g_strconcat(PARTS, name->text, ENDING, NULL);
    if (!builtin_text(path)) {
        g_auto(GStrv) names = builtin_names(PARTS, ENDING);
        return input_unknown(error, name->place, "part", name->text, (const char *const *)names);
    }
    SCOPED(forest) forest = forest_new();
    const struct node *root = parse_format(forest, builtin_text(path), path, error);
    g_autoptr(json_t) part = json_object();
    if (!root || !put_regexes(root, format_regex_keys, part, error))
        return false;
    const char *key;
    json_t *value;
    json_object_foreach (part, key, value) {
        json_t *own = json_object_get(definition, key);
        json_array_extend(value, own);
        if (json_is_object(own))
            json_object_update_missing(own, value);
        else
            json_object_set(definition, key, value);
    }
    return true;
}

static bool put_readers(const struct node *root, json_t *definition, GError **error)
{
    if (!check_readers(root, error) || !put_regexes(root, format_regex_keys, definition, error))
        return false;
    put_key(root, "json", definition);
    put_key(root, "hint", definition);
    const struct node *parts = node_get(root, "use");
    for (unsigned i = 0; node_each(parts, i); i++)
        if (!use_part(node_each(parts, i), definition, error))
            return false;
    return true;
}

static bool check_factors(const struct node *scale, GError **error)
{
    for (unsigned i = 0; i < node_size(scale); i++)
        if (!value_is_number(node_item(scale, i)->text))
            return input_fail_at(error, node_item(scale, i)->place,
                                 "'scale' needs a number to multiply by, not '%s'",
                                 node_item(scale, i)->text);
    return true;
}

static bool put_column(const struct node *name, const struct node *node,
                       const struct bindings *vars, json_t *columns, GError **error)
{
    static const char *const flags[] = {"text", "optional", "blank"};
    if (name->text[name_length(name->text)])
        return input_fail_at(error, name->place,
                             "'%s' can't be a column's name: use letters, digits and _, and give "
                             "what is printed as its 'label'",
                             name->text);
    json_t *column = json_object();
    json_object_set_new(columns, name->text, column);
    if (node_get(node, "label"))
        json_object_set_new(column, "label", texts_from_node(node_get(node, "label")));
    const struct node *value = node_get(node, "value");
    if ((value && !check_one_group(value, "'value'", "the value", error))
        || !put_regexes(node, column_regex_keys, column, error)
        || !check_factors(node_get(node, "scale"), error))
        return false;
    put_key(node, "replace", column);
    put_key(node, "scale", column);
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (!put_flag(node, flags[i], vars, column, error))
            return false;
    return put_description(node, vars, column, error);
}

static bool put_columns(const struct node *root, json_t *definition, GError **error)
{
    const struct bindings no_vars = bindings_of(NULL, NULL, NULL);
    const struct node *nodes = node_get(root, "columns");
    if (!put_flag(root, "other_columns", &no_vars, definition, error))
        return false;
    if (!node_size(nodes) && !json_is_true(json_object_get(definition, "other_columns")))
        return input_fail_at(error, root->place,
                             "this format has no column; add 'columns', or other_columns: true");
    if (node_size(nodes) > MOST_COLUMNS)
        return input_fail_at(error, nodes->place, "more than the limit of %d columns",
                             MOST_COLUMNS);
    json_t *columns = json_object();
    json_object_set_new(definition, "columns", columns);
    for (unsigned i = 0; i < node_size(nodes); i++)
        if (!put_column(node_key(nodes, i), node_item(nodes, i), &no_vars, columns, error))
            return false;

    const struct node *keys = node_get(root, "keys");
    const struct node *overall = node_get(root, "overall");
    for (unsigned i = 0; node_each(keys, i); i++)
        if (!check_column_name(node_each(keys, i), columns, error))
            return false;
    for (unsigned i = 0; i < node_size(overall); i++)
        if (!check_column_name(node_key(overall, i), columns, error))
            return false;
    const struct node *join = node_get(node_get(root, "table"), "join");
    if (join && !check_column_name(join, columns, error))
        return false;
    json_object_set_new(definition, "keys", texts_from_node(keys));
    put_key(root, "overall", definition);
    return true;
}

static json_t *define(const char *text, const char *file, GError **error)
{
    SCOPED(forest) forest = forest_new();
    const struct node *root = parse_format(forest, text, file, error);
    g_autoptr(json_t) definition = json_object();
    if (root && put_readers(root, definition, error) && put_columns(root, definition, error))
        return json_incref(definition);
    return NULL;
}

static void fail_unknown(const struct node *node, const char *name, GError **error)
{
    g_auto(GStrv) bundled = builtin_names(FOLDER, ENDING);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const char *const *general = general_format_names; *general; general++)
        g_ptr_array_add(names, (char *)*general);
    for (char **each = bundled; *each; each++)
        g_ptr_array_add(names, *each);
    g_ptr_array_add(names, NULL);
    input_unknown(error, node->place, "format", name, (const char *const *)names->pdata);
}

json_t *format_load(const struct spec *spec, const struct node *node, const char *name,
                    GError **error)
{
    if (strpbrk(name, "./")) {
        g_autofree char *text = spec_read_file(spec, node, name, error);
        return text ? define(text, name, error) : NULL;
    }
    g_autofree char *path = g_strconcat(FOLDER, name, ENDING, NULL);
    if (builtin_text(path))
        return define(builtin_text(path), path, error);
    fail_unknown(node, name, error);
    return NULL;
}
