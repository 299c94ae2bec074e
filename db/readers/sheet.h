/*
 * One output being read with a format file. The readers in ways.h find labelled texts; the sheet
 * makes checked cells of them, and keeps the first fault.
 */
#ifndef DB_READERS_SHEET_H
#define DB_READERS_SHEET_H

#include "db/store/regex.h"
#include "db/store/rows.h"

#define BLANKS " \t"

struct sheet {
    json_t *definition;
    GHashTable *regexes;
    struct rows *rows;
    GPtrArray *targets;
    GHashTable *targets_of_label;
    json_t *context;      /* labels and texts that each row starts with */
    GString *heading;     /* the line that the context last came from */
    bool is_row_begun;    /* the row at hand has its context */
    unsigned table_start; /* the first row of the table at hand */
    unsigned line;        /* where a fault is reported */
    GError *error;
    char *rejection; /* the first sign that the program itself found its result wrong */
};

/* Borrows all three. */
struct sheet *sheet_new(json_t *definition, GHashTable *regexes, struct rows *rows);
void sheet_free(struct sheet *sheet);
SCOPED_TYPE(sheet)

void sheet_fail(struct sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Unlike a fault, this lets the reading go on. */
void sheet_reject(struct sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* It is a fault if they are too many. False after any fault. */
bool sheet_allows_labels(struct sheet *sheet, size_t count);

/* The regex of a pattern in the definition, or at a key of a part of it; NULL if there is none. */
struct regex *sheet_compiled(const struct sheet *sheet, const json_t *pattern);
struct regex *sheet_regex(const struct sheet *sheet, const json_t *part, const char *key);

/* False too for a NULL regex, and after a fault. */
bool sheet_search(struct sheet *sheet, struct regex *regex, const char *text, size_t length,
                  size_t *offset);
bool sheet_matches(struct sheet *sheet, struct regex *regex, const char *text);

/* Whether the format defines a column for this label; and one that may be left blank. */
bool sheet_knows(struct sheet *sheet, const char *label);
bool sheet_allows_blank(struct sheet *sheet, const char *label);

/* These add to the row at hand: one text, or the named groups of the regex's last match. */
void sheet_put(struct sheet *sheet, const char *label, const char *text);
void sheet_put_groups(struct sheet *sheet, const struct regex *regex, const char *text);

/* A cell of the row at hand, or NULL. */
const char *sheet_cell(const struct sheet *sheet, const char *column);

/* The row at hand is either ended, or used to fill the empty cells of earlier rows and dropped. */
void sheet_end_row(struct sheet *sheet);
void sheet_amend_row(struct sheet *sheet, unsigned row);
void sheet_drop_row(struct sheet *sheet);

/* With the key, unit and direction that the definition gives it. */
struct column *add_defined_column(struct rows *rows, const json_t *definition, const char *name);

/* The start of a text, in quotes. */
char *excerpt(const char *text);
char *excerpt_of(const char *text, size_t length);

#endif
