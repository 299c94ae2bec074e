/* The part of enrolling that compares single runs with the store, and stores them. */
#ifndef SCHEDULER_CONTROL_ENROL_RUNS_H
#define SCHEDULER_CONTROL_ENROL_RUNS_H

#include "scheduler/control/enrol.h"
#include "scheduler/control/inquiry_enrol.h"

struct known_text {
    char *text;
    int64_t id;
};

struct enroller {
    struct run_visitor visitor;
    struct campaign *campaign;
    struct store *store; /* NULL: every run is new */
    struct plan *plan;
    struct enrolment *enrolment;
    bool writes;
    enum on_change on_change;
    GByteArray *named; /* a flag for each stored run's id */
    const char *scheduler;
    struct known_text last_recipe;
    struct known_text last_pool;
    int64_t last_run;

    int64_t sweep; /* 0 if the store lacks it */
    struct sweep_census census;
    bool must_reread;
    int64_t busy_position; /* of the last point that has a run to do, or to do again */
    enum upheaval upheaval;
    GArray *redone; /* the ids of paired runs that --rerun starts afresh */
};

bool enroller_visit_run(struct run_visitor *visitor, const struct planned_run *run, GError **error);

/* Once the sweep's runs have been visited: those that are run again take their partners along. */
void enroller_redo_partners(struct enroller *enroller);

/* The sweep's stored runs that were not visited are no longer in the spec, retests aside. */
void enroller_drop_unnamed(struct enroller *enroller, int64_t sweep);

#endif
