#include "scheduler/plan/reading.h"

#include "db/readers/reader.h"
#include "scheduler/plan/column_keys.h"
#include "scheduler/plan/format.h"

struct builder {
    const struct spec *spec;
    const struct node *keys;
    json_t *reading;
    json_t *columns; /* the names so far, as keys */
    struct bindings known;
    struct bindings vars;
    bool has_open_columns; /* the output itself will name them */
};

/* The run's or the monitor's `parse` and `metrics`. */
struct part {
    const struct node *keys;
    json_t *stored;
    bool is_monitor;
};

static void add_column(const struct builder *builder, const char *name)
{
    if (json_object_get(builder->known.parameters, name) || name_is_reserved(name)
        || json_object_get(builder->columns, name)) {
        g_autofree char *renamed = g_strconcat(name, "_out", NULL);
        json_put_text(builder->columns, renamed, "");
    }
    json_put_text(builder->columns, name, "");
    json_object_update(builder->known.run, builder->columns);
}

static bool put_source(const struct part *part, const struct node *map, json_t *stored,
                       GError **error)
{
    const struct node *from = node_get(map, "from");
    if (from && part->is_monitor)
        return input_fail_at(error, from->place,
                             "only a monitor's standard output is read; remove 'from'");
    json_put_text(stored, "from", part->is_monitor ? SOURCE_MONITOR : from ? from->text : "stdout");
    return true;
}

/* The columns that it names, as the keys of a new object. */
static json_t *row_regex_columns(const struct node *node, GError **error)
{
    SCOPED(regex) regex = regex_from_node(node, error);
    if (!regex)
        return NULL;
    g_autoptr(json_t) names = json_object();
    for (unsigned group = 1; group <= regex_group_count(regex); group++)
        if (regex_group_name(regex, group))
            json_put_text(names, regex_group_name(regex, group), "");
    if (json_object_size(names))
        return json_incref(names);
    input_fail_at(error, node->place,
                  "this regex names no column; name a group, as in (?<rate>\\S+)");
    return NULL;
}

/* For a `parse` whose columns are all among the keys of `names`. */
static bool add_parsed_columns(const struct builder *builder, json_t *names,
                               const struct node *keys, GError **error)
{
    const char *name;
    json_t *unused;
    json_object_foreach (names, name, unused)
        add_column(builder, name);
    for (unsigned i = 0; node_each(keys, i); i++)
        if (!check_column_name(node_each(keys, i), names, error))
            return false;
    return true;
}

static bool add_format(struct builder *builder, const struct node *node, const struct node *keys,
                       json_t *parse, GError **error)
{
    g_autofree char *name = value_text(node, &builder->vars, error);
    if (!name)
        return false;
    json_put_text(parse, "format", name);
    if (!g_strv_contains(general_format_names, name)) {
        json_t *definition = format_load(builder->spec, node, name, error);
        if (!definition)
            return false;
        json_object_set_new(parse, "definition", definition);
        if (!json_is_true(json_object_get(definition, "other_columns")))
            return add_parsed_columns(builder, json_object_get(definition, "columns"), keys, error);
    }
    builder->has_open_columns = true;
    return true;
}

static bool add_parse(struct builder *builder, const struct part *part, GError **error)
{
    const struct node *node = node_get(part->keys, "parse");
    if (!node)
        return true;
    json_t *parse = json_object();
    json_object_set_new(part->stored, "parse", parse);
    if (!put_source(part, node, parse, error))
        return false;
    const struct node *keys = node_get(node, "keys");
    if (keys)
        json_object_set_new(parse, "keys", texts_from_node(keys));

    const struct node *format = node->kind == NODE_SCALAR ? node : node_get(node, "format");
    const struct node *regex = node_get(node, "regex");
    if (!format == !regex)
        return input_fail_at(error, node->place, "'parse' takes either 'format' or 'regex'");
    if (format)
        return add_format(builder, format, keys, parse, error);
    json_put_text(parse, "regex", regex->text);
    g_autoptr(json_t) names = row_regex_columns(regex, error);
    return names && add_parsed_columns(builder, names, keys, error);
}

