#include "db/store/selection.h"

#include "db/store/scan.h"
#include "templates/diagnostic.h"

static const struct place WHERE_OPTION = {"--where", 0, 0};

static bool choose_tag(struct store *store, const char *name, struct selection *selection,
                       GError **error)
{
    SQL_EACH (tag, store,
              "SELECT id, name, vars FROM tag WHERE name = ?1 OR ?1 IS NULL"
              " ORDER BY submitted DESC LIMIT 1",
              name) {
        selection->tag = cursor_integer(&tag, 0);
        selection->tag_name = g_strdup(cursor_text(&tag, 1));
        selection->vars = cursor_json(&tag, 2);
        return true;
    }
    g_auto(GStrv) tags = SQL_STRINGS(store, "SELECT name FROM tag ORDER BY submitted DESC");
    if (!store_ok(store, error))
        return false;
    if (!name)
        return input_fail(error, "nothing has been submitted yet; start with 'campaign submit'");
    return input_unknown(error, (struct place){0}, "tag", name, (const char *const *)tags);
}

static bool check_experiments(struct store *store, int64_t tag, char **wanted, GError **error)
{
    g_auto(GStrv) names = SQL_STRINGS(
        store, "SELECT name FROM sweep JOIN experiment ON experiment.id = experiment WHERE tag = ?",
        tag);
    for (; wanted && *wanted; wanted++)
        if (!g_strv_contains((const char *const *)names, *wanted))
            return store_ok(store, error)
                   && input_unknown(error, (struct place){0}, "experiment", *wanted,
                                    (const char *const *)names);
    return true;
}

static bool sweep_knows_names(struct store *store, const struct selection *selection, int64_t sweep,
                              GError **error)
{
    SCOPED(scan) scan = scan_new(store, sweep, SCAN_CURRENT | SCAN_REPLACED, selection->vars);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    scan_scope(scan)->list(scan_scope(scan), names);
    g_ptr_array_add(names, NULL);
    return expression_check_names(selection->where, (const char *const *)names->pdata, NULL, error);
}

static bool choose_sweeps(struct store *store, const struct selector *selector,
                          struct selection *selection, GError **error)
{
    char **wanted = selector->experiments;
    g_autoptr(GError) first_unknown = NULL;
    SQL_EACH (
        sweep, store,
        "SELECT sweep.id, name FROM sweep JOIN experiment ON experiment.id = experiment"
        " WHERE tag = ? AND (? OR sweep.id IN (SELECT sweep FROM tally WHERE runs AND is_named)"
        " OR sweep.id IN (SELECT sweep FROM inquiry))"
        " ORDER BY position, sweep.id",
        selection->tag, selector->with_dropped || wanted) {
        const int64_t id = cursor_integer(&sweep, 0);
        if ((!wanted || g_strv_contains((const char *const *)wanted, cursor_text(&sweep, 1)))
            && (!selection->where
                || sweep_knows_names(store, selection, id, first_unknown ? NULL : &first_unknown)))
            g_array_append_val(selection->sweeps, id);
    }
    if (!store_ok(store, error))
        return false;
    if (selection->sweeps->len || !first_unknown)
        return true;
    g_propagate_error(error, g_steal_pointer(&first_unknown));
    return input_locate(error, WHERE_OPTION);
}

struct selection *selection_new(struct store *store, const struct selector *selector,
                                GError **error)
{
    SCOPED(selection) selection = g_new0(struct selection, 1);
    selection->sweeps = g_array_new(FALSE, FALSE, sizeof(int64_t));
    if (selector->where && !(selection->where = expression_new(selector->where, NULL, error))) {
        input_locate(error, WHERE_OPTION);
        return NULL;
    }
    if (!choose_tag(store, selector->tag, selection, error)
        || !check_experiments(store, selection->tag, selector->experiments, error)
        || !choose_sweeps(store, selector, selection, error))
        return NULL;
    return g_steal_pointer(&selection);
}

void selection_free(struct selection *selection)
{
    if (selection->where)
        expression_free(selection->where);
    g_array_unref(selection->sweeps);
    json_decref(selection->vars);
    g_free(selection->tag_name);
    g_free(selection);
}

