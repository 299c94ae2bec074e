/* Verdicts on hosts and links, in words. */
#ifndef SCHEDULER_CONTROL_INQUIRY_WORDS_H
#define SCHEDULER_CONTROL_INQUIRY_WORDS_H

#include "scheduler/control/inquiry.h"

/* "8 hosts, 6 good, 2 bad (n01, n05)", or why there is no telling. */
char *inquiry_summary(const struct inquiry *inquiry);

char *host_evidence(const struct inquiry *inquiry, unsigned host);
char *link_evidence(const struct link_verdict *link);

/* Sentences on what limits the verdicts, and what to do about it. */
GPtrArray *inquiry_caveats(const struct inquiry *inquiry);

const char *judge_metric(const struct inquiry *inquiry, unsigned judge);

#endif
