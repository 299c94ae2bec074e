#include "cmd/terminal.h"

#include "cmd/cli.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_COLUMNS = 80 };

bool is_smart_terminal(FILE *file)
{
    return isatty(fileno(file)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

unsigned terminal_columns(FILE *file)
{
    struct winsize size;
    return ioctl(fileno(file), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

const char *colour(FILE *file, const char *sequence)
{
    const char *refusal = g_getenv("NO_COLOR");
    return is_smart_terminal(file) && !(refusal && *refusal) ? sequence : "";
}
