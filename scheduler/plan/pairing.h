/*
 * `order: {pair: PARAMETER}`. The points that differ only in that parameter, and in those that it
 * decides, are kin. Their runs of one repeat and batch are a cohort, which users know as a group.
 */
#ifndef SCHEDULER_PLAN_PAIRING_H
#define SCHEDULER_PLAN_PAIRING_H

#include "scheduler/plan/plan.h"

/* Sets each experiment's `paired` and `kin_axes`. */
bool pairing_link(struct spec *spec, GError **error);

/* The kin that one expansion of a sweep has met. */
struct pairing;
struct pairing *pairing_new(void);
void pairing_free(struct pairing *pairing);
SCOPED_TYPE(pairing)

/* For a point's run on one batch: sets `kin` and `cohort_seconds`, if it can share their job. */
bool pairing_add(struct pairing *pairing, struct planned_run *run, GError **error);

/* After the last point: warns where the plan's runs will lack their partners. */
void pairing_warn(const struct pairing *pairing, struct plan *plan,
                  const struct experiment *experiment);

#endif
