#include "db/readers/reader.h"

#include "db/readers/monitor.h"
#include "db/store/expression.h"
#include "templates/diagnostic.h"

const char *const run_fact_names[] = {"repeat", "run_seconds", "NP", "NODES", NULL};

struct reader {
    json_t *reading;
    struct extractor *run;
    struct extractor *monitor; /* may be NULL */
    GPtrArray *derivations;    /* these two are in the reading's order */
    GPtrArray *checks;
};

/* The state of reading one attempt; also the scope of its expressions. */
struct pass {
    struct scope scope;
    struct reader *reader;
    const struct evidence *evidence;
    struct rows *rows;
    unsigned row;
    struct finding *finding;
    bool lacks_monitor;   /* there is one, but the run ended before it started */
    unsigned own_columns; /* how many come before the monitor's and the derived ones */
};

static bool compile(GPtrArray *list, const json_t *text, GError **error)
{
    struct expression *expression = expression_new(json_string_value(text), NULL, error);
    if (expression)
        g_ptr_array_add(list, expression);
    return expression != NULL;
}

struct reader *reader_new(json_t *reading, GError **error)
{
    SCOPED(reader) reader = g_new0(struct reader, 1);
    reader->reading = json_incref(reading);
    reader->derivations = expression_list_new();
    reader->checks = expression_list_new();

    json_t *monitor = json_object_get(reading, "monitor");
    if (!(reader->run = extractor_new(reading, error))
        || (monitor && !(reader->monitor = extractor_new(monitor, error))))
        return NULL;
    const char *name;
    size_t index;
    json_t *item;
    json_object_foreach (json_object_get(reading, "derive"), name, item)
        if (!compile(reader->derivations, item, error))
            return NULL;
    json_array_foreach (json_object_get(reading, "check"), index, item)
        if (!compile(reader->checks, item, error))
            return NULL;
    return g_steal_pointer(&reader);
}

void reader_free(struct reader *reader)
{
    json_decref(reader->reading);
    if (reader->run)
        extractor_free(reader->run);
    if (reader->monitor)
        extractor_free(reader->monitor);
    g_ptr_array_unref(reader->derivations);
    g_ptr_array_unref(reader->checks);
    g_free(reader);
}

bool reader_has_expressions(const struct reader *reader)
{
    return reader->derivations->len || reader->checks->len;
}

json_t *reading_sources(json_t *reading)
{
    json_t *sources = json_object();
    const char *from = json_text_at(json_object_get(reading, "parse"), "from");
    if (from)
        json_object_set_new(sources, from, json_true());
    const char *name;
    json_t *metric;
    json_object_foreach (json_object_get(reading, "metrics"), name, metric)
        json_object_set_new(sources, json_text_at(metric, "from"), json_true());
    if (json_object_get(reading, "monitor"))
        json_object_set_new(sources, SOURCE_MONITOR, json_true());
    return sources;
}

/* A column whose name is taken, by the export, a parameter or a later column, gets `_out`. */
static void rename_clashes(struct rows *rows, const json_t *parameters)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = rows->columns->len; i-- > 0;) {
        struct column *column = rows->columns->pdata[i];
        for (bool is_reserved = name_is_reserved(column->name);
             is_reserved || json_object_get(parameters, column->name)
             || g_hash_table_contains(taken, column->name);
             is_reserved = false) {
            g_autofree char *renamed = g_strconcat(column->name, "_out", NULL);
            column->name = rows_keep(rows, renamed);
        }
        g_hash_table_add(taken, (char *)column->name);
    }
}

static char *without_out(const char *name)
{
    return g_strndup(name, strlen(name) - (g_str_has_suffix(name, "_out") ? strlen("_out") : 0));
}

/* Of columns with one name, the last; `NAME_out` is the one that a parameter hides. */
static struct column *column_called(const struct rows *rows, const char *name)
{
    for (unsigned i = rows->columns->len; i-- > 0;)
        if (g_str_equal(((const struct column *)rows->columns->pdata[i])->name, name))
            return rows->columns->pdata[i];
    g_autofree char *plain = without_out(name);
    return rows_find_column(rows, plain);
}

struct rows *reader_declared_columns(const struct reader *reader, json_t *parameters)
{
    struct rows *rows = rows_new();
    extractor_declare(reader->run, rows);
    const char *name;
    json_t *item;
    json_object_foreach (json_object_get(reader->reading, "derive"), name, item)
        rows_add_column(rows, name, ROLE_DERIVED);
    json_object_foreach (json_object_get(reader->reading, "columns"), name, item)
        if (column_called(rows, name))
            describe_column(rows, column_called(rows, name), item);
    rename_clashes(rows, parameters);
    return rows;
}

/* Whether a name that no column has could be that of one from the monitor that never started. */
static bool may_be_unmeasured(const struct pass *pass, const char *name)
{
    g_autofree char *plain = without_out(name);
    return pass->lacks_monitor && extractor_may_add(pass->reader->monitor, plain);
}

static bool find_in_row(const struct scope *scope, const char *name, const char **value)
{
    const struct pass *pass = (const struct pass *)scope;
    if ((*value = json_text_at(pass->evidence->parameters, name))
        || (*value = json_text_at(pass->evidence->facts, name)))
        return true;
    const struct column *column = column_called(pass->rows, name);
    *value = column ? column_cell(column, pass->row)
                    : json_text_at(json_object_get(pass->reader->reading, "vars"), name);
    return column || *value || may_be_unmeasured(pass, name);
}

static void list_columns(const struct rows *rows, GPtrArray *names)
{
    for (unsigned i = 0; i < rows->columns->len; i++)
        g_ptr_array_add(names, (char *)((struct column *)rows->columns->pdata[i])->name);
}

