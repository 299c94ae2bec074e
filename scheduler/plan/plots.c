#include "scheduler/plan/plots.h"

#include "db/plot/plot.h"
#include "db/store/results.h"
#include "scheduler/plan/column_keys.h"
#include "scheduler/plan/schema.h"
#include "scheduler/plan/values.h"

enum { MOST_PLOTS = 100, MOST_NAMES = 12 };

struct checker {
    const struct spec *spec;
    struct bindings vars;
    json_t *columns; /* as keys; NULL where the output itself will name them */
};

static json_t *columns_of(const struct experiment *experiment)
{
    if (!experiment->columns)
        return NULL;
    json_t *columns = json_pack("{ssss}", "experiment", "", "repeat", "");
    json_object_update(columns, experiment->parameters);
    json_object_update(columns, experiment->columns);
    for (size_t i = 0; i < RUN_COLUMN_COUNT; i++)
        json_put_text(columns, run_columns[i].name, "");
    return columns;
}

static bool check_expression(const struct checker *checker, const struct node *node, GError **error)
{
    const struct bindings known = bindings_of(checker->columns, NULL, checker->spec->vars);
    SCOPED(expression) expression = value_expression(node, checker->columns ? &known : NULL, error);
    return expression != NULL;
}

/* With its vars filled in. */
static json_t *read_name(const struct checker *checker, const struct node *node, bool may_compute,
                         GError **error)
{
    g_autofree char *text = value_text(node, &checker->vars, error);
    if (!text)
        return NULL;
    struct node filled = *node;
    filled.text = text;
    if (checker->columns && !json_object_get(checker->columns, text)
        && !(may_compute && text[name_length(text)]
                 ? check_expression(checker, &filled, error)
                 : check_column_name(&filled, checker->columns, error)))
        return NULL;
    return json_string(text);
}

static bool put_names(const struct checker *checker, const struct node *plot, const char *key,
                      json_t *stored, GError **error)
{
    const struct node *names = node_get(plot, key);
    if (!names)
        return true;
    if (names->kind == NODE_LIST && node_size(names) > MOST_NAMES)
        return input_fail_at(error, names->place, "more than the limit of %d names", MOST_NAMES);
    json_t *list = json_array();
    json_object_set_new(stored, key, list);
    for (unsigned i = 0; node_each(names, i); i++) {
        json_t *name = read_name(checker, node_each(names, i), g_str_equal(key, "y"), error);
        if (!name)
            return false;
        json_array_append_new(list, name);
    }
    return true;
}

/* `choices` may be NULL. */
static bool put_word(const struct checker *checker, const struct node *map, const char *key,
                     const char *const *choices, json_t *stored, GError **error)
{
    const struct node *node = node_get(map, key);
    g_autofree char *text = node ? value_text(node, &checker->vars, error) : NULL;
    json_put_text(stored, key, text);
    return !node
           || (text
               && (!choices || g_strv_contains(choices, text)
                   || input_unknown(error, node->place, key, text, choices)));
}

static bool put_labels(const struct checker *checker, const struct node *labels, json_t *stored,
                       GError **error)
{
    json_t *texts = json_object();
    json_object_set_new(stored, "labels", texts);
    for (unsigned i = 0; i < node_size(labels); i++) {
        const struct node *name = node_key(labels, i);
        g_autoptr(json_t) known = read_name(checker, name, true, error);
        g_autofree char *text =
            known ? value_text(node_item(labels, i), &checker->vars, error) : NULL;
        if (!text)
            return false;
        json_put_text(texts, json_string_value(known), text);
    }
    return true;
}

static bool check_kind(const struct node *node, json_t *stored, GError **error)
{
    SCOPED(plot) plot = plot_new(stored);
    if (!plot->y->len)
        return input_fail_at(error, node->place, "this plot has no 'y'; name a column");
    if (plot->kind == KIND_HEATMAP && plot->by->len != 1)
        return input_fail_at(error, node->place, HEATMAP_ADVICE);
    return !plot->is_symmetric || plot->kind == KIND_HEATMAP
           || input_fail_at(error, node->place, "only a heatmap is symmetric; add kind: heatmap");
}

