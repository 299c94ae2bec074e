/* Numbers and times as text, several times as quickly as by printf(), and without allocating. */
#ifndef DB_STORE_SPELLING_H
#define DB_STORE_SPELLING_H

#include <stdint.h>

struct spelling {
    char text[32];
};

/* Each returns text that lies in `room`. */
const char *spell_integer(int64_t integer, struct spelling *room);
/* As "%.15g". */
const char *spell_rounded(double number, struct spelling *room);
/* As value_from_double(). */
const char *spell_exactly(double number, struct spelling *room);
/* Seconds since 1970, as 2030-01-31T09:30:00Z. NULL outside the years 0 to 9999, as in SQLite. */
const char *spell_time(int64_t seconds, struct spelling *room);

#endif
