/* Where a table goes, and in which format. */
#include "cmd/cli.h"

#include <sys/stat.h>
#include <unistd.h>

bool destination_format(const struct options *options, enum sink_format *format, GError **error)
{
    const char *ending = options->output ? strrchr(options->output, '.') : NULL;
    const char *name = options->format ? options->format : ending ? ending + 1 : "";
    *format = SINK_CSV;
    for (unsigned i = 0; sink_format_names[i]; i++) {
        if (g_ascii_strcasecmp(name, sink_format_names[i]) == 0) {
            *format = i;
            return true;
        }
    }
    return !options->format
           || input_unknown(error, (struct place){0}, "format", name, sink_format_names);
}

bool destination_open(struct destination *destination, const struct options *options,
                      const char *path, GError **error)
{
    *destination = (struct destination){.sink = {.file = stdout, .is_raw = options->raw}};
    if (!destination_format(options, &destination->sink.format, error))
        return false;
    if (!path || g_str_equal(path, "-"))
        return true;
    /* A device, a pipe or a link must not be replaced. */
    struct stat status;
    const bool is_special = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    g_autofree char *draft = is_special ? NULL : g_strdup_printf("%s.%d.draft", path, getpid());
    if (!(destination->sink.file = fopen(draft ? draft : path, "we")))
        return system_fail(error, "can't write %s", path);
    destination->path = g_strdup(path);
    destination->draft = g_steal_pointer(&draft);
    return true;
}

bool destination_close(struct destination *destination, bool is_written, GError **error)
{
    g_autofree char *path = destination->path;
    g_autofree char *draft = destination->draft;
    if (!path)
        return is_written;
    const bool has_failed = ferror(destination->sink.file);
    const bool is_closed = fclose(destination->sink.file) == 0 && !has_failed;
    if (is_written && is_closed && (!draft || rename(draft, path) == 0))
        return true;
    if (is_written)
        system_fail(error, "can't write %s", path);
    if (draft)
        unlink(draft);
    return false;
}
