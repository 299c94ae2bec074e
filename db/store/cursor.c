/* What is read from a statement's rows. */
#include "db/store/inside.h"

int64_t cursor_integer(const struct cursor *cursor, int column)
{
    return sqlite3_column_int64(cursor->statement, column);
}

double cursor_real(const struct cursor *cursor, int column)
{
    return sqlite3_column_double(cursor->statement, column);
}

const char *cursor_text(const struct cursor *cursor, int column)
{
    return (const char *)sqlite3_column_text(cursor->statement, column);
}

json_t *cursor_json(const struct cursor *cursor, int column)
{
    const char *text = cursor_text(cursor, column);
    return text ? json_loads(text, 0, NULL) : NULL;
}

int64_t cursor_count_changes(struct cursor cursor)
{
    cursor_first_integer(cursor);
    return cursor.store->error ? 0 : cursor.own_changes;
}

int64_t cursor_inserted_id(struct cursor cursor)
{
    return cursor_count_changes(cursor) ? cursor.inserted_id : 0;
}

int64_t cursor_first_integer(struct cursor cursor)
{
    const int64_t first = cursor_next(&cursor) ? cursor_integer(&cursor, 0) : 0;
    cursor_close(&cursor);
    return first;
}

char *cursor_first_text(struct cursor cursor)
{
    char *first = cursor_next(&cursor) ? g_strdup(cursor_text(&cursor, 0)) : NULL;
    cursor_close(&cursor);
    return first;
}

json_t *cursor_first_json(struct cursor cursor)
{
    json_t *first = cursor_next(&cursor) ? cursor_json(&cursor, 0) : NULL;
    cursor_close(&cursor);
    return first;
}

GArray *cursor_all_integers(struct cursor cursor)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(int64_t));
    while (cursor_next(&cursor)) {
        const int64_t integer = cursor_integer(&cursor, 0);
        g_array_append_val(all, integer);
    }
    cursor_close(&cursor);
    return all;
}

char **cursor_all_texts(struct cursor cursor)
{
    GPtrArray *all = g_ptr_array_new();
    while (cursor_next(&cursor))
        if (cursor_text(&cursor, 0))
            g_ptr_array_add(all, g_strdup(cursor_text(&cursor, 0)));
    cursor_close(&cursor);
    g_ptr_array_add(all, NULL);
    return (char **)g_ptr_array_free(all, FALSE);
}
