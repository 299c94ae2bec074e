/* What a lasting controller does from pass to pass, in the background or under --wait. */
#ifndef CMD_STINT_H
#define CMD_STINT_H

#include "scheduler/control/lookout.h"

/* Starts as {0}. */
struct stint {
    struct lease *presence; /* NULL while another has it */
    char *trouble;          /* why the last pass failed */
    int64_t trouble_since;
};

void stint_end(struct stint *stint);

/* Takes the controller's lease if it lacks or has lost it. False if another controller has it. */
bool stint_keep_presence(struct stint *stint, const struct campaign *campaign);

/* Tells of each new fault, and with NULL of their end, here and through `status`. */
void stint_note_fault(struct stint *stint, const GError *fault);
bool stint_has_lost_patience(const struct stint *stint);

/* A full disk, or a lock that another has. */
bool fault_may_pass(const GError *fault);

/* Leaves the campaign locked, if it could be. */
bool lock_and_pass(struct campaign *campaign, struct lookout *lookout, unsigned flags,
                   GError **error);

#endif
