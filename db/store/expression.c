#include "db/store/expression.h"

#include "db/store/functions.h"
#include "db/store/translation.h"
#include "db/store/value.h"
#include "templates/diagnostic.h"

#include <math.h>

enum { LONGEST_TEXT = 100000, LONGEST_PATTERN = 1000, DEEPEST_TREE = 1000 };

struct expression {
    struct translation *translation;
    sqlite3_stmt *statement;
};

/* SQLite itself would take any text for 0. */
static void call_as_number(sqlite3_context *context, int count G_GNUC_UNUSED,
                           sqlite3_value **arguments)
{
    if (sqlite3_value_numeric_type(arguments[0]) != SQLITE_TEXT) {
        sqlite3_result_value(context, arguments[0]);
        return;
    }
    g_autofree char *message =
        g_strdup_printf("'%s' is not a number", (const char *)sqlite3_value_text(arguments[0]));
    sqlite3_result_error(context, message, -1);
}

/* SQLite itself would give a whole quotient a `.0`. */
static void call_as_text(sqlite3_context *context, int count G_GNUC_UNUSED,
                         sqlite3_value **arguments)
{
    if (sqlite3_value_type(arguments[0]) != SQLITE_FLOAT)
        sqlite3_result_value(context, arguments[0]);
    else if (isfinite(sqlite3_value_double(arguments[0])))
        sqlite3_result_text(context, value_from_double(sqlite3_value_double(arguments[0])), -1,
                            g_free);
}

static sqlite3 *open_limited(void)
{
    sqlite3 *connection;
    if (sqlite3_open(":memory:", &connection) != SQLITE_OK)
        return NULL;
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, LONGEST_TEXT);
    sqlite3_limit(connection, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, LONGEST_PATTERN);
    /* Some builds of SQLite allow more, and a spec should be valid with all or none. */
    sqlite3_limit(connection, SQLITE_LIMIT_EXPR_DEPTH, DEEPEST_TREE);
    return connection;
}

/* Whether a `%.Nc` could ask for more copies of its character than a text may hold. */
static bool repeats_too_often(const char *format, int count, sqlite3_value **arguments)
{
    double largest = 0;
    for (int i = 1; i < count; i++)
        largest = MAX(largest, fabs(sqlite3_value_double(arguments[i])));
    for (const char *at = format; (at = strchr(at, '.'));) {
        const double copies = *++at == '*' ? largest : (double)g_ascii_strtoull(at, NULL, 10);
        if (copies > LONGEST_TEXT && at[strspn(at, "*0123456789l")] == 'c')
            return true;
    }
    return false;
}

/* SQLite's own counts out those copies for many seconds, even when it has no room for them. */
static void call_printf(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const char *format = count ? (const char *)sqlite3_value_text(arguments[0]) : NULL;
    if (!format || !*format)
        return;
    g_autoptr(GString) sql = g_string_new("SELECT printf(?");
    for (int i = 1; i < count; i++)
        g_string_append(sql, ", ?");
    sqlite3_stmt *statement;
    sqlite3_prepare_v2(sqlite3_user_data(context), g_string_append_c(sql, ')')->str, -1, &statement,
                       NULL);
    for (int i = 0; i < count; i++)
        sqlite3_bind_value(statement, i + 1, arguments[i]);
    if (!repeats_too_often(format, count, arguments) && sqlite3_step(statement) == SQLITE_ROW)
        sqlite3_result_value(context, sqlite3_column_value(statement, 0));
    else
        sqlite3_result_error_toobig(context);
    sqlite3_finalize(statement);
}

static sqlite3 *engine(void)
{
    static sqlite3 *connection;
    if (!connection && (connection = open_limited())) {
        sqlite3 *plain = open_limited();
        sqlite3_create_function(connection, "printf", -1, SQLITE_UTF8, plain, call_printf, NULL,
                                NULL);
        sqlite3_create_function(connection, "format", -1, SQLITE_UTF8, plain, call_printf, NULL,
                                NULL);
        functions_register(connection);
        sqlite3_create_function(connection, "as_number", 1, SQLITE_UTF8, NULL, call_as_number, NULL,
                                NULL);
        sqlite3_create_function(connection, "as_text", 1, SQLITE_UTF8, NULL, call_as_text, NULL,
                                NULL);
    }
    return connection;
}

struct expression *expression_new(const char *text, size_t *fault_at, GError **error)
{
    size_t offset = 0;
    SCOPED(translation) translation = translation_new(text, &offset, error);
    sqlite3_stmt *statement;
    if (translation
        && sqlite3_prepare_v2(engine(), translation->sql, -1, &statement, NULL) == SQLITE_OK) {
        struct expression *expression = g_new(struct expression, 1);
        *expression = (struct expression){g_steal_pointer(&translation), statement};
        return expression;
    }
    if (translation)
        translation_explain(translation, sqlite3_errmsg(engine()), &offset, error);
    if (fault_at)
        *fault_at = offset;
    return NULL;
}

