/* Format `json`: each object is a row, whether alone, in an array or on a line of its own. */
#include "db/readers/general.h"
#include "db/readers/json_finder.h"
#include "templates/diagnostic.h"

struct builder {
    struct rows *rows;
    GHashTable *columns; /* by name */
};

static bool add_cell(const struct builder *builder, const char *name, const json_t *value,
                     GError **error)
{
    struct rows *rows = builder->rows;
    struct column *column = g_hash_table_lookup(builder->columns, name);
    if (!column && rows->columns->len == MOST_COLUMNS)
        return input_fail(error, "there are more than %d columns", MOST_COLUMNS);
    if (!column) {
        column = rows_add_column(rows, name, ROLE_PARSED);
        g_hash_table_insert(builder->columns, (char *)column->name, column);
    }
    if (column_cell(column, rows->count))
        return input_fail(error, "two values would both be the column '%s'", name);
    g_autofree char *text = json_cell(value);
    rows_set(rows, column, rows->count, text);
    return true;
}

static bool add_member(const struct builder *builder, const char *outer, const char *key,
                       json_t *value, GError **error);

static bool add_members(const struct builder *builder, const char *outer, json_t *container,
                        GError **error)
{
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach (container, key, value)
        if (!add_member(builder, outer, key, value, error))
            return false;
    json_array_foreach (container, index, value) {
        g_autofree char *number = g_strdup_printf("%zu", index);
        if (!add_member(builder, outer, number, value, error))
            return false;
    }
    return true;
}

/* Nested names are joined by '_', so that expressions can use them bare. */
static bool add_member(const struct builder *builder, const char *outer, const char *key,
                       json_t *value, GError **error)
{
    g_autofree char *name = outer ? g_strconcat(outer, "_", key, NULL) : g_strdup(key);
    if (!check_column_name_length(name, error))
        return false;
    if (json_is_object(value) || json_is_array(value))
        return add_members(builder, name, value, error);
    return add_cell(builder, name, value, error);
}

static bool add_rows(const struct builder *builder, json_t *value, GError **error)
{
    if (json_is_object(value)) {
        const bool added = add_members(builder, NULL, value, error);
        builder->rows->count += json_object_size(value) > 0;
        return added && rows_fit(builder->rows, error);
    }
    size_t index;
    json_t *item;
    json_array_foreach (value, index, item)
        if (!add_rows(builder, item, error))
            return false;
    return json_is_array(value) || input_fail(error, "an array holds something other than objects");
}

bool read_json(const char *text, struct rows *rows, GError **error)
{
    g_autoptr(GHashTable) columns = g_hash_table_new(g_str_hash, g_str_equal);
    struct json_finder finder = json_finder_of(text);
    GError *fault = NULL;
    for (json_t *value; !fault && (value = json_find_next(&finder, &fault)); json_decref(value))
        if (!add_rows(&(struct builder){rows, columns}, value, &fault))
            g_prefix_error(&fault, "line %u: ", finder.value_line);
    if (fault) {
        g_propagate_error(error, fault);
        return false;
    }
    return rows->count || input_fail(error, "no line starts a JSON object that has members");
}
