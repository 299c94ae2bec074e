#include "templates/diagnostic.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

enum { LONGEST_COMPARED = 64, MOST_LISTED = 24 };

G_DEFINE_QUARK(campaign_input_error, input_error)

char *place_prefix(struct place place)
{
    if (!place.file)
        return g_strdup("");
    if (!place.line)
        return g_strdup_printf("%s: ", place.file);
    return g_strdup_printf("%s:%u:%u: ", place.file, place.line, place.column);
}

bool input_locate(GError **error, struct place place)
{
    g_autofree char *prefix = place_prefix(place);
    g_prefix_error(error, "%s", prefix);
    return false;
}

bool input_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(INPUT_ERROR, INPUT_INVALID, format, arguments));
    va_end(arguments);
    return false;
}

bool input_fail_at(GError **error, struct place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(INPUT_ERROR, INPUT_INVALID, format, arguments));
    va_end(arguments);
    return input_locate(error, place);
}

bool input_exceeds(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(INPUT_ERROR, INPUT_PAST_LIMIT, format, arguments));
    va_end(arguments);
    return false;
}

bool system_fail(GError **error, const char *format, ...)
{
    const int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const bool is_full = cause == ENOSPC || cause == EDQUOT;
    g_set_error(error, G_FILE_ERROR, (int)g_file_error_from_errno(is_full ? ENOSPC : cause),
                "%s: %s%s", what, g_strerror(cause),
                is_full ? "; the disk is full, so make room" : "");
    return false;
}

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Edits between two names, ignoring case; swapping two neighbours counts as one. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strlen(a);
    const size_t columns = strlen(b);
    if (rows > LONGEST_COMPARED || columns > LONGEST_COMPARED)
        return SIZE_MAX;
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2])
                && same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *nearest_name(const char *typed, const char *const *names)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (; *names; names++) {
        const size_t distance = edit_distance(typed, *names);
        const size_t longer = MAX(strlen(typed), strlen(*names));
        const size_t allowed = longer < 2 ? 0 : MAX(1, longer / 3);
        if (distance <= allowed && distance < least) {
            nearest = *names;
            least = distance;
        }
    }
    return nearest;
}

char *name_hint(const char *typed, const char *const *names)
{
    const char *nearest = nearest_name(typed, names);
    if (nearest)
        return g_strdup_printf(" (did you mean '%s'?)", nearest);
    GString *hint = g_string_new(NULL);
    for (size_t i = 0; names[i] && i <= MOST_LISTED; i++)
        g_string_append_printf(hint, "%s%s",
                               i ? ", " : " (known here: ", i < MOST_LISTED ? names[i] : "...");
    if (hint->len)
        g_string_append_c(hint, ')');
    return g_string_free(hint, FALSE);
}

bool input_unknown(GError **error, struct place place, const char *kind, const char *typed,
                   const char *const *names)
{
    g_autofree char *hint = name_hint(typed, names);
    g_set_error(error, INPUT_ERROR, INPUT_UNKNOWN_NAME, "unknown %s '%s'%s", kind, typed, hint);
    return input_locate(error, place);
}

size_t name_length(const char *text)
{
    if (g_ascii_isdigit(*text))
        return 0;
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    return length;
}
