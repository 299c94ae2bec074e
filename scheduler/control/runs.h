/* The changes of a run's state that several parts of the controller make. */
#ifndef SCHEDULER_CONTROL_RUNS_H
#define SCHEDULER_CONTROL_RUNS_H

#include "scheduler/control/campaign.h"

/* The id of the recipe with this text, which is stored if it is new. */
int64_t recipe_enter(struct store *store, const char *body);

/* It waits again, with all of its attempts. A result that it had counts as replaced. */
void run_reset(struct store *store, int64_t run);
/* The same, and its pools are no longer held or given up. */
void run_start_afresh(struct store *store, int64_t run);

/* Changes each run whose id the SQL_QUERY() gives, once all are read. Returns how many. */
int64_t runs_change(struct cursor ids, void (*change)(struct store *store, int64_t run));

/* An unfinished run ends as 'cancelled' or 'blocked'. Returns whether it was unfinished. */
bool run_halt(struct store *store, int64_t run, const char *state, const char *cause);

/* The same for all of a pool's waiting runs. */
void pool_halt(struct campaign *campaign, int64_t pool, const char *state, const char *cause);

/* The spec no longer names it. */
void run_drop(struct store *store, int64_t run);

/* Its runs are blocked, since no job of it can run. */
void pool_stop(struct campaign *campaign, int64_t pool, const char *words);

/* An attempt was cut off through no fault of the run, which goes again, though not for ever. */
void attempt_interrupt(struct store *store, int64_t attempt);
#define CUT_OFF_CAUSE "its job ended while it ran"

/* No worker will start anything more of it, so its unfinished runs can go into a new block. */
void block_release(struct store *store, int64_t block);

/* The done runs that a retry includes. */
enum redoing { REDO_NONE, REDO_SPLIT, REDO_ALL };

/* The user's retry and cancel, under the lock. Each counts the runs that it changed. */
bool runs_retry(struct campaign *campaign, const GArray *runs, enum redoing redo, unsigned *count,
                GError **error);
bool runs_cancel(struct campaign *campaign, const GArray *runs, unsigned *count, GError **error);

#endif
