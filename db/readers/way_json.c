/* A format file's `json`: a row for each object at a path, with the values of those around it. */
#include "db/readers/json_finder.h"
#include "db/readers/ways.h"

static void take_row(struct sheet *sheet, json_t *values)
{
    const char *label;
    json_t *value;
    json_object_foreach (values, label, value) {
        g_autofree char *text = json_cell(value);
        sheet_put(sheet, label, text ? text : "");
    }
    sheet_end_row(sheet);
}

/* The value at a path through objects, whose keys may have dots of their own. */
static json_t *value_at(const json_t *object, const char *path)
{
    json_t *value = json_object_get(object, path);
    for (const char *dot = path; !value && json_is_object(object) && (dot = strchr(dot, '.'));
         dot++) {
        g_autofree char *key = g_strndup(path, (size_t)(dot - path));
        value = value_at(json_object_get(object, key), dot + 1);
    }
    return value;
}

static void add_single(json_t *values, const char *label, json_t *value)
{
    if (value && !json_is_object(value) && !json_is_array(value))
        json_object_set(values, label, value);
}

static void add_nested(json_t *values, json_t *object, json_t *columns)
{
    const char *name;
    json_t *column;
    json_object_foreach (columns, name, column) {
        size_t index;
        const char *path;
        json_t *item;
        json_array_foreach (json_object_get(column, "label"), index, item)
            add_single(values, json_string_value(item), value_at(object, json_string_value(item)));
        json_object_foreach (json_object_get(column, "scale"), path, item)
            add_single(values, path, value_at(object, path));
    }
}

static void descend(struct sheet *sheet, json_t *node, char *const *path, json_t *outer_values)
{
    size_t index;
    json_t *member;
    json_array_foreach (node, index, member)
        descend(sheet, member, path, outer_values);
    if (!json_is_object(node) || sheet->error || (*path && !json_object_get(node, *path)))
        return;
    g_autoptr(json_t) values = json_copy(outer_values);
    const char *key;
    json_object_foreach (node, key, member)
        add_single(values, key, member);
    add_nested(values, node, json_object_get(sheet->definition, "columns"));
    if (!sheet_allows_labels(sheet, json_object_size(values)))
        return;
    if (*path)
        descend(sheet, json_object_get(node, *path), path + 1, values);
    else
        take_row(sheet, values);
}

void read_json_path(struct sheet *sheet, json_t *settings, const char *text)
{
    g_autoptr(json_t) no_values = json_object();
    struct json_finder finder = json_finder_of(text);
    for (json_t *value; !sheet->error && (value = json_find_next(&finder, &sheet->error));
         json_decref(value)) {
        sheet->line = finder.value_line;
        size_t index;
        json_t *rows;
        json_array_foreach (json_object_get(settings, "rows"), index, rows) {
            g_auto(GStrv) path = g_strsplit(json_string_value(rows), ".", -1);
            descend(sheet, value, path, no_values);
        }
    }
}
