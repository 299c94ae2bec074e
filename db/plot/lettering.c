#include "db/plot/lettering.h"

#include <stdbool.h>
#include <string.h>

/* gnuplot formats a tick's text in a buffer of 50 bytes. */
enum { LONGEST_FORMATTED_TICK = 44 };

#define WORD_JOINER "\u2060"

static char *visible(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *shown = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        if (letter == '\n' || letter == '\t')
            g_string_append(shown, letter == '\n' ? "\\n" : "\\t");
        else
            g_string_append_unichar(shown, g_unichar_isprint(letter) ? letter : '?');
    }
    return g_string_free(shown, FALSE);
}

static unsigned width_at(const char *at)
{
    return g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
}

unsigned lettering_width(const char *text)
{
    g_autofree char *shown = visible(text);
    unsigned width = 0;
    for (const char *at = shown; *at; at = g_utf8_next_char(at))
        width += width_at(at);
    return width;
}

/* Where the longest start of it that fits ends. */
static const char *skip_columns(const char *shown, unsigned columns)
{
    for (; *shown && width_at(shown) <= columns; shown = g_utf8_next_char(shown))
        columns -= width_at(shown);
    return shown;
}

char *lettering_shorten(const char *text, unsigned most)
{
    g_autofree char *shown = visible(text);
    const unsigned width = lettering_width(shown);
    most = MAX(most, 5);
    if (width <= most)
        return g_steal_pointer(&shown);
    const unsigned head = (most - 2) / 2, tail = most - 2 - head;
    return g_strdup_printf("%.*s..%s", (int)(skip_columns(shown, head) - shown), shown,
                           skip_columns(shown, width - tail));
}

void lettering_wrap(const char *text, unsigned width, GPtrArray *lines)
{
    g_autofree char *shown = visible(text);
    for (const char *at = shown; *at;) {
        const char *end = skip_columns(at, MAX(width, 2));
        const char *space = *end ? memrchr(at, ' ', (size_t)(end - at) + 1) : NULL;
        end = space && space > at ? space : end;
        g_ptr_array_add(lines, g_strndup(at, (size_t)(end - at)));
        at = end + (*end == ' ');
    }
}

void lettering_quote(GString *script, const char *bytes)
{
    g_string_append_c(script, '"');
    for (; *bytes; bytes++) {
        /* Backticks and @ are expanded before strings are read. */
        if (strchr("\\`@", *bytes))
            g_string_append_printf(script, "\\%03o", (unsigned)*bytes);
        else if (*bytes == '"')
            g_string_append(script, "\\\"");
        else if (g_ascii_iscntrl(*bytes)) /* versions differ on how many digits may follow \0 */
            g_string_append_printf(script, "\\%03o\".\"", (unsigned)*bytes);
        else
            g_string_append_c(script, *bytes);
    }
    g_string_append_c(script, '"');
}

static GString *prepare(const char *shown, unsigned uses)
{
    GString *text = g_string_new(NULL);
    for (const char *at = shown; *at; at++) {
        /* gnuplot 6 reads `\U+221E` as a character. */
        const bool is_escape = g_str_has_prefix(at, "\\U+");
        /* Its SVG escapes `<` and `&`, but takes `&#x` for an entity, and leaves `]]>`. */
        const bool is_markup =
            g_str_has_prefix(at, "&#x") || (*at == '>' && g_str_has_suffix(text->str, "]]"));
        if (uses & TEXT_IN_SVG && (is_escape || is_markup))
            g_string_append_printf(text, "&#x%x;", (unsigned)*at);
        else if (is_escape)
            g_string_append(text, "\\" WORD_JOINER);
        else if (uses & TEXT_OF_TICK && *at == '%')
            g_string_append(text, "%%");
        else
            g_string_append_c(text, *at);
    }
    return text;
}

void lettering_quote_drawn(GString *script, const char *text, unsigned uses)
{
    for (unsigned width = lettering_width(text);; width--) {
        g_autofree char *shown = lettering_shorten(text, width);
        g_autoptr(GString) prepared = prepare(shown, uses);
        if (!(uses & TEXT_OF_TICK) || !strchr(shown, '%')
            || prepared->len <= LONGEST_FORMATTED_TICK) {
            lettering_quote(script, prepared->str);
            return;
        }
    }
}
