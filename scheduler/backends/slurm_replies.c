#include "scheduler/backends/slurm_replies.h"

#include "db/store/value.h"

#include <string.h>

/* "N", "N;CLUSTER" or sbatch's sentence, as one of the first two. NULL for any other line. */
static char *read_job_id(const char *line)
{
    static const char sentence[] = "Submitted batch job ";
    static const char on_cluster[] = " on cluster ";
    line += g_str_has_prefix(line, sentence) ? strlen(sentence) : 0;
    const int digits = (int)strspn(line, G_CSET_DIGITS);
    const char *end = line + digits;
    const char *cluster = *end == ';'                         ? end + 1
                          : g_str_has_prefix(end, on_cluster) ? end + strlen(on_cluster)
                                                              : NULL;
    if (!digits || (*end && (!cluster || !*cluster || strpbrk(cluster, " \t"))))
        return NULL;
    return g_strdup_printf("%.*s%s%s", digits, line, cluster ? ";" : "", cluster ? cluster : "");
}

/* The phrases are those of src/common/slurm_errno.c, and the names of accounting limits. */
enum submit_outcome slurm_read_sbatch(const struct reply *reply, char **id)
{
    static const char *const in_doubt[] = {"Socket timed out",
                                           "Zero Bytes were transmitted",
                                           "send failure",
                                           "receive failure",
                                           "shutdown failure",
                                           "missing socket",
                                           "Unexpected message received",
                                           "Insane message length",
                                           "Connection reset by peer",
                                           "Connection timed out",
                                           NULL};
    static const char *const too_many[] = {"SubmitJob", "MaxJobCount",
                                           "Invalid job array specification",
                                           "Resource temporarily unavailable", NULL};
    static const char *const away[] = {"connect failure",
                                       "Communication connection failure",
                                       "standby mode",
                                       "Rate limit exceeded",
                                       "System submissions disabled",
                                       "Unable to create job record",
                                       "Requested nodes are busy",
                                       "Required ports are in use",
                                       NULL};
    static const char *const may_clear[] = {"Required partition not available",
                                            "Required node not available",
                                            "reservation not usable now",
                                            "due to maintenance reservation",
                                            "Protocol authentication error",
                                            "Invalid authentication credential",
                                            "I/O error writing script",
                                            "can't be reached now",
                                            NULL};
    /* Each that stands before the sentence on accounting policy names a limit of the request. */
    static const char *const limits[] = {"error: QOS", "error: Assoc", "error: Max", NULL};
    g_autofree char *found = sole_job_id(reply->out, read_job_id);
    if (reply->status == 0)
        return (*id = g_steal_pointer(&found)) ? SUBMIT_ACCEPTED : SUBMIT_UNKNOWN;
    /* A wrapper reports a signal as 128 and its number, and timeout(1) gives 124. */
    if (found || reply->status < 0 || reply->status == 124
        || (reply->status > 128 && reply->status < 255) || mentions_any(reply->err, in_doubt))
        return SUBMIT_UNKNOWN;
    if (mentions_any(reply->err, too_many))
        return SUBMIT_TOO_MANY;
    if (mentions_any(reply->err, away))
        return SUBMIT_DEFERRED;
    const bool is_vague =
        strstr(reply->err, "accounting/QOS policy") && !mentions_any(reply->err, limits);
    return is_vague || mentions_any(reply->err, may_clear) ? SUBMIT_HINDERED : SUBMIT_REFUSED;
}

bool slurm_lacks_accounting(const struct reply *reply)
{
    return strstr(reply->err, "accounting storage is disabled") != NULL;
}

char **slurm_join_ids(const GPtrArray *jobs)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (unsigned i = 0; i < jobs->len; i++) {
        const char *id = ((const struct job *)jobs->pdata[i])->scheduler_id;
        if (!id)
            continue;
        const size_t length = strcspn(id, "_");
        unsigned at = 0;
        while (at < words->len && strncmp(words->pdata[at], id, length + 1) != 0)
            at++;
        if (at == words->len) {
            g_ptr_array_add(
                words, id[length] ? g_strdup_printf("%.*s_[%s]", (int)length, id, id + length + 1)
                                  : g_strdup(id));
        } else if (id[length]) {
            g_autofree char *earlier = words->pdata[at];
            words->pdata[at] =
                g_strdup_printf("%.*s,%s]", (int)strlen(earlier) - 1, earlier, id + length + 1);
        }
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&words), FALSE);
}

/* The last two are ESLURM_INVALID_JOB_ID and ESLURM_ALREADY_DONE, cut to a byte. */
bool slurm_has_signalled(const struct reply *reply)
{
    return reply->status == 0
           || (!*reply->err
               && (reply->status == 1 || reply->status == 225 || reply->status == 229));
}

bool slurm_has_updated(const struct reply *reply)
{
    static const char *const harmless[] = {"no longer pending",  "already finished",
                                           "already completing", "Invalid job id",
                                           "No error",           NULL};
    return reply->status == 0 || each_line_mentions(reply->err, harmless);
}

