/* Naming the points that never settled. */
#include "scheduler/control/series.h"
#include "templates/words.h"

#include <inttypes.h>

enum { POINTS_NAMED = 10 };

static char *describe_point(json_t *parameters, const char *hosts)
{
    GString *text = g_string_new(NULL);
    const char *name;
    json_t *value;
    json_object_foreach (parameters, name, value)
        g_string_append_printf(text, "%s=%s ", name, json_string_value(value));
    if (hosts)
        g_string_append_printf(text, "on %s", hosts);
    if (!text->len)
        g_string_append(text, "its point");
    return g_strchomp(g_string_free(text, FALSE));
}

#define UNSETTLED                                                                                  \
    " FROM series JOIN run ON run.series = series.id AND repeat = 1 AND is_named"                  \
    " JOIN pool ON pool.id = series.pool"                                                          \
    " WHERE series.sweep = ?1 AND shortfall IS NOT NULL AND NOT is_open"

void series_tell_of_unsettled(struct store *store, int64_t sweep, GPtrArray *lines)
{
    int64_t count = 0;
    SQL_EACH (row, store, "SELECT count(*), metric, within, max(width IS NOT NULL)" UNSETTLED,
              sweep) {
        if (!(count = cursor_integer(&row, 0)))
            return;
        g_autofree char *experiment = selection_experiment_name(store, sweep);
        g_ptr_array_add(
            lines,
            g_strdup_printf(
                "%s: '%s' never settled within %g%% at %" PRId64 " point%s%s", experiment,
                cursor_text(&row, 1), 100 * cursor_real(&row, 2), count, plural(count),
                cursor_integer(&row, 3) ? "; raise 'max' or 'within', and submit again" : ""));
    }
    SQL_EACH (row, store,
              "SELECT parameters, allocation, shortfall" UNSETTLED
              " ORDER BY width IS NOT NULL, width DESC, position, batch LIMIT ?2",
              sweep, POINTS_NAMED) {
        g_autoptr(json_t) parameters = cursor_json(&row, 0);
        g_autoptr(json_t) allocation = cursor_json(&row, 1);
        g_autofree char *point = describe_point(parameters, json_text_at(allocation, "hosts"));
        g_ptr_array_add(lines, g_strdup_printf("  %s: %s", point, cursor_text(&row, 2)));
    }
    if (count > POINTS_NAMED)
        g_ptr_array_add(lines, g_strdup_printf("  and %" PRId64
                                               " more: campaign query 'SELECT * FROM settling'",
                                               count - POINTS_NAMED));
}
