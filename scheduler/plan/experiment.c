#include "scheduler/plan/experiment.h"

#include "scheduler/plan/reading.h"
#include "scheduler/plan/repeats.h"
#include "scheduler/plan/schema.h"

void experiment_free(struct experiment *experiment)
{
    if (experiment->grid)
        grid_free(experiment->grid);
    if (experiment->where)
        expression_free(experiment->where);
    g_ptr_array_unref(experiment->prologues);
    g_ptr_array_unref(experiment->lets);
    json_decref(experiment->parameters);
    json_decref(experiment->reading);
    json_decref(experiment->columns);
    json_decref(experiment->plots);
    json_decref(experiment->needs);
    json_decref(experiment->kin_axes);
    g_free(experiment->paired);
    g_free(experiment->goal.metric);
    g_free(experiment->name);
    g_free(experiment);
}

static bool compile_points(const struct spec *spec, struct experiment *experiment, GError **error)
{
    g_autoptr(json_t) batch =
        node_get(experiment->keys, "hosts") ? json_pack("{ssss}", "NP", "", "NODES", "") : NULL;
    experiment->parameters = json_copy(grid_parameters(experiment->grid));
    const struct bindings known = bindings_of(batch, experiment->parameters, spec->vars);
    const struct node *lets = node_get(experiment->keys, "let");
    for (unsigned i = 0; i < node_size(lets); i++) {
        const struct node *name = node_key(lets, i);
        if (!schema_check_name(name->text, name->place, error))
            return false;
        if (json_object_get(experiment->parameters, name->text))
            return input_fail_at(error, name->place,
                                 "'%s' is an axis of the grid already; choose another name",
                                 name->text);
        struct expression *expression = value_expression(node_item(lets, i), &known, error);
        if (!expression)
            return false;
        g_ptr_array_add(experiment->lets, expression);
        json_put_text(experiment->parameters, name->text, "");
    }
    const struct node *where = node_get(experiment->keys, "where");
    return !where || (experiment->where = value_expression(where, &known, error));
}

static bool read_order(const struct spec *spec, struct experiment *experiment, GError **error)
{

    const struct node *node = node_get(experiment->keys, "order");
    if (node && node->kind == NODE_MAP)
        return node_get(node, "pair")
               || input_fail_at(error, node->place,
                                "name the axis to pair, as in {pair: compiler}");
    const struct bindings vars = bindings_of(NULL, NULL, spec->vars);
    g_autofree char *order = node ? value_text(node, &vars, error) : NULL;
    if (!order)
        return !node;
    experiment->is_shuffled = g_str_equal(order, "shuffled");
    return g_strv_contains(order_names, order)
           || input_unknown(error, node->place, "order", order, order_names);
}

/* Each experiment has its own copy of the defaults. Grids and vars count their own values. */
static bool count_keys(const struct spec *spec, const struct node *keys, GError **error)
{
    static const char *const not_copied[] = {"experiments", "profiles", "vars", "grid", NULL};
    for (unsigned i = 0; i < node_size(keys); i++)
        if (!g_strv_contains(not_copied, node_key(keys, i)->text)
            && !value_count_written_out(spec->forest, node_item(keys, i), spec->vars, error))
            return false;
    return true;
}

bool experiment_add(const struct layers *layers, const char *name, const struct node *own,
                    GError **error)
{
    struct spec *spec = layers->spec;
    struct experiment *experiment = g_new0(struct experiment, 1);
    experiment->name = g_strdup(name);
    experiment->keys = layers_keys(layers, own);
    experiment->has_own_needs = !own || node_get(own, "needs");
    experiment->lets = expression_list_new();
    experiment->prologues = g_ptr_array_new();
    g_ptr_array_add(spec->experiments, experiment);
    for (unsigned i = 0; i < layers->config_prologues->len; i++)
        g_ptr_array_add(experiment->prologues, layers->config_prologues->pdata[i]);
    if (node_get(experiment->keys, "prologue"))
        g_ptr_array_add(experiment->prologues,
                        (struct node *)node_get(experiment->keys, "prologue"));
    json_t *of_logs = layers->request->logs_parameters;
    if (!of_logs && !node_get(experiment->keys, "run"))
        return input_fail_at(error, experiment->keys->place,
                             "'%s' has no command; add one, as in run: ./my-benchmark $size", name);
    const struct grid_source source = {node_get(experiment->keys, "grid"), spec->var_nodes,
                                       spec->vars, layers->overrides, spec->forest};
    return count_keys(spec, experiment->keys, error)
           && (experiment->grid = grid_new(&source, error))
           && compile_points(spec, experiment, error) && read_order(spec, experiment, error)
           && (experiment->reading = reading_from_keys(spec, experiment->keys,
                                                       of_logs ? of_logs : experiment->parameters,
                                                       &experiment->columns, error))
           && (of_logs || repeats_read_goal(spec, experiment, error));
}
