/* Reading a file that the user names, which may be huge or never end. */
#ifndef SCHEDULER_PLAN_INPUT_FILE_H
#define SCHEDULER_PLAN_INPUT_FILE_H

#include <glib.h>
#include <stdio.h>

/* A file's bytes, refused if they are more than a spec, template or host file needs. */
GBytes *input_file_read(const char *path, GError **error);
/* Closes the file, which is NULL if fopen() has just failed. */
GBytes *input_stream_read(FILE *file, const char *name, int largest_mib, GError **error);

#endif
