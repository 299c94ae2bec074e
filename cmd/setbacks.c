#include "cmd/setbacks.h"

#include "cmd/cli.h"

#include <inttypes.h>

enum { MOST_CAUSES_SHOWN = 10 };

void print_setbacks(FILE *file, FILE *screen, const struct campaign *campaign,
                    const struct progress_report *report)
{
    for (unsigned i = 0; i < MIN(report->setbacks->len, MOST_CAUSES_SHOWN); i++) {
        const struct setback *setback = &g_array_index(report->setbacks, struct setback, i);
        const char *more_lines = strchrnul(setback->cause, '\n');
        fprintf(file, "%s%" PRId64 " %s%s: %.*s\n", colour(screen, "\033[31m"), setback->runs,
                stage_names[setback->stage], colour(screen, "\033[0m"),
                (int)(more_lines - setback->cause), setback->cause);
        print_indented(file, "  | ", more_lines + (*more_lines == '\n'));
        g_autofree char *example = setback_example(campaign, setback);
        print_indented(file, "  ", example);
    }
    if (report->setbacks->len > MOST_CAUSES_SHOWN)
        fprintf(file, "... and %u more causes, in the view 'runs' of 'campaign query'\n",
                report->setbacks->len - MOST_CAUSES_SHOWN);
}
