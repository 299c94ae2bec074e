/* The tables of keys, which schema.c checks a file against and schema_json.c gives to editors. */
#ifndef SCHEDULER_PLAN_SCHEMA_KEYS_H
#define SCHEDULER_PLAN_SCHEMA_KEYS_H

#include "scheduler/plan/document.h"

enum shape {
    VALUE = 1 << NODE_SCALAR,
    LIST = 1 << NODE_LIST,
    MAP = 1 << NODE_MAP,
    ANY = VALUE | LIST | MAP,
    MAY_BE_EMPTY = 8,
    FLAT = 16,          /* a list's items are values */
    CHECKED_APART = 32, /* its members are checked by the code that reads them */
};

enum level { IN_EXPERIMENT = 1, IN_PROFILE = 2, IN_SPEC = 4, IN_CONFIG = 8 };

enum form {
    FORM_TEXT,
    FORM_NUMBER,
    FORM_COUNT,
    FORM_FLAG,
    FORM_TIME,
    FORM_SIZE,
    FORM_PERCENT,
    FORM_SCHEDULER,
};

/* A table of these ends with an empty one. The name "*" stands for any that the user chooses. */
struct key {
    const char *name;
    unsigned levels; /* where it may stand; 0 for a key that only belongs under another */
    unsigned shapes;
    /* These four are for editors. The loader checks a value once its `$name`s are filled in. */
    const char *help;
    enum form form;
    enum level layer; /* in place of members: the spec's keys of that level */
    const char *const *choices;
    const struct key *members; /* of its map, or of the maps in its list */
};

extern const struct key spec_keys[], job_keys[], hosts_keys[], range_keys[], judge_keys[],
    plot_keys[], format_keys[];

#endif
