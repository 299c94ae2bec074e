#include "cmd/cli.h"
#include "scheduler/control/enrol.h"
#include "scheduler/plan/duration.h"

#include <inttypes.h>
#include <math.h>

struct lister {
    struct run_visitor visitor;
    struct sink sink;
    struct cell *cells;
};

static bool list_run(struct run_visitor *visitor, const struct planned_run *run,
                     GError **error G_GNUC_UNUSED)
{
    struct lister *lister = (struct lister *)visitor;
    g_autoptr(json_t) values = json_copy(run->parameters);
    json_put_text(values, "experiment", run->sweep->experiment->name);
    json_put_digits(values, "repeat", run->repeat);
    json_put_text(values, "run_id", run->name);
    json_put_text(values, "run_hosts", run->hosts);
    for (unsigned i = 0; i < lister->sink.names->len; i++)
        lister->cells[i].text = json_text_at(values, lister->sink.names->pdata[i]);
    sink_row(&lister->sink, lister->cells);
    return true;
}

static void list_runs(struct plan *plan, bool is_raw, GError **error)
{
    g_autoptr(json_t) columns = json_pack("{ss}", "experiment", "");
    bool has_hosts = false;
    for (unsigned i = 0; i < plan->sweeps->len; i++) {
        const struct planned_sweep *sweep = plan->sweeps->pdata[i];
        json_object_update(columns, sweep->experiment->parameters);
        has_hosts |= sweep->hosts != NULL;
    }
    json_put_text(columns, "repeat", "");
    json_put_text(columns, "run_id", "");
    json_put_text(columns, "run_hosts", has_hosts ? "" : NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    json_list_keys(columns, names);
    g_autofree struct cell *cells = g_new0(struct cell, names->len);
    struct lister lister = {
        {.visit = list_run}, {.file = stdout, .format = SINK_CSV, .is_raw = is_raw}, cells};
    sink_begin(&lister.sink, names);
    for (unsigned i = 0; i < plan->sweeps->len; i++)
        if (!plan_expand(plan, plan->sweeps->pdata[i], &lister.visitor, error))
            return;
    sink_end(&lister.sink);
}

static void print_scripts(const struct campaign *campaign, const struct forecast *forecast,
                          GError **error)
{
    unsigned printed = 0;
    for (unsigned i = 0; i < forecast->pools->len; i++) {
        const struct pool_forecast *pool = forecast->pools->pdata[i];
        if (!pool->work.runs)
            continue;
        g_autofree char *pool_folder = campaign_pool_folder(campaign, i + 1);
        g_autofree char *job_folder = campaign_submission_folder(campaign, i + 1);
        const struct script_facts facts = {campaign->worker, pool_folder, job_folder, 1,
                                           forecast_jobs(forecast, pool).seconds};
        g_autofree char *script = script_render(pool->allocation, &facts, error);
        if (!script)
            return;
        printf("%s%s", printed++ ? "\n" : "", script);
    }
    if (!printed)
        say("no run is left to do, so there is no script; a new --tag shows them all");
}

static void print_census(const struct sweep_census *census, int width)
{
    printf("%-*s %8" PRId64 " %8" PRId64 " %8" PRId64 " %8" PRId64 " %8" PRId64 "\n", width,
           census->experiment ? census->experiment : "total", census->total, census->fresh,
           census->pending, census->done, census->failed);
}

static void print_cost(const struct forecast *forecast)
{
    const struct cost cost = forecast_cost(forecast);
    if (!cost.scheduler) {
        puts("Nothing to submit.");
        return;
    }
    g_autofree char *length = duration_text(cost.longest);
    printf("%" PRId64 " %s job%s%s%s", cost.jobs, cost.scheduler, plural(cost.jobs),
           cost.longest ? " of up to " : "", cost.longest ? length : "");
    if (isfinite(cost.node_seconds))
        printf(" and %.2f node-hours at most, if no run is retried", cost.node_seconds / 3600);
    puts(".");
}

static void print_spares(const struct enrolment *enrolment)
{
    const int64_t least = enrolment->all.fresh + enrolment->all.pending;
    if (!enrolment->spare_runs
        || !(least || enrolment->all.changed || enrolment->has_edited_series))
        return;
    printf("That is the least. If no point settles before 'max', %" PRId64
           " further repeat%s %s it %" PRId64 " run%s to do",
           enrolment->spare_runs, plural(enrolment->spare_runs),
           enrolment->spare_runs == 1 ? "makes" : "make", least + enrolment->spare_runs,
           plural(least + enrolment->spare_runs));
    const double node_seconds = forecast_cost(enrolment->forecast).node_seconds
                                + forecast_cost(enrolment->spares).node_seconds;
    if (isfinite(node_seconds))
        printf(" and %.2f node-hours", node_seconds / 3600);
    puts(".");
}

static void print_ceiling(const struct ceiling *ceiling, const char *what, const char *experiment,
                          const char *remark)
{
    if (!ceiling->runs)
        return;
    printf("%s %s adds at most %" PRId64 " run%s in %u round%s", what, experiment, ceiling->runs,
           plural(ceiling->runs), ceiling->rounds, plural(ceiling->rounds));
    if (isfinite(ceiling->node_seconds))
        printf(" and %.2f node-hours, with all their attempts", ceiling->node_seconds / 3600);
    printf("%s.\n", remark);
}

static void print_summary(const struct plan *plan, const struct enrolment *enrolment)
{
    int width = (int)strlen("experiment");
    for (unsigned i = 0; i < enrolment->sweeps->len; i++)
        width =
            MAX(width,
                (int)strlen(g_array_index(enrolment->sweeps, struct sweep_census, i).experiment));
    printf("Tag %s: %" PRId64 " run%s, %" PRId64 " new, %" PRId64 " done.\n\n", plan->tag,
           enrolment->all.total, plural(enrolment->all.total), enrolment->all.fresh,
           enrolment->all.done);
    printf("%-*s %8s %8s %8s %8s %8s\n", width, "experiment", "runs", "new", "pending", "done",
           "failed");
    for (unsigned i = 0; i < enrolment->sweeps->len; i++)
        print_census(&g_array_index(enrolment->sweeps, struct sweep_census, i), width);
    putchar('\n');
    print_cost(enrolment->forecast);
    print_spares(enrolment);
    for (unsigned i = 0; i < enrolment->sweeps->len; i++) {
        const struct sweep_census *census =
            &g_array_index(enrolment->sweeps, struct sweep_census, i);
        print_ceiling(&census->awaited, "On the cleared hosts,", census->experiment, "");
        print_ceiling(&census->retests, "Isolation in", census->experiment,
                      "; none if every batch passes");
    }
    if (enrolment->dropped)
        printf("%" PRId64 " stored run%s would no longer be in the spec.\n", enrolment->dropped,
               plural(enrolment->dropped));
    if (enrolment->all.changed)
        printf("For %" PRId64 " done run%s, what decides the result has changed:\n%s"
               "submit will need --rerun, --keep-results or a new --tag.\n",
               enrolment->all.changed, plural(enrolment->all.changed), enrolment->changes->str);
}

static enum status run_plan(struct invocation *call, GError **error)
{
    struct campaign *campaign = call->campaign;
    if (campaign_exists(campaign) && !campaign_open_for_reading(campaign, error))
        return STATUS_SYSTEM_FAILED;
    SCOPED(plan)
    plan = plan_new(call->spec, &call->options.selector, campaign->store, false, error);
    SCOPED(enrolment) enrolment = enrolment_new();
    if (!plan || !enrol_survey(campaign, plan, enrolment, error))
        return STATUS_BAD_INPUT;
    say_each(plan->notes);
    if (call->options.list)
        list_runs(plan, call->options.raw, error);
    else if (call->options.script)
        print_scripts(campaign, enrolment->forecast, error);
    else
        print_summary(plan, enrolment);
    return STATUS_OK;
}

const struct subcommand plan_command = {
    "plan",
    run_plan,
    NEEDS_SPEC,
    NO_OPERAND,
    OF_PLAN | TAKES_OVERRIDES | TAKES_SELECTOR | TAKES_DIR,
    "[SPEC]",
    "Check a spec and show what it would run and cost; nothing is written",
    "  campaign plan sweep.yaml\n"
    "  campaign plan sweep.yaml --set 'size=[8,16]' --list\n"
    "  campaign plan sweep.yaml --script\n",
};
