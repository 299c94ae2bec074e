#include "scheduler/backends/qsub.h"

#include "db/store/durable.h"
#include "scheduler/backends/environment.h"
#include "templates/diagnostic.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_is_plain(const char *path)
{
    return !path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,/")];
}

/* Its entries are borrowed. */
static GPtrArray *clean_environment(const struct site *site, bool is_query)
{
    char **given = site_environment(site);
    GPtrArray *entries = g_ptr_array_new();
    for (char **entry = given; *entry; entry++)
        if (!environment_is_of_job(given, *entry) && !(is_query && g_str_has_prefix(*entry, "TZ=")))
            g_ptr_array_add(entries, *entry);
    if (is_query)
        g_ptr_array_add(entries, (char *)"TZ=UTC");
    g_ptr_array_add(entries, NULL);
    return entries;
}

struct reply *qsub_call_to_submit(const struct submission *submission, const char *const *argv,
                                  GError **error)
{
    g_autoptr(GPtrArray) environment = clean_environment(submission->site, false);
    return process_run(&(struct command){argv, (char **)environment->pdata, submission->folder},
                       LONGEST_SUBMIT_SECONDS, error);
}

struct reply *qsub_call(const struct site *site, const char *const *argv, GError **error)
{
    g_autoptr(GPtrArray) environment = clean_environment(site, true);
    return process_run(&(struct command){argv, (char **)environment->pdata, NULL},
                       LONGEST_QUERY_SECONDS, error);
}

struct reply *qsub_call_on(const GPtrArray *jobs, const char *const *words, GError **error)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    for (; *words; words++)
        g_ptr_array_add(argv, (char *)*words);
    for (unsigned i = 0; i < jobs->len; i++)
        g_ptr_array_add(argv, ((const struct job *)jobs->pdata[i])->scheduler_id);
    g_ptr_array_add(argv, NULL);
    return qsub_call(site_of(jobs), (const char *const *)argv->pdata, error);
}

char *qsub_ask(const struct site *site, const char *const *argv, GError **error)
{
    /* A site's wrapper may lose the exit status. */
    static const char *const failures[] = {"cannot connect to server", "component error",
                                           "FATAL EXCEPTION", NULL};
    SCOPED(reply) reply = qsub_call(site, argv, error);
    if (!reply
        || ((reply->status != 0 || mentions_any(reply->err, failures))
            && !command_fail(argv[0], reply->err, error)))
        return NULL;
    return g_steal_pointer(&reply->out);
}

/* Not of qsub: one that does not know the option might submit something. */
const char *qsub_version(void)
{
    static char *version;
    if (version)
        return version;
    g_autoptr(GError) error = NULL;
    SCOPED(reply)
    reply = qsub_call(NULL, (const char *const[]){"qstat", "--version", NULL}, &error);
    return version = g_strstrip(reply ? g_strconcat(reply->out, reply->err, NULL)
                                      : g_strdup(error->message));
}

void qsub_adopt_id(struct job *job)
{
    g_autofree char *path = g_strdup_printf("%s/%u.id", job->folder, job->element);
    g_autofree char *id = NULL;
    if (g_file_get_contents(path, &id, NULL, NULL) && g_ascii_isdigit(*id)
        && (!job->scheduler_id || job_number(id) != job_number(job->scheduler_id))) {
        g_free(job->scheduler_id);
        job->scheduler_id = g_steal_pointer(&id);
    }
}

/* It may hold secrets, so it is for its owner alone. */
static bool write_environment(const struct site *site, const char *path, GError **error)
{
    const mode_t mask = umask(S_IRWXG | S_IRWXO);
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    umask(mask);
    g_autofree char *exports = environment_script(site_environment(site));
    g_autofree char *text = g_strdup_printf("umask %04o\n%s", mask, exports);
    const bool is_written = file >= 0 && file_write_at(file, text, strlen(text), 0);
    return (file >= 0 && close(file) == 0 && is_written)
           || system_fail(error, "can't write %s", path);
}

static enum submit_outcome offer(const struct dialect *dialect, const struct submission *submission,
                                 int64_t seconds, struct receipt *receipt)
{
    g_clear_pointer(&receipt->words, g_free);
    g_autoptr(GError) error = NULL;
    SCOPED(reply) reply = dialect->call_qsub(submission, seconds, &error);
    if (!reply) {
        receipt->words = g_strdup(error->message);
        return error->domain == INPUT_ERROR ? SUBMIT_REFUSED : SUBMIT_HINDERED;
    }
    char *id = NULL;
    const enum submit_outcome outcome = dialect->read_qsub(reply, &id);
    receipt->seconds = seconds;
    if (id)
        g_ptr_array_add(receipt->ids, id);
    else
        receipt->words = reply_words(reply);
    return outcome;
}

