#include "cmd/cli.h"
#include "scheduler/backends/process.h"
#include "scheduler/control/checkup.h"
#include "scheduler/control/enrol.h"
#include "scheduler/plan/duration.h"

#include <inttypes.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Each costs the scheduler as much as a submission. */
enum { MOST_REHEARSALS = 16, ANSWER_SECONDS = 30, OLDEST_BASH = 404 };

struct doctor {
    struct invocation *call;
    GArray *found;
    GHashTable *printed;
    bool has_bad_input;
    bool has_fault;
};

/* As they come, since a scheduler that is away takes its time. */
static void print_found(struct doctor *doctor)
{
    static const char *const marks[] = {"ok", "note", "FAULT"};
    static const char *const colours[] = {"\033[32m", "\033[33m", "\033[31m"};
    for (unsigned i = 0; i < doctor->found->len; i++) {
        const struct diagnosis *line = &g_array_index(doctor->found, struct diagnosis, i);
        const size_t length = strcspn(line->text, "\n");
        doctor->has_fault |= line->health == HEALTH_BAD;
        if (!g_hash_table_add(doctor->printed, g_strdup(line->text)))
            continue;
        printf("%s%-5s%s %-12s %.*s\n", colour(stdout, colours[line->health]), marks[line->health],
               colour(stdout, "\033[0m"), line->subject, (int)length, line->text);
        print_indented(stdout, "                   ",
                       line->text + length + (line->text[length] != '\0'));
    }
    g_array_set_size(doctor->found, 0);
    fflush(stdout);
}

static void note_error(struct doctor *doctor, const char *subject, const GError *error)
{
    diagnose(doctor->found, HEALTH_BAD, subject, "%s", error->message);
    doctor->has_bad_input |= error->domain == INPUT_ERROR;
}

/* NULL unless it succeeds. */
static char *output_of(const char *const *argv)
{
    SCOPED(reply) reply = process_run(&(struct command){argv, NULL, NULL}, ANSWER_SECONDS, NULL);
    return reply && reply->status == 0 ? g_steal_pointer(&reply->out) : NULL;
}

static void check_installation(GArray *found, const char *worker)
{
    if (access(worker, X_OK) != 0) {
        diagnose(found, HEALTH_BAD, "installation",
                 "can't run %s; keep bin/ and libexec/ side by side, as make builds them", worker);
        return;
    }
    diagnose(found, HEALTH_GOOD, "installation",
             "campaign " CAMPAIGN_VERSION ", with its worker %s", worker);
    g_autofree char *folder = g_path_get_dirname(worker);
    g_autofree char *kernel = g_build_filename(folder, "mpiload", NULL);
    g_autofree char *libraries = output_of((const char *const[]){"ldd", kernel, NULL});
    if (access(kernel, X_OK) != 0)
        diagnose(found, HEALTH_DOUBTFUL, "kernels",
                 "not built; for the bundled campaigns, load an MPI and run make again");
    else if (libraries && strstr(libraries, "not found"))
        diagnose(
            found, HEALTH_DOUBTFUL, "kernels",
            "their libraries are not found; in 'prologue', load the MPI that they were built with");
    else
        diagnose(found, HEALTH_GOOD, "kernels", "built, in %s", folder);
}

static void check_tools(GArray *found)
{
    g_autofree char *bash = output_of((const char *const[]){
        "bash", "--norc", "-c", "echo $((BASH_VERSINFO * 100 + BASH_VERSINFO[1]))", NULL});
    const int64_t version = bash ? g_ascii_strtoll(bash, NULL, 10) : 0;
    if (version >= OLDEST_BASH)
        diagnose(found, HEALTH_GOOD, "bash", "version %" PRId64 ".%" PRId64, version / 100,
                 version % 100);
    else
        diagnose(found, HEALTH_BAD, "bash",
                 "missing, or older than 4.4; put a newer one first on PATH");
    g_autofree char *mpi = output_of((const char *const[]){"mpirun", "--version", NULL});
    if (mpi)
        diagnose(found, HEALTH_GOOD, "MPI", "%.*s", (int)strcspn(mpi, "\n"), mpi);
    else
        diagnose(found, HEALTH_DOUBTFUL, "MPI",
                 "mpirun does not run here; if your runs need MPI, load it in 'prologue'");
}