static json_t *read_plot(const struct checker *checker, const struct node *node, GError **error)
{
    if (!schema_check_plot(node, error))
        return NULL;
    const struct node *x = node_get(node, "x"), *where = node_get(node, "where");
    if (!x) {
        input_fail_at(error, node->place, "this plot has no 'x'; name a column");
        return NULL;
    }
    g_autoptr(json_t) stored = json_object();
    bool is_symmetric = false;
    if (json_object_set_new(stored, "x", read_name(checker, x, true, error)) != 0
        || !put_names(checker, node, "y", stored, error)
        || !put_names(checker, node, "by", stored, error)
        || !put_names(checker, node, "facet", stored, error)
        || !put_names(checker, node, "over", stored, error)
        || !put_word(checker, node, "kind", plot_kind_names, stored, error)
        || !put_word(checker, node, "log", plot_log_names, stored, error)
        || !put_word(checker, node, "title", NULL, stored, error)
        || !put_labels(checker, node_get(node, "labels"), stored, error)
        || !value_flag_at(node, "symmetric", &checker->vars, &is_symmetric, error)
        || (where && !check_expression(checker, where, error)))
        return NULL;
    g_autofree char *origin = place_prefix(node->place);
    json_put_text(stored, "origin", origin);
    json_put_text(stored, "where", where ? where->text : NULL);
    json_object_set_new(stored, "symmetric", json_boolean(is_symmetric));
    return check_kind(node, stored, error) ? json_incref(stored) : NULL;
}

static bool add_plot(const struct spec *spec, struct experiment *experiment,
                     const struct node *node, bool is_shared, GError **error)
{
    g_autoptr(json_t) columns = columns_of(experiment);
    const struct checker checker = {spec, bindings_of(NULL, NULL, spec->vars), columns};
    json_t *plot = read_plot(&checker, node, error);
    if (!plot)
        return false;
    json_object_set_new(plot, "is_shared", json_boolean(is_shared));
    json_object_set_new(plot, "is_checked", json_boolean(columns != NULL));
    json_array_append_new(experiment->plots, plot);
    return true;
}

static bool add_shared_plot(const struct spec *spec, const struct node *shared,
                            const struct node *node, GError **error)
{
    g_autoptr(GError) last = NULL;
    bool is_used = false;
    for (unsigned i = 0; i < spec->experiments->len; i++) {
        struct experiment *experiment = spec->experiments->pdata[i];
        if (node_get(experiment->keys, "plots") != shared)
            continue;
        /* What an experiment needs comes before it, so the last is the likeliest to be meant. */
        g_clear_error(&last);
        is_used |= add_plot(spec, experiment, node, true, &last);
    }
    if (is_used || !last)
        return true;
    g_propagate_error(error, g_steal_pointer(&last));
    return false;
}

bool plots_read(const struct spec *spec, const struct node *shared, GError **error)
{
    for (unsigned i = 0; i < spec->experiments->len; i++) {
        struct experiment *experiment = spec->experiments->pdata[i];
        const struct node *own = node_get(experiment->keys, "plots");
        if (own && own->kind == NODE_LIST && node_size(own) > MOST_PLOTS)
            return input_fail_at(error, own->place, "more than the limit of %d plots", MOST_PLOTS);
        experiment->plots = own ? json_array() : NULL;
        for (unsigned k = 0; own != shared && node_each(own, k); k++)
            if (!add_plot(spec, experiment, node_each(own, k), false, error))
                return false;
    }
    for (unsigned k = 0; node_each(shared, k); k++)
        if (!add_shared_plot(spec, shared, node_each(shared, k), error))
            return false;
    return true;
}

static void warn_of_name(const struct experiment *experiment, const struct plot *plot,
                         const char *name, GPtrArray *warnings)
{
    const struct node *keys = node_get(node_get(experiment->keys, "parse"), "keys");
    for (unsigned i = 0; node_each(keys, i); i++)
        if (g_str_equal(node_each(keys, i)->text, name))
            return;
    static const char *const declarations[] = {"metrics", "derive", "columns"};
    for (size_t i = 0; i < G_N_ELEMENTS(declarations); i++)
        if (node_get(node_get(experiment->keys, declarations[i]), name))
            return;
    g_autofree const char **parameters = json_key_names(experiment->parameters);
    const char *meant = nearest_name(name, parameters);
    if (meant && !json_object_get(experiment->parameters, name) && !name[name_length(name)])
        g_ptr_array_add(
            warnings,
            g_strdup_printf("%swarning: '%s' is no parameter (did you mean '%s'?); if the "
                            "output has it, name it under 'columns'",
                            plot->origin, name, meant));
}

void plots_warn(const struct experiment *experiment, GPtrArray *warnings)
{
    for (size_t i = 0; !experiment->columns && i < json_array_size(experiment->plots); i++) {
        SCOPED(plot) plot = plot_new(json_array_get(experiment->plots, i));
        warn_of_name(experiment, plot, plot->x, warnings);
        for (unsigned k = 0; k < plot->by->len; k++)
            warn_of_name(experiment, plot, plot->by->pdata[k], warnings);
        for (unsigned k = 0; k < plot->facet->len; k++)
            warn_of_name(experiment, plot, plot->facet->pdata[k], warnings);
    }
}
