#include "scheduler/control/gates.h"

#include "scheduler/control/cohorts.h"
#include "scheduler/control/pass.h"
#include "scheduler/control/runs.h"
#include "scheduler/plan/inputs.h"
#include "scheduler/plan/needs.h"
#include "scheduler/plan/recipe.h"

/* For one needed sweep: the key of a point -> the gates that wait for it. */
static GHashTable *gates_by_key(struct store *store, int64_t sweep, const json_t *shared)
{
    GHashTable *gates =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    SQL_EACH (gate, store, "SELECT id, point FROM gate WHERE sweep = ?", sweep) {
        const int64_t id = cursor_integer(&gate, 0);
        g_autoptr(json_t) points = cursor_json(&gate, 1);
        for (size_t i = 0; i < json_array_size(points); i++) {
            g_autofree char *key = needs_key(shared, json_array_get(points, i));
            GArray *ids = g_hash_table_lookup(gates, key);
            if (!ids)
                g_hash_table_insert(gates, g_strdup(key),
                                    ids = g_array_new(FALSE, FALSE, sizeof id));
            g_array_append_val(ids, id);
        }
    }
    return gates;
}

static void add_needs(struct store *store, int64_t sweep, const char *needed, const json_t *shared)
{
    g_autoptr(GHashTable) gates = gates_by_key(store, sweep, shared);
    SQL_EACH (run, store,
              "SELECT run.id, parameters FROM experiment JOIN sweep ON experiment = experiment.id"
              " JOIN run ON run.sweep = sweep.id WHERE experiment.name = ? AND is_named"
              " AND NOT round AND tag = (SELECT tag FROM sweep WHERE id = ?)",
              needed, sweep) {
        g_autoptr(json_t) parameters = cursor_json(&run, 1);
        g_autofree char *key = needs_key(shared, parameters);
        const GArray *ids = g_hash_table_lookup(gates, key);
        for (unsigned i = 0; ids && i < ids->len; i++)
            SQL_RUN(store, "INSERT OR IGNORE INTO need (gate, run) VALUES (?, ?)", id_at(ids, i),
                    cursor_integer(&run, 0));
    }
}

/* A cohort waits as one, for all that any of its runs needs. */
static GArray *gather_cohort(struct store *store, int64_t first, const json_t *shared,
                             GString *points)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof first);
    const int64_t cohort = SQL_NUMBER(store, "SELECT cohort FROM run WHERE id = ?", first);
    SQL_EACH (run, store,
              cohort
                  ? "SELECT id, parameters FROM run WHERE cohort = ? AND cohort <> 0 AND is_named"
                    " ORDER BY position, id"
                  : "SELECT id, parameters FROM run WHERE id = ?",
              cohort ? cohort : first) {
        const int64_t id = cursor_integer(&run, 0);
        g_autoptr(json_t) parameters = cursor_json(&run, 1);
        g_autofree char *point = needs_key(shared, parameters);
        g_string_append_printf(points, "%s%s", members->len ? "," : "[", point);
        g_array_append_val(members, id);
    }
    g_string_append_c(points, ']');
    return members;
}

static void add_gates(struct store *store, int64_t sweep, json_t *needs, bool reruns)
{
    g_autoptr(json_t) all_shared = json_array();
    const char *needed;
    json_t *shared;
    json_object_foreach (needs, needed, shared)
        json_array_extend(all_shared, shared);
    g_autoptr(GArray) runs = SQL_NUMBERS(
        store,
        "SELECT id FROM run WHERE sweep = ?1 AND is_named AND NOT cohort UNION ALL"
        " SELECT min(id) FROM run WHERE sweep = ?1 AND is_named AND cohort GROUP BY cohort",
        sweep);
    for (unsigned i = 0; i < runs->len; i++) {
        g_autoptr(GString) points = g_string_new(NULL);
        g_autoptr(GArray) members = gather_cohort(store, id_at(runs, i), all_shared, points);
        SQL_RUN(store, "INSERT OR IGNORE INTO gate (sweep, point, reruns) VALUES (?, ?, ?)", sweep,
                points->str, reruns);
        for (unsigned k = 0; k < members->len; k++)
            SQL_RUN(
                store,
                "UPDATE run SET gate = (SELECT id FROM gate WHERE sweep = ? AND point = ?) WHERE id = ?",
                sweep, points->str, id_at(members, k));
    }
    json_object_foreach (needs, needed, shared)
        add_needs(store, sweep, needed, shared);
}

void gates_rebuild_sweep(struct store *store, int64_t sweep, bool reruns)
{
    SQL_RUN(
        store,
        "UPDATE run SET gate = NULL, is_gated = 0 WHERE gate IN (SELECT id FROM gate WHERE sweep = ?)",
        sweep);
    SQL_RUN(store, "DELETE FROM need WHERE gate IN (SELECT id FROM gate WHERE sweep = ?)", sweep);
    SQL_RUN(store, "DELETE FROM gate WHERE sweep = ?", sweep);
    g_autoptr(json_t) needs = SQL_JSON(store, "SELECT needs FROM sweep WHERE id = ?", sweep);
    if (needs)
        add_gates(store, sweep, needs, reruns);
}

void gates_rebuild(struct store *store, int64_t tag, bool reruns)
{
    g_autoptr(GArray) sweeps = SQL_NUMBERS(store, "SELECT id FROM sweep WHERE tag = ?", tag);
    for (unsigned i = 0; i < sweeps->len; i++)
        gates_rebuild_sweep(store, id_at(sweeps, i), reruns);
}

