#include "cmd/cli.h"
#include "cmd/viewing.h"
#include "db/export/export.h"

static enum status run_query(struct invocation *call, GError **error)
{
    struct destination destination;
    const bool is_answered =
        open_up_to_date(call->campaign, false, error)
        && destination_open(&destination, &call->options, call->options.output, error)
        && destination_close(
            &destination,
            export_query(call->campaign->store, call->operand, &destination.sink, error), error);
    return is_answered ? STATUS_OK : STATUS_SYSTEM_FAILED;
}

const struct subcommand query_command = {
    "query",
    run_query,
    NEEDS_STORE,
    HAS_OPERAND,
    TAKES_FORMAT | TAKES_DIR,
    "[SPEC] SQL",
    "Answer read-only SQL over the views runs, attempts, jobs and results_EXPERIMENT",
    "  campaign query 'SELECT state, count(*) FROM runs GROUP BY state'\n"
    "  campaign query --format json 'SELECT size, avg(result) FROM results_sweep GROUP BY size'\n",
};
