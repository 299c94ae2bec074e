/* The body of a transaction in the store's journal. It spells out each SQL text only once. */
#ifndef DB_STORE_REDO_LINES_H
#define DB_STORE_REDO_LINES_H

#include "db/store/redo.h"

struct redo_lines;

struct redo_lines *redo_lines_new(void);
void redo_lines_free(struct redo_lines *lines);
/* Before each transaction. */
void redo_lines_forget(struct redo_lines *lines);

void redo_lines_append(struct redo_lines *lines, const struct redo_statement *statement,
                       GString *text);

/*
 * Whether the line, which it overwrites, is well formed. Sets the statement if the line runs one.
 * That borrows from the line.
 */
bool redo_lines_parse(struct redo_lines *lines, char *line, struct redo_statement *statement);

#endif
