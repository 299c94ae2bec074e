/* A made-up fleet with known faults, on which the real verdicts and choice of retests are tried. */
#ifndef TESTS_FLEET_FLEET_H
#define TESTS_FLEET_FLEET_H

#include "scheduler/plan/batches.h"

enum symptom { SYMPTOM_CRASH, SYMPTOM_SLOW_BATCH, SYMPTOM_SLOW_PAIRS, SYMPTOMS };

struct fleet {
    unsigned hosts;
    struct batch_rule rule;
    enum symptom symptom;
    guint32 seed;
    unsigned bad_hosts; /* picked by chance */
    guint32 chosen_bad; /* further ones, as bits */
    unsigned bad_links; /* each within a batch of the first round */
    /* Each fault costs a share of the speed between these two. The tolerance is 20%. */
    double least_loss, most_loss;
    /* The standard deviation of a reading's logarithm; or the chance that a sound batch crashes. */
    double noise;
    unsigned breaks_in_round; /* from which every batch crashes; 0 for never */
    bool is_broken;           /* from the start */
};

struct score {
    unsigned bad, found, blamed_wrongly, cleared_wrongly, unsure;
    unsigned links_found, links_blamed_wrongly;
    unsigned rounds; /* after the first */
    unsigned extra_runs;
    unsigned rules_broken; /* by a retest's size, or by a host that is in two */
    bool blames_command;
};

struct score fleet_scan(const struct fleet *fleet);

#endif
