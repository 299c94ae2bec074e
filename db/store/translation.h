/* From an expression as typed to its SQL, in which each use of a name is a parameter. */
#ifndef DB_STORE_TRANSLATION_H
#define DB_STORE_TRANSLATION_H

#include "templates/scoped.h"

#include <glib.h>
#include <stdbool.h>

enum token_kind { TOKEN_EDGE, TOKEN_NAME, TOKEN_WORD, TOKEN_STRING, TOKEN_NUMBER, TOKEN_SYMBOL };

/* What a name's neighbours ask of its value. */
enum usage {
    USAGE_ANY,       /* a number if it reads as one */
    USAGE_NUMBER,    /* text is an error */
    USAGE_SPELLING,  /* always text, so that 1.10 stays 1.10 */
    USAGE_TEXT,      /* ordered against text: a number is an error */
    USAGE_LIKE_NEXT, /* ordered against the next name: both numbers, or both text */
};

struct token {
    enum token_kind kind;
    char *text; /* words are in lower case; names are without their quotes */
    size_t offset;
    enum usage usage;
    const char *opens_guard; /* the function that the operand starting here passes through */
    bool closes_guard;
};

struct translation {
    char *text;
    char *sql;      /* may call as_number() and as_text() */
    GArray *tokens; /* between two of TOKEN_EDGE */
    GArray *names;  /* the indices of the names among the tokens */
};

/* On failure, `fault_at` is the offset of the fault in the text. */
struct translation *translation_new(const char *text, size_t *fault_at, GError **error);
void translation_free(struct translation *translation);
SCOPED_TYPE(translation)

/* Puts SQLite's complaint about the SQL in terms of the text, and returns false. */
bool translation_explain(const struct translation *translation, const char *complaint,
                         size_t *fault_at, GError **error);

/* The name behind a parameter, counted from 0; NULL past the last. */
const struct token *translation_name(const struct translation *translation, unsigned index);

/* Whether a name stands where text is usual, so that its quotes may have been forgotten. */
bool token_may_be_text(const struct token *name);

#endif
