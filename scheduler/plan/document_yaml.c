/* Reading YAML into nodes. */
#include "scheduler/plan/document.h"
#include "templates/words.h"

#include <yaml.h>

enum { DEEPEST_NESTING = 64, MOST_NODES = 4000000, MOST_KEYS = 10000 };

struct parser {
    yaml_parser_t yaml;
    yaml_event_t event;
    struct forest *forest;
    const char *file;
    const char *source;
    const char *line; /* the start of the one that was looked at last */
    size_t line_index;
    size_t weight; /* of all that was read */
    GHashTable *anchors;
    bool is_in_prose; /* a description, of which nothing is read */
};

static struct place place_of(const struct parser *parser, yaml_mark_t mark)
{
    return (struct place){parser->file, (unsigned)mark.line + 1, (unsigned)mark.column + 1};
}

/* The text from the start of a line on. */
static const char *source_line(struct parser *parser, size_t index)
{
    if (index < parser->line_index) {
        parser->line = parser->source;
        parser->line_index = 0;
    }
    for (; parser->line_index < index; parser->line_index++) {
        parser->line = strchrnul(parser->line, '\n');
        parser->line += *parser->line == '\n';
    }
    return parser->line;
}

static bool next_event(struct parser *parser, GError **error)
{
    yaml_event_delete(&parser->event);
    if (yaml_parser_parse(&parser->yaml, &parser->event))
        return true;
    const yaml_parser_t *yaml = &parser->yaml;
    if (yaml->error == YAML_READER_ERROR) {
        struct place place = {parser->file, 1, 1};
        for (size_t i = 0; i < yaml->problem_offset && parser->source[i]; i++) {
            place.line += parser->source[i] == '\n';
            place.column = parser->source[i] == '\n' ? 1 : place.column + 1;
        }
        return input_fail_at(error, place, "%s; save the file as UTF-8 text", yaml->problem);
    }
    const char *line = source_line(parser, yaml->problem_mark.line);
    g_autofree char *context = yaml->context
                                   ? g_strdup_printf(" %s that starts on line %zu", yaml->context,
                                                     yaml->context_mark.line + 1)
                                   : g_strdup("");
    return input_fail_at(
        error, place_of(parser, yaml->problem_mark), "not valid YAML: %s%s; %s", yaml->problem,
        context,
        line[strspn(line, " ")] == '\t'              ? "indent with spaces, not tabs"
        : g_str_has_prefix(line, "```")              ? "remove the ``` lines"
        : strstr(yaml->problem, "Unicode character") ? "write the character itself, not its code"
        : strstr(yaml->problem, "escape")
            ? "put text that holds a backslash in single quotes"
            : "check the indentation, and put text that holds ': ', [ ] or { } in single quotes");
}

