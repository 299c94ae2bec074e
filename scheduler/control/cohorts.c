#include "scheduler/control/cohorts.h"

#include "scheduler/control/runs.h"

void cohorts_recall(struct store *store)
{
    /* One that was edited takes its partners along. After a failure, they go on where they are. */
    SQL_RUN(store,
            "UPDATE run SET revoked = 1 WHERE id IN (SELECT partner.id FROM run AS own"
            " CROSS JOIN run AS partner ON partner.cohort = own.cohort AND partner.cohort <> 0"
            " WHERE own.revoked = 1 AND own.cohort <> 0 AND own.state = 'waiting'"
            " AND NOT own.spent AND partner.block = own.block"
            " AND partner.state = 'waiting' AND NOT partner.revoked)");
    /* One that is new, or was taken up again, catches up with those that no job has claimed. */
    SQL_RUN(store,
            "UPDATE run SET revoked = 1 WHERE id IN (SELECT partner.id FROM pool"
            " CROSS JOIN run AS own ON own.pool = pool.id"
            " CROSS JOIN run AS partner ON partner.cohort = own.cohort AND partner.cohort <> 0"
            " CROSS JOIN block ON block.id = partner.block"
            " WHERE own.state IN ('waiting', 'running') AND own.block IS NULL AND own.is_gated = 0"
            " AND own.cohort <> 0 AND block.state = 'open' AND NOT partner.revoked)");
}

int64_t cohort_redo_partners(struct store *store, int64_t run)
{
    return runs_change(
        SQL_QUERY(store,
                  "SELECT id FROM run WHERE cohort = (SELECT cohort FROM run WHERE id = ?)"
                  " AND cohort <> 0 AND is_named AND state = 'done'",
                  run),
        run_start_afresh);
}

#define MEMBERS                                                                                    \
    " FROM run INDEXED BY run_in_cohort LEFT JOIN attempt ON attempt.id = result WHERE cohort <> 0 AND is_named"
#define DONE_BY "CASE state WHEN 'done' THEN worker END"

bool cohort_is_split(struct store *store, int64_t run)
{
    return SQL_NUMBER(store,
                      "SELECT count(DISTINCT " DONE_BY ") > 1 OR (max(state = 'done')"
                      " AND max(state IN ('failed', 'blocked', 'cancelled')))" MEMBERS
                      " AND cohort = (SELECT cohort FROM run WHERE id = ?)",
                      run);
}

void cohorts_tell_of_split(struct store *store, int64_t sweep, GPtrArray *lines)
{
    SQL_EACH (
        row, store,
        "SELECT printf('%s: %d of %d groups did not run in one job, and runs apart are no pairs;"
        " ''campaign retry --split'' runs them again', (SELECT name FROM sweep JOIN experiment"
        " ON experiment.id = experiment WHERE sweep.id = ?1), split, total)"
        " FROM (SELECT sum(workers > 1) AS split, count(*) AS total"
        " FROM (SELECT count(DISTINCT " DONE_BY ") AS workers" MEMBERS
        " AND sweep = ?1 GROUP BY cohort)) WHERE split",
        sweep)
        g_ptr_array_add(lines, g_strdup(cursor_text(&row, 0)));
}
