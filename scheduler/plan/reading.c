#include "scheduler/plan/reading.h"

#include "db/readers/reader.h"
#include "db/store/regex.h"

struct builder {
    const struct node *keys;
    json_t *reading;
    json_t *columns; /* the names so far, beside parameters and vars */
    struct bindings known;
    bool has_open_columns; /* the output itself will name them */
};

static struct regex *compile_regex(const struct node *node, GError **error)
{
    size_t fault_at = 0;
    struct regex *regex = regex_new(node->text, &fault_at, error);
    if (!regex)
        input_locate(error, node_place_at(node, fault_at));
    return regex;
}

static void add_column(const struct builder *builder, const char *name)
{
    json_put_text(builder->columns, name, "");
    if (json_object_get(builder->known.parameters, name) || name_is_reserved(name)) {
        g_autofree char *renamed = g_strconcat(name, "_out", NULL);
        json_put_text(builder->columns, renamed, "");
    }
}

static json_t *new_source(const struct node *map)
{
    const char *from = node_text_at(map, "from");
    return json_pack("{ss}", "from", from ? from : "stdout");
}

static bool add_row_regex(const struct builder *builder, const struct node *node,
                          const struct node *keys, GError **error)
{
    SCOPED(regex) regex = compile_regex(node, error);
    if (!regex)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned group = 1; group <= regex_group_count(regex); group++) {
        if (regex_group_name(regex, group)) {
            g_ptr_array_add(names, (char *)regex_group_name(regex, group));
            add_column(builder, regex_group_name(regex, group));
        }
    }
    if (!names->len)
        return input_fail_at(error, node->place,
                             "this regex names no column; name a group, as in (?<rate>\\S+)");
    g_ptr_array_add(names, NULL);
    const struct node *key;
    for (unsigned i = 0; (key = node_each(keys, i)); i++)
        if (!g_strv_contains((const char *const *)names->pdata, key->text))
            return input_unknown(error, key->place, "column", key->text,
                                 (const char *const *)names->pdata);
    return true;
}

static bool add_parse(struct builder *builder, GError **error)
{
    const struct node *node = node_get(builder->keys, "parse");
    if (!node)
        return true;
    json_t *parse = new_source(node);
    json_object_set_new(builder->reading, "parse", parse);
    const struct node *keys = node_get(node, "keys");
    if (keys)
        json_object_set_new(parse, "keys", json_array());
    for (unsigned i = 0; node_each(keys, i); i++)
        json_array_append_new(json_object_get(parse, "keys"),
                              json_string(node_each(keys, i)->text));

    const struct node *format = node->kind == NODE_SCALAR ? node : node_get(node, "format");
    const struct node *regex = node_get(node, "regex");
    if (!format == !regex)
        return input_fail_at(error, node->place, "'parse' takes either 'format' or 'regex'");
    if (regex) {
        json_put_text(parse, "regex", regex->text);
        return add_row_regex(builder, regex, keys, error);
    }
    const struct bindings vars = bindings_of(NULL, NULL, builder->known.vars);
    g_autofree char *name = value_text(format, &vars, error);
    json_put_text(parse, "format", name);
    builder->has_open_columns = true;
    return name
           && (g_strv_contains(format_names, name)
               || input_unknown(error, format->place, "format", name, format_names));
}