/* Web pages and word processors leave these, and YAML takes them for letters. */
static bool check_typography(const char *text, struct place place, GError **error)
{
    static const struct {
        const char *mark;
        bool only_at_start;
        const char *words;
    } slips[] = {
        {"\u00a0", false, "holds a no-break space; type a plain one"},
        {"\u202f", false, "holds a no-break space; type a plain one"},
        {"\u200b", false, "holds a zero-width space; remove it"},
        {"\u2018", true, "begins with a curly quote; type a straight one"},
        {"\u201c", true, "begins with a curly quote; type a straight one"},
        {"\u201e", true, "begins with a curly quote; type a straight one"},
        {"\u2013", true, "begins with a dash; type a hyphen"},
        {"\u2212", true, "begins with a minus sign; type a hyphen"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        const char *found = strstr(text, slips[i].mark);
        if (found && (found == text || !slips[i].only_at_start))
            return input_fail_at(error, place, "this %s, or use quotes", slips[i].words);
    }
    return true;
}

static struct node *read_scalar(struct parser *parser, struct place place, GError **error)
{
    const char *text = (const char *)parser->event.data.scalar.value;
    const yaml_scalar_style_t style = parser->event.data.scalar.style;
    if (strlen(text) != parser->event.data.scalar.length) {
        input_fail_at(error, place, "a value can't hold a NUL character");
        return NULL;
    }
    if (style == YAML_PLAIN_SCALAR_STYLE && !parser->is_in_prose
        && !check_typography(text, place, error))
        return NULL;
    struct node *node = node_new(parser->forest, NODE_SCALAR, place);
    node->text = forest_keep(parser->forest, text);
    node->is_plain = style == YAML_PLAIN_SCALAR_STYLE;
    node->keeps_lines = style == YAML_LITERAL_SCALAR_STYLE;
    if (node->keeps_lines || style == YAML_FOLDED_SCALAR_STYLE) {
        const size_t last_line = parser->event.end_mark.line;
        const char *first = source_line(parser, MIN(place.line + strspn(text, "\n"), last_line));
        node->text_place.line++;
        node->text_place.column = (unsigned)strspn(first, " ") + 1;
    } else {
        node->text_place.column += !node->is_plain;
    }
    return node;
}

static bool fail_too_wide(struct place place, GError **error)
{
    return input_fail_at(error, place, "this map has more than the limit of %d keys", MOST_KEYS);
}

static bool merge_into(struct node *map, const struct node *sources, GError **error)
{
    const struct node *source;
    for (unsigned i = 0; (source = node_each(sources, i)); i++) {
        if (source->kind != NODE_MAP)
            return input_fail_at(error, source->place, "'<<' takes a map, as in <<: *defaults");
        for (unsigned k = 0; k < node_size(source); k++)
            if (!node_get(map, node_key(source, k)->text))
                node_put(map, node_key(source, k), node_item(source, k));
        if (node_size(map) > MOST_KEYS)
            return fail_too_wide(sources->place, error);
    }
    return true;
}

static const struct node *read_node(struct parser *parser, unsigned depth, GError **error);

static bool read_members(struct parser *parser, struct node *map, unsigned depth, GError **error)
{
    g_autoptr(GHashTable) own_keys = g_hash_table_new(g_str_hash, g_str_equal);
    while (next_event(parser, error)) {
        if (parser->event.type == YAML_MAPPING_END_EVENT)
            return true;
        const struct node *key = read_node(parser, depth, error);
        parser->is_in_prose = key && g_strcmp0(key->text, "description") == 0;
        const struct node *value =
            key && next_event(parser, error) ? read_node(parser, depth, error) : NULL;
        parser->is_in_prose = false;
        if (!value)
            return false;
        if (key->kind != NODE_SCALAR)
            return input_fail_at(error, key->place,
                                 "a key must be a name; if this is text, put it in single quotes");
        const struct node *first = g_hash_table_lookup(own_keys, key->text);
        if (first)
            return input_fail_at(error, key->place, "'%s' is already set on line %u; keep one",
                                 key->text, first->place.line);
        if (node_size(map) >= MOST_KEYS)
            return fail_too_wide(key->place, error);
        g_hash_table_insert(own_keys, (char *)key->text, (struct node *)key);
        map->weight += key->weight + value->weight;
        if (!key->is_plain || !g_str_equal(key->text, "<<"))
            node_put(map, key, value);
        else if (!merge_into(map, value, error))
            return false;
    }
    return false;
}

static bool is_bare_number(const struct node *node)
{
    return node->is_plain && is_digits(node->text);
}

/* `[1,000]` and `[0,5, 1,5]` are lists of other numbers than were meant. `[1,2,4, 8]` is not. */
static bool check_commas(const struct node *list, GError **error)
{
    const struct node *suspect = NULL;
    bool has_spaces = false, is_plain_list = false, has_thousands = false;
    for (unsigned i = 1, in_a_row = 0; i < node_size(list); i++) {
        const struct node *before = node_item(list, i - 1), *item = node_item(list, i);
        const bool shares_line = before->is_plain && before->place.line == item->place.line;
        const bool is_joined =
            shares_line && is_bare_number(before) && is_bare_number(item)
            && item->place.column == before->place.column + strlen(before->text) + 1;
        has_spaces |= shares_line && is_bare_number(before) && is_bare_number(item) && !is_joined;
        in_a_row = is_joined ? in_a_row + 1 : 0;
        if (!is_joined)
            continue;
        suspect = suspect ? suspect : before;
        is_plain_list |= in_a_row > 1 && strlen(item->text) != 3;
        has_thousands |= strlen(item->text) == 3 && *item->text == '0' && *before->text != '0'
                         && strlen(before->text) < 3;
    }
    return !suspect || !(has_thousands || (has_spaces && !is_plain_list))
           || input_fail_at(error, suspect->place,
                            "a comma ends a value here; write numbers as 1000 and 0.5, or put a "
                            "space after each comma");
}

static bool read_items(struct parser *parser, struct node *list, unsigned depth, GError **error)
{
    while (next_event(parser, error)) {
        if (parser->event.type == YAML_SEQUENCE_END_EVENT)
            return check_commas(list, error);
        const struct node *item = read_node(parser, depth, error);
        if (!item)
            return false;
        g_ptr_array_add(list->items, (struct node *)item);
        list->weight += item->weight;
    }
    return false;
}

static void fail_too_deep(struct place place, GError **error)
{
    input_fail_at(error, place, "nested deeper than the limit of %d", DEEPEST_NESTING);
}

static bool weigh(struct parser *parser, size_t weight, struct place place, GError **error)
{
    return (parser->weight += weight) <= MOST_NODES
           || input_fail_at(error, place,
                            "with its aliases, this is more than the limit of %d values",
                            MOST_NODES);
}

/* An anchor is known only once its node is whole, so an alias can't form a cycle. */
static const struct node *read_node(struct parser *parser, unsigned depth, GError **error)
{
    const yaml_event_t *event = &parser->event;
    const struct place place = place_of(parser, event->start_mark);
    /* The anchor and the tag stand first in each member of the event's union. */
    g_autofree char *anchor = g_strdup((const char *)event->data.scalar.anchor);
    if (event->type == YAML_ALIAS_EVENT) {
        const struct node *target = g_hash_table_lookup(parser->anchors, anchor);
        if (!target)
            input_fail_at(error, place, "no anchor &%s is complete before this alias", anchor);
        else if (depth + target->height > DEEPEST_NESTING)
            fail_too_deep(place, error);
        else if (weigh(parser, target->weight, place, error))
            return target;
        return NULL;
    }
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag && !g_str_equal(tag, YAML_STR_TAG)) {
        input_fail_at(error, place, "YAML reads a leading '!' as a tag; put the value in quotes");
        return NULL;
    }
    if (depth == DEEPEST_NESTING) {
        fail_too_deep(place, error);
        return NULL;
    }
    if (!weigh(parser, 1, place, error))
        return NULL;
    const bool is_map = event->type == YAML_MAPPING_START_EVENT;
    struct node *node = event->type == YAML_SCALAR_EVENT
                            ? read_scalar(parser, place, error)
                            : node_new(parser->forest, is_map ? NODE_MAP : NODE_LIST, place);
    if (!node
        || (node->items && !(is_map ? read_members : read_items)(parser, node, depth + 1, error)))
        return NULL;
    for (unsigned i = 0; i < node_size(node); i++)
        node->height = MAX(node->height, node_item(node, i)->height + 1);
    if (anchor)
        g_hash_table_insert(parser->anchors, g_steal_pointer(&anchor), node);
    return node;
}