/* Words that are not known here need not mean that there is no job. */
static bool may_exist(const struct dialect *dialect, const struct submission *submission)
{
    g_autoptr(GPtrArray) jobs = job_list_new();
    struct job *job = g_new(struct job, 1);
    *job = (struct job){.folder = g_strdup(submission->folder),
                        .name = g_strdup(submission->name),
                        .site = {g_ptr_array_ref(submission->site->environment),
                                 g_strdup(submission->site->cluster)}};
    g_ptr_array_add(jobs, job);
    if (!dialect->list_live(jobs, NULL))
        return true;
    qsub_adopt_id(job);
    return job->scheduler_id != NULL;
}

/* The last of the work may need less time than the queue lets a job ask for. */
static enum submit_outcome offer_for_longer(const struct dialect *dialect,
                                            const struct submission *submission,
                                            struct receipt *receipt)
{
    struct queue queue = {0};
    return dialect->find_queue(submission->site, submission->partition, &queue, NULL)
                   && queue.shortest > submission->seconds
               ? offer(dialect, submission, queue.shortest, receipt)
               : SUBMIT_REFUSED;
}

enum submit_outcome qsub_submit(const struct dialect *dialect, const struct submission *submission,
                                struct receipt *receipt)
{
    g_autofree char *path = g_build_filename(submission->folder, ENVIRONMENT_FILE, NULL);
    g_autoptr(GError) error = NULL;
    enum submit_outcome outcome = SUBMIT_HINDERED;
    if (write_environment(submission->site, path, &error))
        outcome = offer(dialect, submission, 0, receipt);
    else
        receipt->words = g_strdup(error->message);
    if (outcome == SUBMIT_REFUSED)
        outcome = may_exist(dialect, submission) ? SUBMIT_UNKNOWN
                                                 : offer_for_longer(dialect, submission, receipt);
    if (outcome != SUBMIT_ACCEPTED && outcome != SUBMIT_UNKNOWN)
        unlink(path);
    return outcome;
}

/* qdel goes by the id alone, which a later job may have been given. */
bool qsub_cancel(const struct dialect *dialect, GPtrArray *jobs, const char *const *harmless,
                 GError **error)
{
    for (unsigned i = 0; i < jobs->len; i++)
        ((struct job *)jobs->pdata[i])->news = NEWS_UNLISTED;
    if (!dialect->list_live(jobs, error))
        return false;
    g_autoptr(GPtrArray) live = g_ptr_array_new();
    for (unsigned i = 0; i < jobs->len; i++)
        if (((const struct job *)jobs->pdata[i])->news != NEWS_UNLISTED)
            g_ptr_array_add(live, jobs->pdata[i]);
    if (!live->len)
        return true;
    SCOPED(reply) reply = qsub_call_on(live, (const char *const[]){"qdel", NULL}, error);
    /* A site's wrapper may lose the exit status. */
    return reply
           && ((reply->status == 0 && !strstr(reply->err, "qdel: ")
                && !strstr(reply->err, "connect to"))
               || each_line_mentions(reply->err, harmless)
               || command_fail("qdel", reply->err, error));
}

bool qsub_longest_job(const struct dialect *dialect, const char *queue, int64_t *seconds,
                      GError **error)
{
    struct queue found = {0};
    if (!dialect->find_queue(NULL, queue, &found, error))
        return false;
    *seconds = found.longest;
    return true;
}

void qsub_rehearse(const struct dialect *dialect, const struct submission *submission,
                   GArray *found)
{
    g_autoptr(GError) error = NULL;
    struct queue queue = {0};
    g_autofree char *name = submission->partition
                                ? g_strdup_printf("the queue '%s'", submission->partition)
                                : g_strdup("the default queue");
    if (!dialect->find_queue(NULL, submission->partition, &queue, &error))
        diagnose(found, HEALTH_BAD, "request", "%s", error->message);
    else if (!queue.exists)
        diagnose(found, HEALTH_BAD, "request",
                 "%s does not exist; as 'partition' under 'job', name one that 'qstat -Q' lists",
                 name);
    else if (!queue.is_open)
        diagnose(found, HEALTH_DOUBTFUL, "request",
                 "%s takes no jobs just now; wait, or choose another 'partition'", name);
    else
        diagnose(found, HEALTH_GOOD, "request",
                 "%s is open, and allows the time; only a real job can try the rest", name);
}
