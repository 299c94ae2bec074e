#include "db/plot/medium.h"

#include <stddef.h>

const char *const medium_names[] = {"text", "svg", "png", "pdf", NULL};
