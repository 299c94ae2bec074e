#include "scheduler/control/inquiry_enrol.h"

#include "scheduler/control/runs.h"
#include "scheduler/plan/judging.h"

#define RETESTS "SELECT id FROM run WHERE sweep = ?1 AND round AND is_named"

static void drop_inquiry(struct store *store, int64_t sweep)
{
    runs_change(SQL_QUERY(store, RETESTS, sweep), run_drop);
    SQL_RUN(store, "DELETE FROM inquiry WHERE sweep = ?", sweep);
}

int64_t inquiry_enrol(struct store *store, int64_t id, const struct planned_sweep *sweep,
                      const json_t *moulds, enum upheaval upheaval)
{
    if (!sweep->judging || upheaval == UPHEAVAL_REDONE)
        drop_inquiry(store, id);
    if (!sweep->judging
        || (!sweep->is_selected && SQL_NUMBER(store, "SELECT 1 FROM inquiry WHERE sweep = ?", id)))
        return 0;
    g_autofree char *judging = json_text(sweep->judging);
    g_autofree char *text = moulds ? json_text(moulds) : NULL;
    /* Whole batches, as a part of one would pass for all of it. */
    if (upheaval == UPHEAVAL_EDITED || !judging_flag(sweep->judging, "isolate"))
        runs_change(SQL_QUERY(store,
                              RETESTS
                              " AND batch IN (SELECT batch FROM run WHERE sweep = ?1 AND round"
                              " AND state IN ('waiting', 'running', 'cancelled'))",
                              id),
                    run_drop);
    const char *source = sweep->source && !sweep->batches->len ? sweep->source->name : NULL;
    const bool is_followed = moulds || judging_flag(sweep->judging, "is_source")
                             || json_array_size(json_object_get(sweep->judging, "judges"));
    SQL_RUN(store,
            "REPLACE INTO inquiry (sweep, is_followed, is_open, source, judging, moulds, away)"
            " VALUES (?1, ?2, ?2, ?, ?, ?, (SELECT away FROM inquiry WHERE sweep = ?1))",
            id, is_followed, source, judging, text);
    return runs_change(SQL_QUERY(store, RETESTS " AND state = 'cancelled'", id), run_start_afresh);
}

void inquiries_drop_unplanned(struct store *store, int64_t tag, const struct plan *plan)
{
    g_autoptr(GArray) sweeps = SQL_NUMBERS(
        store, "SELECT id FROM inquiry JOIN sweep ON sweep.id = sweep WHERE tag = ?", tag);
    for (unsigned i = 0; i < sweeps->len; i++) {
        g_autofree char *name = selection_experiment_name(store, id_at(sweeps, i));
        if (name && !spec_find_experiment(plan->spec, name))
            drop_inquiry(store, id_at(sweeps, i));
    }
}