static void list_row(const struct scope *scope, GPtrArray *names)
{
    const struct pass *pass = (const struct pass *)scope;
    list_columns(pass->rows, names);
    json_list_keys(pass->evidence->parameters, names);
}

/* Whether an expression has no value because the monitor never started, which is no fault. */
static bool misses_monitor(const struct pass *pass, const struct expression *expression,
                           const GError *error)
{
    if (!pass->lacks_monitor || !g_error_matches(error, INPUT_ERROR, INPUT_INVALID))
        return false;
    const char *name;
    for (unsigned i = 0; (name = expression_name(expression, i)); i++) {
        const char *value;
        unsigned place;
        find_in_row(&pass->scope, name, &value);
        if (!value
            && (!g_ptr_array_find(pass->rows->columns, column_called(pass->rows, name), &place)
                || place >= pass->own_columns))
            return true;
    }
    return false;
}

static bool fail_expression(struct pass *pass, const char *key, const char *name,
                            const GError *error)
{
    if (g_error_matches(error, INPUT_ERROR, INPUT_UNKNOWN_NAME))
        return conclude(pass->finding, VERDICT_MISNAMED, NULL, "%s '%s': %s", key, name,
                        error->message);
    g_autofree char *detail = g_strdup_printf("row %u: %s", pass->row + 1, error->message);
    return conclude(pass->finding, verdict_of(error), detail, "%s '%s' can't be worked out", key,
                    name);
}

static bool derive_columns(struct pass *pass)
{
    unsigned index = 0;
    const char *name;
    json_t *text;
    json_object_foreach (json_object_get(pass->reader->reading, "derive"), name, text) {
        struct expression *expression = pass->reader->derivations->pdata[index++];
        /* Named afterwards, so that `time: time * 1000` reads the parsed column. */
        struct column *column = rows_add_column(pass->rows, "", ROLE_DERIVED);
        for (pass->row = 0; pass->row < pass->rows->count; pass->row++) {
            g_autoptr(GError) error = NULL;
            g_autofree char *value = expression_value(expression, &pass->scope, &error);
            rows_set(pass->rows, column, pass->row, value);
            if ((!value && !misses_monitor(pass, expression, error))
                || !rows_fit(pass->rows, error ? NULL : &error)) {
                g_ptr_array_remove(pass->rows->columns, column);
                return fail_expression(pass, "derive", name, error);
            }
        }
        column->name = rows_keep(pass->rows, name);
    }
    return true;
}

static bool describe_columns(struct pass *pass)
{
    const char *name;
    json_t *description;
    json_object_foreach (json_object_get(pass->reader->reading, "columns"), name, description) {
        struct column *column = column_called(pass->rows, name);
        if (column) {
            describe_column(pass->rows, column, description);
        } else if (!may_be_unmeasured(pass, name)) {
            g_autoptr(GPtrArray) names = g_ptr_array_new();
            list_columns(pass->rows, names);
            g_ptr_array_add(names, NULL);
            g_autofree char *hint = name_hint(name, (const char *const *)names->pdata);
            return conclude(pass->finding, VERDICT_MISNAMED, NULL,
                            "columns: the output has no column '%s'%s", name, hint);
        }
    }
    return true;
}

static bool reject(struct pass *pass, const struct expression *check)
{
    g_autoptr(GString) detail = g_string_new(NULL);
    g_string_printf(detail, "row %u", pass->row + 1);
    const char *name;
    for (unsigned i = 0; (name = expression_name(check, i)); i++) {
        const char *value;
        find_in_row(&pass->scope, name, &value);
        g_string_append_printf(detail, "%s %s=%s", i ? "" : ":", name, value ? value : "");
    }
    return conclude(pass->finding, VERDICT_REJECTED, detail->str, "check is false: %s",
                    expression_text(check));
}

static bool apply_checks(struct pass *pass)
{
    for (unsigned i = 0; i < pass->reader->checks->len; i++) {
        struct expression *check = pass->reader->checks->pdata[i];
        for (pass->row = 0; pass->row < pass->rows->count; pass->row++) {
            g_autoptr(GError) error = NULL;
            bool holds;
            const bool is_decided = expression_test(check, &pass->scope, &holds, &error);
            if (!is_decided && !misses_monitor(pass, check, error))
                return fail_expression(pass, "check", expression_text(check), error);
            if (is_decided && !holds)
                return reject(pass, check);
        }
    }
    return true;
}

static bool extract(struct pass *pass)
{
    const struct reader *reader = pass->reader;
    const struct extraction extraction = {pass->evidence->outputs, pass->finding};
    if (!extractor_parse(reader->run, &extraction, pass->rows)
        || !extractor_add_metrics(reader->run, &extraction, pass->rows))
        return false;
    pass->own_columns = pass->rows->columns->len;
    pass->lacks_monitor =
        reader->monitor && !g_hash_table_contains(extraction.outputs, SOURCE_MONITOR);
    return !reader->monitor
           || monitor_add_columns(reader->monitor, json_object_get(reader->reading, "monitor"),
                                  &extraction, pass->rows);
}

struct finding *reader_read(struct reader *reader, const struct evidence *evidence)
{
    SCOPED(rows) rows = rows_new();
    struct finding *finding = g_new0(struct finding, 1);
    struct pass pass = {.scope = {find_in_row, list_row},
                        .reader = reader,
                        .evidence = evidence,
                        .rows = rows,
                        .finding = finding};
    if ((extract(&pass) && derive_columns(&pass) && describe_columns(&pass) && apply_checks(&pass))
        || finding->verdict == VERDICT_REJECTED) {
        rename_clashes(rows, evidence->parameters);
        finding->rows = g_steal_pointer(&rows);
    }
    return finding;
}
