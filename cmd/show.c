#include "cmd/cli.h"
#include "cmd/viewing.h"
#include "scheduler/control/output.h"
#include "scheduler/control/site.h"
#include "scheduler/plan/by_hand.h"
#include "scheduler/plan/duration.h"

enum { MOST_BYTES_SHOWN = 65536 };

static void print_member(const char *name, const json_t *value)
{
    g_autofree char *text = json_plain_text(value);
    const bool has_lines = strchr(g_strchomp(text), '\n') != NULL;
    printf("  %s:%s", name, has_lines || !*text ? "\n" : " ");
    print_indented(stdout, has_lines ? "    " : "", text);
}

static void print_members(const char *title, json_t *object)
{
    if (json_object_size(object))
        printf("\n%s\n", title);
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value)
        print_member(name, value);
}

static void print_usage(const char *whose, double cpu_seconds, int64_t peak_kib)
{
    printf("     CPU time %.3f s, peak memory %.1f MiB%s\n", cpu_seconds, (double)peak_kib / 1024,
           whose);
}

enum {
    NUMBER,
    OUTCOME,
    WHY,
    DETAIL,
    STARTED,
    SECONDS,
    JOB,
    HOSTS,
    CPU,
    PEAK,
    STEP,
    SCHEDULER,
    POOL,
    CLUSTER,
    BODY
};

/* Ranks that a scheduler starts are not the script's children, so only its records have them. */
static void print_usages(struct store *store, const struct cursor *attempt)
{
    const struct backend *backend = backend_find(cursor_text(attempt, SCHEDULER), NULL);
    const bool is_partial = backend && backend->rank_usage;
    if (!cursor_text(attempt, CPU))
        return;
    print_usage(is_partial ? " in the script, without the ranks that the scheduler started" : "",
                cursor_real(attempt, CPU), cursor_integer(attempt, PEAK));
    g_autoptr(GPtrArray) environment = site_environment_of(store, cursor_integer(attempt, POOL));
    g_autofree char *cluster = g_strdup(cursor_text(attempt, CLUSTER));
    struct rank_usage ranks;
    if (is_partial && strstr(cursor_text(attempt, BODY), "launch")
        && backend->rank_usage(&(struct site){environment, cluster}, cursor_text(attempt, JOB),
                               cursor_text(attempt, STEP), &ranks))
        print_usage(" in the ranks, by the scheduler's accounting", ranks.cpu_seconds,
                    ranks.peak_kib);
}

static void print_attempts(const struct campaign *campaign, int64_t run, const char *command)
{
    const char *title = "\nAttempts\n";
    SQL_EACH (
        attempt, campaign->store,
        "SELECT number, outcome, coalesce(': ' || attempt.cause, ''), coalesce(' (' || detail || ')', ''),"
        " strftime('%Y-%m-%dT%H:%M:%SZ', attempt.started, 'unixepoch'),"
        " coalesce(', took ' || round(attempt.seconds, 3) || ' s', ''), coalesce(scheduler_id, '?'),"
        " coalesce(worker.hosts, '?'), cpu_seconds, peak_kib,"
        " run.name || '.' || number || '.run', scheduler, pool.id, cluster, body"
        " FROM attempt JOIN run ON run.id = run JOIN worker ON worker.id = worker"
        " JOIN job ON job.id = job JOIN submission ON submission.id = submission"
        " JOIN pool ON pool.id = submission.pool JOIN recipe ON recipe.id = attempt.recipe"
        " WHERE run = ? ORDER BY number",
        run) {
        printf("%s  %s  %s%s%s\n     started %s%s, in job %s on %s\n", title,
               cursor_text(&attempt, NUMBER), cursor_text(&attempt, OUTCOME),
               cursor_text(&attempt, WHY), cursor_text(&attempt, DETAIL),
               cursor_text(&attempt, STARTED), cursor_text(&attempt, SECONDS),
               cursor_text(&attempt, JOB), cursor_text(&attempt, HOSTS));
        print_usages(campaign->store, &attempt);
        g_autoptr(json_t) recipe = cursor_json(&attempt, BODY);
        if (g_strcmp0(json_text_at(recipe, "run"), command) != 0) {
            puts("     with another command:");
            print_indented(stdout, "       ", json_text_at(recipe, "run"));
        }
        title = "";
    }
}

/* False unless the run was imported. */
static bool print_origins(struct store *store, int64_t run)
{
    bool has_origin = false;
    SQL_EACH (
        origin, store,
        "SELECT printf('  %d  %s%s%s%s     from %s, last changed %s', number, outcome, ': ' || cause,"
        " ' (' || detail || ')', char(10), path, strftime('%Y-%m-%dT%H:%M:%SZ', started, 'unixepoch'))"
        " FROM attempt JOIN origin ON origin.attempt = id WHERE run = ? ORDER BY number",
        run) {
        g_autofree char *text = text_disarm(g_strdup(cursor_text(&origin, 0)));
        printf("%s%s\n", has_origin ? "" : "\nImports\n", text);
        has_origin = true;
    }
    return has_origin;
}

