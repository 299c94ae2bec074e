/* Numbers as printf() spells them, but several times as quickly, and without allocating. */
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

#endif
