#include "scheduler/plan/grid.h"

enum { MOST_PARAMETERS = 500 };

struct grid {
    GPtrArray *products; /* each an array of axes */
    GStringChunk *texts;
    json_t *point;
    unsigned product;
    bool has_started;
    int64_t size;
    GHashTable *seen; /* in a union: the hashes of the points so far */
};

static bool add_axis(const struct grid_axis_context *context, GPtrArray *product, const char *names,
                     struct place place, const struct node *node, GError **error)
{
    struct grid_axis *axis = grid_axis_new(context, names, place, node, error);
    if (axis)
        g_ptr_array_add(product, axis);
    return axis != NULL;
}

static unsigned axes_naming(const GPtrArray *product, const char *name)
{
    unsigned count = 0;
    for (unsigned i = 0; i < product->len; i++)
        for (char **names = ((const struct grid_axis *)product->pdata[i])->names; *names; names++)
            count += strcmp(*names, name) == 0;
    return count;
}

static bool add_product(const struct grid_axis_context *context, struct grid *grid,
                        const struct node *map, GError **error)
{
    if (map->kind != NODE_MAP || !node_size(map))
        return input_fail_at(error, map->place, "%s; give axes, as in {size: [1, 2, 4]}",
                             map->kind == NODE_MAP ? "the grid is empty" : "this is not a grid");
    GPtrArray *product = g_ptr_array_new_with_free_func(grid_axis_destroy);
    g_ptr_array_add(grid->products, product);
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < node_size(map); i++) {
        const struct node *key = node_key(map, i);
        const struct node *values = node_item(map, i);
        g_string_append(names, key->text);
        /* YAML reads {a, b: [[1, 2]]} as an empty `a`, and a `b`. */
        if (node_is_empty(values) && i + 1 < node_size(map)
            && node_key(map, i + 1)->place.line == key->place.line && name_length(key->text)) {
            g_string_append(names, ", ");
            continue;
        }
        if (node_is_empty(values))
            return input_fail_at(error, key->place,
                                 "'%s' has no values; a list is written [1, 2, 4]", key->text);
        if (!add_axis(context, product, names->str, key->place, values, error))
            return false;
        for (char **name = ((struct grid_axis *)product->pdata[product->len - 1])->names; *name;
             name++) {
            json_put_text(grid->point, *name, "");
            if (axes_naming(product, *name) > 1)
                return input_fail_at(error, key->place, "'%s' is on two axes; keep one", *name);
            if (json_object_size(grid->point) > MOST_PARAMETERS)
                return input_fail_at(error, key->place, "more than the limit of %d parameters",
                                     MOST_PARAMETERS);
        }
        g_string_truncate(names, 0);
    }
    return true;
}

static bool complete_product(const struct grid_axis_context *context, const struct grid *grid,
                             GPtrArray *product, struct place place, GError **error)
{
    const char *name;
    json_t *unused;
    json_object_foreach (grid->point, name, unused) {
        if (axes_naming(product, name))
            continue;
        const struct node *var = node_get(context->vars, name);
        if (!var)
            return input_fail_at(
                error, place, "this part of the grid lacks '%s'; add it here, or to 'vars'", name);
        if (!add_axis(context, product, name, place, var, error))
            return false;
    }
    return true;
}

static bool build(struct grid *grid, const struct grid_source *source, GError **error)
{
    const struct grid_axis_context context = {source->forest, source->vars, source->overrides,
                                              bindings_of(NULL, NULL, source->var_texts),
                                              grid->texts};
    const struct node *map;
    for (unsigned i = 0; (map = node_each(source->grid, i)); i++)
        if (!add_product(&context, grid, map, error))
            return false;
    double points = 0;
    for (unsigned i = 0; (map = node_each(source->grid, i)); i++) {
        GPtrArray *product = grid->products->pdata[i];
        if (!complete_product(&context, grid, product, map->place, error))
            return false;
        double size = 1;
        for (unsigned k = 0; k < product->len; k++)
            size *= grid_axis_size(product->pdata[k]);
        points += size;
    }
    if (points == 0 || points > MOST_RUNS)
        return input_fail_at(error, source->grid->place,
                             points == 0 ? "the grid is empty; give axes, as in {size: [1, 2, 4]}"
                                         : "the grid has %.0f points; the limit is %d",
                             points, MOST_RUNS);
    grid->size = (int64_t)points;
    return true;
}

struct grid *grid_new(const struct grid_source *source, GError **error)
{
    SCOPED(grid) grid = g_new0(struct grid, 1);
    grid->products = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    grid->texts = g_string_chunk_new(4096);
    grid->point = json_object();
    grid->size = 1;
    grid->seen = g_hash_table_new(NULL, NULL);
    if (!source->grid)
        g_ptr_array_add(grid->products, g_ptr_array_new());
    else if (!build(grid, source, error))
        return NULL;
    return g_steal_pointer(&grid);
}

void grid_free(struct grid *grid)
{
    g_ptr_array_unref(grid->products);
    g_string_chunk_free(grid->texts);
    json_decref(grid->point);
    g_hash_table_unref(grid->seen);
    g_free(grid);
}

json_t *grid_parameters(const struct grid *grid)
{
    return grid->point;
}

int64_t grid_size(const struct grid *grid)
{
    return grid->size;
}

void grid_rewind(struct grid *grid)
{
    grid->product = 0;
    grid->has_started = false;
    g_hash_table_remove_all(grid->seen);
}

/* Turns the product's axes like an odometer; false when they have all come round. */
static bool advance(const GPtrArray *product)
{
    for (unsigned i = product->len; i-- > 0;) {
        if (grid_axis_turn(product->pdata[i]))
            return true;
    }
    return false;
}

static bool is_first_sight(struct grid *grid)
{
    if (grid->products->len == 1)
        return true;
    g_autofree char *text = json_text(grid->point);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[2 * sizeof(void *)] = '\0';
    return g_hash_table_add(grid->seen, GSIZE_TO_POINTER(g_ascii_strtoull(digest, NULL, 16)));
}

json_t *grid_next(struct grid *grid)
{
    while (grid->product < grid->products->len) {
        const GPtrArray *product = grid->products->pdata[grid->product];
        if (grid->has_started && !advance(product)) {
            grid->product++;
            grid->has_started = false;
            continue;
        }
        for (unsigned i = 0; i < product->len; i++) {
            struct grid_axis *axis = product->pdata[i];
            axis->at = grid->has_started ? axis->at : 0;
            grid_axis_put_values(axis, grid->point);
        }
        grid->has_started = true;
        if (is_first_sight(grid))
            return grid->point;
    }
    return NULL;
}