/* Its start, if it is long. */
static void print_file(const char *label, struct span span, const char *rest)
{
    const bool is_cut = span.length > MOST_BYTES_SHOWN;
    span.length = MIN(span.length, MOST_BYTES_SHOWN);
    g_autoptr(GError) fault = NULL;
    g_autoptr(GBytes) bytes = span_read(&span, &fault);
    if (bytes && !g_bytes_get_size(bytes))
        return;
    g_autofree char *text =
        bytes ? text_from_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
              : g_strdup(fault->message);
    printf("  %s:\n", label);
    print_indented(stdout, "    | ", text);
    if (is_cut)
        printf("    ... %s\n", rest);
}

static void print_jobs(const struct campaign *campaign, int64_t run)
{
    enum { ID, SUBMISSION, WORKER, FIRST_FACT, FACTS = 6 };
    static const char *const labels[FACTS] = {"hosts", "CPU",       "kernel",
                                              "MPI",   "scheduler", "modules"};
    SQL_EACH (
        job, campaign->store,
        "SELECT coalesce(scheduler_id, '?'), submission, worker.id, worker.hosts, cpu, kernel,"
        " mpi_version, scheduler_version, replace(modules, ':', ' ')"
        " FROM worker JOIN job ON job.id = job"
        " WHERE worker.id IN (SELECT worker FROM attempt WHERE run = ?)"
        " GROUP BY job, start ORDER BY started",
        run) {
        printf("\nJob %s\n", cursor_text(&job, ID));
        for (int i = 0; i < FACTS; i++) {
            const char *fact = cursor_text(&job, FIRST_FACT + i);
            printf("  %s: %s\n", labels[i], fact ? fact : "none");
        }
        SCOPED(span) prologue = span_of_prologue(campaign, cursor_integer(&job, WORKER));
        print_file("the prologue printed", *prologue, "'campaign logs --job' has the rest");
        g_autofree char *path =
            campaign_path(campaign, "jobs/%s/script.sh", cursor_text(&job, SUBMISSION));
        g_autofree char *label = g_strconcat("script ", path, NULL);
        print_file(label, (struct span){path, 0, -1}, NULL);
    }
}

enum {
    NAME,
    STATE,
    CAUSE,
    EXPERIMENT,
    TAG,
    REPEAT,
    BATCH,
    LIMIT,
    PARAMETERS,
    RECIPE,
    ALLOCATION,
    CAPTURES
};

static enum status run_show(struct invocation *call, GError **error)
{
    struct campaign *campaign = call->campaign;
    const int64_t id = open_up_to_date(campaign, false, error)
                           ? selection_find_run(campaign->store, call->operand, error)
                           : 0;
    if (!id)
        return STATUS_BAD_INPUT;
    /* A result's own recipe, where the spec has moved on since. */
    SQL_EACH (
        run, campaign->store,
        "SELECT run_id, runs.state, coalesce(': ' || runs.cause, ''), experiment, runs.tag,"
        " run.repeat, run.batch, run.seconds, run.parameters, body, allocation, captures FROM run"
        " JOIN runs ON run_id = run.name JOIN pool ON pool.id = pool JOIN recipe ON recipe.id ="
        " coalesce((SELECT recipe FROM attempt WHERE id = result), run.recipe) WHERE run.id = ?",
        id) {
        g_autoptr(json_t) parameters = cursor_json(&run, PARAMETERS);
        g_autoptr(json_t) recipe = cursor_json(&run, RECIPE);
        g_autofree char *limit = duration_text(cursor_integer(&run, LIMIT));
        printf("Run %s: %s%s\n  experiment: %s\n  tag: %s\n  repeat: %s\n  batch: %s\n  time: %s\n",
               cursor_text(&run, NAME), cursor_text(&run, STATE), cursor_text(&run, CAUSE),
               cursor_text(&run, EXPERIMENT), cursor_text(&run, TAG), cursor_text(&run, REPEAT),
               cursor_text(&run, BATCH), cursor_integer(&run, LIMIT) ? limit : "none");
        print_members("Parameters", parameters);
        if (print_origins(campaign->store, id))
            break;
        print_members("What else decides its result", recipe);
        print_attempts(campaign, id, json_text_at(recipe, "run"));
        print_jobs(campaign, id);
        g_autoptr(json_t) allocation = cursor_json(&run, ALLOCATION);
        g_autofree char *kernels = g_path_get_dirname(campaign->worker);
        const struct run_counters counters = {cursor_text(&run, NAME), cursor_text(&run, REPEAT),
                                              cursor_text(&run, BATCH)};
        g_autofree char *by_hand = by_hand_script(
            &(struct by_hand){recipe, parameters, allocation, counters, kernels,
                              strstr(cursor_text(&run, CAPTURES), "RUN_DIR") != NULL});
        printf("\nTo repeat it by hand, in bash\n%s", by_hand);
    }
    return store_ok(campaign->store, error) ? STATUS_OK : STATUS_SYSTEM_FAILED;
}

const struct subcommand show_command = {
    "show",
    run_show,
    NEEDS_STORE,
    HAS_OPERAND,
    TAKES_DIR,
    "[SPEC] RUN",
    "Describe one run, by its id or the start of it, and how to repeat it by hand",
    "  campaign show c41f\n"
    "  campaign show sweep.yaml c41f09e2b7d35a68\n",
};
