#include "db/export/labelled.h"

#include <math.h>

struct part {
    const char *experiment;
    unsigned first_place, count;
};

struct labelled {
    struct sink *sink;
    const char *const *fixed;
    GPtrArray *names;
    GArray *parts;
    GArray *places; /* of each part's labels among the names */
    struct cell *cells;
    struct spelling *spellings;
    unsigned first_fixed, next;
};

struct labelled *labelled_new(struct sink *sink, const char *const *fixed)
{
    struct labelled *table = g_new(struct labelled, 1);
    *table = (struct labelled){.sink = sink,
                               .fixed = fixed,
                               .names = g_ptr_array_new_with_free_func(g_free),
                               .parts = g_array_new(FALSE, FALSE, sizeof(struct part)),
                               .places = g_array_new(FALSE, FALSE, sizeof(unsigned))};
    g_ptr_array_add(table->names, g_strdup("experiment"));
    return table;
}

void labelled_free(struct labelled *table)
{
    g_ptr_array_unref(table->names);
    g_array_unref(table->parts);
    g_array_unref(table->places);
    g_free(table->cells);
    g_free(table->spellings);
    g_free(table);
}

void labelled_declare(struct labelled *table, const char *experiment, const struct label *labels,
                      unsigned count)
{
    const struct part part = {experiment, table->places->len, count};
    g_array_append_val(table->parts, part);
    for (unsigned i = 0; i < count; i++) {
        unsigned place = table->names->len;
        if (!g_ptr_array_find_with_equal_func(table->names, labels[i].name, g_str_equal, &place))
            g_ptr_array_add(table->names, g_strdup(labels[i].name));
        g_array_append_val(table->places, place);
    }
}

void labelled_begin(struct labelled *table)
{
    GPtrArray *names = table->names;
    table->first_fixed = names->len;
    for (const char *const *fixed = table->fixed; *fixed; fixed++) {
        unsigned place;
        if (g_ptr_array_find_with_equal_func(names, *fixed, g_str_equal, &place)) {
            GString *name = g_string_new(*fixed);
            while (g_ptr_array_find_with_equal_func(names, name->str, g_str_equal, NULL))
                g_string_append(name, "_in");
            g_free(names->pdata[place]);
            names->pdata[place] = g_string_free(name, FALSE);
        }
        g_ptr_array_add(names, g_strdup(*fixed));
    }
    table->cells = g_new0(struct cell, names->len);
    table->spellings = g_new(struct spelling, names->len);
    sink_begin(table->sink, names);
}

void labelled_row(struct labelled *table, unsigned experiment, const struct cell *labels)
{
    const struct part *part = &g_array_index(table->parts, struct part, experiment);
    memset(table->cells, 0, table->first_fixed * sizeof *table->cells);
    table->cells[0].text = part->experiment;
    for (unsigned i = 0; i < part->count; i++)
        table->cells[g_array_index(table->places, unsigned, part->first_place + i)] = labels[i];
    table->next = table->first_fixed;
}

static void put_cell(struct labelled *table, struct cell cell)
{
    table->cells[table->next++] = cell;
    if (table->next == table->names->len)
        sink_row(table->sink, table->cells);
}

void labelled_text(struct labelled *table, const char *text)
{
    put_cell(table, (struct cell){text, false});
}

void labelled_number(struct labelled *table, double number)
{
    struct spelling *room = &table->spellings[table->next];
    /* Adding 0 turns -0 into 0. */
    put_cell(table,
             (struct cell){isfinite(number) ? spell_rounded(number + 0.0, room) : NULL, true});
}
