/*
 * An inquiry is what a sweep of host batches has found out about its hosts. No verdict is stored:
 * each is worked out from the runs as they stand, so a retry or a new tolerance changes it.
 */
#ifndef SCHEDULER_CONTROL_INQUIRY_H
#define SCHEDULER_CONTROL_INQUIRY_H

#include "db/analysis/verdict.h"
#include "db/store/store.h"

struct host_record {
    char *name;
    int64_t runs; /* that are done or failed */
    int64_t failures;
    const char *failure; /* the cause of its last failed run, and that run */
    const char *failed_run;
    const char *hindrance; /* why it last could not be tested */
};

struct inquiry {
    int64_t sweep;
    char *experiment;
    json_t *judging;
    GArray *hosts;       /* of struct host_record, numbered as in `trials` */
    GHashTable *numbers; /* see inquiry_find_host() */
    GStringChunk *texts;
    struct trials *trials;
    struct verdicts *verdicts;
    unsigned counts[STANDINGS];
    unsigned bad_links;
    unsigned first_size; /* the largest batch of the first round */
    bool is_unfinished;
    bool is_cancelled;
    char *flaw; /* why a judge can't judge, so that the verdicts mean nothing; or NULL */
};

/* NULL if the sweep has no host batches. */
struct inquiry *inquiry_load(struct store *store, int64_t sweep);
void inquiry_free(struct inquiry *inquiry);
SCOPED_TYPE(inquiry)

static inline struct host_record *inquiry_host(const struct inquiry *inquiry, unsigned host)
{
    return &g_array_index(inquiry->hosts, struct host_record, host);
}

/* Whatever its case or domain; NO_HOST if it has none such. */
unsigned inquiry_find_host(const struct inquiry *inquiry, const char *name);

/* Whether all batches have ended, and failed. */
bool inquiry_blames_command(const struct inquiry *inquiry);

/* Whether a host, a link, the command or a judge is at fault. */
bool inquiry_is_alarming(const struct inquiry *inquiry);

/* Where a run stands among the trials. */
struct seat_of_run {
    unsigned trial;
    int64_t position;
};
/* inquiry_samples.c: adds the judges and their samples. `seats` has those by run id. */
void inquiry_add_samples(struct inquiry *inquiry, struct store *store, GHashTable *seats);

#endif
