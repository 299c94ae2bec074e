/* Failures in words, for `status` and for the end of a wait. */
#ifndef CMD_SETBACKS_H
#define CMD_SETBACKS_H

#include "scheduler/control/progress.h"

#include <stdio.h>

/* Each cause once, with the last lines of a run, in the colours that `screen` takes. */
void print_setbacks(FILE *file, FILE *screen, const struct campaign *campaign,
                    const struct progress_report *report);

#endif
