#include "cmd/cli.h"
#include "cmd/setbacks.h"
#include "cmd/viewing.h"
#include "scheduler/backends/backend.h"
#include "scheduler/control/controller.h"
#include "scheduler/control/import.h"
#include "scheduler/plan/duration.h"

#include <inttypes.h>
#include <unistd.h>

enum { WATCH_SECONDS = 2, IDS_SHOWN = 4 };

#define OPEN_JOBS_OF_TAG                                                                           \
    " FROM job CROSS JOIN submission ON submission.id = submission"                                \
    " CROSS JOIN pool ON pool.id = pool WHERE job.state <> 'settled' AND tag = ?"

struct view {
    const struct campaign *campaign;
    const struct selection *selection;
    const struct progress_report *report;
    const char *controller;
    double seconds_left;
};

static json_t *tally_json(const struct tally *tally)
{
    json_t *runs = json_pack("{sI}", "total", (json_int_t)tally->total);
    for (enum stage stage = 0; stage < STAGES; stage++)
        json_object_set_new(runs, stage_names[stage], json_integer(tally->at[stage]));
    return runs;
}

/* NULL unless the job is queued, for a reason that its back end knows. */
static const char *explain(const char *scheduler, const char *state, const char *reason)
{
    const struct backend *backend = backend_find(scheduler, NULL);
    return backend && backend->explain && reason && g_str_equal(state, "queued")
               ? backend->explain(reason)
               : NULL;
}

static json_t *lines_json(char **lines)
{
    json_t *array = json_array();
    for (char **line = lines; *line; line++)
        json_array_append_new(array, json_string(*line));
    g_strfreev(lines);
    return array;
}

static json_t *texts_json(const GPtrArray *texts)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < texts->len; i++)
        json_array_append_new(array, json_string(texts->pdata[i]));
    return array;
}

static json_t *jobs_json(const struct view *view)
{
    json_t *jobs = json_array();
    SQL_EACH (job, view->campaign->store,
              "SELECT scheduler_id, job.state, reason, scheduler,"
              " strftime('%Y-%m-%dT%H:%M:%SZ', expected_start, 'unixepoch')" OPEN_JOBS_OF_TAG
              " ORDER BY job.id",
              view->selection->tag)
        json_array_append_new(
            jobs,
            json_pack("{ss?ssss?ss?ss?}", "job", cursor_text(&job, 0), "state",
                      cursor_text(&job, 1), "reason", cursor_text(&job, 2), "explanation",
                      explain(cursor_text(&job, 3), cursor_text(&job, 1), cursor_text(&job, 2)),
                      "expected_start", cursor_text(&job, 4)));
    return jobs;
}

static void print_json(FILE *page, const struct view *view)
{
    const struct progress_report *report = view->report;
    json_t *experiments = json_object();
    for (unsigned i = 0; i < report->experiments->len; i++) {
        const struct tally *tally = &g_array_index(report->experiments, struct tally, i);
        json_object_set_new(experiments, tally->experiment, tally_json(tally));
    }
    json_t *failures = json_array();
    for (unsigned i = 0; i < report->setbacks->len; i++) {
        const struct setback *setback = &g_array_index(report->setbacks, struct setback, i);
        json_array_append_new(failures,
                              json_pack("{sssssIss?}", "state", stage_names[setback->stage],
                                        "cause", setback->cause, "runs", (json_int_t)setback->runs,
                                        "example", setback->example));
    }
    g_autoptr(json_t) status = json_pack(
        "{sbsosssososososb}", "finished", tally_is_over(&report->all), "runs",
        tally_json(&report->all), "tag", view->selection->tag_name, "experiments", experiments,
        "failures", failures, "jobs", jobs_json(view), "seconds_left",
        view->seconds_left < 0 ? json_null() : json_integer((json_int_t)view->seconds_left),
        "controller", view->controller != NULL);
    struct store *store = view->campaign->store;
    json_object_set_new(status, "delays", lines_json(progress_delays(store, view->selection->tag)));
    json_object_set_new(status, "notes", lines_json(progress_notes(store, view->selection->tag)));
    json_object_set_new(status, "hosts", texts_json(report->findings));
    json_object_set_new(status, "caveats", texts_json(report->caveats));
    json_dumpf(status, page, 0);
    fputc('\n', page);
}

