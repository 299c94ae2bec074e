/* The ways in which a format file finds its rows: `table`, `labels`, `lines` and `json`. */
#ifndef DB_READERS_WAYS_H
#define DB_READERS_WAYS_H

#include "db/readers/sheet.h"

/* Each leaves the sheet alone where the text has nothing of its kind. */
void read_headed_table(struct sheet *sheet, json_t *settings, const char *text);
void read_labelled_lines(struct sheet *sheet, json_t *settings, const char *text);
void read_formed_lines(struct sheet *sheet, json_t *settings, const char *text);
void read_json_path(struct sheet *sheet, json_t *settings, const char *text);

/* Puts the groups of the first of the settings' `forms` that the line has. False if none. */
bool put_form(struct sheet *sheet, const json_t *settings, const char *line);

#endif
