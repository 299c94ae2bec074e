/* From the bytes of a file or an output to text that is safe to keep and to show. */
#ifndef DB_STORE_TEXT_H
#define DB_STORE_TEXT_H

#include <glib.h>

/*
 * Valid UTF-8 with LF line ends and no byte-order mark, also from UTF-16 that has its mark. A byte
 * that is no text becomes '?'.
 */
char *text_from_bytes(const char *bytes, size_t length);
/* The same in place of the bytes, whose reference it takes over. */
char *text_take_bytes(GBytes *bytes);

/* The same for a file that a user wrote. Refuses a binary one. */
char *text_from_saved(GBytes *bytes, const char *path, GError **error);

/* Turns each character that would steer a terminal into '?'. Returns `text`. */
char *text_disarm(char *text);

#endif
