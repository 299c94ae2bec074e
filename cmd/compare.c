#include "cmd/analysis.h"
#include "cmd/viewing.h"
#include "db/analysis/comparison.h"
#include "db/export/labelled.h"

#include <math.h>

static void colour_row(struct aligned *aligned, const struct change *change, FILE *file)
{
    static const char *const colours[RULINGS] = {[RULING_WORSE] = "\033[31m",
                                                 [RULING_BETTER] = "\033[32m",
                                                 [RULING_CHANGED] = "\033[36m",
                                                 [RULING_MISSING] = "\033[33m"};
    if (colours[change->verdict])
        aligned_colour(aligned, colour(file, colours[change->verdict]));
}

static char *disparity_text(const struct comparison_table *table, unsigned index,
                            const char *const *sides)
{
    const struct disparity *disparity = &g_array_index(table->disparities, struct disparity, index);
    return g_strdup_printf("differs in %s: %s has %s; %s has %s", disparity->aspect, sides[0],
                           disparity->a, sides[1], disparity->b);
}

static void print_comparison(const struct comparison *comparison, const char *const *sides,
                             FILE *file)
{
    for (unsigned i = 0; i < comparison->tables->len; i++) {
        const struct comparison_table *table = comparison->tables->pdata[i];
        SCOPED(aligned) aligned = table_of_comparison(table, sides);
        for (unsigned k = 0; k < table->rows->len; k++) {
            table_add_comparison_row(aligned, table, comparison_row_at(table, k));
            colour_row(aligned, &comparison_row_at(table, k)->change, file);
        }
        print_table(aligned, table->experiment, !i, file);
        for (unsigned k = 0; k < table->disparities->len; k++) {
            g_autofree char *text = disparity_text(table, k, sides);
            fprintf(file, "  %s\n", text);
        }
    }
    g_autofree char *outcome = comparison_outcome(comparison);
    fprintf(file, "%s%s\n", comparison->tables->len ? "\n" : "", outcome);
}

static void write_row(struct labelled *labelled, const struct comparison_row *row,
                      const char *differs)
{
    const struct change *of = &row->change;
    labelled_text(labelled, row->metric.name);
    labelled_text(labelled, row->metric.unit);
    labelled_text(labelled, better_names[row->metric.better]);
    const double numbers[] = {(double)of->n_a,
                              (double)of->n_b,
                              of->a,
                              of->b,
                              100 * of->share.middle,
                              100 * of->share.low,
                              100 * of->share.high,
                              of->difference.middle,
                              of->difference.low,
                              of->difference.high};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        labelled_number(labelled, numbers[i]);
    labelled_text(labelled, ruling_names[of->verdict]);
    labelled_number(labelled, of->repeats_needed ? (double)of->repeats_needed : NAN);
    labelled_text(labelled, method_names[of->method]);
    labelled_text(labelled, *differs && of->verdict != RULING_MISSING ? differs : NULL);
}

static void write_comparison(const struct comparison *comparison, struct sink *sink)
{
    static const char *const fixed[] = {
        "metric",          "unit",    "better",         "n_a",     "n_b",        "mean_a",
        "mean_b",          "change",  "ci_low",         "ci_high", "difference", "difference_low",
        "difference_high", "verdict", "repeats_needed", "method",  "differs",    NULL};
    SCOPED(labelled) labelled = labelled_new(sink, fixed);
    for (unsigned i = 0; i < comparison->tables->len; i++) {
        const struct comparison_table *table = comparison->tables->pdata[i];
        labelled_declare(labelled, table->experiment, comparison_labels(table), table->labels->len);
    }
    labelled_begin(labelled);
    for (unsigned i = 0; i < comparison->tables->len; i++) {
        const struct comparison_table *table = comparison->tables->pdata[i];
        g_autoptr(GString) differs = g_string_new(NULL);
        for (unsigned k = 0; k < table->disparities->len; k++)
            g_string_append_printf(differs, "%s%s", k ? "," : "",
                                   g_array_index(table->disparities, struct disparity, k).aspect);
        for (unsigned k = 0; k < table->rows->len; k++) {
            labelled_row(labelled, i, comparison_row_at(table, k)->labels);
            write_row(labelled, comparison_row_at(table, k), differs->str);
        }
    }
    sink_end(sink);
}