/* The least of specs: what is wrong with it is wrong with the config files. */
static struct spec *check_config(struct doctor *doctor)
{
    const struct spec_request request = {.path = (char *)"plain.yaml",
                                         .text = "run: hostname",
                                         .scheduler = doctor->call->options.spec.scheduler};
    g_autoptr(GError) error = NULL;
    struct spec *spec = spec_load(&request, &error);
    if (!spec) {
        note_error(doctor, "config", error);
        return NULL;
    }
    json_t *files = json_object_get(spec->snapshot, "files");
    const char *path;
    json_t *text;
    json_object_foreach (files, path, text)
        if (!g_str_equal(path, request.path))
            diagnose(doctor->found, HEALTH_GOOD, "config", "%s is valid", path);
    if (json_object_size(files) == 1)
        diagnose(doctor->found, HEALTH_GOOD, "config",
                 "none; %s/campaign/config.yaml could hold your account, partition and prologue",
                 g_get_user_config_dir());
    return spec;
}

static void check_shared(GArray *found, const char *folder)
{
    static const char *const private[] = {"/tmp/", "/var/tmp/", "/dev/shm/", "/run/", "/local/"};
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *path = g_strconcat(real ? real : folder, "/", NULL);
    struct statfs status;
    bool looks_local = statfs(path, &status) == 0 && status.f_type == TMPFS_MAGIC;
    for (size_t i = 0; i < G_N_ELEMENTS(private); i++)
        looks_local |= g_str_has_prefix(path, private[i]);
    if (looks_local)
        diagnose(
            found, HEALTH_DOUBTFUL, "folder",
            "%s looks private to this host, and jobs must see it; use your home or a shared scratch",
            path);
}

static void check_folders(const struct doctor *doctor, const struct spec *spec)
{
    g_autofree char *state = g_path_get_dirname(doctor->call->campaign->folder);
    check_shared(doctor->found, spec->folder);
    check_shared(doctor->found, state);
}

static char *describe_job(const json_t *allocation, int64_t seconds)
{
    const int64_t ranks = json_integer_at(allocation, "ranks");
    const char *hosts = json_text_at(allocation, "hosts");
    g_autofree char *time = duration_text(seconds);
    return g_strdup_printf("a job of %" PRId64 " rank%s for %s%s%s", ranks, plural(ranks), time,
                           hosts ? " on " : "", hosts ? hosts : "");
}

static bool rehearse(const struct doctor *doctor, const struct forecast *forecast,
                     const struct pool_forecast *pool, GError **error)
{
    const struct campaign *campaign = doctor->call->campaign;
    g_autofree char *pool_folder = campaign_pool_folder(campaign, 1);
    g_autofree char *folder = campaign_submission_folder(campaign, 1);
    const struct script_facts facts = {campaign->worker, pool_folder, folder, 1,
                                       forecast_jobs(forecast, pool).seconds};
    g_autofree char *script = script_render(pool->allocation, &facts, error);
    g_autofree char *path = NULL;
    const int file = script ? g_file_open_tmp("campaign-XXXXXX.sh", &path, error) : -1;
    if (file < 0)
        return false;
    close(file);
    g_autofree char *name = describe_job(pool->allocation, facts.seconds);
    const struct submission submission = {.folder = folder,
                                          .script_path = path,
                                          .script = script,
                                          .name = name,
                                          .start_folder = json_text_at(pool->allocation, "folder"),
                                          .partition = json_text_at(pool->allocation, "partition"),
                                          .seconds = facts.seconds,
                                          .count = 1};
    const bool is_written = g_file_set_contents(path, script, -1, error);
    if (is_written)
        pool->backend->rehearse(&submission, doctor->found);
    unlink(path);
    return is_written;
}

/* Whether it has a queue, and that answers. */
static bool check_scheduler(struct doctor *doctor, const struct backend *backend,
                            const struct spec *spec)
{
    g_autoptr(GError) error = NULL;
    if (!backend->examine) {
        diagnose(doctor->found, HEALTH_GOOD, "scheduler",
                 "%s: runs go on this machine; on a cluster, sbatch or qsub must be on PATH",
                 backend->name);
        return false;
    }
    check_folders(doctor, spec);
    if (backend_check_present(backend, &error))
        return backend->examine(doctor->found);
    note_error(doctor, "scheduler", error);
    return false;
}

