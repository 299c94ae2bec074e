/* The runs that a user waits for: their bar, their news, and the last word on them. */
#ifndef CMD_WATCH_H
#define CMD_WATCH_H

#include "cmd/cli.h"

struct watch;

/* Of the call's selection, or of every tag that has work. Cron mails all that is printed. */
struct watch *watch_new(struct invocation *call, bool all_tags, bool is_from_cron);
void watch_free(struct watch *watch);
SCOPED_TYPE(watch)

/* After a pass, with the store open. */
bool watch_look(struct watch *watch, GError **error);
/* As of the last look. */
bool watch_has_work(const struct watch *watch);
void watch_clear_bar(struct watch *watch);

/* Says how the runs stand, and gives the exit status for that. */
enum status watch_conclude(struct watch *watch, bool was_interrupted, GError **error);

#endif