static void print_table(FILE *page, const struct progress_report *report)
{
    int width = (int)strlen("experiment");
    for (unsigned i = 0; i < report->experiments->len; i++)
        width =
            MAX(width, (int)strlen(g_array_index(report->experiments, struct tally, i).experiment));
    fprintf(page, "\n%s%-*s %8s", colour(stdout, "\033[1m"), width, "experiment", "total");
    for (enum stage stage = 0; stage < STAGES; stage++)
        fprintf(page, " %*s", MAX(7, (int)strlen(stage_names[stage])), stage_names[stage]);
    fprintf(page, "%s\n", colour(stdout, "\033[0m"));
    for (unsigned i = 0; i < report->experiments->len; i++) {
        const struct tally *tally = &g_array_index(report->experiments, struct tally, i);
        fprintf(page, "%-*s %8" PRId64, width, tally->experiment, tally->total);
        for (enum stage stage = 0; stage < STAGES; stage++)
            fprintf(page, " %*" PRId64, MAX(7, (int)strlen(stage_names[stage])), tally->at[stage]);
        fputc('\n', page);
    }
}

static void print_jobs(FILE *page, const struct view *view)
{
    const char *gap = "\n";
    SQL_EACH (
        group, view->campaign->store,
        "SELECT count(*), CASE WHEN ending IS NOT NULL THEN 'ending' ELSE job.state END AS now,"
        " CASE WHEN job.state <> 'running' THEN nullif(reason, 'None') END AS why,"
        " group_concat(scheduler_id, ' '), scheduler,"
        " strftime('%Y-%m-%d %H:%M', min(expected_start), 'unixepoch', 'localtime')" OPEN_JOBS_OF_TAG
        " GROUP BY now, why ORDER BY now DESC",
        view->selection->tag) {
        const char *why = cursor_text(&group, 2);
        g_auto(GStrv) ids =
            g_strsplit(cursor_text(&group, 3) ? cursor_text(&group, 3) : "", " ", IDS_SHOWN + 1);
        fprintf(page, "%s%" PRId64 " job%s %s%s%s%s", gap, cursor_integer(&group, 0),
                plural(cursor_integer(&group, 0)), cursor_text(&group, 1), why ? " (" : "",
                why ? why : "", why ? ")" : "");
        for (unsigned i = 0; ids[i]; i++)
            fprintf(page, "%s %s", i ? "" : ":", i < IDS_SHOWN ? ids[i] : "...");
        fputc('\n', page);
        const char *meaning = explain(cursor_text(&group, 4), cursor_text(&group, 1), why);
        if (meaning)
            print_indented(page, "  ", meaning);
        if (cursor_text(&group, 5))
            fprintf(page, "  expected to start at %s\n", cursor_text(&group, 5));
        gap = "";
    }
    g_auto(GStrv) delays = progress_delays(view->campaign->store, view->selection->tag);
    g_auto(GStrv) notes = progress_notes(view->campaign->store, view->selection->tag);
    fputs(*delays || *notes ? gap : "", page);
    for (char **delay = delays; *delay; delay++)
        print_indented(page, "", *delay);
    for (char **note = notes; *note; note++)
        print_indented(page, "", *note);
}

