#include "cmd/typed.h"

#include <string.h>

/* As the 2 of 2>FILE. */
static bool names_descriptor(const char *word)
{
    return !word[strspn(word, "0123456789&")];
}

GPtrArray *typed_words(const char *text, struct typed_end *end)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) word = g_string_new(NULL);
    bool has_word = false, is_redirection = false;
    char quote = '\0';
    for (; *text; text++) {
        const bool is_arrow = !quote && strchr("<>", *text);
        const bool is_gap = is_arrow || (!quote && g_ascii_isspace(*text));
        if (is_gap && has_word) {
            if (!is_redirection && !(is_arrow && names_descriptor(word->str)))
                g_ptr_array_add(words, g_strdup(word->str));
            g_string_truncate(word, 0);
            is_redirection = false;
        }
        is_redirection |= is_arrow;
        has_word = !is_gap;
        if (*text == '\\' && (!quote || (quote == '"' && strchr("\\\"$`", text[1])))) {
            if (text[1] && *++text != '\n')
                g_string_append_c(word, *text);
        } else if (quote ? *text == quote : *text == '\'' || *text == '"') {
            quote = (char)(quote ? '\0' : *text);
        } else if (!is_gap) {
            g_string_append_c(word, *text);
        }
    }
    g_ptr_array_add(words, g_strdup(is_redirection ? "" : word->str));
    if (end)
        *end = (struct typed_end){.is_in_quotes = quote, .is_in_redirection = is_redirection};
    return words;
}

char *typed_spelling(const char *text, bool is_in_quotes)
{
    /* Readline adds and removes quotes of its own there, which would undo any escape. */
    if (is_in_quotes)
        return strpbrk(text, "'\"\\$`!") ? NULL : g_strdup(text);
    GString *spelling = g_string_new(NULL);
    for (; *text; text++) {
        if (g_ascii_isprint(*text) && !g_ascii_isalnum(*text) && !strchr("%+,-./:=@_", *text))
            g_string_append_c(spelling, '\\');
        g_string_append_c(spelling, *text);
    }
    return g_string_free(spelling, FALSE);
}
