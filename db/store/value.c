#include "db/store/value.h"

#include "db/store/spelling.h"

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
