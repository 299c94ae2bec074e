/* The controller that outlives the command which started it. */
#ifndef CMD_BACKGROUND_H
#define CMD_BACKGROUND_H

#include "scheduler/control/campaign.h"

/* Its life, as `resume --serve`. */
bool background_serve(struct campaign *campaign, GError **error);

/* Starts one, unless this host has a controller. */
bool background_ensure(const struct campaign *campaign, GError **error);

#endif
