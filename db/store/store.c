#include "db/store/store.h"

#include "templates/builtin.h"

enum {
    STORE_FORMAT = 1,
    APPLICATION_ID = 0x436d706e, /* "Cmpn" */
    BUSY_MILLISECONDS = 20000,
};

struct store {
    char *path;
    sqlite3 *connection;
    GHashTable *statements; /* by their SQL */
    GError *error;
};

GQuark store_error_quark(void)
{
    return g_quark_from_static_string("campaign-store-error");
}

static void keep_error(struct store *store)
{
    if (store->error)
        return;
    const int code = sqlite3_errcode(store->connection) & 0xff;
    store->error = g_error_new(
        STORE_ERROR, code, "%s: %s%s", store->path, sqlite3_errmsg(store->connection),
        code == SQLITE_BUSY ? "; close the program that has it open, and try again" : "");
}

static void run_script(struct store *store, const char *sql)
{
    if (!store->error && sqlite3_exec(store->connection, sql, NULL, NULL, NULL) != SQLITE_OK)
        keep_error(store);
}

static bool migrate(struct store *store, GError **error)
{
    store_begin(store);
    for (int64_t format = SQL_NUMBER(store, "PRAGMA user_version") + 1; format <= STORE_FORMAT;
         format++) {
        g_autofree char *path = g_strdup_printf("db/store/migrations/%d.sql", (int)format);
        g_autofree char *stamp = g_strdup_printf(
            "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID, (int)format);
        run_script(store, builtin_text(path));
        run_script(store, stamp);
    }
    return store_commit(store, error);
}

static bool check_format(struct store *store, GError **error)
{
    const int64_t format = SQL_NUMBER(store, "PRAGMA user_version");
    const bool is_foreign = SQL_NUMBER(store, "PRAGMA application_id") != APPLICATION_ID
                            && (format || SQL_NUMBER(store, "SELECT count(*) FROM sqlite_master"));
    if (!store_ok(store, error))
        return false;
    if (is_foreign || format < 0)
        g_set_error(error, STORE_ERROR, SQLITE_NOTADB,
                    "%s is not a campaign's store; move it away, or choose another --dir",
                    store->path);
    else if (format > STORE_FORMAT)
        g_set_error(error, STORE_ERROR, SQLITE_NOTADB,
                    "%s has format %d, and this campaign reads up to %d; use a newer campaign",
                    store->path, (int)format, STORE_FORMAT);
    else
        return format == STORE_FORMAT || migrate(store, error);
    return false;
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

struct store *store_open(const char *path, enum store_access access, GError **error)
{
    SCOPED(store) store = g_new0(struct store, 1);
    store->path = g_strdup(path);
    store->statements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, finalize);
    /* Readers ask for writing too: only so can they roll back what a killed writer left. */
    if (sqlite3_open_v2(path, &store->connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)
        != SQLITE_OK)
        keep_error(store);
    sqlite3_busy_timeout(store->connection, BUSY_MILLISECONDS);
    run_script(store, "PRAGMA synchronous = FULL; PRAGMA cache_size = -8000");
    if (!check_format(store, error))
        return NULL;
    if (access == STORE_READ)
        run_script(store, "PRAGMA query_only = 1");
    return g_steal_pointer(&store);
}

void store_free(struct store *store)
{
    g_hash_table_unref(store->statements);
    sqlite3_close(store->connection);
    g_clear_error(&store->error);
    g_free(store->path);
    g_free(store);
}

sqlite3 *store_connection(struct store *store)
{
    return store->connection;
}

bool store_ok(const struct store *store, GError **error)
{
    if (store->error)
        g_propagate_error(error, g_error_copy(store->error));
    return !store->error;
}

void store_begin(struct store *store)
{
    run_script(store, "BEGIN IMMEDIATE");
}

void store_begin_reading(struct store *store)
{
    run_script(store, "BEGIN");
}

bool store_commit(struct store *store, GError **error)
{
    run_script(store, "COMMIT");
    return store_ok(store, error);
}

struct sql_value sql_integer(int64_t integer)
{
    return (struct sql_value){.kind = SQL_INTEGER, .integer = integer};
}

struct sql_value sql_real(double real)
{
    return (struct sql_value){.kind = SQL_REAL, .real = real};
}

struct sql_value sql_text(const char *text)
{
    return (struct sql_value){.kind = SQL_TEXT, .text = text};
}

struct sql_value sql_cell(const char *text)
{
    if (!text || !value_is_number(text))
        return sql_text(text);
    int64_t integer;
    const char first_digit = text[*text == '-'];
    if (value_to_integer(text, &integer) && *text != '+' && (first_digit != '0' || !text[1]))
        return sql_integer(integer);
    return (struct sql_value){.kind = SQL_CELL, .text = text};
}

static int bind_value(sqlite3_stmt *statement, int index, const struct sql_value *value)
{
    switch (value->kind) {
    case SQL_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQL_REAL:
        return sqlite3_bind_double(statement, index, value->real);
    case SQL_CELL:
        return sqlite3_bind_blob64(statement, index, value->text, strlen(value->text),
                                   SQLITE_TRANSIENT);
    default:
        return sqlite3_bind_text(statement, index, value->text, -1, SQLITE_TRANSIENT);
    }
}

struct cursor store_query(struct store *store, const char *sql, const struct sql_value *values)
{
    struct cursor cursor = {.store = store};
    if (store->error)
        return cursor;
    sqlite3_stmt *cached = g_hash_table_lookup(store->statements, sql);
    cursor.is_cached = !cached || !sqlite3_stmt_busy(cached);
    if (cached && cursor.is_cached) {
        cursor.statement = cached;
    } else if (sqlite3_prepare_v2(store->connection, sql, -1, &cursor.statement, NULL)) {
        keep_error(store);
        return cursor;
    } else if (cursor.is_cached) {
        g_hash_table_insert(store->statements, (char *)sqlite3_sql(cursor.statement),
                            cursor.statement);
    }
    for (int i = 0; values[i].kind != SQL_END; i++)
        if (bind_value(cursor.statement, i + 1, &values[i]) != SQLITE_OK)
            keep_error(store);
    return cursor;
}

struct cursor store_query_listed(struct store *store, const struct sql_value *sql_and_values)
{
    return store_query(store, sql_and_values[0].text, sql_and_values + 1);
}

bool cursor_next(struct cursor *cursor)
{
    if (cursor->store->error)
        return false;
    const int status = sqlite3_step(cursor->statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        keep_error(cursor->store);
    return status == SQLITE_ROW;
}

void cursor_close(struct cursor *cursor)
{
    if (cursor->is_cached)
        sqlite3_reset(cursor->statement);
    else
        sqlite3_finalize(cursor->statement);
}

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
    return cursor.store->error ? 0 : sqlite3_changes(cursor.store->connection);
}

int64_t cursor_inserted_id(struct cursor cursor)
{
    return cursor_count_changes(cursor) ? sqlite3_last_insert_rowid(cursor.store->connection) : 0;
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
