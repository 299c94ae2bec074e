#include "scheduler/plan/script.h"
#include "scheduler/backends/process.h"
#include "tests/unit/unit.h"

TEST(bash_reads_random_words_back_as_they_were)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GString) script = g_string_new("printf '<%s>'");
    g_autoptr(GString) wanted = g_string_new(NULL);
    for (int round = 0; round < 2000; round++) {
        g_autofree char *text = random_text(random, "q1-,.:= \t\n'\"\\$`*?[]{}()~#!&;|", 0, 5);
        g_autofree char *word = shell_word(text);
        g_string_append_printf(script, " %s", word);
        g_string_append_printf(wanted, "<%s>", text);
    }
    const struct command bash = {.argv = (const char *const[]){"bash", "-c", script->str, NULL}};
    SCOPED(reply) reply = process_run(&bash, 30, NULL);
    assert_string_equal(reply->out, wanted->str);
}

TEST(a_plain_word_is_not_quoted)
{
    g_autofree char *word = shell_word("/opt/a-1.0/b_c");
    assert_string_equal(word, "/opt/a-1.0/b_c");
}

TEST(work_is_shared_among_jobs_of_a_fitting_length)
{
    static const struct {
        const char *allocation;
        struct workload work;
        int64_t max_jobs, partition_seconds, jobs, seconds;
    } cases[] = {
        {"{}", {3, 1800, 600, false}, 16, 0, 3, 660},
        {"{}", {3, 270, 90, false}, 1, 0, 1, 360},
        {"{}", {1000, 600000, 600, false}, 16, 0, 16, 3600},
        {"{}", {1000, 600000, 600, false}, 0, 0, 1000, 660},
        {"{}", {1000, 600000, 600, false}, 16, 1800, 16, 1800},
        {"{}", {4, 28800, 7200, false}, 1, 0, 1, 7260},
        {"{\"prologue\": \"true\"}", {1, 60, 60, false}, 16, 0, 1, 360},
        {"{\"job_seconds\": 1200}", {100, 6000, 60, false}, 1, 0, 1, 1200},
        {"{\"runs_per_job\": 4}", {10, 600, 60, false}, 16, 0, 3, 300},
        {"{}", {1, 60, 60, true}, 16, 0, 1, 360},
        {"{\"slots\": 4}", {10, 600, 60, false}, 16, 0, 3, 120},
        {"{\"slots\": 4}", {10, 600, 60, false}, 1, 0, 1, 240},
        {"{\"hosts\": \"a,b\"}", {5, 300, 60, false}, 0, 0, 1, 360},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) allocation = json_loads(cases[i].allocation, 0, NULL);
        assert_int_equal(workload_width(&cases[i].work, allocation, cases[i].max_jobs),
                         cases[i].jobs);
        assert_int_equal(workload_job_seconds(&cases[i].work, allocation, cases[i].jobs,
                                              cases[i].partition_seconds),
                         cases[i].seconds);
    }
}
