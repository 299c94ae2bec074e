/* A campaign's state folder: its paths, its lock and its store. */
#ifndef SCHEDULER_CONTROL_CAMPAIGN_H
#define SCHEDULER_CONTROL_CAMPAIGN_H

#include "db/store/durable.h"
#include "db/store/open.h"
#include "scheduler/control/lease.h"

#define STORE_FILE "results.db"
#define STORE_JOURNAL_FILE "store.journal"

struct campaign {
    char *folder;        /* absolute */
    char *worker;        /* the installed one; jobs run a copy */
    struct store *store; /* NULL unless it is locked, or open for reading */
    struct lease *lock;
    struct glance *glance; /* NULL unless the store is read in place */
    int glances_left;
};

/* Touches nothing on disk. */
struct campaign *campaign_new(const char *folder, const char *worker);
void campaign_free(struct campaign *campaign);

char *campaign_path(const struct campaign *campaign, const char *format, ...) G_GNUC_PRINTF(2, 3);
char *campaign_pool_folder(const struct campaign *campaign, int64_t pool);
char *campaign_submission_folder(const struct campaign *campaign, int64_t submission);

bool campaign_exists(const struct campaign *campaign);
/* A scheduler is asked for the caller's jobs, so another user would find them all lost. */
bool campaign_is_own(const struct campaign *campaign);
bool campaign_create(struct campaign *campaign, GError **error);

/* The store is open only under the lock, so that each login node reads fresh pages. */
bool campaign_lock(struct campaign *campaign, GError **error);
/* The lock without the store. */
bool campaign_lock_folder(struct campaign *campaign, GError **error);
/* "process N on HOST", or NULL. */
char *campaign_lock_holder(const struct campaign *campaign);
/* Opens a private copy of the store, which holds nobody up and no longer changes. */
bool campaign_open_for_reading(struct campaign *campaign, GError **error);
/*
 * From now on that reads in place instead, which is for a reader that needs few pages and has said
 * nothing before it has them all. Its statements can then fail through no fault of the store.
 */
void campaign_prefer_glances(struct campaign *campaign);
/* Whether they have, so that it must open the store again and start over. In the end it gets a
 * copy. */
bool campaign_must_read_again(struct campaign *campaign);
/* Undoes any locking or opening, and drops what was not committed. */
void campaign_close(struct campaign *campaign);

double wall_clock(void);

#endif
