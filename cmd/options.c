/* The table of all options, and reading a command's share of them. */
#include "cmd/options.h"

#include <stddef.h>

#define EVERY_SET (~0U)
#define ROW(kind, sets, name, short_name, member, ...)                                             \
    {                                                                                              \
        sets, kind, name, offsetof(struct options, member), .letter = (short_name),                \
                                                            .value = __VA_ARGS__                   \
    }
#define FLAG(sets, name, member, help) ROW(G_OPTION_ARG_NONE, sets, name, 0, member, NULL, help)
#define TEXT(...) ROW(G_OPTION_ARG_FILENAME, __VA_ARGS__)
#define LIST(...) ROW(G_OPTION_ARG_FILENAME_ARRAY, __VA_ARGS__)

/* Of two rows with one name, a command gets the first that fits it. */
static const struct option_row table[] = {
    FLAG(OF_INIT, "list", list, "Name the bundled campaigns"),
    TEXT(OF_INIT, "template", 0, template, "SCHEDULER", "Write that batch-script template instead",
         OFFER_SCHEDULERS),
    FLAG(OF_PLAN, "list", list, "Print every run as CSV"),
    FLAG(OF_PLAN, "script", script, "Print the batch scripts"),
    FLAG(TAKES_DRIVE, "wait", wait, "Stay in front, with progress, until the work ends"),
    FLAG(TAKES_DRIVE, "once", once, "Make one pass, and leave no process behind"),
    FLAG(TAKES_DRIVE, "keep-going", keep_going,
         "Halt no experiment, however many of its runs fail"),
    FLAG(OF_RESUME, "serve", serve, NULL),
    FLAG(OF_SUBMIT, "rerun", rerun, "Run done runs again if their spec has changed"),
    FLAG(OF_SUBMIT, "keep-results", keep_results, "Keep done runs though their spec has changed"),
    FLAG(OF_RETRY, "redo", redo, "Run done runs again too"),
    FLAG(OF_RETRY, "split", split, "Also run again, whole, the paired groups that were split"),
    ROW(G_OPTION_ARG_NONE, OF_BATCH, "even", 'e', even, NULL,
        "Leave the last host out if its batch would be odd"),
    TEXT(OF_BATCH, "time", 0, time, "TIME", "Stop a batch after that time, such as 30m"),
    FLAG(OF_DOCTOR, "rebuild", rebuild, "Make the store anew from the journals"),
    FLAG(OF_STATUS, "watch", watch, "Show it again and again, until the work ends"),
    FLAG(OF_STATUS, "json", json, "Print JSON"),
    FLAG(OF_LOGS, "failed", failed, "Only the failed runs"),
    TEXT(OF_LOGS, "attempt", 0, attempt, "N", "That attempt, not the last"),
    TEXT(OF_LOGS, "job", 0, job, "ID", "What that job itself printed, as in its prologue"),
    FLAG(OF_EXPORT, "all", all, "Also rows that were replaced, or that the spec no longer names"),
    FLAG(OF_EXPORT, "failed", failed, "The rows of runs that failed a check"),
    FLAG(OF_PARSE, "list", list, "Name the bundled formats"),
    FLAG(OF_PARSE, "columns", columns,
         "Print the columns' keys, units and directions, not the rows"),
    FLAG(OF_HOSTS, "bad", bad, "Print only the names of the bad hosts"),
    FLAG(OF_HOSTS, "good", good, "Print only the names of the good hosts"),
    FLAG(OF_HOSTS, "links", links, "Print the bad and unsure links instead of the hosts"),
    TEXT(OF_IMPORT, "match", 0, match, "PATTERN", "The logs' paths, with {NAME} for parameters"),
    TEXT(OF_IMPORT, "parse", 0, parse, "FORMAT", "Read them in that format, not as a spec says",
         OFFER_INPUT_FORMATS),
    LIST(OF_IMPORT, "with", 0, constants, "NAME=VALUE", "Give them all that parameter"),
    FLAG(OF_IMPORT, "list", list, "Only print what the pattern makes of each path"),
    TEXT(OF_COMPARE | OF_REPORT, "by", 0, by, "PARAMETER",
         "A and B are values of it, within one tag", OFFER_PARAMETERS),
    TEXT(OF_COMPARE, "fail-over", 0, fail_over, "PERCENT",
         "Exit with 1 if a metric is worse by more, or is missing in B"),
    TEXT(OF_REPORT, "within", 0, within, "PERCENT", "How near 'same' is; by default 5%"),
    TEXT(OF_COMPARE, "within", 0, within, "PERCENT",
         "How near 'same' is; by default --fail-over, or 5%"),
    LIST(OF_SUMMARY | OF_COMPARE | OF_REPORT, "metric", 0, metrics, "NAME", "Only that metric",
         OFFER_METRICS),
    TEXT(OF_PLOT, "x", 0, plot.x, "NAME", "The column or expression that runs across",
         OFFER_COLUMNS),
    LIST(OF_PLOT, "y", 0, plot.y, "NAME", "The one that is measured", OFFER_COLUMNS),
    LIST(OF_PLOT, "by", 0, plot.by, "NAME", "A series for each of its values", OFFER_PARAMETERS),
    LIST(OF_PLOT, "facet", 0, plot.facet, "NAME", "A panel for each of its values",
         OFFER_PARAMETERS),
    LIST(OF_PLOT, "over", 0, plot.over, "NAME", "Pool its values", OFFER_PARAMETERS),
    TEXT(OF_PLOT, "kind", 0, plot.kind, "KIND", "line, scatter, bar or heatmap", OFFER_PLOT_KINDS),
    TEXT(OF_PLOT, "log", 0, plot.log, "AXES", "x, y, xy or none", OFFER_LOG_AXES),
    TEXT(OF_PLOT, "title", 0, plot.title, "TEXT", "The title"),
    TEXT(OF_PLOT, "figure", 0, plot.figure, "NAME", "Only that figure, such as sweep-2"),
    FLAG(OF_PLOT, "bare", plot.bare, "Leave out the title, and print the notes instead"),
    FLAG(OF_PLOT, "script", script, "Print the gnuplot source, and draw nothing"),
    TEXT(OF_PLOT, "format", 0, format, "FORMAT", "text, svg, png or pdf", OFFER_MEDIA),
    TEXT(OF_PLOT, "output", 'o', output, "PATH", "Write that file, or a file for each into DIR/",
         OFFER_FILES),
    TEXT(OF_SUMMARY | OF_COMPARE, "format", 0, format, "FORMAT", "table, csv, tsv, json or jsonl",
         OFFER_TABLE_FORMATS),
    TEXT(TAKES_FORMAT, "format", 0, format, "FORMAT", "csv, tsv, json or jsonl",
         OFFER_OUTPUT_FORMATS),
    TEXT(TAKES_FORMAT | OF_REPORT, "output", 'o', output, "FILE",
         "Write there, not to standard output", OFFER_FILES),
    FLAG(TAKES_FORMAT | OF_PLAN, "raw", raw, "Put no ' before text that looks like a formula"),
    LIST(TAKES_OVERRIDES | OF_IMPORT, "set", 0, spec.assignments, "NAME=VALUE",
         "Override a var or an axis", OFFER_ASSIGNMENTS),
    TEXT(TAKES_OVERRIDES, "profile", 0, spec.profile, "NAME", "Lay that profile over the spec",
         OFFER_PROFILES),
    TEXT(TAKES_OVERRIDES | OF_BATCH, "scheduler", 0, spec.scheduler, "NAME",
         "slurm, pbs, cobalt or local", OFFER_SCHEDULERS),
    TEXT(TAKES_OVERRIDES, "max-jobs", 'j', spec.max_jobs, "N", "Jobs queued or running at once"),
    TEXT(OF_IMPORT | TAKES_SELECTOR, "tag", 0, selector.tag, "TAG",
         "Which measurement of the campaign", OFFER_TAGS),
    LIST(OF_IMPORT, "experiment", 'e', selector.experiments, "NAME",
         "The experiment that they belong to", OFFER_EXPERIMENTS),
    LIST(TAKES_SELECTOR, "experiment", 'e', selector.experiments, "NAME", "Only that experiment",
         OFFER_EXPERIMENTS),
    TEXT(TAKES_SELECTOR, "where", 0, selector.where, "EXPR", "Only where the expression holds"),
    TEXT(TAKES_DIR, "dir", 0, dir, "DIR", "The state folder, if not NAME.campaign", OFFER_FOLDERS),
    ROW(G_OPTION_ARG_NONE, EVERY_SET, "help", 'h', help, NULL, "Print this help"),
    LIST(EVERY_SET, G_OPTION_REMAINING, 0, arguments, NULL, NULL),
};

