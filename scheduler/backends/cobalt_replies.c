/* The phrases are those of src/clients and of src/lib/Components/cqm.py, in Cobalt 1.0.33. */
#include "scheduler/backends/cobalt_replies.h"

#include "templates/words.h"

#include <string.h>

/* A site's message may follow the id, but such a line could be a notice too. A poll will tell. */
static char *read_job_id(const char *line)
{
    return is_digits(line) ? g_strdup(line) : NULL;
}

enum submit_outcome cobalt_read_qsub(const struct reply *reply, char **id)
{
    /* Not the server's verdict, but what the client makes of any call that breaks off. */
    static const char broken_call[] = "<Fault 20:";
    /* The call that adds the job fails in Python's own words; those before it do not. */
    static const char *const in_doubt[] = {broken_call,     "[Errno",        "timed out",
                                           "ProtocolError", "BadStatusLine", NULL};
    static const char *const may_clear[] = {"queue is draining", "queue is dead", NULL};
    g_autofree char *found = sole_job_id(reply->out, read_job_id);
    if (reply->status == 0)
        return (*id = g_steal_pointer(&found)) ? SUBMIT_ACCEPTED : SUBMIT_UNKNOWN;
    /* qsub exits with 1 or 2, so any other status is a wrapper's, or a signal's. */
    if (found || reply->status < 0 || reply->status > 2 || !*reply->err
        || strstr(reply->err, "FATAL EXCEPTION"))
        return SUBMIT_UNKNOWN;
    if (strstr(reply->err, "component error: "))
        return strstr(reply->err, "XMLRPC failure") && !strstr(reply->err, broken_call)
                   ? SUBMIT_REFUSED
                   : SUBMIT_DEFERRED;
    if (mentions_any(reply->err, in_doubt))
        return SUBMIT_UNKNOWN;
    /* No address was found for it. */
    if (strstr(reply->err, ":cn:queue-manager"))
        return SUBMIT_DEFERRED;
    if (strstr(reply->err, "per user in the"))
        return SUBMIT_TOO_MANY;
    return mentions_any(reply->err, may_clear) ? SUBMIT_HINDERED : SUBMIT_REFUSED;
}

static const struct state {
    const char *name;
    enum job_news news;
    const char *meaning;
} states[] = {
    {"queued", NEWS_QUEUED, NULL},
    {"user_hold", NEWS_QUEUED, "on hold; 'qrls ID' lets a job start"},
    {"admin_hold", NEWS_QUEUED,
     "held by an administrator, who alone can release a job; ask your site why"},
    {"dep_hold", NEWS_QUEUED, "a job named in --dependencies must end first"},
    {"dep_fail", NEWS_NEVER_STARTS,
     "a job named in --dependencies did not end well; take the option out"},
    {"maxrun_hold", NEWS_QUEUED,
     "you have as much running as you may; other jobs of yours must end first"},
    {"preempted", NEWS_QUEUED, "it gave way to another job, and will start again"},
};

