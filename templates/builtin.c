#include "templates/builtin.h"

#include <string.h>

const char *builtin_text(const char *path)
{
    for (const struct builtin *file = builtins; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file->text;
    return NULL;
}