/* What a table for people has under its rows. */
static void say_outcome(const struct comparison *comparison, const char *const *sides)
{
    for (unsigned i = 0; i < comparison->tables->len; i++) {
        const struct comparison_table *table = comparison->tables->pdata[i];
        for (unsigned k = 0; k < table->disparities->len; k++) {
            g_autofree char *text = disparity_text(table, k, sides);
            say("%s %s", table->experiment, text);
        }
    }
    g_autofree char *outcome = comparison_outcome(comparison);
    say("%s", outcome);
}

/* A gate that could not have closed must not pass for one that stayed open. */
static enum status apply_gate(const struct comparison *comparison, double limit,
                              const char *const *sides, GError **error)
{
    size_t worse = 0;
    size_t lost = 0;
    size_t directed = 0;
    size_t untested = 0;
    for (unsigned i = 0; i < comparison->tables->len; i++) {
        const struct comparison_table *table = comparison->tables->pdata[i];
        for (unsigned k = 0; k < table->rows->len; k++) {
            const struct comparison_row *row = comparison_row_at(table, k);
            const bool counts = row->metric.better && row->change.verdict != RULING_MISSING;
            worse += change_is_worse_by(&row->change, limit);
            lost += !row->change.n_b;
            directed += counts;
            untested += counts && isnan(row->change.difference.low);
        }
    }
    if (worse)
        say("--fail-over: %zu row%s worse by more than %g%%", worse, plural((int64_t)worse),
            100 * limit);
    if (lost)
        say("--fail-over: %zu row%s missing in '%s'", lost, plural((int64_t)lost), sides[1]);
    if (worse || lost)
        return STATUS_RUNS_FAILED;
    if (!comparison->matched)
        input_fail(error, "--fail-over: '%s' has no results to hold '%s' to", sides[0], sides[1]);
    else if (!directed)
        input_fail(error,
                   "--fail-over: no metric says which way is worse; give one 'better: lower' "
                   "or 'better: higher' in the spec, and submit again");
    else if (untested)
        say("warning: --fail-over can't judge %zu of %zu rows, which have a single run on one side",
            untested, directed);
    if (directed && comparison->counts[RULING_CHANGED])
        say("warning: --fail-over passes over %zu changed row%s whose metric has no 'better'",
            comparison->counts[RULING_CHANGED],
            plural((int64_t)comparison->counts[RULING_CHANGED]));
    return STATUS_OK;
}

static enum status run_compare(struct invocation *call, GError **error)
{
    struct comparison_request request;
    double limit = 0;
    if (!read_comparison_request(call, &request, &limit, error)
        || !open_up_to_date(call->campaign, false, error))
        return STATUS_BAD_INPUT;
    struct store *store = call->campaign->store;
    SCOPED(comparison) comparison = comparison_new(store, &request, error);
    struct destination destination;
    bool is_for_people;
    if (!comparison || !destination_open_table(&destination, &call->options, &is_for_people, error))
        return STATUS_BAD_INPUT;
    if (is_for_people)
        print_comparison(comparison, request.sides, destination.sink.file);
    else
        write_comparison(comparison, &destination.sink);
    if (!destination_close(&destination, true, error))
        return STATUS_SYSTEM_FAILED;
    if (!is_for_people)
        say_outcome(comparison, request.sides);
    say_each(comparison->notes);
    for (int side = 0; side < 2 && comparison->selections[side]; side++)
        if (!warn_if_partial(store, comparison->selections[side], true, error))
            return STATUS_SYSTEM_FAILED;
    return call->options.fail_over ? apply_gate(comparison, limit, request.sides, error)
                                   : STATUS_OK;
}

const struct subcommand compare_command = {
    "compare",
    run_compare,
    NEEDS_STORE,
    HAS_TWO_OPERANDS,
    OF_COMPARE | TAKES_FORMAT | TAKES_SELECTOR | TAKES_DIR,
    "[SPEC] A B",
    "Say what got better or worse from tag A to tag B, or between two values",
    "  campaign compare before after\n"
    "  campaign compare baseline nightly --fail-over 5% -o changes.csv\n"
    "  campaign compare --by compiler gcc intel\n"
    "  campaign compare --by flags -- -O2 -O3\n",
};
