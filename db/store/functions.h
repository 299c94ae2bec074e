/* The SQL functions that expressions and `query` have beside SQLite's own. */
#ifndef DB_STORE_FUNCTIONS_H
#define DB_STORE_FUNCTIONS_H

#include <sqlite3.h>

/* pow, log2, sqrt, ceil, floor, regexp, bytes and flag. */
void functions_register(sqlite3 *connection);

#endif
