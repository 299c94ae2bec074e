#include "db/analysis/aggregates.h"
#include "db/export/export.h"
#include "db/store/functions.h"
#include "templates/diagnostic.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static bool fail_query(struct store *store, GError **error)
{
    sqlite3 *connection = store_connection(store);
    const int code = sqlite3_errcode(connection) & 0xff;
    g_autofree char *words = g_strdup(sqlite3_errmsg(connection));
    if (code != SQLITE_ERROR && code != SQLITE_READONLY) {
        g_set_error(error, STORE_ERROR, code, "query: %s", words);
        return false;
    }
    g_autofree char *views =
        SQL_STRING(store, "SELECT group_concat(CASE WHEN name GLOB '*[^A-Za-z0-9_]*'"
                          " THEN printf('\"%w\"', name) ELSE name END, ', ') FROM sqlite_master"
                          " WHERE type = 'view'");
    return input_fail(error, "query: %s (the views are %s)", words, views);
}

static sqlite3_stmt *prepare_query(struct store *store, const char *sql, GError **error)
{
    sqlite3 *connection = store_connection(store);
    functions_register(connection);
    aggregates_register(connection);
    g_autoptr(sqlite3_stmt) statement = NULL;
    g_autoptr(sqlite3_stmt) second = NULL;
    if (sqlite3_prepare_v2(connection, sql, -1, &statement, &sql) != SQLITE_OK)
        fail_query(store, error);
    else if (sqlite3_prepare_v2(connection, sql, -1, &second, NULL) != SQLITE_OK || second)
        input_fail(error, "query: give one statement at a time");
    else if (!statement || !sqlite3_stmt_readonly(statement) || !sqlite3_column_count(statement))
        input_fail(error, "query: the store is read-only here; give a SELECT");
    else
        return g_steal_pointer(&statement);
    return NULL;
}

bool export_query(struct store *store, const char *sql, struct sink *sink, GError **error)
{
    g_autoptr(sqlite3_stmt) statement = prepare_query(store, sql, error);
    if (!statement)
        return false;
    const int width = sqlite3_column_count(statement);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree struct spelling *rooms = g_new(struct spelling, (size_t)width);
    g_autofree struct cell *cells = g_new0(struct cell, (size_t)width);
    for (int i = 0; i < width; i++)
        g_ptr_array_add(names, g_strdup(sqlite3_column_name(statement, i)));
    sink_begin(sink, names);
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int i = 0; i < width; i++)
            cells[i] = cell_from_statement(statement, i, &rooms[i]);
        sink_row(sink, cells);
    }
    if (status != SQLITE_DONE)
        return fail_query(store, error);
    sink_end(sink);
    return true;
}
