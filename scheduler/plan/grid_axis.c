#include "scheduler/plan/grid_axis.h"

#include "scheduler/plan/schema.h"

/* What a listed value and an axis count for, beside their text. */
enum { LISTING_BYTES = 8, AXIS_BYTES = 50 };

/* Follows a value that is nothing but `$var` to that var, which may be a list. */
static const struct node *follow_var(const struct grid_axis_context *context,
                                     const struct node *node)
{
    g_autofree char *name = node->place.line ? value_lone_name(node) : NULL;
    const struct node *var = name ? node_get(context->vars, name) : NULL;
    return var && var->kind != NODE_SCALAR ? var : node;
}

static bool keep_value(const struct grid_axis_context *context, const char *text,
                       struct place place, GPtrArray *values, GError **error)
{
    g_ptr_array_add(values, g_string_chunk_insert(context->texts, text));
    return forest_count(context->forest, strlen(text) + LISTING_BYTES, place, error);
}

static bool add_value(const struct grid_axis_context *context, const struct node *node,
                      GPtrArray *values, GError **error)
{
    if (node->kind != NODE_SCALAR)
        return input_fail_at(error, node->place,
                             "expected a single value; for axes that move together, name them "
                             "all, as in 'a, b: [[1, 2], [3, 4]]'");
    if (node_is_empty(node))
        return input_fail_at(error, node->place, "a value is missing; write '' for empty text");
    /* What --set gives has no line, and is taken as typed. */
    g_autofree char *text =
        node->place.line ? value_text(node, &context->bindings, error) : g_strdup(node->text);
    return text && keep_value(context, text, node->place, values, error);
}

static bool add_range(const struct grid_axis_context *context, const struct node *node,
                      GPtrArray *values, GError **error)
{
    struct range range;
    if (!range_read(node, &context->bindings, MOST_RUNS, &range, error))
        return false;
    for (unsigned i = 0; i < range.count; i++) {
        g_autofree char *text = value_from_double(range_value(&range, i));
        if (!keep_value(context, text, node->place, values, error))
            return false;
    }
    return true;
}

static bool add_tuple(const struct grid_axis_context *context, const struct node *tuple,
                      struct grid_axis *axis, GError **error)
{
    if (tuple->kind != NODE_LIST || node_size(tuple) != axis->width)
        return input_fail_at(error, tuple->place,
                             "expected a list of %u values, one for each name of the axis",
                             axis->width);
    for (unsigned i = 0; i < axis->width; i++)
        if (!add_value(context, node_item(tuple, i), axis->values, error))
            return false;
    return true;
}

static bool add_values(const struct grid_axis_context *context, const struct node *node,
                       struct grid_axis *axis, GError **error)
{
    node = follow_var(context, node);
    if (node->kind == NODE_MAP && axis->width == 1)
        return add_range(context, node, axis->values, error);
    const struct node *item;
    for (unsigned i = 0; (item = node_each(node, i)); i++) {
        const struct node *target = follow_var(context, item);
        if (target != item && target->kind == NODE_LIST)
            return input_fail_at(error, item->place,
                                 "%s is a list; as an axis it stands alone, without [ ]",
                                 item->text);
        if (!(axis->width > 1            ? add_tuple(context, item, axis, error)
              : target->kind == NODE_MAP ? add_range(context, target, axis->values, error)
                                         : add_value(context, item, axis->values, error)))
            return false;
    }
    return true;
}

char *grid_axis_text(struct forest *forest, const struct node *axis, json_t *var_texts,
                     GError **error)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    const struct grid_axis_context context = {
        .forest = forest, .bindings = bindings_of(NULL, NULL, var_texts), .texts = texts};
    const struct node *item;
    for (unsigned i = 0; (item = node_each(axis, i)); i++)
        if (!add_values(&context, item, &(struct grid_axis){.width = 1, .values = values}, error))
            return NULL;
    g_ptr_array_add(values, NULL);
    return g_strjoinv(" ", (char **)values->pdata);
}

