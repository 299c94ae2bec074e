/* What a terminal can show. */
#ifndef CMD_TERMINAL_H
#define CMD_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

/* Whether the file is a terminal that takes escape sequences. */
bool is_smart_terminal(FILE *file);

/* 80 where the file is no terminal. */
unsigned terminal_columns(FILE *file);

#endif
