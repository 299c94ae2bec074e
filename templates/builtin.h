/* The text files that the build puts into the program: templates and the store's migrations. */
#ifndef TEMPLATES_BUILTIN_H
#define TEMPLATES_BUILTIN_H

struct builtin {
    const char *path; /* from the root of the source tree */
    const char *text;
};

/* Sorted by path, and closed by an entry without one. */
extern const struct builtin builtins[];

/* NULL where there is no such file. */
const char *builtin_text(const char *path);

/* The names of the folder's files that have that ending, without it. For g_strfreev(). */
char **builtin_names(const char *folder, const char *ending);

#endif
