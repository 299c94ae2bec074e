/* Users' text on its way into a figure. */
#ifndef DB_PLOT_LETTERING_H
#define DB_PLOT_LETTERING_H

#include <glib.h>

/* In columns, as it will be shown. */
unsigned lettering_width(const char *text);

/* As it will be shown, on one line; if that is wider than `most`, its middle gives way to dots. */
char *lettering_shorten(const char *text, unsigned most);

/* Adds its lines, broken at spaces, to an array that owns them. */
void lettering_wrap(const char *text, unsigned width, GPtrArray *lines);

/* Appends a string of gnuplot's that holds these very bytes. */
void lettering_quote(GString *script, const char *bytes);

/* The same for text to be drawn. A tick's text is a format to gnuplot. */
enum text_use { TEXT_IN_SVG = 1, TEXT_OF_TICK = 2 };
void lettering_quote_drawn(GString *script, const char *text, unsigned uses);

#endif
