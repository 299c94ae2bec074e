#include "db/store/results.h"

#include <inttypes.h>

const struct run_column run_columns[RUN_COLUMN_COUNT] = {
    {"run_id", "run.name", OF_ATTEMPT, BETTER_UNKNOWN},
    {"run_tag", "tag.name", OF_WORKER, BETTER_UNKNOWN},
    {"run_hosts", "worker.hosts", OF_WORKER, BETTER_UNKNOWN},
    {"run_seconds", "attempt.seconds", OF_ATTEMPT, BETTER_LOWER},
    {"run_started", "CAST(attempt.started AS INTEGER)", TIME_OF_ATTEMPT, BETTER_UNKNOWN},
    {"run_job", "job.scheduler_id", OF_WORKER, BETTER_UNKNOWN},
    {"run_attempts", "attempt.number", OF_ATTEMPT, BETTER_UNKNOWN},
};

static void G_GNUC_PRINTF(2, 3) run_formatted(struct store *store, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    SQL_RUN(store, sql);
}

int64_t results_experiment_of(struct store *store, int64_t sweep)
{
    return SQL_NUMBER(store, "SELECT experiment FROM sweep WHERE id = ?", sweep);
}

int64_t results_experiment(struct store *store, const char *name)
{
    int64_t id = SQL_NUMBER(store, "SELECT id FROM experiment WHERE name = ?", name);
    if (id) {
        /* Names that differ in case alone would share a view, so they are one experiment. */
        SQL_RUN(store, "UPDATE experiment SET name = ? WHERE id = ?", name, id);
        return id;
    }
    id = SQL_INSERT(store, "INSERT INTO experiment (name) VALUES (?)", name);
    run_formatted(store,
                  "CREATE TABLE row_%" PRId64 " (attempt INTEGER NOT NULL REFERENCES attempt, "
                  "number INTEGER NOT NULL, PRIMARY KEY (attempt, number)) WITHOUT ROWID",
                  id);
    return id;
}

/* A parameter in one tag may be a result in another; the view has both. */
static void append_view_columns(struct store *store, int64_t experiment, bool parameters,
                                GString *sql)
{
    SQL_EACH (slot, store,
              "SELECT printf(', CASE typeof(c%d) WHEN ''blob'' THEN CAST(c%d AS NUMERIC)"
              " ELSE c%d END AS \"%w%s\"', id, id, id, name,"
              " CASE WHEN NOT is_parameter AND name IN (SELECT name FROM slot"
              "  JOIN field ON field.slot = slot.id"
              "  WHERE experiment = ?1 AND is_parameter AND is_current) THEN '_out' END)"
              " FROM slot JOIN field ON field.slot = slot.id"
              " WHERE experiment = ?1 AND is_parameter = ?2 AND is_current"
              " GROUP BY id ORDER BY min(role), min(position), id",
              experiment, parameters)
        g_string_append(sql, cursor_text(&slot, 0));
}

static void rebuild_view(struct store *store, int64_t experiment)
{
    g_autofree char *view = SQL_STRING(
        store, "SELECT printf('\"results_%w\"', name) FROM experiment WHERE id = ?", experiment);
    if (!view)
        return;
    g_autoptr(GString) columns = g_string_new(NULL);
    append_view_columns(store, experiment, true, columns);
    g_string_append(columns, ", run.repeat AS repeat");
    append_view_columns(store, experiment, false, columns);
    for (size_t i = 0; i < RUN_COLUMN_COUNT; i++)
        g_string_append_printf(columns,
                               run_columns[i].kind == TIME_OF_ATTEMPT
                                   ? ", strftime('%%Y-%%m-%%dT%%H:%%M:%%SZ', %s, 'unixepoch') AS %s"
                                   : ", %s AS %s",
                               run_columns[i].sql, run_columns[i].name);
    /* With IF EXISTS, a statement prepared while there was no view would never be journalled. */
    if (SQL_NUMBER(store,
                   "SELECT 1 FROM experiment, sqlite_master AS known WHERE experiment.id = ?"
                   " AND known.name = 'results_' || experiment.name COLLATE NOCASE",
                   experiment))
        run_formatted(store, "DROP VIEW %s", view);
    run_formatted(store,
                  "CREATE VIEW %s AS SELECT experiment.name AS experiment%s FROM experiment"
                  " CROSS JOIN sweep ON sweep.experiment = experiment.id"
                  " CROSS JOIN run ON run.sweep = sweep.id"
                  " CROSS JOIN attempt ON attempt.id = run.result"
                  " CROSS JOIN worker ON worker.id = attempt.worker" WORKER_COLUMN_JOINS
                  " CROSS JOIN row_%" PRId64 " AS cells ON cells.attempt = attempt.id"
                  " WHERE experiment.id = %" PRId64 " AND run.state = 'done' AND run.is_named"
                  " ORDER BY sweep.id, run.position, run.repeat, run.batch, run.id, cells.number",
                  view, columns->str, experiment, experiment);
}

