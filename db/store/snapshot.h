/*
 * A private copy of a database that another process, on any host, may be writing or may have left
 * half written. It needs neither a lock nor the right to write there.
 */
#ifndef DB_STORE_SNAPSHOT_H
#define DB_STORE_SNAPSHOT_H

#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>

/*
 * A connection to the copy, whose file has no name. Fails with G_FILE_ERROR_AGAIN if a commit came
 * in between; `holds_writers` keeps those off meanwhile, where fcntl locks work.
 */
sqlite3 *snapshot_take(const char *path, bool holds_writers, GError **error);

#endif
