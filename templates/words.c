#include "templates/words.h"

#include <glib.h>
#include <string.h>

const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

char *first_line(const char *text)
{
    return g_strndup(text, strcspn(text, "\n"));
}

bool is_digits(const char *text)
{
    return *text && !text[strspn(text, G_CSET_DIGITS)];
}

int texts_by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int texts_by_number(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}
