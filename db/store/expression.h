/*
 * The expressions of `let`, `where`, `derive` and `check`: SQLite's, made strict. Division is
 * real, and what SQLite would let pass in silence is an error: an unknown name, text in arithmetic
 * or ordered against a number, and a NULL result.
 */
#ifndef DB_STORE_EXPRESSION_H
#define DB_STORE_EXPRESSION_H

#include "templates/scoped.h"

#include <glib.h>
#include <stdbool.h>

struct expression;

/* What names mean. Embed it as the first member of a struct that holds the values. */
struct scope {
    /* False for an unknown name. A known name without a value gives NULL. */
    bool (*find)(const struct scope *scope, const char *name, const char **value);
    /* Adds the known names, borrowed, for a hint. */
    void (*list)(const struct scope *scope, GPtrArray *names);
};

/* On failure, `fault_at` (which may be NULL) is the offset of the fault in the text. */
struct expression *expression_new(const char *text, size_t *fault_at, GError **error);
void expression_free(struct expression *expression);
SCOPED_TYPE(expression)

/* An empty array that owns the expressions added to it. */
GPtrArray *expression_list_new(void);

const char *expression_text(const struct expression *expression);

/* The names that it uses, in order and with repeats; NULL past the last. */
const char *expression_name(const struct expression *expression, unsigned index);

/* Fails, with `fault_at` as above, unless each name that it uses is in the NULL-ended list. */
bool expression_check_names(const struct expression *expression, const char *const *known,
                            size_t *fault_at, GError **error);

char *expression_value(struct expression *expression, const struct scope *scope, GError **error);
bool expression_test(struct expression *expression, const struct scope *scope, bool *holds,
                     GError **error);

#endif
