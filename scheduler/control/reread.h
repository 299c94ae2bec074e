/* Reading stored output again, after `parse`, `metrics`, `derive` or `check` has changed. */
#ifndef SCHEDULER_CONTROL_REREAD_H
#define SCHEDULER_CONTROL_REREAD_H

#include "db/readers/reader.h"
#include "scheduler/control/campaign.h"

struct rereading {
    int64_t runs;
    int64_t readable;
    int64_t restarted;
    int64_t no_longer_failed;
    int64_t spoilt; /* were done, and can't be read now */
    char *cause;    /* of the first of those */
};

/* The run is done or failed, as that attempt's output was found to be. */
void run_take_finding(struct store *store, int64_t run, int64_t attempt,
                      const struct finding *finding);

/* By the stored reading, in the caller's transaction. Spoilt runs fail; with `reruns`, they wait.
 */
bool reread_sweep(struct campaign *campaign, int64_t sweep, bool reruns,
                  struct rereading *rereading, GError **error);

#endif
