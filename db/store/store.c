/* A store's connection, its first error, and its transactions. */
#include "db/store/inside.h"
#include "templates/diagnostic.h"

#include <errno.h>

/* Only a user's own client, or a colleague's reading of a large store, can be in the way. */
enum { BUSY_MICROSECONDS = 5 * G_USEC_PER_SEC, BUSY_PAUSE_MICROSECONDS = 10000 };

G_DEFINE_QUARK(campaign_store_error, store_error)

static bool may_write(const struct store *store, GError **error)
{
    return !store->guard || store->guard->fence->holds(store->guard->fence, error);
}

void store_keep_error(struct store *store)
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

static void execute(struct store *store, const char *sql)
{
    if (!store->error && sqlite3_exec(store->connection, sql, NULL, NULL, NULL) != SQLITE_OK)
        store_keep_error(store);
}

struct store *store_new(const char *path, sqlite3 *connection, struct guard *guard)
{
    struct store *store = g_new(struct store, 1);
    *store = (struct store){.path = g_strdup(path), .connection = connection, .guard = guard};
    if (sqlite3_errcode(connection) != SQLITE_OK) {
        store_keep_error(store);
        return store;
    }
    sqlite3_busy_handler(connection, wait_while_busy, store);
    statements_set_up(store);
    /* Neither a query nor another user's journal may reach a second file. */
    sqlite3_limit(connection, SQLITE_LIMIT_ATTACHED, 0);
    execute(store, "PRAGMA cache_size = -8000");
    return store;
}

void store_free(struct store *store)
{
    g_clear_pointer(&store->statements, g_hash_table_unref);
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
