#include "db/store/text.h"

#include "templates/diagnostic.h"

#include <string.h>

char *text_from_bytes(const char *bytes, size_t length)
{
    return text_take_bytes(g_bytes_new(bytes, length));
}

/* Takes over the reference. UTF-16 is known by its mark; all else stays as it is. */
static char *take_as_utf8(GBytes *bytes, size_t *length)
{
    g_autofree char *data = g_bytes_unref_to_data(bytes, length);
    size_t converted_length;
    char *converted =
        *length >= 2 && (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2))
            ? g_convert(data, (gssize)*length, "UTF-8", "UTF-16", NULL, &converted_length, NULL)
            : NULL;
    if (!converted)
        return g_steal_pointer(&data);
    *length = converted_length;
    return converted;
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
