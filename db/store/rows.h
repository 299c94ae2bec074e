/* The rows that one attempt's output yields, held by column. */
#ifndef DB_STORE_ROWS_H
#define DB_STORE_ROWS_H

#include "db/store/better.h"
#include "db/store/value.h"
#include "templates/scoped.h"

#include <glib.h>
#include <stdbool.h>

/* Stored, and the order of columns in an export. */
enum role { ROLE_PARAMETER = 0, ROLE_PARSED = 1, ROLE_METRIC = 2, ROLE_DERIVED = 3 };

/* One attempt's rows are held in memory, on a login node. */
enum {
    MOST_COLUMNS = 1000,
    MOST_ROWS = 10000000,
    MOST_CELLS = 50000000,
    MOST_CELL_TEXT_MIB = 512,
    LONGEST_CELL = 1000000,
    LONGEST_COLUMN_NAME = 1000,
};

struct column {
    const char *name;
    enum role role;
    bool is_key;
    bool is_metric; /* its numbers are measurements, unless it is a key */
    const char *unit;
    const char *better; /* one of better_names */
    GPtrArray *cells;   /* may be shorter than the rows; read it with column_cell() */
};

struct rows {
    GPtrArray *columns;
    unsigned count;
    GStringChunk *texts;
    size_t bytes;           /* of text in all cells */
    bool has_overlong_cell; /* which was not kept */
};

struct rows *rows_new(void);
void rows_free(struct rows *rows);
SCOPED_TYPE(rows)

/* A copy that lives as long as the rows. NULL stays NULL. */
const char *rows_keep(struct rows *rows, const char *text);

/* Fails once they are past a limit. Whoever adds rows or columns asks, so as to stop in time. */
bool rows_fit(const struct rows *rows, GError **error);

bool check_column_name_length(const char *name, GError **error);
/* For a line of a table that is longer than LONGEST_CELL. */
bool fail_overlong_line(unsigned number, GError **error);

struct column *rows_add_column(struct rows *rows, const char *name, enum role role);
struct column *rows_find_column(const struct rows *rows, const char *name);

/* Sets those of "unit", "better" and "metric" that the description, which may be NULL, has. */
void describe_column(struct rows *rows, struct column *column, const json_t *description);

/* Both copy the text. NULL is an empty cell. */
void rows_set(struct rows *rows, struct column *column, unsigned row, const char *text);
void rows_set_all(struct rows *rows, struct column *column, const char *text);

const char *column_cell(const struct column *column, unsigned row);

/* `experiment`, `repeat` and `run_*` belong to the export. */
bool name_is_reserved(const char *name);

#endif
