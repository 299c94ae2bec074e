/* The phrases are those of OpenPBS's src/cmds and src/lib/Liblog/pbs_messages.c. */
#include "scheduler/backends/pbs_replies.h"

#include <fnmatch.h>
#include <string.h>
#include <time.h>

/* Of src/include/job.h. */
enum { SUBSTATE_TERMINATED = 91, SUBSTATE_MOVED = 94 };

/* A notice that begins with a number has spaces too. */
static char *read_job_id(const char *line)
{
    const char *server = line + strspn(line, G_CSET_DIGITS);
    const bool is_id = server > line && *server == '.' && server[1]
                       && !server[strspn(server, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_:@")];
    return is_id ? g_strdup(line) : NULL;
}

char *pbs_read_id(const char *lines)
{
    return sole_job_id(lines, read_job_id);
}

/* The exit status is an error's number cut to a byte, so it tells nothing of signals. */
enum submit_outcome pbs_read_qsub(const struct reply *reply, char **id)
{
    static const char *const in_doubt[] = {
        ") submitting job", "End of File",     "Premature end of message",
        "rotocol error",    "rotocol failure", "server internal error",
        "System error",     "timed out",       NULL};
    static const char *const too_many[] = {"would exceed", "Maximum number of jobs", NULL};
    static const char *const away[] = {"cannot connect to server",
                                       "Server shutting down",
                                       "No free connections",
                                       "connection table full",
                                       "Resource temporarily unavailable",
                                       NULL};
    static const char *const may_clear[] = {"Queue is not enabled", "Failed to save job",
                                            "Invalid credential", NULL};
    g_autofree char *found = pbs_read_id(reply->out);
    if (reply->status == 0)
        return (*id = g_steal_pointer(&found)) ? SUBMIT_ACCEPTED : SUBMIT_UNKNOWN;
    if (found || reply->status < 0 || !strstr(reply->err, "qsub: ")
        || mentions_any(reply->err, in_doubt))
        return SUBMIT_UNKNOWN;
    if (mentions_any(reply->err, away))
        return SUBMIT_DEFERRED;
    if (mentions_any(reply->err, too_many))
        return SUBMIT_TOO_MANY;
    return mentions_any(reply->err, may_clear) ? SUBMIT_HINDERED : SUBMIT_REFUSED;
}

bool pbs_lacks_history(const struct reply *reply)
{
    return strstr(reply->err, "not configured to maintain job history") != NULL;
}

/* The first that matches counts. */
static const struct comment {
    const char *pattern;
    enum job_news news;
    const char *meaning;
} comments[] = {
    {"Can Never Run*", NEWS_NEVER_STARTS,
     "no nodes of the queue fit the request; check 'constraint' and the resources"},
    {"job held*", NEWS_STRANDED, "PBS could not start the job, and then held it"},
    {"Job held*", NEWS_QUEUED, "on hold; 'qrls ID' lets a job start, if the hold is yours"},
    {"*amount of resource: host*", NEWS_QUEUED_FOR_HOST,
     "hosts that the job needs are busy or out of service; see 'pbsnodes -l'"},
    {"*Node is in an ineligible state*", NEWS_QUEUED_FOR_HOST,
     "nodes that the job needs are busy or out of service; see 'pbsnodes -l'"},
    {"*Insufficient amount*", NEWS_QUEUED, "not enough is free yet"},
    {"*Not enough free nodes*", NEWS_QUEUED, "not enough is free yet"},
    {"*Queue not started*", NEWS_QUEUED, "the queue is stopped for now"},
    {"*conflict with reservation or top job*", NEWS_QUEUED,
     "the nodes are promised to other jobs; a shorter 'time' under 'job' may fit before them"},
    {"*dedicated time*", NEWS_QUEUED,
     "the job would run into a maintenance; a shorter 'time' under 'job' may fit before it"},
};

static const struct comment *find_comment(const char *text)
{
    static const struct comment unknown = {NULL, NEWS_QUEUED, NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(comments); i++)
        if (fnmatch(comments[i].pattern, text, 0) == 0)
            return &comments[i];
    return &unknown;
}

const char *pbs_explain(const char *comment)
{
    return find_comment(comment)->meaning;
}

static int64_t read_date(const char *text)
{
    struct tm date = {0};
    return strptime(text, "%a %b %d %H:%M:%S %Y", &date) ? MAX(0, timegm(&date)) : 0;
}

static void read_wait(GHashTable *record, struct job *job)
{
    const char *comment = record_at(record, "comment");
    const bool is_held = g_str_equal(record_at(record, "job_state"), "H");
    enum job_news news = find_comment(comment)->news;
    /* A comment outlasts the release of the hold that it speaks of. */
    if (news == NEWS_STRANDED && !is_held)
        news = NEWS_QUEUED;
    job_tell(job, news, *comment ? comment : is_held ? "Job held" : NULL);
    job->expected_start = read_date(record_at(record, "estimated.start_time"));
}

/* "... and terminated by NAME@HOST". Of a job that had not started, PBS names nobody. */
static void read_deletion(const char *comment, const char *user, struct job *job)
{
    static const char by[] = "terminated by ";
    const char *who = strstr(comment, by);
    who = who ? who + strlen(by) : user;
    g_autofree char *name = g_strndup(who, strcspn(who, "@"));
    job_tell_of_deletion(job, name, user);
}

static void read_end(GHashTable *record, const char *user, struct job *job)
{
    static const struct {
        int64_t status;
        enum job_news news;
        const char *reason;
    } own_doing[] = {
        {-14, NEWS_FAILED, "one of its nodes failed"},
        {-20, NEWS_FAILED, "its first node failed"},
        {-26, NEWS_OUT_OF_MEMORY, "past its limit on virtual memory"},
        {-27, NEWS_OUT_OF_MEMORY, "past its limit on memory"},
        {-29, NEWS_FAILED, "past its time limit"},
        {-30, NEWS_FAILED, "one of its nodes did not join it"},
    };
    const char *text = record_at(record, "Exit_status");
    const int64_t status = g_ascii_strtoll(text, NULL, 10);
    g_autofree char *reason = g_strconcat("exit status ", *text ? text : "unknown", NULL);
    job_tell(job, *text && status == 0 ? NEWS_COMPLETED : NEWS_FAILED, reason);
    for (size_t i = 0; i < G_N_ELEMENTS(own_doing); i++)
        if (own_doing[i].status == status)
            job_tell(job, own_doing[i].news, own_doing[i].reason);
    if (status >= 0
        && g_ascii_strtoll(record_at(record, "substate"), NULL, 10) == SUBSTATE_TERMINATED)
        read_deletion(record_at(record, "comment"), user, job);
}

/* A state that this doesn't know counts as live: waiting is safer than running twice. */
static void apply_record(GHashTable *record, const char *user, struct job *job)
{
    static const char *const queued[] = {"Q", "H", "W", "T", NULL};
    const char *state = record_at(record, "job_state");
    const char *substate = record_at(record, "substate");
    const bool has_ended_elsewhere = g_str_equal(state, "M") && *substate
                                     && g_ascii_strtoll(substate, NULL, 10) != SUBSTATE_MOVED;
    if (g_strv_contains(queued, state))
        read_wait(record, job);
    else if (g_str_equal(state, "F") || has_ended_elsewhere)
        read_end(record, user, job);
    else
        job_tell(job, NEWS_RUNNING, state);
}

/* Never by the id alone, which a later job may have been given. qalter can change only the name. */
static bool is_of_job(GHashTable *record, const struct job *job)
{
    return g_str_equal(record_at(record, "Job_Name"), job->name)
           || strstr(record_at(record, "Submit_arguments"), job->name);
}

/* One job that is over makes qstat fail, though it lists the others. */
static bool is_complete(const struct reply *reply, const GPtrArray *records)
{
    static const char *const over[] = {"Unknown Job Id", "Job has finished", NULL};
    g_auto(GStrv) lines = g_strsplit(reply->err, "\n", -1);
    bool names_one_over = false;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "qstat: ") && !mentions_any(*line, over))
            return false;
        names_one_over |= mentions_any(*line, over);
    }
    for (unsigned i = 0; i < records->len; i++)
        if (!*record_at(records->pdata[i], "Job_Name")
            || !*record_at(records->pdata[i], "job_state"))
            return false;
    /* The numbers of those two errors, cut to a byte. */
    const bool is_their_status = reply->status == 153 || reply->status == 35;
    return names_one_over ? reply->status == 0 || is_their_status
                          : reply->status == 0 && records->len;
}

