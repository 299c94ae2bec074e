/* Reading what the commands of any scheduler print. */
#ifndef SCHEDULER_BACKENDS_REPLIES_H
#define SCHEDULER_BACKENDS_REPLIES_H

#include "scheduler/backends/process.h"

#include <stdint.h>

/* Sets "COMMAND failed: WORDS", and returns false. */
bool command_fail(const char *command, const char *words, GError **error);

/* A copy of its stderr, or else of its stdout. */
char *reply_words(const struct reply *reply);

/* Lists of phrases end with NULL. */
bool mentions_any(const char *text, const char *const *phrases);

/* Whether it has lines, and each holds one of the phrases. */
bool each_line_mentions(const char *text, const char *const *phrases);

/* The id that the lines give, by a reader that makes NULL of other lines. NULL unless just one. */
char *sole_job_id(const char *lines, char *(*read_id)(const char *line));

/* "[[D-]H:]M:S"; 0 for a word such as "infinite". */
int64_t clock_seconds(const char *text);

/*
 * Reads lines that begin with `heading`, each followed by indented lines of a key, `separator` and
 * a value. Gives an array that owns a table for each heading. Other lines are skipped.
 */
GPtrArray *records_read(const char *lines, const char *heading, char separator);

/* The rest of its heading. */
const char *record_name(GHashTable *record);

/* "" for a key that it lacks. */
const char *record_at(GHashTable *record, const char *key);

/* The first of that name, or NULL. */
GHashTable *records_find(const GPtrArray *records, const char *name);

#endif