static int64_t slot_for(struct store *store, int64_t experiment, const char *name,
                        bool is_parameter)
{
    int64_t slot = SQL_NUMBER(
        store, "SELECT id FROM slot WHERE experiment = ? AND name = ? AND is_parameter = ?",
        experiment, name, is_parameter);
    if (slot)
        return slot;
    slot = SQL_INSERT(store, "INSERT INTO slot (experiment, name, is_parameter) VALUES (?, ?, ?)",
                      experiment, name, is_parameter);
    run_formatted(store, "ALTER TABLE row_%" PRId64 " ADD COLUMN c%" PRId64, experiment, slot);
    return slot;
}

/* Whether the sweep did not have this column until now. */
static bool note_field(struct store *store, int64_t sweep, int64_t slot,
                       const struct column *column)
{
    if (SQL_NUMBER(
            store,
            "SELECT 1 FROM field WHERE sweep = ? AND slot = ? AND is_current AND is_key >= ?",
            sweep, slot, column->is_key))
        return false;
    SQL_RUN(store,
            "REPLACE INTO field (sweep, slot, role, position, is_current, is_key, unit, better,"
            " is_metric)"
            " VALUES (?1, ?2, ?3, coalesce("
            "  (SELECT position FROM field WHERE sweep = ?1 AND slot = ?2 AND is_current),"
            "  (SELECT count(*) FROM field WHERE sweep = ?1 AND role = ?3 AND is_current)),"
            " 1, ?4, ?5, ?6, ?7)",
            sweep, slot, column->role, column->is_key, column->unit, column->better,
            column->is_metric && !column->is_key);
    return true;
}

void results_declare(struct store *store, int64_t sweep, json_t *parameters,
                     const struct rows *declared)
{
    const int64_t experiment = results_experiment_of(store, sweep);
    SQL_RUN(store, "UPDATE field SET is_current = 0 WHERE sweep = ? AND (role = ? OR ?)", sweep,
            ROLE_PARAMETER, declared != NULL);
    const char *name;
    json_t *value;
    json_object_foreach (parameters, name, value)
        note_field(store, sweep, slot_for(store, experiment, name, true),
                   &(struct column){.role = ROLE_PARAMETER});
    for (unsigned i = 0; declared && i < declared->columns->len; i++) {
        const struct column *column = declared->columns->pdata[i];
        note_field(store, sweep, slot_for(store, experiment, column->name, false), column);
    }
    rebuild_view(store, experiment);
}

static bool has_room(struct store *store, int64_t experiment, const struct rows *rows)
{
    /* Views, exports and inserts have columns and values of their own beside these. */
    enum { SPARE = 20 };
    sqlite3 *connection = store_connection(store);
    const int64_t most = MIN(sqlite3_limit(connection, SQLITE_LIMIT_COLUMN, -1),
                             sqlite3_limit(connection, SQLITE_LIMIT_VARIABLE_NUMBER, -1))
                         - SPARE;
    int64_t slots = SQL_NUMBER(store, "SELECT count(*) FROM slot WHERE experiment = ?", experiment);
    if (slots + rows->columns->len <= most)
        return true;
    for (unsigned i = 0; i < rows->columns->len; i++)
        slots += !SQL_NUMBER(
            store, "SELECT id FROM slot WHERE experiment = ? AND name = ? AND NOT is_parameter",
            experiment, ((const struct column *)rows->columns->pdata[i])->name);
    return slots <= most;
}

char *results_make_room(struct store *store, int64_t sweep, json_t *parameters,
                        const struct rows *rows)
{
    const int64_t experiment = results_experiment_of(store, sweep);
    if (!has_room(store, experiment, rows))
        return NULL;
    GString *target = g_string_new(NULL);
    g_string_printf(target, "row_%" PRId64 " (attempt, number", experiment);
    const char *name;
    json_t *unused;
    json_object_foreach (parameters, name, unused)
        g_string_append_printf(target, ", c%" PRId64, slot_for(store, experiment, name, true));
    bool has_grown = false;
    for (unsigned i = 0; i < rows->columns->len; i++) {
        const struct column *column = rows->columns->pdata[i];
        const int64_t slot = slot_for(store, experiment, column->name, false);
        has_grown |= note_field(store, sweep, slot, column);
        g_string_append_printf(target, ", c%" PRId64, slot);
    }
    if (has_grown)
        rebuild_view(store, experiment);
    return g_string_free(g_string_append_c(target, ')'), FALSE);
}

void results_delete(struct store *store, int64_t sweep, int64_t attempt)
{
    g_autofree char *sql = g_strdup_printf("DELETE FROM row_%" PRId64 " WHERE attempt = ?",
                                           results_experiment_of(store, sweep));
    SQL_RUN(store, sql, attempt);
}
