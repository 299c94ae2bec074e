/* What the commands that only look do first and last. */
#ifndef CMD_VIEWING_H
#define CMD_VIEWING_H

#include "db/store/selection.h"
#include "scheduler/control/campaign.h"

/* Opens the store to read. With no controller alive, it first makes a pass that submits nothing. */
bool open_up_to_date(struct campaign *campaign, bool must_poll, GError **error);

/* Rows that are absent must not pass for a whole campaign. */
bool warn_if_partial(struct store *store, const struct selection *selection, bool names_tag,
                     GError **error);

#endif
