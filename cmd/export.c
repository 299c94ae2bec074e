#include "db/export/export.h"
#include "cmd/cli.h"
#include "cmd/viewing.h"

static unsigned rows_wanted(const struct options *options)
{
    return (options->failed ? SCAN_FAILED : 0U) | (options->all ? SCAN_REPLACED : 0U)
           | (options->all || !options->failed ? SCAN_CURRENT : 0U);
}

static bool export_to(const struct invocation *call, const struct selection *selection,
                      const char *path, GError **error)
{
    struct destination destination;
    return destination_open(&destination, &call->options, path, error)
           && destination_close(&destination,
                                export_results(call->campaign->store, selection,
                                               rows_wanted(&call->options), &destination.sink,
                                               error),
                                error);
}

static bool export_to_folder(const struct invocation *call, const struct selection *selection,
                             GError **error)
{
    const char *folder = call->options.output;
    enum sink_format format;
    if (!destination_format(&call->options, &format, error))
        return false;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return system_fail(error, "can't make %s", folder);
    for (unsigned i = 0; i < selection->sweeps->len; i++) {
        const int64_t sweep = id_at(selection->sweeps, i);
        g_autoptr(GArray) one = g_array_new(FALSE, FALSE, sizeof sweep);
        struct selection single = *selection;
        single.sweeps = g_array_append_val(one, sweep);
        g_autofree char *name = selection_experiment_name(call->campaign->store, sweep);
        g_autofree char *path =
            g_strconcat(folder, "/", name, ".", sink_format_names[format], NULL);
        if (!export_to(call, &single, path, error))
            return false;
    }
    return true;
}

static enum status run_export(struct invocation *call, GError **error)
{
    struct options *options = &call->options;
    if (!open_up_to_date(call->campaign, false, error))
        return STATUS_SYSTEM_FAILED;
    options->selector.with_dropped = options->all;
    SCOPED(selection) selection = selection_new(call->campaign->store, &options->selector, error);
    const char *path = options->output;
    const bool is_folder =
        path && (g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR));
    const bool is_exported =
        selection
        && (is_folder ? export_to_folder(call, selection, error)
                      : export_to(call, selection, path, error))
        && (options->failed || warn_if_partial(call->campaign->store, selection, false, error));
    return is_exported ? STATUS_OK : STATUS_SYSTEM_FAILED;
}

const struct subcommand export_command = {
    "export",
    run_export,
    NEEDS_STORE,
    NO_OPERAND,
    OF_EXPORT | TAKES_FORMAT | TAKES_SELECTOR | TAKES_DIR,
    "[SPEC]",
    "Print the results, a row for each parsed row of each done run",
    "  campaign export\n"
    "  campaign export --where 'size >= 2' -o results.json\n"
    "  campaign export --format tsv -o data/\n",
};
