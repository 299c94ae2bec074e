/* What came of reading one attempt's output. */
#ifndef DB_READERS_FINDING_H
#define DB_READERS_FINDING_H

#include "db/store/rows.h"

enum verdict {
    VERDICT_GOOD,
    VERDICT_UNREADABLE, /* another attempt may do better */
    VERDICT_MISNAMED,   /* the reading names a column that the output lacks */
    VERDICT_PAST_LIMIT, /* so would the output of another attempt be */
    VERDICT_REJECTED,   /* a check is false, or the output reports a failure */
};

struct finding {
    enum verdict verdict;
    struct rows *rows; /* where the verdict is good or rejected */
    char *cause;       /* the same for all runs that fail alike */
    char *detail;
};

/* Gives the finding a verdict other than good, and returns false. */
bool conclude(struct finding *finding, enum verdict verdict, const char *detail, const char *cause,
              ...) G_GNUC_PRINTF(4, 5);

void finding_free(struct finding *finding);
SCOPED_TYPE(finding)

/* What it means for an attempt that its reading failed with this error, which may be NULL. */
enum verdict verdict_of(const GError *error);

#endif
