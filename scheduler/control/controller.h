/*
 * The controller is one pass, made again and again. It keeps nothing that isn't on disk, so any
 * command on any login node can make the next one.
 */
#ifndef SCHEDULER_CONTROL_CONTROLLER_H
#define SCHEDULER_CONTROL_CONTROLLER_H

#include "scheduler/control/campaign.h"

enum pass_flags {
    PASS_SUBMIT = 1,
    PASS_POLL = 2,    /* even if no poll is due */
    PASS_NO_NEWS = 4, /* the jobs' folders seem to be as the last pass found them */
};

struct pass_result {
    bool has_changed;
    bool has_more; /* another pass should follow at once */
};

/* The campaign must be locked. */
bool controller_pass(struct campaign *campaign, unsigned flags, struct pass_result *result,
                     GError **error);

/* Passes until one has no more to do. */
bool controller_catch_up(struct campaign *campaign, unsigned flags, GError **error);

/* Whether the tag, or with 0 any tag, has unfinished runs or jobs. */
bool controller_has_work(struct store *store, int64_t tag);

/* presence.c: the lease by which a lasting controller shows that it is there. */
struct lease *controller_take_lease(const struct campaign *campaign, GError **error);
bool controller_is_here(const struct campaign *campaign);
/* Why the living controller's last pass failed; NULL if it didn't. */
char *controller_trouble(const struct campaign *campaign);
/* "process N on HOST", or NULL if none is alive. */
char *controller_find(const struct campaign *campaign);

#endif
