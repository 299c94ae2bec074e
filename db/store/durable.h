/* Files that outlive a crash of the machine. */
#ifndef DB_STORE_DURABLE_H
#define DB_STORE_DURABLE_H

#include "templates/scoped.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* All of them, or it sets errno. */
bool file_write_at(int file, const char *bytes, size_t length, int64_t offset);

/* Makes the name last, by syncing the folder that holds it. */
bool name_sync(const char *path, GError **error);

/* With any folders above it that are missing. */
bool folder_make(const char *path, GError **error);

/* The file appears whole or not at all. Its folder is made if need be. */
bool file_publish(const char *path, const char *bytes, size_t length, GError **error);

/* Many such files, with the waits for the disk overlapped. */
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
