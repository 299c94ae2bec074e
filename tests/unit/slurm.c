#include "scheduler/backends/slurm_call.h"
#include "scheduler/backends/slurm_doctor.h"
#include "scheduler/backends/slurm_replies.h"
#include "scheduler/backends/slurm_script.h"
#include "tests/unit/jobs.h"
#include "tests/unit/unit.h"

/* The input is stdout; or stderr, with exit status 1, where it begins with "error". */
static char *submitted(const char *input, GError **error G_GNUC_UNUSED)
{
    const bool failed = g_str_has_prefix(input, "error");
    const struct reply reply = {failed, (char *)(failed ? "" : input),
                                (char *)(failed ? input : "sbatch: error: sleeping and retrying")};
    return submission_text(slurm_read_sbatch, &reply);
}

TEST(the_id_is_taken_from_a_whole_line_of_stdout)
{
    CHECK_EXAMPLES(
        submitted, {"12;east\n", "accepted 12;east"}, {"5 hours left\n12\n", "accepted 12"},
        {"Submitted batch job 12 on cluster east\n", "accepted 12;east"},
        {"Submitted batch job 12\n12\n", "accepted 12"}, {"3; see the news\n12\n", "accepted 12"},
        {"12\n13\n", "unknown"}, {"", "unknown"});
}

TEST(an_error_of_sbatch_tells_whether_a_job_may_exist_and_whether_to_wait)
{
    CHECK_EXAMPLES(
        submitted, {"error: Socket timed out on send/recv operation", "unknown"},
        {"error: Unable to contact slurm controller (receive failure)", "unknown"},
        {"error: Unexpected message received", "unknown"},
        {"error: Unable to contact slurm controller (connect failure)", "deferred"},
        {"error: Required ports are in use", "deferred"},
        {"error: QOSMaxSubmitJobPerUserLimit\nJob violates accounting/QOS policy", "too many"},
        {"error: MaxSubmitJobsPerAccount\nJob violates accounting/QOS policy", "too many"},
        {"error: Invalid job array specification", "too many"},
        {"error: QOSMaxWallDurationPerJobLimit\nJob violates accounting/QOS policy", "refused"},
        {"error: Job violates accounting/QOS policy (job submit limit, user's", "hindered"},
        {"error: Required partition not available (inactive or drain)", "hindered"},
        {"error: Protocol authentication error", "hindered"},
        {"error: Invalid qos specification", "refused"});
}

TEST(a_failure_with_an_id_or_by_a_signal_may_have_made_a_job)
{
    const struct reply replies[] = {{1, (char *)"12\n", (char *)"no log"},
                                    {-1, (char *)"", (char *)""},
                                    {124, (char *)"", (char *)""},
                                    {137, (char *)"", (char *)""}};
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++)
        assert_int_equal(slurm_read_sbatch(&replies[i], &(char *){NULL}), SUBMIT_UNKNOWN);
}

static char *news_text(const struct job *job)
{
    g_autofree char *text = g_strjoin(" ", news_name(job->news), job->reason, job->hosts, NULL);
    g_autofree char *start = g_strdup_printf(" at %" G_GINT64_FORMAT, job->expected_start);
    return g_strconcat(text, job->expected_start ? start : "", job->is_provisional ? "?" : "",
                       NULL);
}

static char *news(const char *input, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) jobs = one_job("c", "/s", 12, "7_12");
    return slurm_read_jobs(input, jobs) ? news_text(jobs->pdata[0]) : g_strdup("unreadable");
}

#define ROW(id, state, reason) id "|" state "||N/A|p|" reason "|c\n"

TEST(a_job_gets_the_news_of_its_own_row)
{
    CHECK_EXAMPLES(
        news, {"", "unlisted"},
        {"CLUSTER: east\n7_12|PENDING||1700000000|p|Priority|c|/s/x\n",
         "queued Priority at 1700000000"},
        {"7_12|PENDING||2026-01-01T00:00:00|p|Priority|c\n", "queued Priority"},
        {ROW("7_1", "RUNNING", "None") ROW("7_120", "RUNNING", "None"), "unlisted"},
        {ROW("7_12", "COMPLETED", "None") ROW("7_[2-19]", "PENDING", "None"),
         "completed COMPLETED"},
        {ROW("7", "CANCELLED", "None") ROW("7_12", "RUNNING", "None"), "running RUNNING"},
        {ROW("7_12", "RUNNING", "None") ROW("9_12", "FAILED", "None"), "running RUNNING"},
        {"7_12|OUT_OF_MEMORY|n[08-10],x|1|p|0:125|c", "out of memory OUT_OF_MEMORY n08,n09,n10,x"},
        {"7_12|BOOT_FAIL|None assigned|None|p|0:0|c", "failed BOOT_FAIL"});
}