/* A state that this doesn't know counts as live: waiting is safer than running twice. */
static const struct state *find_state(const char *name)
{
    static const struct state live = {NULL, NEWS_RUNNING, NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
        if (g_str_equal(states[i].name, name))
            return &states[i];
    return &live;
}

const char *cobalt_explain(const char *state)
{
    return find_state(state)->meaning;
}

/* Never by the id alone, which a later job may have been given. */
static bool is_of_job(GHashTable *record, const struct job *job)
{
    if (g_str_equal(record_at(record, "JobName"), job->name))
        return true;
    const char *script = record_at(record, "Command");
    return g_strcmp0(record_name(record), job->scheduler_id) == 0
           && g_str_has_prefix(script, job->folder) && script[strlen(job->folder)] == '/';
}

static void apply_record(GHashTable *record, struct job *job)
{
    const char *state = record_at(record, "State");
    const enum job_news news = find_state(state)->news;
    /* qsub sends a request again if the answer is lost. Of two copies, one that runs counts. */
    if (job->news >= news)
        return;
    job_tell(job, news, g_str_equal(state, "queued") ? NULL : state);
    g_free(job->scheduler_id);
    job->scheduler_id = g_strdup(record_name(record));
}

bool cobalt_read_jobs(const char *lines, GPtrArray *jobs)
{
    g_autoptr(GPtrArray) records = records_read(lines, "JobID:", ':');
    for (unsigned i = 0; i < records->len; i++)
        if (!is_digits(record_name(records->pdata[i])) || !*record_at(records->pdata[i], "JobName")
            || !*record_at(records->pdata[i], "State"))
            return false;
    for (unsigned i = 0; i < records->len; i++)
        for (unsigned k = 0; k < jobs->len; k++)
            if (is_of_job(records->pdata[i], jobs->pdata[k]))
                apply_record(records->pdata[i], jobs->pdata[k]);
    return records->len || !strstr(lines, "JobID");
}

/* "... by user NAME", with or without quotes. Of a job that had not started, the log names nobody.
 */
static void read_deletion(const char *message, const char *user, struct job *job)
{
    static const char by[] = " by user ";
    const char *who = strstr(message, by);
    who = who ? who + strlen(by) : user;
    who += *who == '\'';
    g_autofree char *name = g_strndup(who, strcspn(who, "'; "));
    job_tell_of_deletion(job, name, user);
}

static void read_exit(const char *code, struct job *job)
{
    g_autofree char *status = g_strndup(code, strcspn(code, ";"));
    /* On a cluster the script runs through ssh, whose own failure this is. */
    g_autofree char *reason =
        g_strconcat("exit status ", status,
                    g_str_equal(status, "255") ? ", as when its first node is lost" : "", NULL);
    job_tell(job, g_str_equal(status, "0") ? NEWS_COMPLETED : NEWS_FAILED, reason);
}

/* The first word of an end counts: even a job that was killed then "completed normally". */
void cobalt_read_log(const char *log, const char *user, struct job *job)
{
    static const char completed[] = ") Info: task completed normally with an exit code of ";
    static const char *const deleted[] = {") Info: user delete requested",
                                          ") Info: user delete with signal",
                                          ") Info: forced delete requested", NULL};
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    for (char **line = lines; *line && job->news == NEWS_UNLISTED; line++) {
        const char *code = strstr(*line, completed);
        if (code)
            read_exit(code + strlen(completed), job);
        else if (mentions_any(*line, deleted))
            read_deletion(*line, user, job);
        else if (strstr(*line, ") Info: maximum execution time exceeded"))
            job_tell(job, NEWS_FAILED, "past its time limit");
        else if (strstr(*line, ") ERROR: execution failure"))
            job_tell(job, NEWS_FAILED, "Cobalt could not start it");
    }
}

struct queue cobalt_read_queue(const char *lines, const char *name)
{
    g_autoptr(GPtrArray) records = records_read(lines, "Name:", ':');
    GHashTable *record = records_find(records, name);
    if (!record)
        return (struct queue){0};
    const char *state = record_at(record, "State");
    return (struct queue){.exists = true,
                          .is_open = !g_str_equal(state, "draining") && !g_str_equal(state, "dead"),
                          .shortest = clock_seconds(record_at(record, "MinTime")),
                          .longest = clock_seconds(record_at(record, "MaxTime"))};
}

/* Cells are found by where they begin, as that of the queues may be empty. */
static char *cell_at(const char *row, size_t column)
{
    return column < strlen(row) ? g_strndup(row + column, strcspn(row + column, " \t"))
                                : g_strdup("");
}

static void add_host(GPtrArray *hosts, const char *row, const char *header, const char *queue)
{
    static const char *const known[] = {"idle", "allocated", "down", NULL};
    g_autofree char *name = cell_at(row, 0);
    g_autofree char *joined = cell_at(row, (size_t)(strstr(header, "Queue") - header));
    g_autofree char *state = cell_at(row, (size_t)(strstr(header, "State") - header));
    g_auto(GStrv) queues = g_strsplit(joined, ":", -1);
    if (!*name || strchr(name, ',') || !g_strv_contains(known, state)
        || (queue && !g_strv_contains((const char *const *)queues, queue)))
        return;
    host_list_add(hosts, name, state,
                  g_str_equal(state, "idle")   ? HOST_FREE
                  : g_str_equal(state, "down") ? HOST_OUT
                                               : HOST_BUSY);
}

GPtrArray *cobalt_read_hosts(const char *lines, const char *queue)
{
    g_auto(GStrv) rows = g_strsplit(lines, "\n", -1);
    char **header = rows;
    while (*header && !g_pattern_match_simple("Host *Queue *State*", *header))
        header++;
    if (!*header)
        return NULL;
    GPtrArray *hosts = host_list_new();
    for (char **row = header + 1; *row; row++)
        add_host(hosts, *row, *header, queue);
    return hosts;
}
