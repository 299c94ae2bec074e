/* Values are text, kept exactly as typed or printed. This is how they read as numbers and flags. */
#ifndef DB_STORE_VALUE_H
#define DB_STORE_VALUE_H

#include "db/store/json.h"
#include "db/store/text.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether it is a decimal number: `-3`, `010`, `1.10`, `.5`, `2e-6`; not `0x1f`, `4k` or `nan`. */
bool value_is_number(const char *text);

/* Whether it is digits, with or without a sign, that fit 64 bits. */
bool value_to_integer(const char *text, int64_t *integer);

/* The shortest text that reads back as the same double. A whole number has no `.0`. */
char *value_from_double(double number);

/* Reads true, yes, on and 1, and their opposites, in any case. */
bool value_to_flag(const char *text, bool *flag);

/* Reads `4096`, `4k`, `4KiB` (powers of 1024) or `4kB` (powers of 1000). */
bool value_to_bytes(const char *text, double *bytes);

/* Reads `5%` or `2.5 %`. */
bool value_to_percent(const char *text, double *percent);

#endif