/* The words of task/cgroup in 22.05 and from 23.02, of srun, and of a site with OverMemoryKill. */
static bool tells_of_memory_kill(const char *errors)
{
    static const char *const phrases[] = {" oom-kill event(s) in ", "have been OOM Killed",
                                          "memory limit (",         "Exceeded job memory limit",
                                          ": Out Of Memory",        NULL};
    g_auto(GStrv) lines = g_strsplit(errors, "\n", -1);
    for (char **line = lines; *line; line++) {
        /* A program's own words for a failed malloc must not pass for Slurm's. */
        const bool is_slurms =
            strstr(*line, "srun: ") || strstr(*line, "slurmstepd") || strstr(*line, "StepId=");
        if (is_slurms && mentions_any(*line, phrases))
            return true;
    }
    return false;
}

/* The last two are what a step hears whose job is being ended or requeued. */
static bool tells_of_outage(const char *errors)
{
    static const char *const phrases[] = {
        "Unable to contact slurm controller", "Socket timed out",
        "Zero Bytes were transmitted",        "Communication connection failure",
        "Unexpected message received",        "Unable to confirm allocation",
        "io error with slurmstepd",           "Duplicate job id",
        "already completing or completed"};
    for (const char *line = errors; (line = strstr(line, "srun: error: "));) {
        const char *end = strchrnul(line, '\n');
        for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
            if (g_strstr_len(line, end - line, phrases[i]))
                return true;
        line = end;
    }
    return false;
}

enum complaint slurm_read_complaint(const char *errors)
{
    if (tells_of_memory_kill(errors))
        return OF_MEMORY;
    /* MaxStepCount, which is 40,000 unless the site changes it. */
    if (strstr(errors, "Step limit reached for this job"))
        return OF_SPENT_JOB;
    /* If the ranks on the other nodes have ended well, srun exits with 0. */
    if (strstr(errors, "srun: error: Node failure on"))
        return OF_LOST_RANKS;
    return tells_of_outage(errors) ? OF_OUTAGE : NO_COMPLAINT;
}

/* '*' marks a node that doesn't respond. One that is powered down will be woken. */
static enum host_use use_of(const char *state)
{
    static const char *const out[] = {"drain", "fail", "future", "inval", NULL};
    /* Not "planned", which may well be for the job that waits. */
    static const char *const busy[] = {"allocated", "mixed", "completing", NULL};
    return g_str_has_prefix(state, "down") || mentions_any(state, out) ? HOST_OUT
           : strchr(state, '*')                                        ? HOST_AWAY
           : strstr(state, "maint")                                    ? HOST_RESERVED
           : mentions_any(state, busy)                                 ? HOST_BUSY
                                                                       : HOST_FREE;
}

GPtrArray *slurm_read_hosts(const char *lines, bool default_only)
{
    GPtrArray *hosts = host_list_new();
    g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
    for (char **line = split; *line; line++) {
        g_auto(GStrv) row = g_strsplit(g_strstrip(*line), "|", 3);
        /* A site's notice may have bars in it too. */
        if (g_strv_length(row) != 3 || !*row[0] || strpbrk(row[0], " \t,")
            || (default_only && !g_str_has_suffix(row[1], "*")))
            continue;
        host_list_add(hosts, row[0], row[2], use_of(row[2]));
    }
    return hosts;
}

int64_t slurm_read_limit(const char *lines, bool default_only)
{
    int64_t shortest = 0;
    g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
    for (char **line = split; *line; line++) {
        const char *bar = strchr(*line, '|');
        const int64_t seconds =
            bar && (!default_only || strstr(*line, "*|")) ? clock_seconds(bar + 1) : 0;
        if (seconds && (!shortest || seconds < shortest))
            shortest = seconds;
    }
    return shortest;
}

/* [DD-[HH:]]MM:SS[.mmm] */
static double read_cpu_time(const char *text)
{
    const char *point = strchrnul(text, '.');
    g_autofree char *fraction = g_strndup(point, *point ? 1 + strspn(point + 1, G_CSET_DIGITS) : 0);
    return (double)clock_seconds(text) + g_ascii_strtod(fraction, NULL);
}

bool slurm_read_usage(const char *lines, const char *step_name, struct rank_usage *usage)
{
    *usage = (struct rank_usage){0};
    bool is_measured = false;
    g_auto(GStrv) rows = g_strsplit(lines, "\n", -1);
    for (char **row = rows; *row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "|", 3);
        double bytes;
        /* MaxRSS is empty where the site gathers nothing, and until the step has ended. */
        if (g_strv_length(cells) != 3 || !g_str_equal(cells[2], step_name)
            || !value_to_bytes(cells[1], &bytes) || bytes < 0 || bytes > 1e18)
            continue;
        is_measured = true;
        usage->cpu_seconds += read_cpu_time(cells[0]);
        usage->peak_kib = MAX(usage->peak_kib, (int64_t)(bytes / 1024));
    }
    return is_measured;
}
