#include "db/store/scan.h"

#include "db/store/results.h"

#include <inttypes.h>
#include <math.h>

/* The columns that the statements begin with. The scan's own follow. */
enum { RUN = 1, POSITION, REPEAT, BATCH, WORKER, RUN_LEAD };
enum { KEY_LEAD = 1 };
#define RUN_PLACE ", run.id, run.position, run.repeat, run.batch"
#define RUN_ORDER " ORDER BY run.position, run.repeat, run.batch, run.id"

/* One of a scan's statements. */
struct strand {
    struct cursor cursor;
    uint64_t steps;
    int64_t key; /* the first column of its current row; 0 without one */
};

struct source {
    enum section section;
    const struct strand *strand;
    int column;
    bool is_time;
    uint64_t step; /* at which `cell` was read */
    struct cell cell;
    struct spelling room;
};

/*
 * Joining these here, not in SQL, works out each column only when it changes. And where runs ended
 * in the grid's order, their rows are read straight through.
 */
struct scan {
    struct scope scope;
    json_t *vars;
    GPtrArray *names;
    GArray *sources;
    struct strand runs, rows; /* both by attempt */
    struct strand workers;    /* not of a lean scan */
    int64_t run;
    struct run_place place;
};

struct cell cell_from_statement(sqlite3_stmt *statement, int column, struct spelling *room)
{
    const int type = sqlite3_column_type(statement, column);
    switch (type) {
    case SQLITE_NULL:
        return (struct cell){NULL, true};
    case SQLITE_INTEGER:
        return (struct cell){spell_integer(sqlite3_column_int64(statement, column), room), true};
    case SQLITE_FLOAT:
        return (struct cell){spell_exactly(sqlite3_column_double(statement, column), room), true};
    default:
        return (struct cell){(const char *)sqlite3_column_text(statement, column),
                             type == SQLITE_BLOB};
    }
}

static bool find_in_scan(const struct scope *scope, const char *name, const char **value)
{
    const struct scan *scan = (const struct scan *)scope;
    unsigned column;
    if (!g_ptr_array_find_with_equal_func(scan->names, name, g_str_equal, &column))
        return (*value = json_text_at(scan->vars, name)) != NULL;
    *value = scan_cell(scan, column).text;
    return true;
}

static void list_scan(const struct scope *scope, GPtrArray *names)
{
    const struct scan *scan = (const struct scan *)scope;
    for (unsigned i = 0; i < scan->names->len; i++)
        g_ptr_array_add(names, scan->names->pdata[i]);
    json_list_keys(scan->vars, names);
}

static struct source *source_of(const struct scan *scan, unsigned column)
{
    return &g_array_index(scan->sources, struct source, column);
}

/* A statement, while its columns are chosen. */
struct select {
    GString *sql;
    struct source next;
};

static void add_column(struct scan *scan, struct select *select, enum section section,
                       const char *name, const char *expression)
{
    g_ptr_array_add(scan->names, g_strdup(name));
    select->next.section = section;
    g_array_append_val(scan->sources, select->next);
    select->next.column++;
    g_string_append_printf(select->sql, ", %s", expression);
}

static void add_fields(struct scan *scan, struct select *select, struct store *store, int64_t sweep,
                       enum section section, bool past_ones_too)
{
    SQL_EACH (field, store,
              "SELECT name, 'c' || id FROM field JOIN slot ON slot.id = field.slot"
              " WHERE sweep = ? AND is_parameter = ? AND (is_current OR ?)"
              " ORDER BY is_current DESC, role, position, id",
              sweep, section == SECTION_PARAMETERS, past_ones_too)
        add_column(scan, select, section, cursor_text(&field, 0), cursor_text(&field, 1));
}

/* A row's bit of enum scan_rows. */
static const char KIND_OF_ROW[] =
    "CASE WHEN attempt.id IS NOT run.result OR NOT run.is_named THEN 4"
    " WHEN run.state = 'done' THEN 1 ELSE 2 END";

static struct scan *scan_without_columns(json_t *vars)
{
    struct scan *scan = g_new0(struct scan, 1);
    scan->scope = (struct scope){find_in_scan, list_scan};
    scan->vars = json_incref(vars);
    scan->names = g_ptr_array_new_with_free_func(g_free);
    scan->sources = g_array_new(FALSE, FALSE, sizeof(struct source));
    return scan;
}

static struct select select_rows(struct scan *scan)
{
    return (struct select){g_string_new("SELECT attempt"),
                           {.strand = &scan->rows, .column = KEY_LEAD}};
}

/* Frees the text of `rows`. */
static void prepare_rows(struct scan *scan, const struct select *rows, struct store *store,
                         int64_t sweep)
{
    g_autoptr(GString) sql = rows->sql;
    g_string_append_printf(sql, " FROM row_%" PRId64 " WHERE attempt >= ? ORDER BY attempt, number",
                           results_experiment_of(store, sweep));
    scan->rows.cursor = SQL_QUERY(store, sql->str);
}

