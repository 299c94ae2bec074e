#include "templates/builtin.h"

#include <glib.h>
#include <string.h>

const char *builtin_text(const char *path)
{
    for (const struct builtin *file = builtins; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file->text;
    return NULL;
}

char **builtin_names(const char *folder, const char *ending)
{
    GPtrArray *names = g_ptr_array_new();
    for (const struct builtin *file = builtins; file->path; file++) {
        if (!g_str_has_prefix(file->path, folder) || !g_str_has_suffix(file->path, ending))
            continue;
        const char *name = file->path + strlen(folder);
        g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(ending)));
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}
