/*
 * The SQLite store: running statements with bound values. open.h opens one.
 *
 * Each statement that changes a row is journalled, and a rebuild runs it again. So what it does
 * must follow from its values and the journalled tables alone: no 'now', no random(). An UPDATE
 * that leaves its rows as they were still counts, so one that is made in every pass needs a
 * condition.
 *
 * The first error is kept. After it, statements do nothing and queries yield no rows, so a caller
 * checks store_ok() or store_commit() once, before it acts on what it has read or written.
 */
#ifndef DB_STORE_STORE_H
#define DB_STORE_STORE_H

#include "db/store/sql.h"
#include "db/store/value.h"
#include "templates/scoped.h"

#include <sqlite3.h>

/* Its codes are SQLite's primary result codes. */
#define STORE_ERROR store_error_quark()
GQuark store_error_quark(void);

#define REBUILD_ADVICE "; run 'campaign doctor --rebuild'"

struct store;

/* Rolls back what was not committed. */
void store_free(struct store *store);
SCOPED_TYPE(store)

sqlite3 *store_connection(struct store *store);
/* Also fails once the right to write is lost. */
bool store_ok(const struct store *store, GError **error);

/* So that it holds the index of a million runs' names, which is written at random places. */
void store_widen_cache(struct store *store);

void store_begin(struct store *store);
/* Commits, unless there was an error. */
bool store_commit(struct store *store, GError **error);

/* The rows of a statement. Text read from it is borrowed until the next row. */
struct cursor {
    struct store *store;
    sqlite3_stmt *statement;
    struct prepared *cached; /* NULL where the statement is its own */
    /* A statement that writes has already run. */
    int64_t changes; /* with those of triggers */
    int64_t own_changes;
    int64_t inserted_id;
};

/* `values` ends with SQL_END. The macros below build it from plain C values. */
struct cursor store_query(struct store *store, const char *sql, const struct sql_value *values);
bool cursor_next(struct cursor *cursor);
void cursor_close(struct cursor *cursor);
int64_t cursor_integer(const struct cursor *cursor, int column);
double cursor_real(const struct cursor *cursor, int column);
const char *cursor_text(const struct cursor *cursor, int column);
json_t *cursor_json(const struct cursor *cursor, int column);

/* Each runs a query to its end and closes it. */
int64_t cursor_count_changes(struct cursor cursor);
int64_t cursor_inserted_id(struct cursor cursor);
int64_t cursor_first_integer(struct cursor cursor); /* 0 without a row */
char *cursor_first_text(struct cursor cursor);
json_t *cursor_first_json(struct cursor cursor);   /* NULL without a row */
GArray *cursor_all_integers(struct cursor cursor); /* of int64_t */
char **cursor_all_texts(struct cursor cursor);

// clang-format off
#define SQL_VALUE(v) \
    _Generic((v), char *: sql_text, const char *: sql_text, double: sql_real, default: sql_integer)(v)
// clang-format on
#define SQL_1(a) SQL_VALUE(a),
#define SQL_2(a, ...) SQL_1(a) SQL_1(__VA_ARGS__)
#define SQL_3(a, ...) SQL_1(a) SQL_2(__VA_ARGS__)
#define SQL_4(a, ...) SQL_1(a) SQL_3(__VA_ARGS__)
#define SQL_5(a, ...) SQL_1(a) SQL_4(__VA_ARGS__)
#define SQL_6(a, ...) SQL_1(a) SQL_5(__VA_ARGS__)
#define SQL_7(a, ...) SQL_1(a) SQL_6(__VA_ARGS__)
#define SQL_8(a, ...) SQL_1(a) SQL_7(__VA_ARGS__)
#define SQL_9(a, ...) SQL_1(a) SQL_8(__VA_ARGS__)
#define SQL_10(a, ...) SQL_1(a) SQL_9(__VA_ARGS__)
#define SQL_11(a, ...) SQL_1(a) SQL_10(__VA_ARGS__)
#define SQL_12(a, ...) SQL_1(a) SQL_11(__VA_ARGS__)
#define SQL_13(a, ...) SQL_1(a) SQL_12(__VA_ARGS__)
#define SQL_14(a, ...) SQL_1(a) SQL_13(__VA_ARGS__)
#define SQL_15(a, ...) SQL_1(a) SQL_14(__VA_ARGS__)
#define SQL_16(a, ...) SQL_1(a) SQL_15(__VA_ARGS__)
#define SQL_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, picked, ...) picked
#define SQL_VALUES(...)                                                                            \
    SQL_PICK(__VA_ARGS__, SQL_16, SQL_15, SQL_14, SQL_13, SQL_12, SQL_11, SQL_10, SQL_9, SQL_8,    \
             SQL_7, SQL_6, SQL_5, SQL_4, SQL_3, SQL_2, SQL_1, )                                    \
    (__VA_ARGS__)

/* The statement travels as the first of the values, so that there may be no others. */
struct cursor store_query_listed(struct store *store, const struct sql_value *sql_and_values);
#define SQL_QUERY(store, ...)                                                                      \
    store_query_listed(store, (const struct sql_value[]){SQL_VALUES(__VA_ARGS__){.kind = SQL_END}})

/* Each takes the store, a statement, and the values of its parameters. */
#define SQL_RUN(...) cursor_count_changes(SQL_QUERY(__VA_ARGS__))
#define SQL_INSERT(...) cursor_inserted_id(SQL_QUERY(__VA_ARGS__))
#define SQL_NUMBER(...) cursor_first_integer(SQL_QUERY(__VA_ARGS__))
#define SQL_STRING(...) cursor_first_text(SQL_QUERY(__VA_ARGS__))
#define SQL_JSON(...) cursor_first_json(SQL_QUERY(__VA_ARGS__))
#define SQL_NUMBERS(...) cursor_all_integers(SQL_QUERY(__VA_ARGS__))
#define SQL_STRINGS(...) cursor_all_texts(SQL_QUERY(__VA_ARGS__))
#define SQL_EACH(row, ...)                                                                         \
    for (struct cursor row __attribute__((cleanup(cursor_close))) = SQL_QUERY(__VA_ARGS__);        \
         cursor_next(&(row));)

/* An element of what SQL_NUMBERS gives. */
static inline int64_t id_at(const GArray *ids, unsigned index)
{
    return g_array_index(ids, int64_t, index);
}

#endif