static void print_next_step(FILE *page, const struct view *view)
{
    const struct tally *all = &view->report->all;
    g_autofree char *left = duration_text((int64_t)view->seconds_left + 1);
    fputc('\n', page);
    if (view->seconds_left >= 0)
        fprintf(page, "About %s left, at the present pace.\n", left);
    if (!tally_is_over(all) && view->controller)
        fprintf(page, "The controller (%s) carries on by itself.\n", view->controller);
    else if (!tally_is_over(all))
        fputs("No controller is running, so no further job is submitted. Next: campaign resume\n",
              page);
    else if (view->report->findings->len && !all->at[STAGE_CANCELLED])
        fputs("Next: campaign hosts\n", page);
    else if (all->at[STAGE_FAILED] && tag_is_imported(view->campaign->store, view->selection->tag))
        fputs("Next: campaign logs --failed; then mend the files or the format, and import again\n",
              page);
    else if (all->at[STAGE_FAILED])
        fputs("Next: campaign logs --failed; then mend the spec and submit, or campaign retry\n",
              page);
    else if (all->at[STAGE_DONE] < all->total)
        fputs("Next: campaign submit, or campaign retry, takes those runs up again\n", page);
    else
        fputs("Next: campaign export\n", page);
}

static void print_paragraph(FILE *page, const GPtrArray *lines)
{
    fputs(lines->len ? "\n" : "", page);
    for (unsigned i = 0; i < lines->len; i++)
        print_indented(page, "", lines->pdata[i]);
}

static void print_text(FILE *page, const struct view *view)
{
    g_autofree char *stages = tally_text(&view->report->all);
    fprintf(page, "Tag %s: %s\n", view->selection->tag_name, stages);
    print_table(page, view->report);
    print_jobs(page, view);
    if (view->report->setbacks->len)
        fputc('\n', page);
    print_setbacks(page, stdout, view->campaign, view->report);
    print_paragraph(page, view->report->findings);
    print_paragraph(page, view->report->caveats);
    print_next_step(page, view);
}

/* All of it before any is shown, as the reading may have to start over. */
static char *write_page(const struct invocation *call, bool *is_over, GError **error)
{
    const struct campaign *campaign = call->campaign;
    SCOPED(selection) selection = selection_new(campaign->store, &call->options.selector, error);
    SCOPED(progress_report)
    report = selection ? progress_report_new(campaign->store, selection, error) : NULL;
    if (!report)
        return NULL;
    *is_over = tally_is_over(&report->all);
    g_autofree char *controller = controller_find(campaign);
    const struct view view = {campaign, selection, report, controller,
                              progress_seconds_left(campaign->store, selection->tag)};
    g_autofree char *text = NULL;
    size_t length;
    FILE *page = open_memstream(&text, &length);
    if (!page) {
        system_fail(error, "can't write the status");
        return NULL;
    }
    (call->options.json ? print_json : print_text)(page, &view);
    fclose(page);
    return store_ok(campaign->store, error) ? g_steal_pointer(&text) : NULL;
}

/* Returns whether there is more to watch. */
static bool show_status(const struct invocation *call, bool is_first, GError **error)
{
    struct campaign *campaign = call->campaign;
    campaign_prefer_glances(campaign);
    if (!open_up_to_date(campaign, is_first, error))
        return false;
    bool is_over = false;
    g_autofree char *page = NULL;
    while (!(page = write_page(call, &is_over, error))) {
        if (!campaign_must_read_again(campaign))
            return false;
        g_clear_error(error);
        if (!campaign_open_for_reading(campaign, error))
            return false;
    }
    if (call->options.watch && !call->options.json && isatty(STDOUT_FILENO))
        fputs("\033[H\033[2J", stdout);
    fputs(page, stdout);
    fflush(stdout);
    return call->options.watch && !is_over;
}

static enum status run_status(struct invocation *call, GError **error)
{
    for (bool is_first = true; show_status(call, is_first, error); is_first = false) {
        campaign_close(call->campaign);
        sleep(WATCH_SECONDS);
    }
    return STATUS_OK;
}

const struct subcommand status_command = {
    "status",
    run_status,
    NEEDS_STORE,
    NO_OPERAND,
    OF_STATUS | TAKES_SELECTOR | TAKES_DIR,
    "[SPEC]",
    "Show progress, why jobs wait, failures by cause, and what to do next",
    "  campaign status\n"
    "  campaign status sweep.yaml --watch\n"
    "  campaign status --json\n",
};
