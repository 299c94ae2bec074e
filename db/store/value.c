#include "db/store/value.h"

#include "db/store/spelling.h"
#include "templates/diagnostic.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static size_t count_digits(const char *text)
{
    size_t count = 0;
    while (g_ascii_isdigit(text[count]))
        count++;
    return count;
}

static const char *skip_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

bool value_is_number(const char *text)
{
    text = skip_sign(text);
    size_t digits = count_digits(text);
    text += digits;
    if (*text == '.') {
        const size_t fraction = count_digits(++text);
        digits += fraction;
        text += fraction;
    }
    if (digits && (*text == 'e' || *text == 'E')) {
        text = skip_sign(text + 1);
        digits = count_digits(text);
        text += digits;
    }
    return digits && !*text;
}

bool value_to_integer(const char *text, int64_t *integer)
{
    const char *digits = skip_sign(text);
    if (!*digits || digits[count_digits(digits)])
        return false;
    errno = 0;
    *integer = g_ascii_strtoll(text, NULL, 10);
    return errno == 0;
}

char *value_from_double(double number)
{
    return g_strdup(spell_exactly(number, &(struct spelling){0}));
}

bool value_to_flag(const char *text, bool *flag)
{
    static const char *const yes[] = {"true", "yes", "on", "1", NULL};
    static const char *const no[] = {"false", "no", "off", "0", NULL};
    g_autofree char *lower = g_ascii_strdown(text, -1);
    *flag = g_strv_contains(yes, lower);
    return *flag || g_strv_contains(no, lower);
}

bool value_to_percent(const char *text, double *percent)
{
    g_autofree char *digits = g_strchomp(g_strndup(text, strcspn(text, "%")));
    *percent = g_ascii_strtod(digits, NULL);
    return g_strcmp0(strchr(text, '%'), "%") == 0 && value_is_number(digits) && isfinite(*percent);
}

bool value_to_bytes(const char *text, double *bytes)
{
    static const char prefixes[] = "kmgtp";
    const size_t length = strspn(text, "0123456789.");
    g_autofree char *amount = g_strndup(text, length);
    if (!value_is_number(amount))
        return false;
    *bytes = g_ascii_strtod(amount, NULL);
    g_autofree char *unit = g_strstrip(g_ascii_strdown(text + length, -1));
    if (!*unit || g_str_equal(unit, "b"))
        return true;
    const char *prefix = strchr(prefixes, *unit);
    const bool decimal = g_str_equal(unit + 1, "b");
    if (!prefix || !(decimal || !unit[1] || g_str_equal(unit + 1, "ib")))
        return false;
    *bytes *= pow(decimal ? 1000 : 1024, (double)(prefix - prefixes + 1));
    return true;
}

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

char *json_text(const json_t *json)
{
    return json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY);
}

const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

int64_t json_integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

void json_put_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_string(text));
}

void json_put_integer(json_t *object, const char *key, int64_t integer)
{
    if (integer)
        json_object_set_new(object, key, json_integer(integer));
}

void json_list_keys(json_t *object, GPtrArray *names)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        g_ptr_array_add(names, (char *)json_object_iter_key(at));
}
