#include "scheduler/plan/mentions.h"

#include "templates/diagnostic.h"

static void clear_mention(void *mention)
{
    g_free(((struct mention *)mention)->name);
}

static bool follows_dollar(const char *script, size_t offset)
{
    if (offset > 2 && strchr("#!", script[offset - 1]) && script[offset - 2] == '{')
        offset--;
    if (offset > 1 && script[offset - 1] == '{')
        offset--;
    return offset > 0 && script[offset - 1] == '$';
}

GArray *script_mentions(const char *script)
{
    GArray *mentions = g_array_new(FALSE, FALSE, sizeof(struct mention));
    g_array_set_clear_func(mentions, clear_mention);
    unsigned parentheses = 0; /* open in (( )) */
    unsigned brackets = 0;    /* open in the subscript of ${ } */
    bool in_braces = false;
    for (size_t at = 0; script[at];) {
        const size_t length = name_length(script + at);
        const char c = script[at];
        if (length && (parentheses || brackets || follows_dollar(script, at))) {
            const struct mention mention = {g_strndup(script + at, length), at};
            g_array_append_val(mentions, mention);
        }
        parentheses += c == '(' && (parentheses || script[at + 1] == '(');
        parentheses -= c == ')' && parentheses;
        in_braces = c != '}' && (in_braces || (c == '$' && script[at + 1] == '{'));
        brackets = in_braces ? brackets + (c == '[') - (c == ']' && brackets) : 0;
        at += MAX(length, 1);
    }
    return mentions;
}

void script_pick_named(const char *script, json_t *values, json_t *named)
{
    g_autoptr(GArray) mentions = script_mentions(script);
    for (unsigned i = 0; i < mentions->len; i++) {
        const char *name = g_array_index(mentions, struct mention, i).name;
        json_put_text(named, name, json_text_at(values, name));
    }
}
