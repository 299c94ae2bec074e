/* Keeping a campaign going: in the background, in front, or for one pass. */
#ifndef CMD_DRIVE_H
#define CMD_DRIVE_H

#include "cmd/cli.h"
#include "scheduler/control/progress.h"

/*
 * With the campaign locked: submits what is due, then goes on as --wait or --once say. The status
 * speaks of the call's selection or, with `all_tags`, of every tag that had work.
 */
enum status drive(struct invocation *call, bool all_tags, GError **error);

/* The life of the background controller. */
bool drive_in_background(struct campaign *campaign, GError **error);

/* Opens the store for reading. With no controller alive, it first makes a pass that submits
 * nothing. */
bool open_up_to_date(struct campaign *campaign, bool must_poll, GError **error);

/* Says a failure's cause and last lines, once for each cause, in the colours that `screen` takes.
 */
void print_setbacks(FILE *file, FILE *screen, const struct campaign *campaign,
                    const struct progress_report *report);

/* Rows that are absent must not pass for a whole campaign. */
bool warn_if_partial(struct store *store, const struct selection *selection, bool names_tag,
                     GError **error);

#endif
