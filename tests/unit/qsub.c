/* Replies of PBS and Cobalt that their stand-ins do not give. */
#include "scheduler/backends/cobalt_replies.h"
#include "scheduler/backends/pbs_replies.h"
#include "tests/unit/jobs.h"
#include "tests/unit/unit.h"

#include <errno.h>

/* An input is "STATUS|STDOUT|STDERR". */
static struct reply *reply_of(const char *input)
{
    g_auto(GStrv) parts = g_strsplit(input, "|", 3);
    struct reply *reply = g_new(struct reply, 1);
    *reply = (struct reply){(int)g_ascii_strtoll(parts[0], NULL, 10), g_strdup(parts[1]),
                            g_strdup(parts[2])};
    return reply;
}

static char *submitted(enum submit_outcome (*read)(const struct reply *, char **),
                       const char *input)
{
    SCOPED(reply) reply = reply_of(input);
    return submission_text(read, reply);
}

static char *submitted_to_pbs(const char *input, GError **error G_GNUC_UNUSED)
{
    return submitted(pbs_read_qsub, input);
}

static char *submitted_to_cobalt(const char *input, GError **error G_GNUC_UNUSED)
{
    return submitted(cobalt_read_qsub, input);
}

TEST(pbs_tells_whether_a_job_may_exist_and_whether_to_wait)
{
    CHECK_EXAMPLES(
        submitted_to_pbs, {"0|2.5 hours left\n7.head\n|", "accepted 7.head"},
        {"0|7.head\n8.head\n|", "unknown"}, {"0||", "unknown"}, {"-1||", "unknown"},
        {"143||Terminated", "unknown"}, {"183||qsub: End of File", "unknown"},
        {"183||qsub: Error (15031) submitting job", "unknown"},
        {"162||Connection refused\nqsub: cannot connect to server h (errno=15010)", "deferred"},
        {"198||qsub: Maximum number of jobs already in complex", "too many"},
        {"32||qsub: Request rejected. Reason: no such project", "refused"});
}

TEST(cobalt_tells_whether_a_job_may_exist_and_whether_to_wait)
{
    CHECK_EXAMPLES(
        submitted_to_cobalt, {"0|Job routed to queue \"q\".\n7\n|", "accepted 7"},
        {"0|7 your project is overdrawn\n|", "unknown"},
        {"0||failed to create the job.  Maybe a queue isn't there?", "unknown"}, {"1||", "unknown"},
        {"1||[Errno 104] Connection reset by peer", "unknown"}, {"124||slow", "unknown"},
        {"1||component error: Following exception occurred while trying to execute "
         "system.validate_job: [Errno 111] Connection refused",
         "deferred"},
        {"1||component error: XMLRPC failure <Fault 1008: 'x'> in system.validate_job", "refused"},
        {"1||component error: XMLRPC failure <Fault 20: '[Errno 111]'> in system.validate_job",
         "deferred"},
        {"1||<Fault 20: 'Server Failure'>", "unknown"},
        {"1||<Fault 1001: \"The limit of 9 node hours per user in the 'q' queue has been reached\">",
         "too many"},
        {"1||No such project\nFilter /etc/filter failed", "refused"});
}

static char *news_of(const struct job *job)
{
    g_autofree char *start =
        job->expected_start ? g_strdup_printf("%" G_GINT64_FORMAT, job->expected_start) : NULL;
    return g_strjoin(": ", news_name(job->news), start ? start : job->reason, NULL);
}

static char *polled_pbs(const char *input, GError **error G_GNUC_UNUSED)
{
    SCOPED(reply) reply = reply_of(input);
    g_autoptr(GPtrArray) jobs = one_job("c.1f", "/s/1", 0, "7.head");
    return pbs_read_jobs(reply, "me", jobs) ? news_of(jobs->pdata[0]) : g_strdup("no answer");
}

#define IN_STATE "0|Job Id: 7.head.site\n    Job_Name = c.1f\n    job_state = "

TEST(a_pbs_job_is_gone_only_if_the_server_says_so)
{
    CHECK_EXAMPLES(polled_pbs, {"153||qstat: Unknown Job Id 7.head", "unlisted"},
                   {"0||", "no answer"}, {"1||", "no answer"},
                   {"-1||qstat: Unknown Job Id 7.head", "no answer"},
                   {"153||qstat: End of File 7.head\nqstat: Unknown Job Id 8.head", "no answer"},
                   {"0|7.head c.1f me 0 R workq\n|", "no answer"},
                   {"0|Job Id: 7.head\n    Job_Name = c.1f\n|", "no answer"},
                   {IN_STATE "R\n|Maintenance on Monday", "running: R"});
}

