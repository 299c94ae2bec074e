#include "tests/unit/unit.h"

int main(void)
{
    static int (*const groups[])(void) = {
        run_benchmark_tests,  run_block_tests,     run_change_tests, run_document_tests,
        run_expression_tests, run_format_tests,    run_glance_tests, run_grid_tests,
        run_host_tests,       run_isolation_tests, run_lease_tests,  run_reader_tests,
        run_regex_tests,      run_script_tests,    run_sink_tests,   run_slurm_tests,
        run_statistics_tests, run_stopping_tests,  run_table_tests,  run_tally_tests,
        run_taper_tests,      run_template_tests,  run_value_tests};
    /* GLib only warns of misuse, such as an error that is set twice. */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        failures += groups[i]();
    return failures != 0;
}
