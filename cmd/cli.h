/* A command line as it was read, the commands, and how they speak. */
#ifndef CMD_CLI_H
#define CMD_CLI_H

#include "db/export/sink.h"
#include "db/store/selection.h"
#include "scheduler/control/campaign.h"
#include "scheduler/plan/spec.h"
#include "templates/words.h"

enum status {
    STATUS_OK = 0,
    STATUS_RUNS_FAILED = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_SYSTEM_FAILED = 3,
    STATUS_INTERRUPTED = 130,
};

struct plot_options {
    char *x, **y, **by, **facet, **over;
    char *kind, *log, *title, *figure;
    gboolean bare;
};

/* Every option of every command; options.c says which command takes which. */
struct options {
    char **arguments;
    char *dir;
    struct selector selector;
    struct spec_request spec;
    struct plot_options plot;
    char *format;
    char *output;
    char *attempt;
    char *job;
    char *template;
    char *parse;
    char *match;
    char **constants;
    char *time;
    char **metrics;
    char *by, *fail_over, *within;
    gboolean even;
    gboolean wait, once, serve, rerun, keep_results, keep_going, redo, split, rebuild;
    gboolean help, list, script, watch, json, failed, all, raw, columns;
    gboolean bad, good, links;
};

struct invocation {
    struct options options;
    const char *operand; /* the argument that is not the spec; or NULL */
    const char *second_operand;
    struct campaign *campaign; /* NULL for a command that needs none */
    struct spec *spec;         /* likewise */
    bool submits_all;          /* that is due, before a background controller takes over */
};

enum option_set {
    TAKES_DIR = 1 << 0,
    TAKES_SELECTOR = 1 << 1,
    TAKES_OVERRIDES = 1 << 2,
    TAKES_DRIVE = 1 << 3,
    TAKES_FORMAT = 1 << 4,
    OF_INIT = 1 << 5,
    OF_PLAN = 1 << 6,
    OF_SUBMIT = 1 << 7,
    OF_RESUME = 1 << 8,
    OF_STATUS = 1 << 9,
    OF_LOGS = 1 << 10,
    OF_RETRY = 1 << 11,
    OF_EXPORT = 1 << 12,
    OF_DOCTOR = 1 << 13,
    OF_HOSTS = 1 << 14,
    OF_PLOT = 1 << 15,
    OF_BATCH = 1 << 16,
    OF_PARSE = 1 << 17,
    OF_IMPORT = 1 << 18,
    OF_SUMMARY = 1 << 19,
    OF_COMPARE = 1 << 20,
    OF_REPORT = 1 << 21,
};

struct subcommand {
    const char *name;
    /* Where it sets an error, that decides the exit status. */
    enum status (*run)(struct invocation *call, GError **error);
    /* The last two get a campaign, which may not exist, and at most the path of a spec. */
    enum { NEEDS_NOTHING, NEEDS_SPEC, NEEDS_STORE, NEEDS_WHAT_IS_THERE, NEEDS_DESTINATION } needs;
    /* With the last two, it reads its arguments itself; a command to run ends the options. */
    enum {
        NO_OPERAND,
        MAY_HAVE_OPERAND,
        HAS_OPERAND,
        MAY_HAVE_TWO_OPERANDS,
        HAS_TWO_OPERANDS,
        OWN_OPERANDS,
        HAS_COMMAND
    } operand;
    unsigned option_sets;
    const char *arguments;
    const char *summary;
    const char *examples;
};

extern const struct subcommand init_command, plan_command, submit_command, resume_command,
    status_command, show_command, logs_command, retry_command, cancel_command, export_command,
    query_command, summary_command, compare_command, plot_command, report_command, hosts_command,
    batch_command, doctor_command, parse_command, import_command, schema_command;
/* All of those, NULL-terminated. */
extern const struct subcommand *const subcommands[];

enum status run_rebuild(struct invocation *call, GError **error);

/* `argv` begins with the command's name. Prints the help if that is asked for. */
bool options_parse(const struct subcommand *command, char **argv, struct options *options,
                   GError **error);
void options_clear(struct options *options);

/* Finds the spec and the state folder from the arguments, or in the current folder. */
bool invocation_locate(const struct subcommand *command, struct invocation *call, GError **error);
char *own_path(GError **error);

/* A line on stderr, after "campaign: ". */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void say_each(const GPtrArray *notes);
/* Each of its lines after the indent. */
void print_indented(FILE *file, const char *indent, const char *lines);
/* The name and description of each built-in file in the folder. */
void print_builtins(const char *folder);

/* An escape sequence where `file` is a terminal that wants colour; else "". */
const char *colour(FILE *file, const char *sequence);

/* Where `-o` or stdout leads. A file is replaced only once it is whole. */
struct destination {
    struct sink sink;
    char *path;
    char *draft;
};
bool destination_format(const struct options *options, enum sink_format *format, GError **error);
bool destination_open(struct destination *destination, const struct options *options,
                      const char *path, GError **error);
/* Returns `is_written`, unless the file then fails. */
bool destination_close(struct destination *destination, bool is_written, GError **error);

#endif