TEST(a_pbs_job_waits_or_ends_as_its_record_says)
{
    CHECK_EXAMPLES(
        polled_pbs, {IN_STATE "E\n|", "running: E"}, {IN_STATE "Z\n|", "running: Z"},
        {IN_STATE "H\n|", "queued: Job held"},
        {IN_STATE "Q\n    estimated.start_time = Fri Jan  2 00:00:01 1970\n|", "queued: 86401"},
        {IN_STATE "H\n    comment = job held, too many\n|", "stranded: job held, too many"},
        {IN_STATE "Q\n    comment = job held, too many\n|", "queued: job held, too many"},
        {IN_STATE "M\n    substate = 94\n|", "running: M"},
        {IN_STATE "M\n    substate = 92\n|", "failed: exit status unknown"},
        {IN_STATE "F\n    substate = 92\n    Exit_status = 0\n|", "completed: exit status 0"},
        {IN_STATE "F\n    substate = 93\n    Exit_status = 271\n|", "failed: exit status 271"},
        {IN_STATE "F\n    substate = 91\n    comment = x and terminated by Scheduler@h\n|",
         "failed: deleted by Scheduler"});
}

static char *polled_cobalt(const char *input, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) jobs = one_job("c.1f", "/s/1", 0, "7");
    if (!cobalt_read_jobs(input, jobs))
        return g_strdup("no answer");
    cobalt_read_log(input, "me", jobs->pdata[0]);
    return news_of(jobs->pdata[0]);
}

#define AT "Mon Jan 05 10:00:00 2026 +0000 (UTC) "

TEST(a_cobalt_job_is_in_the_queue_or_ends_as_its_log_says)
{
    CHECK_EXAMPLES(
        polled_cobalt, {"Notice: none\n", "unlisted"}, {"JobID  User\n=====\n7  me\n", "no answer"},
        {"JobID: 7\n    User : me\n", "no answer"},
        {"JobID:  7\n    JobName : c.1f\n    State   : killing\n", "running: killing"},
        {"JobID: 7\n    JobName : x\n    State : queued\n    Command : /s/12/script.sh\n",
         "unlisted"},
        {AT "Info: task completed normally with an exit code of None; initiating job cleanup",
         "failed: exit status None"},
        {AT "Info: forced delete requested by user 'me'; initiating job termination",
         "cancelled: deleted"},
        {AT "Info: user delete with signal SIGTERM requested by user root; initiating job cleanup",
         "failed: deleted by root"},
        {AT "Info: job is in the process of exiting; user delete request ignored", "unlisted"},
        {AT "ERROR: execution failure; initiating job cleanup",
         "failed: Cobalt could not start it"});
}

/* Takes them over. */
static char *hosts_text(GPtrArray *hosts)
{
    static const char *const uses[] = {"free", "busy", "reserved", "away", "out"};
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < hosts->len; i++) {
        const struct host *host = hosts->pdata[i];
        g_string_append_printf(text, "%s%s %s", i ? ", " : "", host->name, uses[host->use]);
    }
    g_ptr_array_unref(hosts);
    return g_string_free(text, FALSE);
}

#define VNODE(name, host, state)                                                                   \
    name "\n     state = " state "\n     resources_available.host = " host "\n\n"

TEST(hosts_are_read_with_their_use)
{
    g_autofree char *of_pbs = hosts_text(pbs_read_hosts(
        VNODE("a", "a", "free") VNODE("a[0]", "a", "offline") VNODE("b", "b", "job-busy")
            VNODE("c", "c", "state-unknown,down") VNODE("d", "d", "sleep"),
        "q"));
    assert_string_equal(of_pbs, "a out, b busy, c away, d free");
    g_autofree char *of_cobalt = hosts_text(cobalt_read_hosts(
        "Host  Queue  State    \n======\na            idle\nb     q      allocated\n", NULL));
    assert_string_equal(of_cobalt, "a free, b busy");
    assert_null(cobalt_read_hosts("Node_id  Name  Queues  Status\n", NULL));
}
