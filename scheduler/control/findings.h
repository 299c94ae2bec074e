/* From attempts' output to their stored rows, within what a login node and the store can bear. */
#ifndef SCHEDULER_CONTROL_FINDINGS_H
#define SCHEDULER_CONTROL_FINDINGS_H

#include "db/readers/reader.h"
#include "scheduler/control/campaign.h"

/* Keeps what a sweep's attempts share. It must not outlive the transaction, nor a new reading. */
struct examiner;

struct examiner *examiner_new(const struct campaign *campaign);
void examiner_free(struct examiner *examiner);
SCOPED_TYPE(examiner)

/*
 * What its sweep's reading finds in an ended attempt's output, which is stored as the attempt's
 * outcome and rows. Fails with a G_FILE_ERROR if that output can't be loaded.
 */
struct finding *examiner_read(struct examiner *examiner, int64_t attempt, GError **error);

#endif
