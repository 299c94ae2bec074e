/* A table's text, cut into lines and cells. */
#ifndef DB_READERS_TABLE_LINES_H
#define DB_READERS_TABLE_LINES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Small, as there may be ten million. */
struct line {
    const char *start;
    unsigned length;
    unsigned number;
    unsigned width; /* these three count cells, once the line is measured */
    uint16_t numbers;
    unsigned words : 14;
    bool is_comment : 1;
    bool has_bad_quote : 1;
};

struct table {
    GArray *lines;  /* those that are not blank */
    char separator; /* ' ' stands for any run of blanks */
    char declared_separator;
    bool needs_wide_gaps; /* a single space belongs to its cell */
    char decimal_mark;    /* if it is declared */
    unsigned width;
    unsigned measured; /* how many of the last lines are, by this separator */
    bool has_colours;
    bool ends_mid_line;
    GPtrArray *cells;   /* begins with those of the line split last, which point into `buffer` */
    bool has_bad_quote; /* of that line too */
    GString *buffer;
    GString *text;     /* see table_line_text() */
    GArray *row_lines; /* the line number of each row */
};

struct line *table_line(const struct table *table, unsigned index);

/* Without colour codes. Borrowed until the next call. */
const char *table_line_text(const struct table *table, const struct line *line);

bool table_split_lines(struct table *table, const char *text, GError **error);

/* Fills `cells`, and returns their number. */
unsigned table_split_cells(struct table *table, const struct line *line);

/*
 * Measures the lines from `first` on, and gives the table their commonest width: of equals the
 * widest, since a split line is narrower than a whole one.
 */
void table_measure_lines(struct table *table, char separator, unsigned first);

#endif
