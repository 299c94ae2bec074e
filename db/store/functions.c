#include "db/store/functions.h"

#include "db/store/regex.h"
#include "db/store/value.h"

#include <math.h>

/* Less than usual, as each point or row has its own. */
enum { REGEXP_RESERVE = REGEX_RESERVE / 100 };

struct maths {
    const char *name;
    double (*of_one)(double);
    double (*of_two)(double, double);
};

static const struct maths maths[] = {
    {"pow", NULL, pow},   {"log2", log2, NULL},   {"sqrt", sqrt, NULL},
    {"ceil", ceil, NULL}, {"floor", floor, NULL},
};

static void refuse(sqlite3_context *context, sqlite3_value *value, const char *expected)
{
    g_autofree char *message =
        g_strdup_printf("'%s' is not %s", (const char *)sqlite3_value_text(value), expected);
    sqlite3_result_error(context, message, -1);
}

/* Whole results are integers, so that they join to text without a `.0`. */
static void give_number(sqlite3_context *context, double number)
{
    if (number == floor(number) && fabs(number) < 1e18)
        sqlite3_result_int64(context, (int64_t)number);
    else
        sqlite3_result_double(context, number);
}

static void call_maths(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const struct maths *function = sqlite3_user_data(context);
    for (int i = 0; i < count; i++) {
        const int type = sqlite3_value_numeric_type(arguments[i]);
        if (type == SQLITE_NULL)
            return;
        if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) {
            refuse(context, arguments[i], "a number");
            return;
        }
    }
    const double first = sqlite3_value_double(arguments[0]);
    give_number(context, function->of_one
                             ? function->of_one(first)
                             : function->of_two(first, sqlite3_value_double(arguments[1])));
}

static void call_bytes(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    double bytes;
    if (text && value_to_bytes(text, &bytes))
        give_number(context, bytes);
    else if (text)
        refuse(context, arguments[0], "a size such as 4KiB");
}

static void call_flag(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    bool flag;
    if (text && value_to_flag(text, &flag))
        sqlite3_result_int(context, flag);
    else if (text)
        refuse(context, arguments[0], "a flag such as on or off");
}

static void call_regexp(sqlite3_context *context, int count G_GNUC_UNUSED,
                        sqlite3_value **arguments)
{
    const char *pattern = (const char *)sqlite3_value_text(arguments[0]);
    const char *text = (const char *)sqlite3_value_text(arguments[1]);
    if (!pattern || !text)
        return;
    g_autoptr(GError) error = NULL;
    struct regex *kept = sqlite3_get_auxdata(context, 0);
    struct regex *regex = kept ? kept : regex_new(pattern, NULL, &error);
    size_t offset = 0;
    if (regex) {
        regex_allow(regex, REGEXP_RESERVE);
        sqlite3_result_int(context,
                           regex_search(regex, text, strlen(text), &offset, &error) == REGEX_MATCH);
    }
    if (error)
        sqlite3_result_error(context, error->message, -1);
    if (regex && !kept)
        sqlite3_set_auxdata(context, 0, regex, regex_destroy);
}

void functions_register(sqlite3 *connection)
{
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    for (size_t i = 0; i < G_N_ELEMENTS(maths); i++)
        sqlite3_create_function(connection, maths[i].name, maths[i].of_one ? 1 : 2, flags,
                                (void *)&maths[i], call_maths, NULL, NULL);
    sqlite3_create_function(connection, "bytes", 1, flags, NULL, call_bytes, NULL, NULL);
    sqlite3_create_function(connection, "flag", 1, flags, NULL, call_flag, NULL, NULL);
    sqlite3_create_function(connection, "regexp", 2, flags, NULL, call_regexp, NULL, NULL);
}
