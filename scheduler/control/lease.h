/*
 * A lock that holds across login nodes, and where fcntl locks lie: a folder with one file in it,
 * named after the owner, whose time the owner keeps fresh.
 */
#ifndef SCHEDULER_CONTROL_LEASE_H
#define SCHEDULER_CONTROL_LEASE_H

#include <glib.h>
#include <stdbool.h>

struct lease;

/* Waits that long for it; then fails with G_FILE_ERROR_AGAIN, naming the owner. */
struct lease *lease_take(const char *path, int wait_seconds, GError **error);
void lease_release(struct lease *lease);

/* Who holds it, as "process N on HOST"; NULL if nobody alive does. */
char *lease_holder(const char *path);

#endif