static bool add_metric(const struct builder *builder, const struct node *name,
                       const struct node *node, json_t *metrics, GError **error)
{
    static const char *const directions[] = {"lower", "higher", NULL};
    const struct node *pattern = node->kind == NODE_SCALAR ? node : node_get(node, "regex");
    if (!pattern)
        return input_fail_at(error, name->place, "the metric '%s' needs a 'regex'", name->text);
    SCOPED(regex) regex = compile_regex(pattern, error);
    const struct bindings vars = bindings_of(NULL, NULL, builder->known.vars);
    bool is_optional = false;
    if (!regex || !value_flag_at(node, "optional", &vars, &is_optional, error))
        return false;
    if (regex_group_count(regex) != 1)
        return input_fail_at(error, pattern->place,
                             "a metric's regex needs one ( ) around the value, and this has %u; "
                             "write any other group as (?: )",
                             regex_group_count(regex));
    const struct node *better = node_get(node, "better");
    if (better && !g_strv_contains(directions, better->text))
        return input_unknown(error, better->place, "direction", better->text, directions);
    json_t *metric = new_source(node);
    json_put_text(metric, "regex", pattern->text);
    json_put_text(metric, "unit", node_text_at(node, "unit"));
    json_put_text(metric, "better", node_text_at(node, "better"));
    json_object_set_new(metric, "optional", json_boolean(is_optional));
    json_object_set_new(metrics, name->text, metric);
    add_column(builder, name->text);
    return true;
}

/* Checks it, and keeps the vars that it uses, so that a change of one of them shows. */
static bool note_expression(const struct builder *builder, const struct node *node, GError **error)
{
    SCOPED(expression)
    expression = value_expression(node, builder->has_open_columns ? NULL : &builder->known, error);
    const char *name;
    for (unsigned i = 0; expression && (name = expression_name(expression, i)); i++)
        json_put_text(json_object_get(builder->reading, "vars"), name,
                      json_text_at(builder->known.vars, name));
    return expression != NULL;
}

static bool add_computed(const struct builder *builder, GError **error)
{
    const struct node *metrics = node_get(builder->keys, "metrics");
    const struct node *derive = node_get(builder->keys, "derive");
    if (node_size(metrics) + node_size(derive) > MOST_COLUMNS / 4)
        return input_fail_at(error, (metrics ? metrics : derive)->place,
                             "more than the limit of %d metrics and derived columns",
                             MOST_COLUMNS / 4);
    for (unsigned i = 0; i < node_size(metrics); i++)
        if (!add_metric(builder, node_key(metrics, i), node_item(metrics, i),
                        json_object_get(builder->reading, "metrics"), error))
            return false;
    for (unsigned i = 0; i < node_size(derive); i++) {
        if (!note_expression(builder, node_item(derive, i), error))
            return false;
        json_put_text(json_object_get(builder->reading, "derive"), node_key(derive, i)->text,
                      node_item(derive, i)->text);
        add_column(builder, node_key(derive, i)->text);
    }
    const struct node *check;
    for (unsigned i = 0; (check = node_each(node_get(builder->keys, "check"), i)); i++) {
        if (!note_expression(builder, check, error))
            return false;
        json_array_append_new(json_object_get(builder->reading, "check"), json_string(check->text));
    }
    return true;
}

json_t *reading_from_keys(const struct node *keys, json_t *parameters, json_t *vars, GError **error)
{
    g_autoptr(json_t) reading = json_pack("{s{}s{}s[]s{}}", "metrics", "derive", "check", "vars");
    g_autoptr(json_t) columns = json_object();
    for (const char *const *fact = run_fact_names; *fact; fact++)
        json_put_text(columns, *fact, "");
    struct builder builder = {keys, reading, columns, bindings_of(columns, parameters, vars),
                              false};
    return add_parse(&builder, error) && add_computed(&builder, error) ? json_incref(reading)
                                                                       : NULL;
}

GPtrArray *reading_file_sources(const struct node *keys)
{
    GPtrArray *sources = g_ptr_array_new();
    const struct node *metrics = node_get(keys, "metrics");
    for (unsigned i = 0; i <= node_size(metrics); i++) {
        const struct node *from = node_get(
            i < node_size(metrics) ? node_item(metrics, i) : node_get(keys, "parse"), "from");
        if (from && !g_str_equal(from->text, "stdout") && !g_str_equal(from->text, "stderr"))
            g_ptr_array_add(sources, (struct node *)from);
    }
    return sources;
}
