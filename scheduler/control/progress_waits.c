/* What a tag's runs wait for, in words. */
#include "scheduler/control/progress.h"

#include "scheduler/control/pool_sql.h"

#define HAS_WORK "EXISTS (SELECT 1 FROM block WHERE pool = pool.id AND state <> 'released')"

char **progress_delays(struct store *store, int64_t tag)
{
    return SQL_STRINGS(
        store,
        "SELECT 'no job can be submitted just now; trying again later: ' || delay FROM pool"
        " WHERE ?1 IN (0, tag) AND " HAS_WORK
        " UNION SELECT 'keeping off ' || job.hosts || ', where a job ' || CASE WHEN witnesses"
        " THEN 'failed every run' ELSE 'failed before its first run' END FROM job"
        " CROSS JOIN submission ON submission.id = submission CROSS JOIN pool ON pool.id = pool"
        " WHERE health IN ('sick', 'avoided') AND ?1 IN (0, tag) AND job.hosts IS NOT NULL"
        " UNION SELECT 'the scheduler does not answer; trying again later: ' || failure FROM poll"
        " UNION SELECT 'a submission may or may not have gone through; looking for it: ' || reason"
        " FROM job WHERE state <> 'settled' AND state = 'unconfirmed'",
        tag);
}

#define IS_NEEDED                                                                                  \
    " AND EXISTS (SELECT 1 FROM need CROSS JOIN gate ON gate.id = need.gate"                       \
    "  WHERE need.run = needed.id AND gate.sweep = sweep.id)"

/* It looks from the grid's end, where an unfinished run that is needed nearly always comes soon. */
static const char NEEDS_AWAITED[] =
    "SELECT printf('%d %s of %s waiting for %s', sum(runs),"
    " CASE sum(runs) WHEN 1 THEN 'run' ELSE 'runs' END, experiment.name,"
    " coalesce((SELECT group_concat(other.name) FROM experiment AS other"
    "  CROSS JOIN sweep AS its ON its.tag = sweep.tag AND its.experiment = other.id"
    "  WHERE instr(lower(sweep.needs), lower('\"' || other.name || '\"'))"
    "  AND (CASE WHEN its.id IN (SELECT sweep FROM tally WHERE runs AND state IN ('waiting', 'running'))"
    "   THEN (SELECT 1 FROM run AS needed INDEXED BY run_in_order"
    "   WHERE needed.sweep = its.id AND state <> 'done'" IS_NEEDED
    "   ORDER BY needed.position DESC, repeat DESC, batch DESC) END"
    "  OR EXISTS (SELECT 1 FROM run AS needed INDEXED BY run_set_back WHERE needed.sweep = its.id"
    "   AND state <> 'waiting' AND state <> 'done' AND state <> 'running'" IS_NEEDED
    "))), 'a controller'))"
    " FROM pool CROSS JOIN tally ON tally.pool = pool.id CROSS JOIN sweep ON sweep.id = tally.sweep"
    " CROSS JOIN experiment ON experiment.id = sweep.experiment WHERE pool.tag = ? AND runs"
    " AND tally.state IN ('waiting', 'running') AND is_gated GROUP BY sweep.id";

static const char GOOD_HOSTS_AWAITED[] =
    "SELECT printf('%s waiting for the hosts that %s clears', name, source) FROM inquiry"
    " JOIN sweep ON sweep.id = sweep JOIN experiment ON experiment.id = experiment"
    " WHERE tag = ? AND is_open AND source IS NOT NULL";

static const char POOLS_HELD_BACK[] =
    "SELECT DISTINCT CASE WHEN is_held"
    " THEN 'a job was cancelled outside campaign, so none replaces it until the next submit'"
    " ELSE printf('further jobs wait until fewer than max_jobs (%d) are open', max_jobs) END"
    " FROM pool WHERE tag = ? AND " HAS_WORK " AND (is_held OR (NOT EXISTS (SELECT 1" OWN_JOBS
    ") AND max_jobs BETWEEN 1 AND " RIVAL_JOBS "))";

static const char HOSTS_AWAITED[] =
    "SELECT printf('%d %s for hosts that are busy with other jobs: %.200s%s', count(*),"
    " CASE count(*) WHEN 1 THEN 'batch waits' ELSE 'batches wait' END,"
    " group_concat(busy_hosts), CASE WHEN length(group_concat(busy_hosts)) > 200 THEN '...' END)" UNSETTLED_JOBS
    " AND job.state = 'queued' AND ending IS NULL"
    " AND busy_hosts IS NOT NULL AND tag = ? GROUP BY tag";

static const char VARIABLES_LACKED[] =
    "SELECT printf('some jobs went without %s, which the submit had; if runs need any, set it"
    " under ''env''', lacked) FROM tag WHERE id = ? AND lacked IS NOT NULL";

char **progress_notes(struct store *store, int64_t tag)
{
    const char *const queries[] = {NEEDS_AWAITED, GOOD_HOSTS_AWAITED, POOLS_HELD_BACK,
                                   HOSTS_AWAITED, VARIABLES_LACKED};
    GPtrArray *notes = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
        SQL_EACH (row, store, queries[i], tag)
            g_ptr_array_add(notes, g_strdup(cursor_text(&row, 0)));
    g_ptr_array_add(notes, NULL);
    return (char **)g_ptr_array_free(notes, FALSE);
}