/* Keeps each tuple once and, given `wanted`, only those whose value in `column` is among them. */
static void filter_tuples(struct grid_axis *axis, unsigned column, GHashTable *wanted)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    unsigned kept = 0;
    for (unsigned at = 0; at < axis->values->len; at += axis->width) {
        void **tuple = axis->values->pdata + at;
        GString *key = g_string_new(NULL);
        for (unsigned i = 0; i < axis->width; i++)
            g_string_append_printf(key, "%s\xff", (const char *)tuple[i]);
        if (g_hash_table_add(seen, g_string_free(key, FALSE))
            && (!wanted || g_hash_table_contains(wanted, tuple[column])))
            for (unsigned i = 0; i < axis->width; i++)
                axis->values->pdata[kept++] = tuple[i];
    }
    g_ptr_array_set_size(axis->values, (int)kept);
}

/* Where parameters move together, --set on one of them picks among their tuples. */
static bool pick_tuples(const struct grid_axis_context *context, struct grid_axis *axis,
                        unsigned column, const struct node *override, GError **error)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    if (!add_values(context, override, &(struct grid_axis){.width = 1, .values = wanted}, error))
        return false;
    g_autoptr(GHashTable) unmet = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < wanted->len; i++)
        g_hash_table_add(unmet, wanted->pdata[i]);
    filter_tuples(axis, column, unmet);
    for (unsigned at = column; at < axis->values->len; at += axis->width)
        g_hash_table_remove(unmet, axis->values->pdata[at]);
    for (unsigned i = 0; i < wanted->len; i++) {
        if (g_hash_table_contains(unmet, wanted->pdata[i]))
            return input_fail_at(error, override->place,
                                 "'%s' moves with other parameters, and none of their rows has "
                                 "'%s'; add that row to the grid",
                                 axis->names[column], (const char *)wanted->pdata[i]);
    }
    return true;
}

static bool read_axis(const struct grid_axis_context *context, struct grid_axis *axis,
                      const char *names, struct place place, const struct node *node,
                      GError **error)
{
    for (unsigned i = 0; i < axis->width; i++)
        if (!schema_check_name(g_strstrip(axis->names[i]), place, error))
            return false;
    const struct node *override = node_get(context->overrides, axis->names[0]);
    node = follow_var(context, override && axis->width == 1 ? override : node);
    if (!forest_count(context->forest, strlen(names) + AXIS_BYTES, place, error))
        return false;
    if (node->kind == NODE_MAP && axis->width == 1)
        return range_read(node, &context->bindings, MOST_RUNS, &axis->range, error);
    if (!add_values(context, node, axis, error))
        return false;
    for (unsigned i = 0; axis->width > 1 && i < axis->width; i++)
        if ((override = node_get(context->overrides, axis->names[i]))
            && !pick_tuples(context, axis, i, override, error))
            return false;
    filter_tuples(axis, 0, NULL);
    return axis->values->len
           || input_fail_at(error, place, "'%s' has no values, so the grid is empty", names);
}

struct grid_axis *grid_axis_new(const struct grid_axis_context *context, const char *names,
                                struct place place, const struct node *node, GError **error)
{
    SCOPED(grid_axis) axis = g_new0(struct grid_axis, 1);
    axis->names = g_strsplit(*names ? names : " ", ",", -1);
    axis->width = g_strv_length(axis->names);
    axis->values = g_ptr_array_new();
    return read_axis(context, axis, names, place, node, error) ? g_steal_pointer(&axis) : NULL;
}

void grid_axis_free(struct grid_axis *axis)
{
    g_strfreev(axis->names);
    g_ptr_array_unref(axis->values);
    g_free(axis);
}

unsigned grid_axis_size(const struct grid_axis *axis)
{
    return axis->range.count ? axis->range.count : axis->values->len / axis->width;
}

bool grid_axis_turn(struct grid_axis *axis)
{
    if (!axis->range.count) {
        axis->at = (axis->at + axis->width) % axis->values->len;
        return axis->at;
    }
    const double last = range_value(&axis->range, axis->at);
    do
        axis->at = (axis->at + 1) % axis->range.count;
    while (axis->at && range_value(&axis->range, axis->at) == last);
    return axis->at;
}

void grid_axis_put_values(const struct grid_axis *axis, json_t *point)
{
    g_autofree char *number =
        axis->range.count ? value_from_double(range_value(&axis->range, axis->at)) : NULL;
    for (unsigned k = 0; k < axis->width; k++)
        json_put_text(point, axis->names[k], number ? number : axis->values->pdata[axis->at + k]);
}