static const struct node *read_stream(struct parser *parser, GError **error)
{
    const struct node *root = NULL;
    while (next_event(parser, error)) {
        if (parser->event.type == YAML_STREAM_END_EVENT)
            return root ? root
                        : node_new(parser->forest, NODE_MAP, (struct place){parser->file, 1, 1});
        if (parser->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const struct node *node = next_event(parser, error) ? read_node(parser, 0, error) : NULL;
        if (!node)
            return NULL;
        if (root && !node_is_empty(node)) {
            input_fail_at(error, node->place, "a second YAML document starts; remove the '---'");
            return NULL;
        }
        root = node_is_empty(node) ? root : node;
    }
    return NULL;
}

const struct node *forest_parse(struct forest *forest, GBytes *source, const char *file,
                                GError **error)
{
    size_t length;
    const char *bytes = g_bytes_get_data(source, &length);
    g_autofree char *terminated = g_strndup(length ? bytes : "", length);
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct parser parser = {.forest = forest,
                            .file = forest_keep(forest, file),
                            .source = terminated,
                            .line = terminated,
                            .anchors = anchors};
    yaml_parser_initialize(&parser.yaml);
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)(length ? bytes : ""),
                                 length);
    const struct node *root = read_stream(&parser, error);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    return root;
}
