#include "cmd/analysis.h"
#include "cmd/viewing.h"
#include "db/export/labelled.h"

static bool print_summaries(const GPtrArray *summaries, FILE *file, GError **error)
{
    bool is_first = true;
    for (unsigned i = 0; i < summaries->len; i++) {
        struct summary *summary = summaries->pdata[i];
        SCOPED(aligned) table = table_of_summary(summary);
        size_t rows = 0;
        for (const struct summary_row *row; (row = summary_next(summary)); rows++)
            table_add_summary_row(table, summary, row);
        if (!summary_ok(summary, error))
            return false;
        if (rows)
            print_table(table, summary->experiment, is_first, file);
        is_first &= !rows;
    }
    return true;
}

static void write_row(struct labelled *table, const struct summary_row *row)
{
    const struct statistics *of = &row->statistics;
    labelled_text(table, row->metric->name);
    labelled_text(table, row->metric->unit);
    const double numbers[] = {(double)of->n, of->median,  of->mean, of->stdev,
                              of->ci_low,    of->ci_high, of->min,  of->max};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        labelled_number(table, numbers[i]);
}

static bool write_summaries(const GPtrArray *summaries, struct sink *sink, GError **error)
{
    static const char *const fixed[] = {"metric", "unit",    "n",   "median", "mean", "stdev",
                                        "ci_low", "ci_high", "min", "max",    NULL};
    SCOPED(labelled) table = labelled_new(sink, fixed);
    for (unsigned i = 0; i < summaries->len; i++) {
        const struct summary *summary = summaries->pdata[i];
        labelled_declare(table, summary->experiment, summary->labels, summary->label_count);
    }
    labelled_begin(table);
    for (unsigned i = 0; i < summaries->len; i++) {
        for (const struct summary_row *row; (row = summary_next(summaries->pdata[i]));) {
            labelled_row(table, i, row->labels);
            write_row(table, row);
        }
        if (!summary_ok(summaries->pdata[i], error))
            return false;
    }
    sink_end(sink);
    return true;
}

static void say_notes(const GPtrArray *summaries)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    size_t numbers = 0;
    for (unsigned i = 0; i < summaries->len; i++) {
        const struct summary *summary = summaries->pdata[i];
        summary_add_notes(summary, notes);
        for (unsigned k = 0; k < summary->metric_count; k++)
            numbers += summary->metrics[k].numbers;
    }
    say_each(notes);
    if (!numbers)
        say("no selected row has a metric with a number; 'campaign export' shows the rows");
}

static enum status run_summary(struct invocation *call, GError **error)
{
    const struct options *options = &call->options;
    if (!open_up_to_date(call->campaign, false, error))
        return STATUS_SYSTEM_FAILED;
    struct store *store = call->campaign->store;
    SCOPED(selection) selection = selection_new(store, &options->selector, error);
    g_autoptr(GPtrArray) summaries =
        selection ? summary_list_new(store, selection, options->metrics, error) : NULL;
    struct destination destination;
    bool is_for_people;
    if (!summaries || !destination_open_table(&destination, options, &is_for_people, error))
        return STATUS_BAD_INPUT;
    const bool is_written = is_for_people ? print_summaries(summaries, destination.sink.file, error)
                                          : write_summaries(summaries, &destination.sink, error);
    if (!destination_close(&destination, is_written, error))
        return STATUS_SYSTEM_FAILED;
    say_notes(summaries);
    return warn_if_partial(store, selection, false, error) ? STATUS_OK : STATUS_SYSTEM_FAILED;
}

const struct subcommand summary_command = {
    "summary",
    run_summary,
    NEEDS_STORE,
    NO_OPERAND,
    OF_SUMMARY | TAKES_FORMAT | TAKES_SELECTOR | TAKES_DIR,
    "[SPEC]",
    "Print each metric's median, mean and 95% interval at each point",
    "  campaign summary\n"
    "  campaign summary --metric latency --where 'size <= 4096'\n"
    "  campaign summary --format table | less\n"
    "  campaign summary -o summary.json\n",
};
