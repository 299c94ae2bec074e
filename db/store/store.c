#include "db/store/inside.h"

#include "db/store/redo_lines.h"
#include "templates/diagnostic.h"

/* Only a user's own client, or a colleague's reading of a large store, can be in the way. */
enum { BUSY_MICROSECONDS = 5 * G_USEC_PER_SEC, BUSY_PAUSE_MICROSECONDS = 10000 };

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

GQuark store_error_quark(void)
{
    return g_quark_from_static_string("campaign-store-error");
}

static bool may_write(const struct store *store, GError **error)
{
    return !store->guard || store->guard->fence->holds(store->guard->fence, error);
}

static void keep_error(struct store *store)
{
    if (store->error || !may_write(store, &store->error))
        return;
    const int code = sqlite3_errcode(store->connection) & 0xff;
    if (store->is_blocked || code == SQLITE_BUSY)
        g_set_error(&store->error, STORE_ERROR, SQLITE_BUSY,
                    "%s is locked by another program, such as an SQLite client with a transaction "
                    "open; end that, and nothing is lost",
                    store->path);
    else if (store->guard && (errno = store->guard->cause))
        system_fail(&store->error, "can't write %s", store->path);
    else
        g_set_error(&store->error, STORE_ERROR, code, "%s: %s%s", store->path,
                    sqlite3_errmsg(store->connection),
                    code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? REBUILD_ADVICE : "");
}

/* With SQLite's own time-out, a large transaction would wait anew in each of its statements. */
static int wait_while_busy(void *data, int earlier_calls)
{
    struct store *store = data;
    if (!earlier_calls)
        store->blocked_since = g_get_monotonic_time();
    g_usleep(BUSY_PAUSE_MICROSECONDS);
    store->is_blocked |= g_get_monotonic_time() - store->blocked_since > BUSY_MICROSECONDS;
    return !store->is_blocked;
}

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
    if (!writes && action != SQLITE_READ)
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

static void execute(struct store *store, const char *sql)
{
    if (!store->error && sqlite3_exec(store->connection, sql, NULL, NULL, NULL) != SQLITE_OK)
        keep_error(store);
}

struct store *store_new(const char *path, sqlite3 *connection, struct guard *guard)
{
    struct store *store = g_new(struct store, 1);
    *store = (struct store){.path = g_strdup(path),
                            .connection = connection,
                            .guard = guard,
                            .statements =
                                g_hash_table_new_full(sql_hash, g_str_equal, NULL, free_prepared)};
    if (sqlite3_errcode(connection) != SQLITE_OK) {
        keep_error(store);
        return store;
    }
    sqlite3_busy_handler(connection, wait_while_busy, store);
    sqlite3_set_authorizer(connection, note_effect, store);
    /* Neither a query nor another user's journal may reach a second file. */
    sqlite3_limit(connection, SQLITE_LIMIT_ATTACHED, 0);
    execute(store, "PRAGMA cache_size = -8000");
    return store;
}

void store_free(struct store *store)
{
    g_hash_table_unref(store->statements);
    sqlite3_close(store->connection);
    if (store->redo)
        redo_free(store->redo);
    if (store->guard)
        guard_free(store->guard);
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
    return !store->error && may_write(store, error);
}

void store_run_script(struct store *store, const char *sql)
{
    execute(store, sql);
    if (store->redo && !store->error)
        redo_add(store->redo, &(struct redo_statement){.sql = sql}, &store->error);
}

struct redo_mark store_read_mark(struct store *store)
{
    struct redo_mark mark = {0};
    if (!SQL_NUMBER(store, "PRAGMA user_version"))
        return mark;
    SQL_EACH (row, store, "SELECT campaign, digest, start, finish FROM journal") {
        g_strlcpy(mark.campaign, cursor_text(&row, 0), sizeof mark.campaign);
        g_strlcpy(mark.digest, cursor_text(&row, 1), sizeof mark.digest);
        mark.start = cursor_integer(&row, 2);
        mark.end = cursor_integer(&row, 3);
    }
    return mark;
}

void store_write_mark(struct store *store, const struct redo_mark *mark)
{
    SQL_RUN(store,
            "REPLACE INTO journal (rowid, campaign, digest, start, finish) VALUES (1, ?, ?, ?, ?)",
            mark->campaign, mark->digest, mark->start, mark->end);
}

void store_widen_cache(struct store *store)
{
    execute(store, "PRAGMA cache_size = -40000");
}

void store_begin(struct store *store)
{
    execute(store, "BEGIN IMMEDIATE");
}

/* A commit can fail after it has taken effect. Where that can't be told, the journal decides. */
static void take_back(struct store *store, const struct redo_mark *before)
{
    GError *failure = g_steal_pointer(&store->error);
    store->is_blocked = false;
    sqlite3_exec(store->connection, "ROLLBACK", NULL, NULL, NULL);
    if (store_read_mark(store).end == before->end && !store->error)
        redo_cut(store->redo, before, NULL);
    g_clear_error(&store->error);
    store->error = failure;
}

bool store_commit(struct store *store, GError **error)
{
    if (store->error || !store->redo || !redo_is_open(store->redo)) {
        execute(store, "COMMIT");
        return store_ok(store, error);
    }
    const struct redo_mark before = *redo_mark(store->redo);
    if (redo_seal(store->redo, &store->error)) {
        store_write_mark(store, redo_mark(store->redo));
        execute(store, "COMMIT");
        if (store->error)
            take_back(store, &before);
    }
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
        keep_error(store);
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
            keep_error(store);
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
        keep_error(cursor->store);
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
