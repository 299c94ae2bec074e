/* What the files behind store.h and open.h share. */
#ifndef DB_STORE_INSIDE_H
#define DB_STORE_INSIDE_H

#include "db/store/redo.h"

struct store {
    char *path;
    sqlite3 *connection;
    struct guard *guard;    /* NULL for a private copy */
    struct redo *redo;      /* NULL while changes are not journalled */
    GHashTable *statements; /* by their SQL; NULL if it failed to open */
    unsigned effects;       /* of the statement that is being prepared */
    int64_t blocked_since;
    bool is_blocked;
    GError *error;
};

/* Takes over the connection, even one that failed to open, and the guard. */
struct store *store_new(const char *path, sqlite3 *connection, struct guard *guard);

/* Notes the failure of SQLite's last call, unless there was an earlier one. */
void store_keep_error(struct store *store);

/* Before the first statement. */
void statements_set_up(struct store *store);

/* Statements without values, journalled if the store has a journal. */
void store_run_script(struct store *store, const char *sql);

/* The last transaction of its journal that the store reflects. */
struct redo_mark store_read_mark(struct store *store);
void store_write_mark(struct store *store, const struct redo_mark *mark);

bool table_is_journalled(const char *name);

#endif
