/*
 * A brief reading of a database where it lies, with no lock and no right to write. Each page is
 * checked before SQLite sees it, so statements either answer from one committed state or fail.
 */
#ifndef DB_STORE_GLANCE_H
#define DB_STORE_GLANCE_H

#include <sqlite3.h>
#include <stdbool.h>

struct glance;

struct glance *glance_new(const char *path);
/* After its connection is closed. */
void glance_free(struct glance *glance);

/* Read-only, and the caller's to close, even if it failed to open. */
sqlite3 *glance_connect(struct glance *glance);

/* Whether it refused a page: after a commit, or since it had read too many to be brief. */
bool glance_has_ended(const struct glance *glance);
/* Whether a writer has come in between, so that another glance may do better. */
bool glance_is_overtaken(const struct glance *glance);

#endif
