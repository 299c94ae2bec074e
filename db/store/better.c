#include "db/store/better.h"

#include <glib.h>

const char *const better_names[] = {[BETTER_LOWER] = "lower", [BETTER_HIGHER] = "higher", NULL};

enum better better_named(const char *word)
{
    for (enum better better = BETTER_LOWER; word && better <= BETTER_HIGHER; better++)
        if (g_ascii_strcasecmp(word, better_names[better]) == 0)
            return better;
    return BETTER_UNKNOWN;
}
