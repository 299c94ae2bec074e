/* A command line that is still being typed, so that a quote may be open. Nothing is expanded. */
#ifndef CMD_TYPED_H
#define CMD_TYPED_H

#include <glib.h>
#include <stdbool.h>

struct typed_end {
    bool is_in_quotes, is_in_redirection;
};

/*
 * Without their quotes, and without redirections. The last is the one at the end of the text, and
 * may be empty. `end` may be NULL.
 */
GPtrArray *typed_words(const char *text, struct typed_end *end);

/* What to type for the shell to read `text` as it is. NULL if it can't be had in open quotes. */
char *typed_spelling(const char *text, bool is_in_quotes);

#endif
