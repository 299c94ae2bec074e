/* A kernel's command line, described by a table. */
#ifndef KERNELS_COMMON_OPTIONS_H
#define KERNELS_COMMON_OPTIONS_H

#include "kernels/common/world.h"

#include <stdbool.h>
#include <stdint.h>

/* Numbers are read as doubles, which hold every whole number up to here. */
#define OPTION_LARGEST ((UINT64_C(1) << 53) - 1)

/* For the limits and defaults of times. */
#define OPTION_SECOND UINT64_C(1000000000)
#define OPTION_MINUTE (60 * OPTION_SECOND)

/* Lines for a kernel's help. */
#define OPTION_SIZE_HELP                                                                           \
    "A SIZE is in bytes, or has a unit: K or KiB, M or MiB, G or GiB; kB, MB, GB.\n"
#define OPTION_TIME_HELP "A TIME is in seconds, or has a unit: ms, s, m, h.\n"

enum option_kind {
    OPTION_FLAG,    /* Takes no value; stores 1. */
    OPTION_COUNT,   /* A whole number: 20, 1e6. */
    OPTION_SIZE,    /* Bytes, with or without a unit: 100, 4KiB, 1.5MB. */
    OPTION_TIME,    /* Seconds, or with a unit: 20, 0.5, 250ms, 2m. Stores nanoseconds. */
    OPTION_MINUTES, /* The same, but a bare number is minutes. */
    OPTION_WORD,    /* One of `words`; stores its index. */
    OPTION_TEXTS,   /* May be given up to `maximum` times. Fills `texts`, and stores how many. */
};

/* A table of these ends with a row that has no name. */
struct option_row {
    const char *name; /* Without the dashes. */
    enum option_kind kind;
    uint64_t *value; /* Holds the default until parsed. */
    uint64_t minimum;
    uint64_t maximum;         /* At most OPTION_LARGEST. */
    const char *const *words; /* Ends with NULL. */
    const char **texts;
};

/* Whether --help or -h is among the arguments. */
bool options_ask_for_help(int argc, char **argv);

/* Which of `commands`, which end with NULL, the first argument is. Its options follow it. */
uint64_t options_read_command(struct world *world, const char *const *commands, int argc,
                              char **argv);

/* Reads "--name value" and "--name=value". Both end in world_refuse at the first mistake. */
void options_read(struct world *world, const struct option_row *rows, int argc, char **argv);

#endif
