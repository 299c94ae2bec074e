/*
 * Adaptive repeats. A series is the repeats of one point on one batch. `submit` stores the least
 * that it must have, and its terms. Triggers mark it stale whenever one of its runs changes; once
 * all have ended, extend_series() adds a round of runs or closes it. That is decided from the
 * stored rows alone, so it is the same after a kill, an edit or a rebuild.
 */
#ifndef SCHEDULER_CONTROL_SERIES_H
#define SCHEDULER_CONTROL_SERIES_H

#include "db/analysis/statistics.h"
#include "scheduler/plan/plan.h"

/* series_enrol.c */
struct enrolled_series {
    int64_t id;     /* 0 where the run has none, or it is not stored */
    bool is_edited; /* it was stored with other terms */
    bool is_closed; /* and will stay so, unless its runs change */
};
struct enrolled_series series_enrol(struct store *store, int64_t sweep, int64_t pool,
                                    const struct planned_run *run, bool writes);

/* series_samples.c: one for each combination of keys, from the series' done runs. */
struct keyed_sample {
    char *keys; /* as in "size=8"; empty without keys */
    struct moments moments;
};
GArray *series_samples(struct store *store, int64_t series);

/* Says that the metric has no number, and which name may have been meant. */
char *series_describe_lack(struct store *store, int64_t series);

/* series_words.c: adds lines that name the sweep's points which never settled. */
void series_tell_of_unsettled(struct store *store, int64_t sweep, GPtrArray *lines);

#endif
