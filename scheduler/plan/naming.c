/* A run's id, cohort and turn. Stores hold them, so what goes into these hashes must never change.
 */
#include "scheduler/plan/plan.h"

#include <inttypes.h>

int64_t plan_digest(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    const int64_t number = (int64_t)g_ascii_strtoull(digest + 49, NULL, 16);
    return MAX(1, number);
}

/* Never all digits, nor like 12e34, so that no spreadsheet takes it for a number. */
void plan_name_run(struct planned_run *run, const char *tag, const char *experiment,
                   bool is_shuffled)
{
    g_autofree char *point = json_sorted_text(run->parameters);
    /* Retests may have the same hosts again. */
    const bool counts_batch = run->round || (run->sweep && run->sweep->keeps_batches_apart);
    g_autofree char *batch = counts_batch ? g_strdup_printf("\xff%" PRId64, run->batch) : NULL;
    g_autofree char *identity =
        g_strdup_printf("%s\xff%s\xff%s\xff%" PRId64 "\xff%s%s", tag, experiment, point,
                        run->repeat, run->hosts ? run->hosts : "", batch ? batch : "");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    g_strlcpy(run->name, digest, sizeof run->name);
    run->name[0] = (char)('a' + g_ascii_xdigit_value(digest[0]) % 6);
    if (run->kin)
        run->cohort = plan_digest("%s\xff%" PRId64 "\xff%" PRId64 "\xff%s%s", tag, run->kin,
                                  run->repeat, run->hosts ? run->hosts : "", batch ? batch : "");
    const int64_t place = run->kin ? run->cohort % MOST_RUNS : run->position;
    run->turn = is_shuffled ? plan_digest("%s", identity) : run->repeat * MOST_RUNS + place;
}