void expression_free(struct expression *expression)
{
    sqlite3_finalize(expression->statement);
    translation_free(expression->translation);
    g_free(expression);
}

GPtrArray *expression_list_new(void)
{
    return g_ptr_array_new_with_free_func(expression_destroy);
}

const char *expression_text(const struct expression *expression)
{
    return expression->translation->text;
}

const char *expression_name(const struct expression *expression, unsigned index)
{
    const struct token *name = translation_name(expression->translation, index);
    return name ? name->text : NULL;
}

static bool fail_unknown(const struct token *name, const char *const *known, GError **error)
{
    g_autofree char *hint = name_hint(name->text, known);
    const bool may_be_text = token_may_be_text(name) && !nearest_name(name->text, known);
    g_set_error(error, INPUT_ERROR, INPUT_UNKNOWN_NAME, "unknown name '%s'%s%s", name->text, hint,
                may_be_text ? "; text goes in single quotes" : "");
    return false;
}

bool expression_check_names(const struct expression *expression, const char *const *known,
                            size_t *fault_at, GError **error)
{
    for (unsigned i = 0; i < expression->translation->names->len; i++) {
        const struct token *name = translation_name(expression->translation, i);
        if (!g_strv_contains(known, name->text)) {
            if (fault_at)
                *fault_at = name->offset;
            return fail_unknown(name, known, error);
        }
    }
    return true;
}

static bool fail_too_long(GError **error)
{
    return input_exceeds(error, "a text in an expression is longer than the limit of %d bytes",
                         LONGEST_TEXT);
}

static bool bind_names(struct expression *expression, const struct scope *scope, GError **error)
{
    const char *rival = NULL;
    for (unsigned i = 0; i < expression->translation->names->len; i++) {
        const struct token *name = translation_name(expression->translation, i);
        const char *value;
        if (!scope->find(scope, name->text, &value)) {
            g_autoptr(GPtrArray) known = g_ptr_array_new();
            scope->list(scope, known);
            g_ptr_array_add(known, NULL);
            return fail_unknown(name, (const char *const *)known->pdata, error);
        }
        if (value && strlen(value) > LONGEST_TEXT)
            return fail_too_long(error);
        const bool is_number = value && value_is_number(value);
        if (value && !is_number && name->usage == USAGE_NUMBER)
            return input_fail(error, "%s is '%s', which is not a number%s", name->text, value,
                              g_ascii_isdigit(*value) ? "; bytes() reads a size" : "");
        if (is_number && name->usage == USAGE_TEXT)
            return input_fail(error, "%s is the number %s, which can't be ordered against text",
                              name->text, value);
        if (value && rival && is_number != value_is_number(rival))
            return input_fail(error, "'%s' and '%s' can't be ordered: only one is a number", rival,
                              value);
        rival = name->usage == USAGE_LIKE_NEXT ? value : NULL;
        int64_t integer;
        if (!is_number || name->usage == USAGE_SPELLING)
            sqlite3_bind_text(expression->statement, (int)i + 1, value, -1, SQLITE_TRANSIENT);
        else if (value_to_integer(value, &integer))
            sqlite3_bind_int64(expression->statement, (int)i + 1, integer);
        else
            sqlite3_bind_double(expression->statement, (int)i + 1, g_ascii_strtod(value, NULL));
    }
    return true;
}

char *expression_value(struct expression *expression, const struct scope *scope, GError **error)
{
    sqlite3_stmt *statement = expression->statement;
    sqlite3_reset(statement);
    if (!bind_names(expression, scope, error))
        return NULL;
    if (sqlite3_step(statement) != SQLITE_ROW) {
        if (sqlite3_errcode(engine()) == SQLITE_TOOBIG)
            fail_too_long(error);
        else
            input_fail(error, "%s", sqlite3_errmsg(engine()));
        return NULL;
    }
    const int type = sqlite3_column_type(statement, 0);
    if (type == SQLITE_FLOAT && isfinite(sqlite3_column_double(statement, 0)))
        return value_from_double(sqlite3_column_double(statement, 0));
    if (type != SQLITE_FLOAT && type != SQLITE_NULL)
        return g_utf8_make_valid((const char *)sqlite3_column_text(statement, 0), -1);
    input_fail(error, "'%s' has no value: it divides by zero, overflows or uses an empty column",
               expression->translation->text);
    return NULL;
}

bool expression_test(struct expression *expression, const struct scope *scope, bool *holds,
                     GError **error)
{
    g_autofree char *value = expression_value(expression, scope, error);
    if (!value)
        return false;
    if (!value_is_number(value))
        return input_fail(error, "'%s' gives the text '%s', not true or false",
                          expression->translation->text, value);
    *holds = g_ascii_strtod(value, NULL) != 0;
    return true;
}