static bool add_metric(const struct builder *builder, const struct part *part,
                       const struct node *name, const struct node *node, GError **error)
{
    const struct node *pattern = node->kind == NODE_SCALAR ? node : node_get(node, "regex");
    if (!pattern)
        return input_fail_at(error, name->place, "the metric '%s' needs a 'regex'", name->text);
    json_t *metric = json_object();
    json_object_set_new(json_object_get(part->stored, "metrics"), name->text, metric);
    if (!put_source(part, node, metric, error)
        || !check_one_group(pattern, "a metric's regex", "the value", error))
        return false;
    json_put_text(metric, "regex", pattern->text);
    bool is_optional = false;
    if (!put_description(node, &builder->vars, metric, error)
        || !value_flag_at(node, "optional", &builder->vars, &is_optional, error))
        return false;
    json_object_set_new(metric, "optional", json_boolean(is_optional));
    add_column(builder, name->text);
    return true;
}

static bool add_part(struct builder *builder, const struct part *part, GError **error)
{
    if (!add_parse(builder, part, error))
        return false;
    const struct node *metrics = node_get(part->keys, "metrics");
    for (unsigned i = 0; i < node_size(metrics); i++)
        if (!add_metric(builder, part, node_key(metrics, i), node_item(metrics, i), error))
            return false;
    return true;
}

static bool add_monitor(struct builder *builder, GError **error)
{
    const struct node *keys = node_get(builder->keys, "monitor");
    if (!node_get(keys, "parse") && !node_get(keys, "metrics"))
        return true;
    json_t *stored = json_pack("{s{}}", "metrics");
    json_object_set_new(builder->reading, "monitor", stored);
    return add_part(builder, &(struct part){keys, stored, true}, error);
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

static bool check_count(const struct node *keys, GError **error)
{
    const struct node *maps[] = {node_get(keys, "metrics"), node_get(keys, "derive"),
                                 node_get(node_get(keys, "monitor"), "metrics")};
    unsigned count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        if ((count += node_size(maps[i])) > MOST_COLUMNS / 4)
            return input_fail_at(error, maps[i]->place,
                                 "more than the limit of %d metrics and derived columns",
                                 MOST_COLUMNS / 4);
    return true;
}

static bool add_expressions(const struct builder *builder, GError **error)
{
    const struct node *derive = node_get(builder->keys, "derive");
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

static bool add_descriptions(const struct builder *builder, GError **error)
{
    const struct node *columns = node_get(builder->keys, "columns");
    if (node_size(columns))
        json_object_set_new(builder->reading, "columns", json_object());
    for (unsigned i = 0; i < node_size(columns); i++) {
        const struct node *name = node_key(columns, i);
        json_t *description = json_object();
        json_object_set_new(json_object_get(builder->reading, "columns"), name->text, description);
        if ((!builder->has_open_columns && !check_column_name(name, builder->columns, error))
            || !put_description(node_item(columns, i), &builder->vars, description, error))
            return false;
    }
    return true;
}

json_t *reading_from_keys(const struct spec *spec, const struct node *keys, json_t *parameters,
                          json_t **names, GError **error)
{
    g_autoptr(json_t) reading = json_pack("{s{}s{}s[]s{}}", "metrics", "derive", "check", "vars");
    g_autoptr(json_t) columns = json_object();
    g_autoptr(json_t) columns_and_facts = json_object();
    for (const char *const *fact = run_fact_names; *fact; fact++)
        json_put_text(columns_and_facts, *fact, "");
    struct builder builder = {.spec = spec,
                              .keys = keys,
                              .reading = reading,
                              .columns = columns,
                              .known = bindings_of(columns_and_facts, parameters, spec->vars),
                              .vars = bindings_of(NULL, NULL, spec->vars)};
    if (check_count(keys, error) && add_part(&builder, &(struct part){keys, reading, false}, error)
        && add_monitor(&builder, error) && add_expressions(&builder, error)
        && add_descriptions(&builder, error)) {
        *names = builder.has_open_columns ? NULL : json_incref(columns);
        return json_incref(reading);
    }
    return NULL;
}

json_t *reading_of_format(const char *name, const char *source, GError **error)
{
    SCOPED(forest) forest = forest_new();
    struct node *parse = forest_map(forest, NULL);
    node_put(parse, forest_scalar(forest, "format", NULL), forest_scalar(forest, name, NULL));
    node_put(parse, forest_scalar(forest, "from", NULL), forest_scalar(forest, source, NULL));
    struct node *keys = forest_map(forest, NULL);
    node_put(keys, forest_scalar(forest, "parse", NULL), parse);
    g_autoptr(json_t) none = json_object();
    const struct spec spec = {.forest = forest, .folder = (char *)"", .vars = none};
    g_autoptr(json_t) names = NULL;
    return reading_from_keys(&spec, keys, none, &names, error);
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
