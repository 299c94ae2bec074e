#include "db/store/text.h"

#include "templates/diagnostic.h"

#include <string.h>
#include <unistd.h>

char *text_from_bytes(const char *bytes, size_t length)
{
    return text_take_bytes(g_bytes_new(bytes, length));
}

/* NULL unless it is UTF-16 that begins with its mark. g_convert() fails in a static program. */
static GString *from_utf16(const char *bytes, size_t length)
{
    const gunichar2 mark = 0xfeff;
    gunichar2 first = 0;
    if (length < sizeof mark || length % sizeof mark)
        return NULL;
    memcpy(&first, bytes, sizeof first);
    if (first != mark && first != GUINT16_SWAP_LE_BE(mark))
        return NULL;
    const size_t count = length / sizeof mark;
    g_autofree gunichar2 *units = memcpy(g_new0(gunichar2, count + 1), bytes, length);
    if (first != mark)
        swab(bytes, units, (ssize_t)length);
    g_autoptr(GString) text = g_string_new(NULL);
    /* Each call stops at a NUL. */
    for (size_t at = 1; at <= count; at++) {
        g_autofree char *piece = g_utf16_to_utf8(units + at, -1, NULL, NULL, NULL);
        if (!piece)
            return NULL;
        while (units[at])
            at++;
        g_string_append_len(text, piece, (gssize)strlen(piece) + (at < count));
    }
    return g_steal_pointer(&text);
}

/* Takes over the reference. UTF-16 is known by its mark; all else stays as it is. */
static char *take_as_utf8(GBytes *bytes, size_t *length)
{
    g_autofree char *data = g_bytes_unref_to_data(bytes, length);
    GString *converted = from_utf16(data, *length);
    if (!converted)
        return g_steal_pointer(&data);
    *length = converted->len;
    return g_string_free(converted, FALSE);
}

char *text_take_bytes(GBytes *bytes)
{
    size_t length;
    char *text = take_as_utf8(bytes, &length);
    text = g_realloc(text, length + 1);
    text[length] = '\0';
    for (const char *at = text; !g_utf8_validate(at, text + length - at, &at);)
        text[at - text] = '?';
    char *to = text;
    for (const char *from = text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3); *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    return text;
}

char *text_from_saved(GBytes *bytes, const char *path, GError **error)
{
    size_t length;
    g_autofree char *data = take_as_utf8(g_bytes_ref(bytes), &length);
    if (!length || !memchr(data, '\0', length))
        return text_from_bytes(data, length);
    input_fail(error, "%s is not text; save it as UTF-8", path);
    return NULL;
}

char *text_disarm(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        /* U+0080 to U+009F are controls too. */
        const bool is_long = from[0] == '\xc2' && (from[1] & 0xe0) == 0x80;
        const bool steers = is_long || (g_ascii_iscntrl(*from) && *from != '\n' && *from != '\t');
        from += is_long;
        *to++ = (char)(steers ? '?' : *from);
    }
    *to = '\0';
    return text;
}