bool pbs_read_jobs(const struct reply *reply, const char *user, GPtrArray *jobs)
{
    g_autoptr(GPtrArray) records = records_read(reply->out, "Job Id:", '=');
    if (!is_complete(reply, records))
        return false;
    g_autoptr(GHashTable) by_number = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < records->len; i++)
        g_hash_table_insert(by_number, GSIZE_TO_POINTER(job_number(record_name(records->pdata[i]))),
                            records->pdata[i]);
    for (unsigned i = 0; i < jobs->len; i++) {
        struct job *job = jobs->pdata[i];
        GHashTable *record =
            g_hash_table_lookup(by_number, GSIZE_TO_POINTER(job_number(job->scheduler_id)));
        if (record && is_of_job(record, job))
            apply_record(record, user, job);
    }
    return true;
}

struct queue pbs_read_queue(const char *lines, const char *name, GHashTable *server)
{
    g_autoptr(GPtrArray) records = records_read(lines, "Queue:", '=');
    GHashTable *record = records_find(records, name);
    if (!record)
        return (struct queue){0};
    const int64_t longest = clock_seconds(record_at(record, "resources_max.walltime"));
    return (struct queue){
        .exists = true,
        .is_open = g_str_equal(record_at(record, "enabled"), "True"),
        .shortest = clock_seconds(record_at(record, "resources_min.walltime")),
        .longest = longest ? longest : clock_seconds(record_at(server, "resources_max.walltime"))};
}

