/* YAML as a tree of text that remembers where each piece stood. No value is ever converted. */
#ifndef SCHEDULER_PLAN_DOCUMENT_H
#define SCHEDULER_PLAN_DOCUMENT_H

#include "templates/diagnostic.h"
#include "templates/scoped.h"

enum node_kind { NODE_SCALAR, NODE_LIST, NODE_MAP };

struct node {
    enum node_kind kind;
    struct place place;
    const char *text;        /* of a scalar */
    struct place text_place; /* of its first character */
    bool is_plain;           /* written without quotes */
    bool keeps_lines;        /* a `|` block */
    GPtrArray *keys;         /* of a map, as scalars */
    GPtrArray *items;        /* of a list, or a map's values */
    GHashTable *indices;     /* of a large map: key -> its index plus one */
    unsigned weight;         /* nodes in all, with aliases expanded */
    unsigned height;         /* levels, likewise */
};

/* Owns every node that is read or made through it. */
struct forest;

struct forest *forest_new(void);
void forest_free(struct forest *forest);
SCOPED_TYPE(forest)

/*
 * Counts values that are made of its nodes, as aliases, defaults, vars and ranges multiply them.
 * Fails once their text is past the limit.
 */
bool forest_count(struct forest *forest, size_t bytes, struct place place, GError **error);

/* Resolves aliases and `<<`, and refuses repeated keys. An empty document is an empty map. */
const struct node *forest_parse(struct forest *forest, GBytes *source, const char *file,
                                GError **error);

/* For the reader of YAML: an empty node, and a copy of a text that lasts as long as the forest. */
struct node *node_new(struct forest *forest, enum node_kind kind, struct place place);
const char *forest_keep(struct forest *forest, const char *text);

/* A value from the command line; `origin`, which may be NULL, stands in for a file name. */
const struct node *forest_scalar(struct forest *forest, const char *text, const char *origin);

/* A new map with the keys of `base`, which may be NULL. */
struct node *forest_map(struct forest *forest, const struct node *base);
void node_put(struct node *map, const struct node *key, const struct node *value);

/* These take NULL for an empty node. */
unsigned node_size(const struct node *node);
const struct node *node_get(const struct node *map, const char *key);
const char *node_text_at(const struct node *map, const char *key);

const struct node *node_item(const struct node *node, unsigned index);
const struct node *node_key(const struct node *map, unsigned index);

/* The items of a list; any other node counts as a list of itself. NULL past the end. */
const struct node *node_each(const struct node *node, unsigned index);

/* Whether nothing was written. */
bool node_is_empty(const struct node *node);

/* Where the byte at `offset` of a scalar's text stands. */
struct place node_place_at(const struct node *scalar, size_t offset);

#endif
