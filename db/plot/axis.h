/* A scale fitted to its room: its range, and ticks that don't collide. */
#ifndef DB_PLOT_AXIS_H
#define DB_PLOT_AXIS_H

#include "db/plot/scales.h"

struct room {
    double length; /* in characters across, or in lines down */
    enum { RUNS_ACROSS, RUNS_DOWN } direction;
    bool is_text;  /* a terminal can't slant or raise what it prints */
    bool is_tight; /* the range has no margin */
};

struct axis {
    char *label; /* with the unit, unless the ticks have it */
    double low, high;
    double divisor;               /* from values to the unit of the label */
    const struct unit *tick_unit; /* of the values, where each tick names its own; else NULL */
    bool is_log;
    bool is_slanted;
    GArray *ticks;
    unsigned widest; /* of the ticks' texts */
};

struct axis *axis_new(const struct scale *scale, struct room room);
void axis_free(struct axis *axis);
SCOPED_TYPE(axis)

/* How far along it a value lies, from 0 to 1. */
double axis_share(const struct axis *axis, double value);

/* A value in three digits, in the unit of the label or else with its own. */
char *axis_brief(const struct axis *axis, double value);

#endif
