/* Small helps with text for people. */
#ifndef TEMPLATES_WORDS_H
#define TEMPLATES_WORDS_H

#include <stdbool.h>
#include <stdint.h>

/* "s" unless the count is 1. */
const char *plural(int64_t count);

/* A copy, without its line end. */
char *first_line(const char *text);

/* One or more, and nothing else. */
bool is_digits(const char *text);

/* For sorting a GPtrArray of texts: by their bytes, or with numbers in their order. */
int texts_by_bytes(const void *a, const void *b);
int texts_by_number(const void *a, const void *b);

#endif
