#include "scheduler/report/report.h"
#include "cmd/analysis.h"
#include "cmd/viewing.h"

#include <unistd.h>

/* A terminal has no use for the page. */
static char *path_wanted(const struct invocation *call)
{
    if (call->options.output || !isatty(STDOUT_FILENO))
        return g_strdup(call->options.output);
    g_autofree char *name = report_name(call->campaign);
    return g_strconcat(name, "-report.html", NULL);
}

static bool write_page(const struct invocation *call, const char *page, GError **error)
{
    g_autofree char *path = path_wanted(call);
    struct destination destination;
    if (!destination_open(&destination, &call->options, path, error))
        return false;
    fputs(page, destination.sink.file);
    if (!destination_close(&destination, true, error))
        return false;
    if (path && !call->options.output)
        say("wrote %s", path);
    return true;
}

static bool check_options(const struct invocation *call, GError **error)
{
    const struct options *options = &call->options;
    if (options->output && g_str_has_suffix(options->output, ".pdf"))
        return input_fail(
            error, "the report is HTML; write a .html file, and print it from a browser for a PDF");
    if (options->by && !call->operand)
        return input_fail(error, "--by %s compares two of its values; name them too", options->by);
    return call->operand || !options->within
           || input_fail(error, "--within goes with a comparison; name two tags too");
}

static bool report_on(const struct invocation *call, const struct comparison_request *sides,
                      GError **error)
{
    const struct options *options = &call->options;
    struct store *store = call->campaign->store;
    SCOPED(comparison) comparison = call->operand ? comparison_new(store, sides, error) : NULL;
    if (call->operand && !comparison)
        return false;
    struct selector selector = options->selector;
    if (comparison && !sides->by)
        selector.tag = (char *)sides->sides[1];
    SCOPED(selection) selection = selection_new(store, &selector, error);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    const struct report_request request = {call->campaign,   selection,  &selector,
                                           options->metrics, comparison, sides->by,
                                           sides->sides,     warnings};
    g_autofree char *page = selection ? report_page(&request, error) : NULL;
    if (!page || !write_page(call, page, error))
        return false;
    say_each(warnings);
    return warn_if_partial(store, selection, selector.tag != NULL, error);
}

static enum status run_report(struct invocation *call, GError **error)
{
    struct comparison_request sides = {0};
    double no_limit = 0;
    const bool is_written =
        check_options(call, error)
        && (!call->operand || read_comparison_request(call, &sides, &no_limit, error))
        && open_up_to_date(call->campaign, false, error) && report_on(call, &sides, error);
    return is_written ? STATUS_OK : STATUS_SYSTEM_FAILED;
}

const struct subcommand report_command = {
    "report",
    run_report,
    NEEDS_STORE,
    MAY_HAVE_TWO_OPERANDS,
    OF_REPORT | TAKES_SELECTOR | TAKES_DIR,
    "[SPEC] [A B]",
    "Write one HTML page with the results, plots, failures, hosts and provenance",
    "  campaign report -o results.html\n"
    "  campaign report before after -o changes.html\n"
    "  campaign report --by compiler gcc intel -o compilers.html\n",
};
