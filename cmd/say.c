/* Words for people. They may quote what a run printed, so none can steer the terminal. */
#include "cmd/cli.h"
#include "db/store/text.h"
#include "templates/builtin.h"

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "campaign: %s\n", text_disarm(text));
}

void say_each(const GPtrArray *notes)
{
    for (unsigned i = 0; i < notes->len; i++)
        say("%s", (const char *)notes->pdata[i]);
}

void print_indented(FILE *file, const char *indent, const char *lines)
{
    g_autofree char *shown = text_disarm(g_strdup(lines));
    for (const char *text = shown; *text;) {
        const size_t length = strcspn(text, "\n");
        fprintf(file, "%s%.*s\n", indent, (int)length, text);
        text += length + (text[length] == '\n');
    }
}

void print_builtins(const char *folder)
{
    for (const struct builtin *file = builtins; file->path; file++) {
        if (!g_str_has_prefix(file->path, folder))
            continue;
        g_autofree char *name = spec_stem(file->path);
        /* Each begins with its description. */
        const char *description = strchr(file->text, ' ') + 1;
        printf("%-8s %.*s\n", name, (int)strcspn(description, "\n"), description);
    }
}