/* Every node is "state-unknown,down" for a moment after the server starts. One asleep is woken. */
static enum host_use use_of(const char *state)
{
    static const char *const out[] = {"offline", "maintenance", "unresolvable", "Stale", NULL};
    static const char *const busy[] = {"busy", "exclusive", "provisioning", NULL};
    return mentions_any(state, out)         ? HOST_OUT
           : strstr(state, "state-unknown") ? HOST_AWAY
           : strstr(state, "down")          ? HOST_OUT
           : mentions_any(state, busy)      ? HOST_BUSY
                                            : HOST_FREE;
}

/* A host may have several vnodes, of which the worst counts. */
static void add_vnode(GPtrArray *hosts, GHashTable *by_name, GHashTable *record)
{
    const char *name = record_at(record, "resources_available.host");
    const char *state = record_at(record, "state");
    if (!*name || !*state || strpbrk(name, " \t,"))
        return;
    struct host *host = g_hash_table_lookup(by_name, name);
    if (!host)
        g_hash_table_insert(by_name, (char *)name,
                            host_list_add(hosts, name, state, use_of(state)));
    else if (use_of(state) > host->use)
        host_set_use(host, state, use_of(state));
}

/* A queue that has nodes of its own uses only those, and the other queues use the rest. */
GPtrArray *pbs_read_hosts(const char *lines, const char *queue)
{
    g_autoptr(GPtrArray) records = records_read(lines, "", '=');
    const char *owner = "";
    for (unsigned i = 0; queue && i < records->len; i++)
        if (g_str_equal(record_at(records->pdata[i], "queue"), queue))
            owner = queue;
    GPtrArray *hosts = host_list_new();
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < records->len; i++)
        if (!queue || g_str_equal(record_at(records->pdata[i], "queue"), owner))
            add_vnode(hosts, by_name, records->pdata[i]);
    return hosts;
}