TEST(an_id_alone_does_not_make_a_row_a_jobs_own)
{
    CHECK_EXAMPLES(news, {"7_12|RUNNING||1|p|None|other|/t/x\n", "unlisted"},
                   {"7_12|RUNNING||1|p|None|re|named|/s/x\n", "running RUNNING"},
                   {"8_12|RUNNING||1|p|None|by hand|/s/x\n", "unlisted"},
                   {"7 8|RUNNING||1|p|None|c|/s/x\n", "unreadable"},
                   {"9+1|RUNNING||1|p|None|other|/t/x\n", "unlisted"});
}

TEST(a_queue_in_another_form_is_no_answer)
{
    CHECK_EXAMPLES(news, {"JOBID NAME ST\n  7_12 c R\n", "unreadable"},
                   {"7_12|COMPLETININVALID\n", "unreadable"},
                   {"2 days to maintenance\n" ROW("7_12", "RUNNING", "None"), "running RUNNING"});
}

static char *is_listed(const char *input, GError **error)
{
    g_autofree char *row = g_strconcat(input, ROW("", "RUNNING", "None"), NULL);
    g_autofree char *text = news(row, error);
    return g_strdup(g_str_equal(text, "unlisted") ? "no" : "yes");
}

TEST(a_collapsed_id_speaks_for_the_elements_in_it)
{
    CHECK_EXAMPLES(is_listed, {"7_[9-100%5]", "yes"}, {"7_[13-100%12]", "no"},
                   {"7_[1,3,11-12]", "yes"}, {"7_[1,3,7-9]", "no"}, {"7_[0-40:4]", "yes"},
                   {"7_[0-40:5]", "no"}, {"7_[0-40:0]", "no"}, {"7_[1,3,...]", "yes"},
                   {"7_[1,3,1...]", "yes"}, {"7_[1,13,1...]", "no"}, {"7_[1,13,...]", "no"});
}

TEST(a_job_is_live_until_its_state_is_a_known_end)
{
    CHECK_EXAMPLES(news, {ROW("7_12", "NOVEL", "None"), "running NOVEL"},
                   {ROW("7_12", "COMPLETING", "None"), "running COMPLETING"},
                   {ROW("7_12", "SUSPENDED", "None"), "running SUSPENDED"},
                   {ROW("7_12", "REQUEUED", "BeginTime"), "queued BeginTime"},
                   {ROW("7_12", "TIMEOUT", "None"), "failed TIMEOUT"},
                   {ROW("7_12", "PREEMPTED", "None"), "failed PREEMPTED"},
                   {ROW("7_12", "CANCELLED", "None"), "cancelled CANCELLED"});
}

static char *news_of_reason(const char *input, GError **error)
{
    g_autofree char *row = g_strconcat("7_12|PENDING||N/A|", input, "|c", NULL);
    char *text = news(row, error);
    *strchrnul(text, ' ') = '\0';
    return text;
}

TEST(only_a_reason_that_cannot_pass_gives_a_job_up)
{
    CHECK_EXAMPLES(
        news_of_reason, {"p|PartitionTimeLimit", "never"}, {"p,q|PartitionTimeLimit", "queued"},
        {"p|QOSMaxGRESPerJob", "never"}, {"p|QOSMaxWallDurationPerJobLimit", "never"},
        {"p|QOSMinGRES", "never"}, {"p|DependencyNeverSatisfied", "never"},
        {"p|Job's QOS not permitted to use this partition (p allows a not b)", "never"},
        {"p|QOSMaxJobsPerUserLimit", "queued"}, {"p|AssocGrpCPUMinutesLimit", "queued"},
        {"p|InvalidAccount", "queued"}, {"p|Reservation", "queued"}, {"p|JobHeldAdmin", "queued"},
        {"p|Novel", "queued"}, {"p|ReqNodeNotAvail, UnavailableNodes:n1", "for"},
        {"p|JobHoldMaxRequeue", "stranded"}, {"p|launch failed requeued held", "stranded"});
}

/* Of a job that squeue has forgotten. The input is stderr where it begins with a letter. */
static char *accounted(const char *input, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) jobs = one_job("c", "/s", 12, "7_12");
    const bool failed = g_ascii_isalpha(*input);
    slurm_read_accounts(
        &(struct reply){failed, (char *)(failed ? "" : input), (char *)(failed ? input : "")},
        jobs);
    return news_text(jobs->pdata[0]);
}