static void block_waiting(struct store *store, int64_t gate, int64_t recipe, const char *cause)
{
    g_autoptr(GArray) runs = SQL_NUMBERS(
        store,
        "SELECT id FROM run WHERE gate = ?1 AND state = 'waiting' AND (?2 IN (0, recipe)"
        " OR cohort IN (SELECT cohort FROM run WHERE gate = ?1 AND recipe = ?2 AND cohort))",
        gate, recipe);
    for (unsigned i = 0; i < runs->len; i++)
        run_halt(store, id_at(runs, i), "blocked", cause);
}

/* The gate's runs of one recipe take the hashes that their inputs have now. */
static bool hash_inputs(const struct pass *pass, int64_t gate, int64_t old, GHashTable *digests)
{
    struct store *store = pass->store;
    g_autoptr(json_t) recipe = NULL;
    g_autoptr(json_t) allocation = NULL;
    SQL_EACH (row, store,
              "SELECT body, allocation FROM run JOIN recipe ON recipe.id = recipe"
              " JOIN pool ON pool.id = pool WHERE gate = ? AND recipe = ? LIMIT 1",
              gate, old) {
        recipe = cursor_json(&row, 0);
        allocation = cursor_json(&row, 1);
    }
    if (!json_object_get(recipe, "inputs"))
        return true;
    g_autoptr(GError) fault = NULL;
    if (!inputs_hash_again(recipe, json_text_at(allocation, "folder"), digests, &fault)) {
        block_waiting(store, gate, old, fault->message);
        return false;
    }
    g_autofree char *body = recipe_text(recipe);
    const int64_t new = recipe_enter(store, body);
    if (new == old)
        return true;
    g_autoptr(GArray) outdated =
        SQL_NUMBERS(store,
                    "SELECT run.id FROM run JOIN gate ON gate.id = gate WHERE gate = ?"
                    " AND recipe = ? AND run.state IN ('done', 'failed') AND reruns",
                    gate, old);
    for (unsigned i = 0; i < outdated->len; i++) {
        run_start_afresh(store, id_at(outdated, i));
        cohort_redo_partners(store, id_at(outdated, i));
    }
    SQL_RUN(store,
            "UPDATE run SET recipe = ?, revoked = block IS NOT NULL"
            " WHERE gate = ? AND recipe = ? AND state = 'waiting'",
            new, gate, old);
    return true;
}

/* Whether all inputs were there. */
static bool open_gate(const struct pass *pass, int64_t gate, GHashTable *digests)
{
    g_autoptr(GArray) recipes =
        SQL_NUMBERS(pass->store, "SELECT DISTINCT recipe FROM run WHERE gate = ?", gate);
    bool has_all = true;
    for (unsigned i = 0; i < recipes->len; i++)
        has_all &= hash_inputs(pass, gate, id_at(recipes, i), digests);
    SQL_RUN(pass->store, "UPDATE gate SET reruns = 0 WHERE id = ?", gate);
    return has_all;
}

static void set_gate(const struct pass *pass, int64_t gate, GHashTable *digests)
{
    struct store *store = pass->store;
    g_autofree char *cause = SQL_STRING(
        store,
        "SELECT printf('it needs a run of %Q that %s', experiment.name, CASE state"
        " WHEN 'failed' THEN 'failed' WHEN 'blocked' THEN 'is blocked' ELSE 'was cancelled' END)"
        " FROM need JOIN run ON run.id = need.run JOIN sweep ON sweep.id = sweep"
        " JOIN experiment ON experiment.id = experiment"
        " WHERE need.gate = ? AND state IN ('failed', 'blocked', 'cancelled')",
        gate);
    const bool is_open = !cause
                         && !SQL_NUMBER(store,
                                        "SELECT 1 FROM need JOIN run ON run.id = need.run"
                                        " WHERE need.gate = ? AND (state <> 'done'"
                                        " OR (SELECT is_open FROM series WHERE id = series))",
                                        gate);
    const bool has_changed =
        SQL_NUMBER(store, "SELECT is_open IS NOT ? OR cause IS NOT ? FROM gate WHERE id = ?",
                   is_open, cause, gate);
    if (has_changed) {
        /* What it had blocked goes on, now that the cause is being tried again. */
        runs_change(SQL_QUERY(store,
                              "SELECT run.id FROM run JOIN gate ON gate.id = gate"
                              " WHERE gate = ? AND state = 'blocked' AND run.cause = gate.cause",
                              gate),
                    run_start_afresh);
        SQL_RUN(store,
                "UPDATE run SET is_gated = ?1, revoked = CASE WHEN ?1 AND state = 'waiting'"
                " AND block IS NOT NULL THEN 1 ELSE revoked END WHERE gate = ?2",
                !is_open, gate);
    }
    if (cause)
        block_waiting(store, gate, 0, cause);
    /* Where an input was missing, the gate is opened anew when one of its runs is retried. */
    const bool is_settled = !is_open || !has_changed || open_gate(pass, gate, digests);
    SQL_RUN(
        store,
        "UPDATE gate SET is_open = CASE WHEN ? THEN ? END, cause = ?, is_stale = 0 WHERE id = ?",
        is_settled, is_open, cause, gate);
}

/* Triggers mark the gates that a change of a run concerns, so blocking spreads down a chain. */
bool set_gates(struct pass *pass, GError **error)
{
    store_begin(pass->store);
    g_autoptr(GHashTable) digests = input_digests_new();
    for (int64_t gate; (gate = SQL_NUMBER(pass->store, "SELECT id FROM gate WHERE is_stale"));)
        set_gate(pass, gate, digests);
    return store_commit(pass->store, error);
}