GPtrArray *options_of(const struct subcommand *command)
{
    GPtrArray *rows = g_ptr_array_new();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if ((table[i].sets == EVERY_SET || table[i].sets & command->option_sets)
            && g_hash_table_add(names, (char *)table[i].name))
            g_ptr_array_add(rows, (struct option_row *)&table[i]);
    return rows;
}

static bool fail_parse(const struct subcommand *command, const GOptionEntry *entries,
                       const GError *fault, GError **error)
{
    const char *dashes = strstr(fault->message, "--");
    if (fault->code != G_OPTION_ERROR_UNKNOWN_OPTION || !dashes)
        return input_fail(error, "%s; see 'campaign %s --help'", fault->message, command->name);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (; entries->long_name; entries++)
        if (entries->description)
            g_ptr_array_add(names, g_strconcat("--", entries->long_name, NULL));
    g_ptr_array_add(names, NULL);
    g_autofree char *typed = g_strndup(dashes, strcspn(dashes, "="));
    return input_unknown(error, (struct place){command->name, 0, 0}, "option", typed,
                         (const char *const *)names->pdata);
}

static bool check_choices(const struct options *options, GError **error)
{
    const struct {
        bool are_both_given;
        const char *names;
    } rivals[] = {
        {options->wait && options->once, "--wait or --once"},
        {options->rerun && options->keep_results, "--rerun or --keep-results"},
        {options->bad && options->good, "--bad or --good"},
        {(options->bad || options->good) && options->links, "--links or a list of names"},
        {(options->bad || options->good) && options->format, "--format or a list of names"},
        {options->list && options->script, "--list or --script"},
        {options->template && options->arguments, "a campaign's name or --template"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
        if (rivals[i].are_both_given)
            return input_fail(error, "give %s, not both", rivals[i].names);
    /* As from a shell variable that is not set. */
    const char *empty = g_strcmp0(options->selector.tag, "") == 0 ? "--tag"
                        : g_strcmp0(options->dir, "") == 0        ? "--dir"
                        : g_strcmp0(options->output, "") == 0     ? "-o"
                                                                  : NULL;
    return !empty || input_fail(error, "%s is empty; give a name", empty);
}

bool options_parse(const struct subcommand *command, char **argv, struct options *options,
                   GError **error)
{
    GOptionEntry entries[G_N_ELEMENTS(table) + 1] = {{0}};
    g_autoptr(GPtrArray) rows = options_of(command);
    for (unsigned i = 0; i < rows->len; i++) {
        const struct option_row *row = rows->pdata[i];
        entries[i] = (GOptionEntry){row->name,
                                    row->letter,
                                    row->help ? G_OPTION_FLAG_NONE : G_OPTION_FLAG_HIDDEN,
                                    row->kind,
                                    (char *)options + row->offset,
                                    row->help,
                                    row->value};
    }
    g_autofree char *program = g_strconcat("campaign ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_set_prgname(program);
    /* GLib's own would exit with 0 even if the help could not be written. */
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_strict_posix(context, command->operand == HAS_COMMAND);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    g_option_context_add_main_entries(context, entries, NULL);

    /* GLib doesn't read "-j4" as "-j 4". */
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (; *argv; argv++) {
        const bool is_joined = command->operand != HAS_COMMAND && g_str_has_prefix(*argv, "-j")
                               && g_ascii_isdigit((*argv)[2]);
        if (is_joined)
            g_ptr_array_add(words, (char *)"-j");
        g_ptr_array_add(words, *argv + (is_joined ? 2 : 0));
    }
    int count = (int)words->len;
    g_ptr_array_add(words, NULL);
    char **remaining = (char **)words->pdata;
    g_autoptr(GError) fault = NULL;
    if (!g_option_context_parse(context, &count, &remaining, &fault))
        return fail_parse(command, entries, fault, error);
    if (!options->help)
        return check_choices(options, error);
    g_autofree char *help = g_option_context_get_help(context, TRUE, NULL);
    fputs(help, stdout);
    return true;
}

void options_clear(struct options *options)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        void *member = (char *)options + table[i].offset;
        /* Two rows may share a member. */
        if (table[i].kind == G_OPTION_ARG_FILENAME)
            g_clear_pointer((char **)member, g_free);
        else if (table[i].kind == G_OPTION_ARG_FILENAME_ARRAY)
            g_clear_pointer((char ***)member, g_strfreev);
    }
    g_free(options->spec.path);
}
