/* How far the selected runs have come, and what holds them up. */
#ifndef SCHEDULER_CONTROL_PROGRESS_H
#define SCHEDULER_CONTROL_PROGRESS_H

#include "db/store/selection.h"
#include "scheduler/control/campaign.h"

enum stage {
    STAGE_WAITING,
    STAGE_QUEUED,
    STAGE_RUNNING,
    STAGE_DONE,
    STAGE_FAILED,
    STAGE_BLOCKED,
    STAGE_CANCELLED,
    STAGES
};
extern const char *const stage_names[STAGES];
/* What has ended comes first. */
extern const enum stage stages_in_telling_order[STAGES];

struct tally {
    char *experiment;
    int64_t total;
    int64_t at[STAGES];
    bool may_grow; /* verdicts on hosts or on repeats are due, and more runs may follow from them */
};

/* Runs that failed, were blocked or were cancelled for one cause. */
struct setback {
    enum stage stage;
    char *cause;
    int64_t runs;
    char *example;   /* the id of the first */
    int64_t attempt; /* its last one; 0 if it had none */
};

struct progress_report {
    struct tally all;
    GArray *experiments; /* of struct tally */
    GArray *setbacks;
    GPtrArray *findings; /* how the hosts stand, a line for each experiment that judges them */
    bool has_alarm;      /* one of those found a bad host, or could not be made */
    GPtrArray *caveats;  /* where the results are less than the spec asked for */
};

struct progress_report *progress_report_new(struct store *store, const struct selection *selection,
                                            GError **error);
/* Without the selection's condition, since one on results would hide the runs that have none. */
struct progress_report *progress_report_whole(struct store *store,
                                              const struct selection *selection, GError **error);
void progress_report_free(struct progress_report *report);
SCOPED_TYPE(progress_report)

int64_t tally_unfinished(const struct tally *tally);
bool tally_is_over(const struct tally *tally);
/* "5 done, 1 failed": the stages that have runs. */
char *tally_text(const struct tally *tally);

/* Lines that name its example and give the end of its output; empty unless an attempt failed. */
char *setback_example(const struct campaign *campaign, const struct setback *setback);

/* From the runs so far and the jobs now running; negative where there is no telling. */
double progress_seconds_left(struct store *store, int64_t tag);

/* Why jobs of the tag, or with 0 of any, can't be submitted or polled just now. */
char **progress_delays(struct store *store, int64_t tag);

/* What else the tag's runs wait for, and what its jobs go without. None of it is a fault. */
char **progress_notes(struct store *store, int64_t tag);

#endif
