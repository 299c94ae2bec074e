#include "scheduler/plan/document.h"

enum {

    MOST_WRITTEN_OUT_MIB = 64,
    MOST_KEYS_WITHOUT_INDEX = 32,
};

struct forest {
    GPtrArray *nodes;
    GStringChunk *texts;
    size_t bytes; /* see forest_count() */
};

static void node_free(void *data)
{
    struct node *node = data;
    g_clear_pointer(&node->keys, g_ptr_array_unref);
    g_clear_pointer(&node->items, g_ptr_array_unref);
    g_clear_pointer(&node->indices, g_hash_table_unref);
    g_free(node);
}

struct forest *forest_new(void)
{
    struct forest *forest = g_new(struct forest, 1);
    *forest =
        (struct forest){g_ptr_array_new_with_free_func(node_free), g_string_chunk_new(4096), 0};
    return forest;
}

void forest_free(struct forest *forest)
{
    g_ptr_array_unref(forest->nodes);
    g_string_chunk_free(forest->texts);
    g_free(forest);
}

bool forest_count(struct forest *forest, size_t bytes, struct place place, GError **error)
{
    return (forest->bytes += bytes) <= (size_t)MOST_WRITTEN_OUT_MIB << 20
           || input_fail_at(error, place,
                            "written out, with aliases, defaults, vars and lists, the spec is past "
                            "the limit of %d MiB; a range that stands alone on its axis takes none",
                            MOST_WRITTEN_OUT_MIB);
}

struct node *node_new(struct forest *forest, enum node_kind kind, struct place place)
{
    struct node *node = g_new(struct node, 1);
    *node =
        (struct node){.kind = kind, .place = place, .text_place = place, .weight = 1, .height = 1};
    node->keys = kind == NODE_MAP ? g_ptr_array_new() : NULL;
    node->items = kind != NODE_SCALAR ? g_ptr_array_new() : NULL;
    g_ptr_array_add(forest->nodes, node);
    return node;
}

const char *forest_keep(struct forest *forest, const char *text)
{
    return g_string_chunk_insert(forest->texts, text);
}

const struct node *forest_scalar(struct forest *forest, const char *text, const char *origin)
{
    const char *file = origin ? g_string_chunk_insert_const(forest->texts, origin) : NULL;
    struct node *node = node_new(forest, NODE_SCALAR, (struct place){file, 0, 0});
    node->text = forest_keep(forest, text);
    return node;
}

struct node *forest_map(struct forest *forest, const struct node *base)
{
    struct node *map = node_new(forest, NODE_MAP, base ? base->place : (struct place){0});
    for (unsigned i = 0; i < node_size(base); i++)
        node_put(map, node_key(base, i), node_item(base, i));
    return map;
}

static unsigned index_of(const struct node *map, const char *key)
{
    if (map->indices) {
        const unsigned found = GPOINTER_TO_UINT(g_hash_table_lookup(map->indices, key));
        return found ? found - 1 : map->keys->len;
    }
    unsigned i = 0;
    while (i < map->keys->len && !g_str_equal(node_key(map, i)->text, key))
        i++;
    return i;
}

void node_put(struct node *map, const struct node *key, const struct node *value)
{
    const unsigned index = index_of(map, key->text);
    if (index == map->keys->len) {
        g_ptr_array_add(map->keys, NULL);
        g_ptr_array_add(map->items, NULL);
    }
    map->keys->pdata[index] = (struct node *)key;
    map->items->pdata[index] = (struct node *)value;
    if (map->keys->len <= MOST_KEYS_WITHOUT_INDEX)
        return;
    if (!map->indices)
        map->indices = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = g_hash_table_size(map->indices); i < map->keys->len; i++)
        g_hash_table_insert(map->indices, (char *)node_key(map, i)->text, GUINT_TO_POINTER(i + 1));
}

unsigned node_size(const struct node *node)
{
    return node && node->items ? node->items->len : 0;
}

const struct node *node_item(const struct node *node, unsigned index)
{
    return index < node_size(node) ? node->items->pdata[index] : NULL;
}

const struct node *node_key(const struct node *map, unsigned index)
{
    return map->keys->pdata[index];
}

const struct node *node_each(const struct node *node, unsigned index)
{
    if (node && node->kind != NODE_LIST)
        return index ? NULL : node;
    return node_item(node, index);
}

const struct node *node_get(const struct node *map, const char *key)
{
    return map && map->kind == NODE_MAP ? node_item(map, index_of(map, key)) : NULL;
}

const char *node_text_at(const struct node *map, const char *key)
{
    const struct node *value = node_get(map, key);
    return value ? value->text : NULL;
}

bool node_is_empty(const struct node *node)
{
    return node->is_plain && !*node->text;
}

struct place node_place_at(const struct node *scalar, size_t offset)
{
    struct place place = scalar->text_place;
    for (size_t i = 0; place.line && i < offset && scalar->text[i]; i++) {
        if (scalar->text[i] == '\n' && scalar->keeps_lines)
            place = (struct place){place.file, place.line + 1, scalar->text_place.column};
        else if ((scalar->text[i] & 0xc0) != 0x80)
            place.column++;
    }
    return place;
}
