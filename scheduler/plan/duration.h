/* Lengths of time, as specs write them and as messages show them. */
#ifndef SCHEDULER_PLAN_DURATION_H
#define SCHEDULER_PLAN_DURATION_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Reads `90s`, `1h30m`, `2d`, `01:30:00` or `1-00:00:00`, rounded up to seconds. Never 0. */
bool duration_parse(const char *text, int64_t *seconds, GError **error);

/* `1h30m`, which duration_parse() reads back. */
char *duration_text(int64_t seconds);

#endif
