/*
 * Waiting between passes. A pass costs a lock, the store's opening and many queries, so while
 * nothing happens a lasting controller only peeks at the few files that would show it. All of
 * this is a hint: it can delay a pass, but decides nothing.
 */
#ifndef SCHEDULER_CONTROL_LOOKOUT_H
#define SCHEDULER_CONTROL_LOOKOUT_H

#include "scheduler/control/controller.h"

#include <signal.h>

struct lookout;

struct lookout *lookout_new(void);
void lookout_free(struct lookout *lookout);
SCOPED_TYPE(lookout)

/* After a pass that succeeded, and still under its lock. */
void lookout_post(struct lookout *lookout, const struct campaign *campaign,
                  const struct pass_result *result);

/* Until the next pass should be made, or a signal's handler sets `must_stop`. Gives its flags. */
unsigned lookout_wait(struct lookout *lookout, const volatile sig_atomic_t *must_stop);

#endif