TEST(accounting_that_is_late_or_away_leaves_a_jobs_fate_open)
{
    CHECK_EXAMPLES(
        accounted,
        {ROW("7_12", "CANCELLED by 4000000000", "0:0"), "failed CANCELLED by 4000000000"},
        {"Slurm accounting storage is disabled", "unlisted"},
        {"sacct: error: Connection refused", "unlisted?"},
        {"sacct: error: Too wide of a date range in query", "unlisted?"}, {"", "unlisted?"},
        {ROW("7_12", "RUNNING", "0:0"), "unlisted?"},
        {"7|CANCELLED by 0||1|p|0:0|allocation", "unlisted?"},
        {"7_12|COMPLETED||1|p|0:0|of 2017", "unlisted?"});
}

/* The variable on the first line, and then the script. */
static char *passed_on(const char *input, GError **error G_GNUC_UNUSED)
{
    return g_strdup(slurm_withholds(input, strchrnul(input, '\n')) ? "withheld" : "passed");
}

TEST(a_variable_of_sbatch_neither_beats_the_script_nor_hides_the_job)
{
    CHECK_EXAMPLES(passed_on, {"SBATCH_PARTITION=a\n#SBATCH --time=1", "passed"},
                   {"SBATCH_PARTITION=a\n#SBATCH -p b", "withheld"},
                   {"SBATCH_TIMELIMIT=1\n#SBATCH --time-min=1", "passed"},
                   {"SBATCH_THREADS_PER_CORE=2\n#SBATCH --threads-per-core=1", "withheld"},
                   {"SBATCH_MEM_PER_CPU=1\n#SBATCH --mem=9M", "withheld"},
                   {"SBATCH_MEM_PER_CPU=1\n#SBATCH --mem-bind=local", "passed"},
                   {"SLURM_CLUSTERS=a\n#SBATCH -M b", "withheld"}, {"SBATCH_WAIT=", "withheld"},
                   {"SBATCH_WAIT_ALL_NODES=1", "passed"}, {"SBATCH_EXPORT=NONE", "withheld"},
                   {"SBATCH_NO_REQUEUE=1", "withheld"}, {"SLURM_EXIT_ERROR=0", "withheld"});
}

static char *memory_kill(const char *input, GError **error G_GNUC_UNUSED)
{
    return g_strdup(slurm_read_complaint(input) == OF_MEMORY ? "yes" : "no");
}

TEST(a_kill_for_memory_is_known_by_the_words_of_each_release)
{
    CHECK_EXAMPLES(
        memory_kill,
        {"x\nslurmstepd: error: Detected 1 oom-kill event(s) in StepId=7.0. Some of", "yes"},
        {"[2025-06-01T10:00:00.000] error: Detected 2 oom_kill events in StepId=7.0. Some of the step tasks have been OOM Killed.",
         "yes"},
        {"srun: error: n01: tasks 1-3: Out Of Memory\n", "yes"},
        {"slurmstepd-n01: error: StepId=7.0 exceeded virtual memory limit (9 > 8), being killed",
         "yes"},
        {"srun: Exceeded job memory limit", "yes"},
        {"solver: Out Of Memory\nsrun: error: n01: task 0: Killed", "no"});
}

static char *excludes(const char *input, GError **error)
{
    return slurm_script_excludes(input, "/nowhere", "bad", error);
}

TEST(hosts_to_avoid_are_added_to_those_that_the_script_excludes)
{
    CHECK_EXAMPLES(excludes, {"#!/bin/bash\n#SBATCH --exclusive\n", "bad"},
                   {"#SBATCH --exclude=n[1-2] # -x c\n", "n[1-2],bad"},
                   {"#SBATCH -N 2 -xa\n", "a,bad"},
                   {"#SBATCH -x a\n\n  # b\n#SBATCH --exclude 'b,c'\n", "b,c,bad"},
                   {"#SBATCH --comment=\"a \\\" -x b\"\n", "bad"},
                   {" #SBATCH -x a\nset -e\n#SBATCH -x b\n", "bad"},
                   {"#SBATCH -x ./list", "!/nowhere/./list"});
}

static char *joined_ids(const char *input, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) jobs = job_list_new();
    g_auto(GStrv) ids = g_strsplit(input, " ", -1);
    for (char **id = ids; *id; id++) {
        struct job *job = g_new0(struct job, 1);
        job->scheduler_id = **id ? g_strdup(*id) : NULL;
        g_ptr_array_add(jobs, job);
    }
    g_auto(GStrv) words = slurm_join_ids(jobs);
    return g_strjoinv(" ", words);
}

TEST(the_elements_of_an_array_are_named_in_one_word)
{
    CHECK_EXAMPLES(joined_ids, {"7_1 70_2 8  7_30", "7_[1,30] 70_[2] 8"}, {"", ""});
}

