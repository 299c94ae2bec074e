#include "kernels/common/options.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { CHOICES_SIZE = 128 };

struct unit {
    const char *name;
    uint64_t factor;
};

static const struct unit no_units[] = {{0}};
static const struct unit size_units[] = {
    {"B", 1},
    {"K", 1 << 10},
    {"KiB", 1 << 10},
    {"kB", 1000},
    {"M", 1 << 20},
    {"MiB", 1 << 20},
    {"MB", 1000000},
    {"G", 1 << 30},
    {"GiB", 1 << 30},
    {"GB", 1000000000},
    {"T", UINT64_C(1) << 40},
    {"TiB", UINT64_C(1) << 40},
    {"TB", 1000000000000},
    {0},
};
static const struct unit time_units[] = {
    {"ms", OPTION_SECOND / 1000},
    {"s", OPTION_SECOND},
    {"m", OPTION_MINUTE},
    {"h", 60 * OPTION_MINUTE},
    {0},
};

static const struct number_kind {
    uint64_t bare_factor; /* Of a number without a unit. */
    const struct unit *units;
    const char *description;
} number_kinds[] = {
    [OPTION_COUNT] = {1, no_units, "a whole number"},
    [OPTION_SIZE] = {1, size_units, "a whole number of bytes, such as 100 or 4KiB"},
    [OPTION_TIME] = {OPTION_SECOND, time_units, "a time, such as 20, 0.5 or 250ms"},
    [OPTION_MINUTES] = {OPTION_MINUTE, time_units, "minutes, such as 10, 0.5 or 2h"},
};

static bool parse_whole_number(const char *text, const struct number_kind *kind, double *number)
{
    /* strtod would also take spaces, signs, hexadecimal and "inf". */
    if (text[0] < '0' || text[0] > '9' || strpbrk(text, "xX"))
        return false;

    char *name = NULL;
    double amount = strtod(text, &name);
    const struct unit *unit = kind->units;
    while (unit->name && strcasecmp(name, unit->name) != 0)
        unit++;
    const uint64_t factor = *name ? unit->factor : kind->bare_factor;
    amount *= (double)factor;
    *number = round(amount);
    /* 1.1MB is whole, though 1.1 has no exact binary form. */
    return factor && fabs(amount - *number) < 1e-6 + amount * 1e-15;
}

static void store_number(struct world *world, const struct option_row *row, const char *text)
{
    const struct number_kind *kind = &number_kinds[row->kind];
    double number = 0;
    if (!parse_whole_number(text, kind, &number))
        world_refuse(world, "--%s takes %s, not '%s'", row->name, kind->description, text);
    if (number >= (double)row->minimum && number <= (double)row->maximum) {
        *row->value = (uint64_t)number;
        return;
    }
    const double unit = (double)kind->bare_factor;
    if (row->kind == OPTION_TIME || row->kind == OPTION_MINUTES)
        world_refuse(world, "--%s must be from %.9g to %.9g %s, not %s", row->name,
                     (double)row->minimum / unit, (double)row->maximum / unit,
                     row->kind == OPTION_TIME ? "seconds" : "minutes", text);
    world_refuse(world, "--%s must be from %" PRIu64 " to %" PRIu64 ", not %s", row->name,
                 row->minimum, row->maximum, text);
}

/* On failure, `choices` is "a, b or c". */
static bool find_word(const char *const *words, const char *text, uint64_t *index,
                      char choices[CHOICES_SIZE])
{
    *choices = '\0';
    for (size_t i = 0; words[i]; i++) {
        if (strcasecmp(words[i], text) == 0) {
            *index = i;
            return true;
        }
        const size_t length = strlen(choices);
        const char *joint = words[i + 1] ? ", " : " or ";
        snprintf(choices + length, CHOICES_SIZE - length, "%s%s", i ? joint : "", words[i]);
    }
    return false;
}

static void add_text(struct world *world, const struct option_row *row, const char *text)
{
    /* The value is echoed on a line of the output. */
    if (!*text || strpbrk(text, "\r\n"))
        world_refuse(world, "--%s needs a value of one line", row->name);
    if (*row->value == row->maximum)
        world_refuse(world, "--%s may be given %" PRIu64 " times at most", row->name, row->maximum);
    row->texts[(*row->value)++] = text;
}

static void store_value(struct world *world, const struct option_row *row, const char *text)
{
    char choices[CHOICES_SIZE];
    if (row->kind == OPTION_TEXTS)
        add_text(world, row, text);
    else if (row->kind != OPTION_WORD)
        store_number(world, row, text);
    else if (!find_word(row->words, text, row->value, choices))
        world_refuse(world, "--%s takes %s, not '%s'", row->name, choices, text);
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

uint64_t options_read_command(struct world *world, const char *const *commands, int argc,
                              char **argv)
{
    uint64_t command = 0;
    char choices[CHOICES_SIZE];
    if (!find_word(commands, argc > 1 ? argv[1] : "", &command, choices))
        world_refuse(world, "the first argument must be %s; see --help", choices);
    return command;
}

void options_read(struct world *world, const struct option_row *rows, int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const struct option_row *row = find_row(rows, argv[i]);
        if (!row)
            world_refuse(world, "unknown option '%s'; see --help", argv[i]);

        const char *equals = strchr(argv[i], '=');
        if (row->kind == OPTION_FLAG) {
            if (equals)
                world_refuse(world, "--%s takes no value", row->name);
            *row->value = 1;
        } else if (!equals && i + 1 == argc) {
            world_refuse(world, "--%s needs a value", row->name);
        } else {
            store_value(world, row, equals ? equals + 1 : argv[++i]);
        }
    }
}
