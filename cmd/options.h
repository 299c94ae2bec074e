/* The options as a table, for reading a command line and for completing one. */
#ifndef CMD_OPTIONS_H
#define CMD_OPTIONS_H

#include "cmd/cli.h"

/* What completion has for an option's value, or for an operand. */
enum offer {
    OFFER_NOTHING,
    OFFER_FILES,
    OFFER_FOLDERS,
    OFFER_SPECS,
    OFFER_BUNDLED_CAMPAIGNS,
    OFFER_SCHEDULERS,
    OFFER_INPUT_FORMATS,
    OFFER_OUTPUT_FORMATS,
    OFFER_TABLE_FORMATS,
    OFFER_MEDIA,
    OFFER_PLOT_KINDS,
    OFFER_LOG_AXES,
    OFFER_PROFILES,
    OFFER_ASSIGNMENTS,
    OFFER_EXPERIMENTS,
    OFFER_TAGS,
    OFFER_RUNS,
    OFFER_COLUMNS,
    OFFER_METRICS,
    OFFER_PARAMETERS,
};

struct option_row {
    unsigned sets;
    GOptionArg kind; /* file names are the kind that GLib leaves unconverted */
    const char *name;
    size_t offset;     /* in struct options */
    const char *value; /* NULL for a flag */
    const char *help;  /* NULL hides it */
    enum offer offer;
    char letter;
};

/* The rows of those that the command takes. */
GPtrArray *options_of(const struct subcommand *command);

#endif