/* The subjects that are in doubt. */
static char *doubts(const char *input, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) found = diagnoses_new();
    slurm_read_config(input, found);
    GString *subjects = g_string_new(NULL);
    for (unsigned i = 0; i < found->len; i++)
        if (g_array_index(found, struct diagnosis, i).health != HEALTH_GOOD)
            g_string_append(subjects, g_array_index(found, struct diagnosis, i).subject);
    return g_string_free(subjects, FALSE);
}

TEST(an_old_slurm_or_a_tight_limit_is_noted)
{
    CHECK_EXAMPLES(
        doubts, {"\nSLURM_VERSION = 25.05.1\nMaxArraySize   = 2\nMaxStepCount = 40000", ""},
        {"\nSLURM_VERSION = 21.08.8", "scheduler"},
        {"\nSLURM_VERSION = 22.05.8\nMaxArraySize = 0", "arrays"},
        {"\nSLURM_VERSION = 22.05.8\nMaxArraySize = 9\nSchedulerParameters = a,max_array_tasks=1",
         "arrays"},
        {"\nSLURM_VERSION = 22.05.8\nMaxStepCount = 1000", "steps"});
}

TEST(sinfo_gives_hosts_and_time_limits)
{
    g_autoptr(GPtrArray) hosts =
        slurm_read_hosts("Down on Monday |p*| sorry\n|p*|idle\n"
                         "a|p*|idle~\nb|p*|drained\nc|p*|idle*\nd|p*|powered_down\ne|q|idle\n",
                         true);
    const char *const troubles[] = {NULL, "drained", "idle*", NULL};
    assert_int_equal(hosts->len, G_N_ELEMENTS(troubles));
    for (unsigned i = 0; i < G_N_ELEMENTS(troubles); i++)
        assert_int_equal(g_strcmp0(((struct host *)hosts->pdata[i])->trouble, troubles[i]), 0);
    assert_int_equal(slurm_read_limit("p*|1-02:00:00\nq|30:00\nr|infinite\n", true), 93600);
    assert_int_equal(slurm_read_limit("p*|1-02:00:00\nq|30:00\nr|infinite\n", false), 1800);
    assert_int_equal(slurm_read_limit("p*|infinite\n", true), 0);
}

TEST(a_busy_host_is_told_from_one_that_is_away_or_out)
{
    g_autoptr(GPtrArray) hosts = slurm_read_hosts(
        "a|p|idle~\nb|p|mixed-\nc|p|allocated+\nd|p|allocated*\ne|p|maint\nf|p|draining\ng|p|down*\n"
        "h|p|planned\ni|p|maint*\n",
        false);
    const enum host_use uses[] = {HOST_FREE, HOST_BUSY, HOST_BUSY, HOST_AWAY, HOST_RESERVED,
                                  HOST_OUT,  HOST_OUT,  HOST_FREE, HOST_AWAY};
    assert_int_equal(hosts->len, G_N_ELEMENTS(uses));
    for (unsigned i = 0; i < G_N_ELEMENTS(uses); i++)
        assert_int_equal(((struct host *)hosts->pdata[i])->use, uses[i]);
}

TEST(only_a_silent_scancel_has_found_its_job_over)
{
    char silence[] = "";
    char words[] = "slurm_load_jobs error: Unable to contact slurm controller";
    assert_true(slurm_has_signalled(&(struct reply){1, silence, silence}));
    assert_true(slurm_has_signalled(&(struct reply){229, silence, silence}));
    assert_false(slurm_has_signalled(&(struct reply){1, silence, words}));
    assert_false(slurm_has_signalled(&(struct reply){124, silence, silence}));
    assert_false(slurm_has_signalled(&(struct reply){-1, silence, silence}));
}

TEST(the_usage_of_ranks_adds_up_the_steps_of_one_name)
{
    const char *lines = "09:59.000||job\n01:02.500|2048K|r.1.run\n1-01:00:00|1.50G|r.1.run\n"
                        "00:07.000|9G|r.10.run\n00:00:00||r.2.run\n";
    struct rank_usage usage;
    assert_true(slurm_read_usage(lines, "r.1.run", &usage));
    assert_int_equal((int64_t)(usage.cpu_seconds * 10), 900625);
    assert_int_equal(usage.peak_kib, 1536 * 1024);
    assert_false(slurm_read_usage(lines, "r.2.run", &usage));
    assert_true(slurm_read_usage("nan:1e999|1K|r\n", "r", &usage));
    assert_in_range((int64_t)usage.cpu_seconds, 0, 1);
}
