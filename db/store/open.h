/*
 * Opening a store. It is first given the transactions of its journal that it lacks, and migrated if
 * it is old or empty.
 */
#ifndef DB_STORE_OPEN_H
#define DB_STORE_OPEN_H

#include "db/store/redo.h"

struct store_files {
    const char *database;
    const char *journal;
    bool may_be_empty;
};

/* For the one writer. */
struct store *store_open(const struct store_files *files, struct fence *fence, GError **error);

/*
 * For reading: takes over what snapshot_take() or glance_connect() gave. While a writer is alive,
 * it may yet take the journal's last transaction back.
 */
struct store *store_open_copy(const struct store_files *files, sqlite3 *copy, bool has_writer,
                              GError **error);

/* Fills an empty database from the journal, which stays as it is. */
struct store *store_rebuild(const struct store_files *files, struct fence *fence, GError **error);

/* Opens the database as it is, whatever its journal says. */
struct store *store_open_alone(const struct store_files *files, struct fence *fence,
                               GError **error);
/* Has SQLite read all of it. */
bool store_is_sound(struct store *store, GError **error);

/* Whether it is whole up to that length. */
bool store_journal_is_sound(const char *journal, int64_t length, GError **error);

enum redo_match store_match(struct store *store, const char *journal);
/* How many bytes of its journal it reflects. */
int64_t store_journal_length(struct store *store);

/* Writes a new journal, of one transaction, that gives the store's content. */
bool store_write_journal(struct store *store, const char *journal, GError **error);

#endif