bool selection_test(const struct selection *selection, const struct scope *scope, bool *holds,
                    GError **error)
{
    *holds = true;
    return !selection->where || expression_test(selection->where, scope, holds, error)
           || input_locate(error, WHERE_OPTION);
}

/* What is known of a run before it has rows. */
struct run_scope {
    struct scope scope;
    json_t *values;
    json_t *vars;
};

static bool find_in_run(const struct scope *scope, const char *name, const char **value)
{
    const struct run_scope *run = (const struct run_scope *)scope;
    return (*value = json_text_at(run->values, name)) || (*value = json_text_at(run->vars, name));
}

static void list_run(const struct scope *scope, GPtrArray *names)
{
    json_list_keys(((const struct run_scope *)scope)->values, names);
}

static bool uses_rows(struct store *store, const struct expression *where, int64_t sweep)
{
    const char *name;
    for (unsigned i = 0; where && (name = expression_name(where, i)); i++)
        if ((g_str_has_prefix(name, "run_") && !g_str_equal(name, "run_id"))
            || SQL_NUMBER(store,
                          "SELECT 1 FROM field JOIN slot ON slot.id = field.slot"
                          " WHERE sweep = ? AND name = ? AND is_current AND NOT is_parameter",
                          sweep, name))
            return true;
    return false;
}

static bool add_by_rows(struct store *store, const struct selection *selection, int64_t sweep,
                        GArray *runs, GError **error)
{
    SCOPED(scan) scan = scan_new(store, sweep, SCAN_CURRENT | SCAN_FAILED, selection->vars);
    while (scan_next(scan)) {
        const int64_t run = scan_run(scan);
        bool holds;
        if (!selection_test(selection, scan_scope(scan), &holds, error))
            return false;
        if (holds && (!runs->len || id_at(runs, runs->len - 1) != run))
            g_array_append_val(runs, run);
    }
    return true;
}

static bool add_by_parameters(struct store *store, const struct selection *selection, int64_t sweep,
                              GArray *runs, GError **error)
{
    SQL_EACH (run, store,
              "SELECT run.id, parameters, repeat, run.name, experiment.name FROM run"
              " JOIN sweep ON sweep.id = sweep JOIN experiment ON experiment.id = experiment"
              " WHERE sweep = ? AND is_named ORDER BY run.position, repeat, batch",
              sweep) {
        bool holds = true;
        if (selection->where) {
            g_autoptr(json_t) values = cursor_json(&run, 1);
            json_put_text(values, "repeat", cursor_text(&run, 2));
            json_put_text(values, "run_id", cursor_text(&run, 3));
            json_put_text(values, "experiment", cursor_text(&run, 4));
            const struct run_scope scope = {{find_in_run, list_run}, values, selection->vars};
            if (!selection_test(selection, &scope.scope, &holds, error))
                return false;
        }
        const int64_t id = cursor_integer(&run, 0);
        if (holds)
            g_array_append_val(runs, id);
    }
    return true;
}

GArray *selection_runs(struct store *store, const struct selection *selection, GError **error)
{
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (unsigned i = 0; i < selection->sweeps->len; i++) {
        const int64_t sweep = id_at(selection->sweeps, i);
        if (!(uses_rows(store, selection->where, sweep) ? add_by_rows : add_by_parameters)(
                store, selection, sweep, runs, error))
            return NULL;
    }
    return store_ok(store, error) ? g_steal_pointer(&runs) : NULL;
}

char *selection_experiment_name(struct store *store, int64_t sweep)
{
    return SQL_STRING(
        store,
        "SELECT name FROM sweep JOIN experiment ON experiment.id = experiment WHERE sweep.id = ?",
        sweep);
}

int64_t selection_find_run(struct store *store, const char *prefix, GError **error)
{
    g_autoptr(GArray) runs = SQL_NUMBERS(
        store, "SELECT id FROM run WHERE name >= lower(?1) AND name < lower(?1) || 'z' LIMIT 2",
        prefix);
    if (!store_ok(store, error))
        return 0;
    if (runs->len == 1)
        return id_at(runs, 0);
    if (runs->len)
        input_fail(error, "several run ids begin with '%s'; give more of the id", prefix);
    else
        input_fail(error, "no run id begins with '%s'; export and status show the ids", prefix);
    return 0;
}
