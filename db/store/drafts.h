/* Publishing many files as file_publish() does one, with the waits for the disk overlapped. */
#ifndef DB_STORE_DRAFTS_H
#define DB_STORE_DRAFTS_H

#include "templates/scoped.h"

#include <glib.h>
#include <stdbool.h>

struct drafts;

struct drafts *drafts_new(void);
/* Removes those that were not published. */
void drafts_free(struct drafts *drafts);
SCOPED_TYPE(drafts)

/* Its folder is made if need be. Each draft holds a file open until it is published. */
bool drafts_add(struct drafts *drafts, const char *path, const GString *text, GError **error);

/* Each appears whole or not at all, in the order in which they were added. */
bool drafts_publish(struct drafts *drafts, GError **error);

#endif
