#include "db/store/row_writer.h"

#include "db/store/results.h"

/* SQLite took no more values for a statement until 3.32, and a journal may be replayed by any. */
enum { MOST_VALUES = 999, MOST_ROWS_AT_ONCE = 25 };

struct row_writer {
    struct store *store;
    int64_t sweep;
    GString *shape; /* of the rows that the statements are for */
    char *insert_one;
    char *insert_many;
    unsigned many;
};

struct row_writer *row_writer_new(struct store *store, int64_t sweep)
{
    struct row_writer *writer = g_new(struct row_writer, 1);
    *writer = (struct row_writer){.store = store, .sweep = sweep, .shape = g_string_new(NULL)};
    return writer;
}

void row_writer_free(struct row_writer *writer)
{
    g_string_free(writer->shape, TRUE);
    g_free(writer->insert_one);
    g_free(writer->insert_many);
    g_free(writer);
}

static void add_to_shape(GString *shape, char kind, const char *name)
{
    g_string_append_len(g_string_append_c(shape, kind), name, (gssize)strlen(name) + 1);
}

/* All that results_make_room() goes by. */
static GString *shape_of(json_t *parameters, const struct rows *rows)
{
    GString *shape = g_string_append_c(g_string_sized_new(100), ':');
    const char *name;
    json_t *unused;
    json_object_foreach (parameters, name, unused)
        add_to_shape(shape, 'p', name);
    for (unsigned i = 0; i < rows->columns->len; i++) {
        const struct column *column = rows->columns->pdata[i];
        add_to_shape(shape, column->is_key ? 'k' : 'r', column->name);
    }
    return shape;
}

/* The rows share the first values: the attempt, the first row's number, and the parameters. */
static char *insert_statement(const char *target, size_t shared, unsigned width, unsigned count)
{
    /* An error ends the transaction anyway, so SQLite need not keep a way to undo the statement. */
    GString *sql = g_string_append(g_string_new("INSERT OR FAIL INTO "), target);
    for (unsigned row = 0; row < count; row++) {
        g_string_append_printf(sql, "%s (?1, ?2 + %u", row ? "," : " VALUES", row);
        for (size_t i = 3; i <= shared; i++)
            g_string_append_printf(sql, ", ?%zu", i);
        for (unsigned i = 0; i < width; i++)
            g_string_append(sql, ", ?");
        g_string_append_c(sql, ')');
    }
    return g_string_free(sql, FALSE);
}

static bool adapt(struct row_writer *writer, json_t *parameters, size_t shared,
                  const struct rows *rows)
{
    g_autoptr(GString) shape = shape_of(parameters, rows);
    if (g_string_equal(shape, writer->shape))
        return true;
    g_autofree char *target = results_make_room(writer->store, writer->sweep, parameters, rows);
    if (!target)
        return false;
    const unsigned width = rows->columns->len;
    g_string_append_len(g_string_truncate(writer->shape, 0), shape->str, (gssize)shape->len);
    writer->many = (unsigned)CLAMP(MOST_VALUES / (shared + width), 1, MOST_ROWS_AT_ONCE);
    g_free(writer->insert_one);
    writer->insert_one = insert_statement(target, shared, width, 1);
    g_free(writer->insert_many);
    writer->insert_many = insert_statement(target, shared, width, writer->many);
    return true;
}

bool row_writer_insert(struct row_writer *writer, int64_t attempt, json_t *parameters,
                       const struct rows *rows)
{
    const size_t shared = 2 + json_object_size(parameters);
    if (!adapt(writer, parameters, shared, rows))
        return false;
    const size_t width = rows->columns->len;
    g_autofree struct sql_value *values =
        g_new(struct sql_value, shared + width * MIN(rows->count, writer->many) + 1);
    values[0] = sql_integer(attempt);
    size_t next = 2;
    const char *name;
    json_t *value;
    json_object_foreach (parameters, name, value)
        values[next++] = sql_cell(json_string_value(value));
    for (unsigned row = 0; row < rows->count;) {
        const bool are_many = rows->count - row >= writer->many;
        values[1] = sql_integer(row);
        next = shared;
        for (const unsigned end = row + (are_many ? writer->many : 1); row < end; row++)
            for (size_t i = 0; i < width; i++)
                values[next++] = sql_cell(column_cell(rows->columns->pdata[i], row));
        values[next].kind = SQL_END;
        cursor_count_changes(store_query(
            writer->store, are_many ? writer->insert_many : writer->insert_one, values));
    }
    return true;
}
