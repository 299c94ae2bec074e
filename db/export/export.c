#include "db/export/export.h"

struct layout {
    GPtrArray *scans;
    GPtrArray *names;
    GPtrArray *places; /* for each scan, where each of its columns goes among the names */
};

static bool is_among(const unsigned *places, unsigned count, unsigned place)
{
    for (unsigned i = 0; i < count; i++)
        if (places[i] == place)
            return true;
    return false;
}

/* `places` has those of the scan's earlier columns. */
static unsigned place_column(GPtrArray *names, unsigned section_start, const struct scan *scan,
                             const unsigned *places, unsigned column)
{
    char *name = g_strdup(scan_name(scan, column));
    unsigned place;
    while (g_ptr_array_find_with_equal_func(names, name, g_str_equal, &place)) {
        g_autofree char *taken = name;
        if (place >= section_start && !is_among(places, column, place))
            return place;
        /* One experiment's result is named like another's parameter, or like one so renamed. */
        name = g_strconcat(taken, "_out", NULL);
    }
    g_ptr_array_add(names, name);
    return names->len - 1;
}

static void place_columns(struct layout *layout)
{
    for (enum section section = SECTION_EXPERIMENT; section <= SECTION_RUN; section++) {
        const unsigned section_start = layout->names->len;
        for (unsigned i = 0; i < layout->scans->len; i++) {
            const struct scan *scan = layout->scans->pdata[i];
            unsigned *places = layout->places->pdata[i];
            for (unsigned column = 0; column < scan_width(scan); column++)
                if (scan_section(scan, column) == section)
                    places[column] =
                        place_column(layout->names, section_start, scan, places, column);
        }
    }
}

static bool write_scan(struct scan *scan, const unsigned *places, const struct selection *selection,
                       struct sink *sink, GError **error)
{
    g_autofree struct cell *cells = g_new0(struct cell, sink->names->len);
    while (scan_next(scan)) {
        bool holds;
        if (!selection_test(selection, scan_scope(scan), &holds, error))
            return false;
        for (unsigned column = 0; holds && column < scan_width(scan); column++)
            cells[places[column]] = scan_cell(scan, column);
        if (holds)
            sink_row(sink, cells);
    }
    return true;
}

bool export_results(struct store *store, const struct selection *selection, unsigned which_rows,
                    struct sink *sink, GError **error)
{
    g_autoptr(GPtrArray) scans = g_ptr_array_new_with_free_func(scan_destroy);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < selection->sweeps->len; i++) {
        struct scan *scan =
            scan_new(store, id_at(selection->sweeps, i), which_rows, selection->vars);
        g_ptr_array_add(scans, scan);
        g_ptr_array_add(places, g_new0(unsigned, scan_width(scan)));
    }
    place_columns(&(struct layout){scans, names, places});
    sink_begin(sink, names);
    for (unsigned i = 0; i < scans->len; i++)
        if (!write_scan(scans->pdata[i], places->pdata[i], selection, sink, error))
            return false;
    sink_end(sink);
    return store_ok(store, error);
}
