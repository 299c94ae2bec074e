/* Running one statement: it is prepared once, and journalled if it changes anything. */
#include "db/store/inside.h"

enum effect {
    CHANGES_ROWS = 1 << 0,
    CHANGES_SCHEMA = 1 << 1,
    CHANGES_UNJOURNALLED = 1 << 2,
    READS_UNJOURNALLED = 1 << 3,
};

struct prepared {
    sqlite3_stmt *statement;
    unsigned effects;
    bool is_lent; /* to a cursor that is open, whether or not it has begun */
};

/* Without `poll`, an idle controller writes nothing that lasts. */
bool table_is_journalled(const char *name)
{
    return !g_str_equal(name, "poll") && !g_str_equal(name, "journal");
}

static int note_effect(void *data, int action, const char *table, const char *column G_GNUC_UNUSED,
                       const char *database, const char *trigger G_GNUC_UNUSED)
{
    struct store *store = data;
    const bool writes =
        action == SQLITE_INSERT || action == SQLITE_UPDATE || action == SQLITE_DELETE;
    /* SQLite 3.26 names no table for a subquery. */
    if (!writes && (action != SQLITE_READ || !table))
        store->effects |= action == SQLITE_ALTER_TABLE ? CHANGES_SCHEMA : 0;
    else if (g_str_has_prefix(table, "sqlite_"))
        store->effects |= writes && g_strcmp0(database, "main") == 0 ? CHANGES_SCHEMA : 0;
    else if (!table_is_journalled(table) || g_strcmp0(database, "temp") == 0)
        store->effects |= writes ? CHANGES_UNJOURNALLED : READS_UNJOURNALLED;
    else if (writes)
        store->effects |= CHANGES_ROWS;
    return SQLITE_OK;
}

static void free_prepared(void *data)
{
    struct prepared *prepared = data;
    sqlite3_finalize(prepared->statement);
    g_free(prepared);
}

void statements_set_up(struct store *store)
{
    store->statements = g_hash_table_new_full(sql_hash, g_str_equal, NULL, free_prepared);
    sqlite3_set_authorizer(store->connection, note_effect, store);
}

static int bind_value(sqlite3_stmt *statement, int index, const struct sql_value *value,
                      sqlite3_destructor_type lifetime)
{
    switch (value->kind) {
    case SQL_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQL_REAL:
        return sqlite3_bind_double(statement, index, value->real);
    case SQL_CELL:
        return sqlite3_bind_blob64(statement, index, value->text, strlen(value->text), lifetime);
    default:
        return sqlite3_bind_text(statement, index, value->text, -1, lifetime);
    }
}

/* One that is in use already is prepared a second time, and not kept. */
static struct prepared prepare(struct store *store, const char *sql, struct prepared **lent)
{
    struct prepared *cached = g_hash_table_lookup(store->statements, sql);
    if (cached && !cached->is_lent) {
        cached->is_lent = true;
        *lent = cached;
        return *cached;
    }
    struct prepared prepared = {.is_lent = true};
    store->effects = 0;
    if (sqlite3_prepare_v2(store->connection, sql, -1, &prepared.statement, NULL) != SQLITE_OK)
        store_keep_error(store);
    prepared.effects = store->effects;
    if (prepared.statement && !cached) {
        struct prepared *kept = *lent = g_new(struct prepared, 1);
        *kept = prepared;
        g_hash_table_insert(store->statements, (char *)sqlite3_sql(prepared.statement), kept);
    }
    return prepared;
}

static void write_rows(struct cursor *cursor, unsigned effects, const char *sql,
                       const struct sql_value *values)
{
    struct store *store = cursor->store;
    const bool is_journalled = store->redo && effects & (CHANGES_ROWS | CHANGES_SCHEMA);
    if (is_journalled && effects & (CHANGES_UNJOURNALLED | READS_UNJOURNALLED) && !store->error)
        g_set_error(&store->error, STORE_ERROR, SQLITE_MISUSE,
                    "a rebuild could not repeat this statement: %s", sql);
    const bool is_alone = is_journalled && sqlite3_get_autocommit(store->connection);
    if (is_alone)
        store_begin(store);
    const unsigned before = (unsigned)sqlite3_total_changes(store->connection);
    cursor_next(cursor);
    sqlite3_reset(cursor->statement);
    sqlite3_clear_bindings(cursor->statement);
    cursor_close(cursor);
    if (!store->error && !(effects & CHANGES_SCHEMA)) {
        cursor->changes = (unsigned)sqlite3_total_changes(store->connection) - before;
        cursor->own_changes = sqlite3_changes(store->connection);
        cursor->inserted_id = sqlite3_last_insert_rowid(store->connection);
    }
    if (is_journalled && !store->error && (cursor->changes || effects & CHANGES_SCHEMA))
        redo_add(store->redo, &(struct redo_statement){sql, values, cursor->changes},
                 &store->error);
    if (is_alone)
        store_commit(store, NULL);
}

struct cursor store_query(struct store *store, const char *sql, const struct sql_value *values)
{
    struct cursor cursor = {.store = store};
    if (store->error)
        return cursor;
    const struct prepared prepared = prepare(store, sql, &cursor.cached);
    cursor.statement = prepared.statement;
    const bool writes = prepared.effects & (CHANGES_ROWS | CHANGES_SCHEMA | CHANGES_UNJOURNALLED)
                        && !sqlite3_stmt_readonly(cursor.statement);
    /* One that writes is over before this returns, so its values need no copies. */
    for (int i = 0; cursor.statement && values[i].kind != SQL_END; i++)
        if (bind_value(cursor.statement, i + 1, &values[i],
                       writes ? SQLITE_STATIC : SQLITE_TRANSIENT)
            != SQLITE_OK)
            store_keep_error(store);
    if (writes)
        write_rows(&cursor, prepared.effects, sql, values);
    return cursor;
}

struct cursor store_query_listed(struct store *store, const struct sql_value *sql_and_values)
{
    return store_query(store, sql_and_values[0].text, sql_and_values + 1);
}

bool cursor_next(struct cursor *cursor)
{
    if (cursor->store->error || !cursor->statement)
        return false;
    const int status = sqlite3_step(cursor->statement);
    if ((status != SQLITE_ROW && status != SQLITE_DONE) || cursor->store->is_blocked)
        store_keep_error(cursor->store);
    return status == SQLITE_ROW;
}

void cursor_close(struct cursor *cursor)
{
    if (cursor->cached) {
        sqlite3_reset(cursor->statement);
        cursor->cached->is_lent = false;
    } else {
        sqlite3_finalize(cursor->statement);
    }
    cursor->cached = NULL;
    cursor->statement = NULL;
}
