#include "db/readers/finding.h"

#include "db/store/text.h"
#include "templates/diagnostic.h"

enum { LONGEST_WORDS = 1000 };

/* These words quote what a run printed, and are stored and shown. */
static char *tame(const char *words)
{
    if (!words)
        return NULL;
    const size_t length = strlen(words);
    if (length <= LONGEST_WORDS)
        return text_disarm(text_from_bytes(words, length));
    g_autofree char *ends =
        g_strdup_printf("%.*s...%s", LONGEST_WORDS / 2, words, words + length - LONGEST_WORDS / 2);
    return text_disarm(text_from_bytes(ends, strlen(ends)));
}

bool conclude(struct finding *finding, enum verdict verdict, const char *detail, const char *cause,
              ...)
{
    va_list arguments;
    va_start(arguments, cause);
    g_autofree char *words = g_strdup_vprintf(cause, arguments);
    va_end(arguments);
    g_free(finding->cause);
    g_free(finding->detail);
    *finding = (struct finding){verdict, NULL, tame(words), tame(detail)};
    return false;
}

enum verdict verdict_of(const GError *error)
{
    return g_error_matches(error, INPUT_ERROR, INPUT_PAST_LIMIT) ? VERDICT_PAST_LIMIT
                                                                 : VERDICT_UNREADABLE;
}

void finding_free(struct finding *finding)
{
    if (finding->rows)
        rows_free(finding->rows);
    g_free(finding->cause);
    g_free(finding->detail);
    g_free(finding);
}