struct scan *scan_new(struct store *store, int64_t sweep, unsigned which_rows, json_t *vars)
{
    struct scan *scan = scan_without_columns(vars);
    const bool with_past = which_rows & SCAN_REPLACED;
    g_autoptr(GString) sql = g_string_new("SELECT attempt.id" RUN_PLACE ", attempt.worker");
    g_autoptr(GString) worker_sql = g_string_new("SELECT worker.id");
    struct select runs = {sql, {.strand = &scan->runs, .column = RUN_LEAD}};
    struct select workers = {worker_sql, {.strand = &scan->workers, .column = KEY_LEAD}};
    struct select rows = select_rows(scan);
    add_column(scan, &workers, SECTION_EXPERIMENT, "experiment", "experiment.name");
    add_fields(scan, &rows, store, sweep, SECTION_PARAMETERS, with_past);
    add_column(scan, &runs, SECTION_REPEAT, "repeat", "run.repeat");
    add_fields(scan, &rows, store, sweep, SECTION_RESULTS, with_past);
    for (const struct run_column *own = run_columns; own < run_columns + RUN_COLUMN_COUNT; own++) {
        add_column(scan, own->kind == OF_WORKER ? &workers : &runs, SECTION_RUN, own->name,
                   own->sql);
        source_of(scan, scan_width(scan) - 1)->is_time = own->kind == TIME_OF_ATTEMPT;
    }
    if (which_rows != SCAN_CURRENT) {
        add_column(scan, &runs, SECTION_RUN, "run_state",
                   "CASE WHEN attempt.id IS NOT run.result THEN 'replaced'"
                   " WHEN NOT run.is_named THEN 'dropped' ELSE run.state END");
        add_column(scan, &runs, SECTION_RUN, "run_cause", "attempt.cause");
    }
    g_string_append_printf(
        sql,
        " FROM run CROSS JOIN attempt ON %s"
        " WHERE run.sweep = ? AND %s & ? AND (attempt.outcome = 'done' OR ?)" RUN_ORDER "%s",
        with_past ? "attempt.run = run.id" : "attempt.id = run.result", KIND_OF_ROW,
        with_past ? ", attempt.number" : "");
    scan->runs.cursor = SQL_QUERY(store, sql->str, sweep, which_rows, which_rows & SCAN_FAILED);
    g_string_append(worker_sql,
                    " FROM sweep CROSS JOIN experiment ON experiment.id = sweep.experiment"
                    " CROSS JOIN worker" WORKER_COLUMN_JOINS
                    " WHERE worker.id = ? AND sweep.id = ?");
    scan->workers.cursor = SQL_QUERY(store, worker_sql->str, 0, sweep);
    prepare_rows(scan, &rows, store, sweep);
    return scan;
}

struct scan *scan_new_lean(struct store *store, int64_t sweep)
{
    struct scan *scan = scan_without_columns(NULL);
    struct select rows = select_rows(scan);
    add_fields(scan, &rows, store, sweep, SECTION_PARAMETERS, false);
    add_fields(scan, &rows, store, sweep, SECTION_RESULTS, false);
    scan->runs.cursor =
        SQL_QUERY(store,
                  "SELECT result" RUN_PLACE " FROM run WHERE sweep = ? AND state = 'done'"
                  " AND is_named AND result" RUN_ORDER,
                  sweep);
    prepare_rows(scan, &rows, store, sweep);
    return scan;
}

void scan_free(struct scan *scan)
{
    cursor_close(&scan->runs.cursor);
    cursor_close(&scan->rows.cursor);
    cursor_close(&scan->workers.cursor);
    g_ptr_array_unref(scan->names);
    g_array_unref(scan->sources);
    json_decref(scan->vars);
    g_free(scan);
}

unsigned scan_width(const struct scan *scan)
{
    return scan->names->len;
}

const char *scan_name(const struct scan *scan, unsigned column)
{
    return scan->names->pdata[column];
}

enum section scan_section(const struct scan *scan, unsigned column)
{
    return source_of(scan, column)->section;
}

static int64_t next_key(struct strand *strand)
{
    strand->steps++;
    return strand->key = cursor_next(&strand->cursor) ? cursor_integer(&strand->cursor, 0) : 0;
}

/* Starts it again from that key, unless it stands there. */
static bool find_key(struct strand *strand, int64_t key)
{
    if (strand->key == key)
        return true;
    sqlite3_reset(strand->cursor.statement);
    sqlite3_bind_int64(strand->cursor.statement, 1, key);
    return next_key(strand) == key;
}

bool scan_next(struct scan *scan)
{
    if (scan->runs.key && next_key(&scan->rows) == scan->runs.key)
        return true;
    const struct cursor *run = &scan->runs.cursor;
    do {
        if (!next_key(&scan->runs))
            return false;
    } while (
        !find_key(&scan->rows, scan->runs.key)
        || (scan->workers.cursor.store && !find_key(&scan->workers, cursor_integer(run, WORKER))));
    scan->run = cursor_integer(run, RUN);
    scan->place =
        (struct run_place){cursor_integer(run, POSITION), (unsigned)cursor_integer(run, REPEAT),
                           (unsigned)cursor_integer(run, BATCH)};
    return true;
}

struct cell scan_cell(const struct scan *scan, unsigned column)
{
    struct source *source = source_of(scan, column);
    const struct cursor *cursor = &source->strand->cursor;
    if (source->step == source->strand->steps)
        return source->cell;
    source->step = source->strand->steps;
    return source->cell =
               source->is_time
                   ? (struct cell){spell_time(cursor_integer(cursor, source->column),
                                              &source->room),
                                   false}
                   : cell_from_statement(cursor->statement, source->column, &source->room);
}

double scan_number(const struct scan *scan, unsigned column)
{
    const struct source *source = source_of(scan, column);
    const struct cursor *cursor = &source->strand->cursor;
    const int type = sqlite3_column_type(cursor->statement, source->column);
    return type == SQLITE_TEXT || type == SQLITE_NULL || source->is_time
               ? NAN
               : cursor_real(cursor, source->column);
}

struct run_place scan_place(const struct scan *scan)
{
    return scan->place;
}

int64_t scan_run(const struct scan *scan)
{
    return scan->run;
}

const struct scope *scan_scope(const struct scan *scan)
{
    return &scan->scope;
}
