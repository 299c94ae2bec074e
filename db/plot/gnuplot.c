#include "db/plot/gnuplot.h"

#include "db/store/text.h"
#include "templates/diagnostic.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

G_DEFINE_QUARK(campaign_gnuplot_error, gnuplot_error)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Files in memory: unlike GLib's pipes they carry a PNG's zero bytes, and leave nothing behind. */
struct streams {
    FILE *script, *picture;
};

static FILE *open_in_memory(void)
{
    return fdopen(memfd_create("gnuplot", MFD_CLOEXEC), "w+");
}

static void connect_streams(void *data)
{
    const struct streams *streams = data;
    dup2(fileno(streams->script), STDIN_FILENO);
    dup2(fileno(streams->picture), STDOUT_FILENO);
}

static bool run(struct streams *streams, GError **error)
{
    /* -d leaves out the user's ~/.gnuplot. */
    const char *argv[] = {"gnuplot", "-d", "/dev/stdin", NULL};
    g_autofree char *complaint = NULL;
    g_autoptr(GError) fault = NULL;
    int status;
    if (g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, connect_streams, streams, NULL,
                     &complaint, &status, &fault)
        && g_spawn_check_exit_status(status, &fault))
        return true;
    if (g_error_matches(fault, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT)) {
        g_set_error(
            error, GNUPLOT_ERROR, GNUPLOT_MISSING,
            "plots need gnuplot, which is not on PATH; try 'module load gnuplot', or install "
            "it (Debian: gnuplot-nox; RHEL, SLES and conda-forge: gnuplot)");
        return false;
    }
    g_autofree char *said =
        complaint ? g_strstrip(text_from_bytes(complaint, strlen(complaint))) : NULL;
    char *last_line = said && strrchr(said, '\n') ? strrchr(said, '\n') + 1 : said;
    g_set_error(
        error, GNUPLOT_ERROR, GNUPLOT_FAILED,
        "gnuplot failed: %s\nIt must be version 5.2 or later, and have cairo for PNG and PDF.",
        last_line && *last_line ? text_disarm(g_strchug(last_line)) : fault->message);
    return false;
}

GString *gnuplot_run(const char *script, GError **error)
{
    g_autoptr(FILE) input = open_in_memory();
    g_autoptr(FILE) output = open_in_memory();
    if (!input || !output || fputs(script, input) < 0 || fflush(input) != 0) {
        system_fail(error, "can't hand the script to gnuplot");
        return NULL;
    }
    if (!run(&(struct streams){input, output}, error))
        return NULL;
    rewind(output);
    GString *picture = g_string_new(NULL);
    char chunk[16384];
    for (size_t count; (count = fread(chunk, 1, sizeof chunk, output));)
        g_string_append_len(picture, chunk, (gssize)count);
    return picture;
}
