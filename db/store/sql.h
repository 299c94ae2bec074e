/* The values that a statement is run with. */
#ifndef DB_STORE_SQL_H
#define DB_STORE_SQL_H

#include <stdint.h>

struct sql_value {
    enum { SQL_END, SQL_INTEGER, SQL_REAL, SQL_TEXT, SQL_CELL } kind;
    int64_t integer;
    double real;
    const char *text; /* NULL is bound as NULL */
};

struct sql_value sql_integer(int64_t integer);
struct sql_value sql_real(double real);
struct sql_value sql_text(const char *text);
/* A result's cell. A number that SQLite would spell otherwise is stored as a BLOB of its text. */
struct sql_value sql_cell(const char *text);

/* For tables of statements, which are long and are looked up for each row: g_str_hash is slow. */
unsigned sql_hash(const void *sql);

#endif
