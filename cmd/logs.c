#include "cmd/cli.h"
#include "cmd/viewing.h"
#include "scheduler/control/output.h"
#include "scheduler/plan/values.h"

static bool print_span(const struct span *span, GError **error)
{
    g_autoptr(GBytes) bytes = span_read(span, error);
    if (bytes)
        fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), stdout);
    return bytes != NULL;
}

static bool print_parts(const struct campaign *campaign, int64_t attempt, GError **error)
{
    for (const char *const *name = part_names; *name; name++) {
        SCOPED(span) part = span_of_part(campaign, attempt, *name);
        if (!part || !part->length)
            continue;
        printf("%s--- %s ---%s\n", colour(stdout, "\033[1m"), *name, colour(stdout, "\033[0m"));
        if (!print_span(part, error))
            return false;
    }
    return true;
}

/* Its standard output, then its standard error, then what its hooks and monitor printed. */
static bool print_attempt(const struct campaign *campaign, int64_t attempt, GError **error)
{
    SCOPED(span) out = span_of_attempt(campaign, attempt, false);
    SCOPED(span) err = span_of_attempt(campaign, attempt, true);
    return print_span(out, error) && print_span(err, error)
           && print_parts(campaign, attempt, error);
}

static int64_t find_attempt(struct store *store, int64_t run, int64_t number)
{
    return SQL_NUMBER(
        store, "SELECT id FROM attempt WHERE run = ?1 AND ?2 IN (0, number) ORDER BY number DESC",
        run, number);
}

static bool print_job(const struct campaign *campaign, const char *id, GError **error)
{
    /* An array's id stands for all of its elements. */
    g_autoptr(GArray) jobs = SQL_NUMBERS(
        campaign->store,
        "SELECT id FROM job WHERE scheduler_id = ?1 OR instr(scheduler_id, ?1 || '_') = 1", id);
    for (unsigned i = 0; i < jobs->len; i++) {
        SCOPED(span) span = span_of_job(campaign, id_at(jobs, i));
        if (!print_span(span, error))
            return false;
    }
    return jobs->len
           || input_fail(error, "this campaign has no job '%s'; status and show name its jobs", id);
}

static bool print_run(const struct campaign *campaign, const char *prefix, int64_t number,
                      GError **error)
{
    const int64_t run = selection_find_run(campaign->store, prefix, error);
    const int64_t attempt = find_attempt(campaign->store, run, number);
    if (run && !attempt && number)
        return input_fail(error, "that run has no attempt %d; 'campaign show' lists them",
                          (int)number);
    if (run && !attempt)
        say("that run has not started");
    return run && (!attempt || print_attempt(campaign, attempt, error));
}

static bool print_selection(const struct invocation *call, int64_t number, GError **error)
{
    struct store *store = call->campaign->store;
    SCOPED(selection) selection = selection_new(store, &call->options.selector, error);
    g_autoptr(GArray) runs = selection ? selection_runs(store, selection, error) : NULL;
    unsigned printed = 0;
    for (unsigned i = 0; runs && i < runs->len; i++) {
        const int64_t attempt = find_attempt(store, id_at(runs, i), number);
        g_autofree char *heading =
            SQL_STRING(store,
                       "SELECT printf('%s %s%s, attempt %d: %s', run.name, parameters, CASE WHEN"
                       " (SELECT is_pinned FROM pool WHERE id = run.pool) THEN ', batch ' || batch"
                       " || ' on ' || (SELECT hosts FROM worker WHERE id = attempt.worker) END,"
                       " number, coalesce(attempt.cause, outcome))"
                       " FROM attempt JOIN run ON run.id = run"
                       " WHERE attempt.id = ? AND (state = 'failed' OR NOT ?)",
                       attempt, call->options.failed);
        if (!heading)
            continue;
        printf("%s%s==> %s <==%s\n", printed++ ? "\n" : "", colour(stdout, "\033[1m"), heading,
               colour(stdout, "\033[0m"));
        if (!print_attempt(call->campaign, attempt, error))
            return false;
    }
    if (runs && !printed)
        say("no selected run has %s", call->options.failed ? "failed" : "started");
    return runs != NULL;
}

/* Each would silently win over the next. */
static bool check_subject(const struct invocation *call, GError **error)
{
    const struct options *options = &call->options;
    const bool selects =
        options->failed || options->selector.where || options->selector.experiments;
    if (options->job && (call->operand || selects || options->attempt))
        return input_fail(error, "give --job or a choice of runs, not both");
    return !call->operand || !selects
           || input_fail(error, "give a run's id or --failed, -e and --where, not both");
}

static enum status run_logs(struct invocation *call, GError **error)
{
    const struct options *options = &call->options;
    int64_t number = 0;
    const bool is_printed =
        check_subject(call, error)
        && (!options->attempt || value_read_count(options->attempt, "--attempt", 1, &number, error))
        && open_up_to_date(call->campaign, false, error)
        && (options->job    ? print_job(call->campaign, options->job, error)
            : call->operand ? print_run(call->campaign, call->operand, number, error)
                            : print_selection(call, number, error));
    return is_printed && store_ok(call->campaign->store, error) ? STATUS_OK : STATUS_SYSTEM_FAILED;
}

const struct subcommand logs_command = {
    "logs",
    run_logs,
    NEEDS_STORE,
    MAY_HAVE_OPERAND,
    OF_LOGS | TAKES_SELECTOR | TAKES_DIR,
    "[SPEC] [RUN]",
    "Print the output of a run, also while it runs, or of all selected runs",
    "  campaign logs c41f --attempt 1\n"
    "  campaign logs --failed\n"
    "  campaign logs --job 4711_0\n",
};
