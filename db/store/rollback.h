/*
 * SQLite's rollback file, which has the pages as they were before the open transaction, and what it
 * tells a reader that holds no lock. The layouts are from SQLite's description of its file format.
 */
#ifndef DB_STORE_ROLLBACK_H
#define DB_STORE_ROLLBACK_H

#include "templates/scoped.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* It lies beside the database, under that one's name and this. */
#define ROLLBACK_ENDING "-journal"

/* One committed state of a database that another process, on any host, may be writing. */
struct version {
    char *path;
    char *rollback;
    char *folder;
    int64_t size;
    bool is_in_transaction; /* so the rollback file undoes whatever of that is read */

    struct stat status;
    uint32_t counter;
    uint32_t nonce;
    GHashTable *records; /* a page's number -> that of its record, from 1 */
    GArray *offsets;     /* of each record's page in the rollback file */
    int64_t segment;     /* the last one that was indexed */
    uint32_t indexed;    /* of its records */
};

/* The latest. */
struct version *version_new(const char *path);
void version_free(struct version *version);
SCOPED_TYPE(version)

/* Whether all that was read from the two files since version_new() belongs to it. */
bool version_holds(const struct version *version);

/* The same, after undoing the open transaction in bytes just read from one page. */
bool version_restore(struct version *version, void *bytes, size_t length, int64_t offset);

#endif
