/* Keeping a campaign going: in the background, in front, or for one pass. */
#ifndef CMD_DRIVE_H
#define CMD_DRIVE_H

#include "cmd/cli.h"

/*
 * With the campaign locked: submits what is due, then goes on as --wait or --once say. The status
 * speaks of the call's selection or, with `all_tags`, of every tag that had work.
 */
enum status drive(struct invocation *call, bool all_tags, GError **error);

#endif
