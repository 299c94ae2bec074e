#include "db/store/rows.h"

#include "templates/diagnostic.h"

static void column_free(void *data)
{
    struct column *column = data;
    g_ptr_array_unref(column->cells);
    g_free(column);
}

struct rows *rows_new(void)
{
    struct rows *rows = g_new0(struct rows, 1);
    rows->columns = g_ptr_array_new_with_free_func(column_free);
    rows->texts = g_string_chunk_new(4096);
    return rows;
}

void rows_free(struct rows *rows)
{
    g_ptr_array_unref(rows->columns);
    g_string_chunk_free(rows->texts);
    g_free(rows);
}

const char *rows_keep(struct rows *rows, const char *text)
{
    return text ? g_string_chunk_insert(rows->texts, text) : NULL;
}

bool rows_fit(const struct rows *rows, GError **error)
{
    if (rows->has_overlong_cell)
        return input_exceeds(error, "a value is longer than the limit of %d bytes", LONGEST_CELL);
    if (rows->count > MOST_ROWS)
        return input_exceeds(error, "there are more than the limit of %d rows", MOST_ROWS);
    if ((size_t)rows->count * rows->columns->len > MOST_CELLS)
        return input_exceeds(error, "there are more than the limit of %d cells", MOST_CELLS);
    return rows->bytes <= (size_t)MOST_CELL_TEXT_MIB << 20
           || input_exceeds(error, "the cells hold more than the limit of %d MiB",
                            MOST_CELL_TEXT_MIB);
}

bool check_column_name_length(const char *name, GError **error)
{
    return strnlen(name, LONGEST_COLUMN_NAME + 1) <= LONGEST_COLUMN_NAME
           || input_exceeds(error, "a column's name is longer than the limit of %d bytes",
                            LONGEST_COLUMN_NAME);
}

struct column *rows_add_column(struct rows *rows, const char *name, enum role role)
{
    struct column *column = g_new(struct column, 1);
    *column = (struct column){
        .name = rows_keep(rows, name), .role = role, .is_metric = true, .cells = g_ptr_array_new()};
    g_ptr_array_add(rows->columns, column);
    return column;
}

struct column *rows_find_column(const struct rows *rows, const char *name)
{
    for (unsigned i = 0; i < rows->columns->len; i++) {
        struct column *column = rows->columns->pdata[i];
        if (g_str_equal(column->name, name))
            return column;
    }
    return NULL;
}

void describe_column(struct rows *rows, struct column *column, const json_t *description)
{
    if (json_object_get(description, "unit"))
        column->unit = rows_keep(rows, json_text_at(description, "unit"));
    if (json_object_get(description, "better"))
        column->better = better_names[better_named(json_text_at(description, "better"))];
    if (json_object_get(description, "metric"))
        column->is_metric = json_is_true(json_object_get(description, "metric"));
}

static void fill(struct rows *rows, struct column *column, unsigned first, unsigned count,
                 const char *text)
{
    const size_t length = text ? strlen(text) : 0;
    rows->has_overlong_cell |= length > LONGEST_CELL;
    rows->bytes += length * count;
    if (!rows_fit(rows, NULL))
        return;
    const char *kept = text ? g_string_chunk_insert_len(rows->texts, text, (gssize)length) : NULL;
    if (column->cells->len == first && count == 1)
        g_ptr_array_add(column->cells, NULL);
    if (column->cells->len < first + count)
        g_ptr_array_set_size(column->cells, (int)(first + count));
    for (unsigned i = 0; i < count; i++)
        column->cells->pdata[first + i] = (char *)kept;
}

void rows_set(struct rows *rows, struct column *column, unsigned row, const char *text)
{
    fill(rows, column, row, 1, text);
}

void rows_set_all(struct rows *rows, struct column *column, const char *text)
{
    fill(rows, column, 0, rows->count, text);
}

const char *column_cell(const struct column *column, unsigned row)
{
    return row < column->cells->len ? column->cells->pdata[row] : NULL;
}

bool name_is_reserved(const char *name)
{
    return g_str_equal(name, "experiment") || g_str_equal(name, "repeat")
           || g_str_has_prefix(name, "run_");
}

bool fail_overlong_line(unsigned number, GError **error)
{
    return input_exceeds(error, "line %u is longer than the limit of %d bytes", number,
                         LONGEST_CELL);
}