static void check_requests(struct doctor *doctor, struct forecast *forecast,
                           const struct spec *spec)
{
    g_autoptr(GHashTable) examined = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pools = g_ptr_array_new();
    for (unsigned i = 0; i < forecast->pools->len; i++) {
        struct pool_forecast *pool = forecast->pools->pdata[i];
        if (g_hash_table_add(examined, (void *)pool->backend)
            && !check_scheduler(doctor, pool->backend, spec) && pool->backend->examine)
            return;
        if (pool->backend->rehearse && pool->work.runs)
            g_ptr_array_add(pools, pool);
    }
    g_autoptr(GError) error = NULL;
    forecast_check(forecast, NULL, &error);
    const unsigned count = MIN(pools->len, MOST_REHEARSALS);
    for (unsigned i = 0; i < count && !error; i++) {
        print_found(doctor);
        /* From the first to the last, where a grid has its largest. */
        rehearse(doctor, forecast, pools->pdata[count > 1 ? i * (pools->len - 1) / (count - 1) : 0],
                 &error);
    }
    if (error)
        note_error(doctor, "request", error);
    else if (count < pools->len)
        diagnose(doctor->found, HEALTH_DOUBTFUL, "request",
                 "%u of %u kinds of job were tried; --set chooses others", count, pools->len);
}

/* All of its runs count as new, so that a finished campaign has its requests tried too. */
static void check_spec(struct doctor *doctor, const struct spec *spec, const char *path)
{
    struct campaign *campaign = doctor->call->campaign;
    struct selector selector = {.tag = doctor->call->options.selector.tag};
    selector.tag = selector.tag ? selector.tag : (char *)"default";
    if (campaign_exists(campaign))
        campaign_open_for_reading(campaign, NULL);
    g_autoptr(GError) error = NULL;
    SCOPED(plan) plan = plan_new(spec, &selector, campaign->store, true, &error);
    campaign_close(campaign);
    SCOPED(enrolment) enrolment = enrolment_new();
    if (!plan || !enrol_survey(campaign, plan, enrolment, &error)) {
        note_error(doctor, path && error->domain == INPUT_ERROR ? "spec" : "scheduler", error);
        return;
    }
    if (path)
        diagnose(doctor->found, HEALTH_GOOD, "spec", "%s has %" PRId64 " run%s", path,
                 enrolment->all.total, plural(enrolment->all.total));
    else
        diagnose(doctor->found, HEALTH_GOOD, "spec", "a plain job stands in for yours");
    for (unsigned i = 0; i < plan->notes->len; i++)
        diagnose(doctor->found, HEALTH_DOUBTFUL, "spec", "%s", (const char *)plan->notes->pdata[i]);
    print_found(doctor);
    check_requests(doctor, enrolment->forecast, spec);
}

static enum status run_doctor(struct invocation *call, GError **error)
{
    if (call->options.rebuild)
        return run_rebuild(call, error);
    g_autoptr(GArray) found = diagnoses_new();
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct doctor doctor = {.call = call, .found = found, .printed = printed};
    check_installation(found, call->campaign->worker);
    check_tools(found);
    SCOPED(spec) plain = check_config(&doctor);
    g_autoptr(GError) fault = NULL;
    if (plain && call->options.spec.path && !(call->spec = spec_load(&call->options.spec, &fault)))
        note_error(&doctor, "spec", fault);
    if (plain)
        check_spec(&doctor, call->spec ? call->spec : plain,
                   call->spec ? call->options.spec.path : NULL);
    print_found(&doctor);
    campaign_checkup(call->campaign, found);
    print_found(&doctor);
    return doctor.has_bad_input ? STATUS_BAD_INPUT
           : doctor.has_fault   ? STATUS_SYSTEM_FAILED
                                : STATUS_OK;
}

const struct subcommand doctor_command = {
    "doctor",
    run_doctor,
    NEEDS_WHAT_IS_THERE,
    NO_OPERAND,
    OF_DOCTOR | TAKES_OVERRIDES | TAKES_DIR,
    "[SPEC]",
    "Check this site's set-up, a spec's requests and a campaign's store",
    "  campaign doctor\n"
    "  campaign doctor sweep.yaml --profile quick\n"
    "  campaign doctor sweep.yaml --rebuild\n",
};
