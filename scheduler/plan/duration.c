#include "scheduler/plan/duration.h"

#include "db/store/value.h"
#include "templates/diagnostic.h"

#include <math.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, LONGEST_DAYS = 3650 };

static const struct {
    int seconds;
    const char *names[6];
} units[] = {
    {DAY, {"d", "day", "days"}},
    {HOUR, {"h", "hr", "hrs", "hour", "hours"}},
    {MINUTE, {"m", "min", "mins", "minute", "minutes"}},
    {1, {"s", "sec", "secs", "second", "seconds"}},
};

/* Both readers give -1 for text of another form. */
static double read_with_units(const char *text)
{
    double total = 0;
    while (*(text += strspn(text, " "))) {
        g_autofree char *amount = g_strndup(text, strspn(text, "0123456789."));
        text += strlen(amount);
        text += strspn(text, " ");
        g_autofree char *unit = g_strndup(text, strspn(text, G_CSET_a_2_z));
        text += strlen(unit);
        size_t i = 0;
        while (i < G_N_ELEMENTS(units) && !g_strv_contains(units[i].names, unit))
            i++;
        if (i == G_N_ELEMENTS(units) || !value_is_number(amount))
            return -1;
        total += g_ascii_strtod(amount, NULL) * units[i].seconds;
    }
    return total;
}

/* H:M:S, or D-H with minutes and seconds if wanted. */
static double read_as_clock(const char *text)
{
    const size_t leading = strspn(text, G_CSET_DIGITS);
    const bool has_days = text[leading] == '-';
    g_auto(GStrv) parts = g_strsplit_set(text, "-:", 5);
    const unsigned count = g_strv_length(parts);
    if (has_days ? count > 4 || strchr(text + leading + 1, '-') : count != 3 || strchr(text, '-'))
        return -1;
    double total = 0;
    for (unsigned i = 0; i < count; i++) {
        int64_t number;
        if (!value_to_integer(parts[i], &number))
            return -1;
        total += (double)number * units[i + !has_days].seconds;
    }
    return total;
}

bool duration_parse(const char *text, int64_t *seconds, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    const double total = MAX(read_with_units(lower), read_as_clock(lower));
    if (total < 0 && !text[strspn(text, "0123456789:.")])
        return input_fail(error,
                          "the time '%s' is ambiguous; give units (90s, 20m, 1h30m) or "
                          "HH:MM:SS",
                          text);
    if (total < 0)
        return input_fail(error, "'%s' is not a time; write 90s, 20m, 1h30m or 1-00:00:00", text);
    if (total == 0 || total > (double)LONGEST_DAYS * DAY)
        return input_fail(error, "the time '%s' must be from 1s to %dd", text, LONGEST_DAYS);
    /* In binary, 1.1 hours is a hair over 3960 seconds. */
    *seconds = (int64_t)ceil(total * (1 - 1e-12));
    return true;
}

char *duration_text(int64_t seconds)
{
    GString *text = g_string_new(seconds > 0 ? NULL : "0s");
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (seconds >= units[i].seconds)
            g_string_append_printf(text, "%" G_GINT64_FORMAT "%s", seconds / units[i].seconds,
                                   units[i].names[0]);
        seconds %= units[i].seconds;
    }
    return g_string_free(text, FALSE);
}
