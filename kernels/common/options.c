/* A kernel's command line, described by a table. */
#include "kernels/common/options.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Describes a mistake, and is false. */
#define FAIL(error, ...) (snprintf((error)->message, sizeof(error)->message, __VA_ARGS__), false)

static const struct unit {
    const char *name;
    uint64_t bytes;
} units[] = {
    {"", 1},        {"B", 1},         {"K", 1 << 10},     {"KiB", 1 << 10},
    {"kB", 1000},   {"M", 1 << 20},   {"MiB", 1 << 20},   {"MB", 1000000},
    {"G", 1 << 30}, {"GiB", 1 << 30}, {"GB", 1000000000},
};

/* 0 if there is no such unit. */
static uint64_t unit_bytes(const char *name)
{
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcasecmp(name, units[i].name) == 0)
            return units[i].bytes;
    return 0;
}

static bool parse_whole_number(const char *text, bool allows_unit, double *number)
{
    /* strtod would also take spaces, signs, hexadecimal and "inf". */
    if (text[0] < '0' || text[0] > '9' || strpbrk(text, "xX"))
        return false;

    char *unit = NULL;
    double amount = strtod(text, &unit);
    uint64_t factor = allows_unit || *unit == '\0' ? unit_bytes(unit) : 0;
    amount *= (double)factor;
    *number = round(amount);
    /* 1.1MB is whole, though 1.1 has no exact binary form. */
    return factor != 0 && fabs(amount - *number) < 1e-6;
}

static bool store_value(const struct option_row *row, const char *text, struct options_error *error)
{
    bool is_size = row->kind == OPTION_SIZE;
    double number = 0;
    if (!parse_whole_number(text, is_size, &number))
        return FAIL(error, "--%s takes %s, not '%s'", row->name,
                    is_size ? "a whole number of bytes, such as 100 or 4KiB" : "a whole number",
                    text);
    if (number < (double)row->minimum || number > (double)row->maximum)
        return FAIL(error, "--%s must be from %" PRIu64 " to %" PRIu64 ", not %s", row->name,
                    row->minimum, row->maximum, text);
    *row->value = (uint64_t)number;
    return true;
}

static const struct option_row *find_row(const struct option_row *rows, const char *argument)
{
    if (strncmp(argument, "--", 2) != 0)
        return NULL;
    const char *name = argument + 2;
    size_t length = strcspn(name, "=");
    for (const struct option_row *row = rows; row->name; row++)
        if (strlen(row->name) == length && strncmp(row->name, name, length) == 0)
            return row;
    return NULL;
}

bool options_ask_for_help(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return true;
    return false;
}

bool options_parse(const struct option_row *rows, int argc, char **argv,
                   struct options_error *error)
{
    for (int i = 1; i < argc; i++) {
        const struct option_row *row = find_row(rows, argv[i]);
        if (!row)
            return FAIL(error, "unknown option '%s'; see --help", argv[i]);

        const char *equals = strchr(argv[i], '=');
        if (row->kind == OPTION_FLAG) {
            if (equals)
                return FAIL(error, "--%s takes no value", row->name);
            *row->value = 1;
        } else if (!equals && i + 1 == argc) {
            return FAIL(error, "--%s needs a value", row->name);
        } else if (!store_value(row, equals ? equals + 1 : argv[++i], error)) {
            return false;
        }
    }
    return true;
}
