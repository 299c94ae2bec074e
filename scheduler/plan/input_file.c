#include "scheduler/plan/input_file.h"

#include "templates/diagnostic.h"

#include <errno.h>

enum { LARGEST_FILE_MIB = 16 };

GBytes *input_stream_read(FILE *file, const char *name, int largest_mib, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    const size_t largest = (size_t)largest_mib << 20;
    char chunk[65536];
    while (file && !feof(file) && !ferror(file) && bytes->len <= largest)
        g_string_append_len(bytes, chunk, (gssize)fread(chunk, 1, sizeof chunk, file));
    const bool is_read = file && !ferror(file);
    if (!is_read)
        input_fail(error, "can't read %s: %s", name, g_strerror(errno));
    else if (bytes->len > largest)
        input_exceeds(error, "%s is larger than the limit of %d MiB", name, largest_mib);
    if (file)
        fclose(file);
    return is_read && bytes->len <= largest ? g_string_free_to_bytes(g_steal_pointer(&bytes))
                                            : NULL;
}

GBytes *input_file_read(const char *path, GError **error)
{
    return input_stream_read(fopen(path, "re"), path, LARGEST_FILE_MIB, error);
}
