/* Whether more of a metric is better, or less. */
#ifndef DB_STORE_BETTER_H
#define DB_STORE_BETTER_H

enum better { BETTER_UNKNOWN, BETTER_LOWER, BETTER_HIGHER };
/* As in a spec; NULL for BETTER_UNKNOWN. */
extern const char *const better_names[];
/* What a spec may say, NULL-terminated. */
#define BETTER_CHOICES (better_names + BETTER_LOWER)

/* In any case. Any other word, and NULL, give BETTER_UNKNOWN. */
enum better better_named(const char *word);

#endif
