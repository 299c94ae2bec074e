/* From a series' rows to samples. As in a summary, a run's rows of equal keys are averaged. */
#include "scheduler/control/series.h"

#include <inttypes.h>
#include <math.h>

#define RESULT_FIELDS                                                                              \
    " FROM series JOIN field ON field.sweep = series.sweep JOIN slot ON slot.id = field.slot"      \
    " WHERE series.id = ? AND is_current AND NOT is_parameter"

/* NULL if the sweep lacks the metric. */
static char *samples_query(struct store *store, int64_t series)
{
    const bool is_time =
        SQL_NUMBER(store, "SELECT metric = 'run_seconds' FROM series WHERE id = ?", series);
    g_autofree char *value =
        is_time ? g_strdup("attempt.seconds")
                : SQL_STRING(store, "SELECT 'c' || slot.id" RESULT_FIELDS " AND slot.name = metric",
                             series);
    if (!value)
        return NULL;
    g_autoptr(GString) keys = g_string_new("''");
    SQL_EACH (
        key, store,
        "SELECT printf(' || %Q || coalesce(c%d, '''')', ' ' || slot.name || '=', slot.id)" RESULT_FIELDS
        " AND is_key AND NOT ? ORDER BY position",
        series, is_time)
        g_string_append(keys, cursor_text(&key, 0));
    return g_strdup_printf(
        "SELECT substr(%s, 2), avg(%s) FROM run CROSS JOIN attempt ON attempt.id = result"
        " CROSS JOIN row_%" PRId64 " AS cells ON cells.attempt = result"
        " WHERE series = ? AND is_named AND state = 'done'"
        " AND typeof(%s) NOT IN ('text', 'null') GROUP BY 1, repeat ORDER BY 1, repeat",
        keys->str, value,
        SQL_NUMBER(
            store,
            "SELECT experiment FROM series JOIN sweep ON sweep.id = sweep WHERE series.id = ?",
            series),
        value);
}

static void clear_sample(void *sample)
{
    g_free(((struct keyed_sample *)sample)->keys);
}

GArray *series_samples(struct store *store, int64_t series)
{
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(struct keyed_sample));
    g_array_set_clear_func(samples, clear_sample);
    g_autofree char *sql = samples_query(store, series);
    if (!sql)
        return samples;
    struct keyed_sample *last = NULL;
    SQL_EACH (row, store, sql, series) {
        if (!isfinite(cursor_real(&row, 1)))
            continue;
        if (!last || !g_str_equal(last->keys, cursor_text(&row, 0))) {
            const struct keyed_sample sample = {g_strdup(cursor_text(&row, 0)), {0}};
            g_array_append_val(samples, sample);
            last = &g_array_index(samples, struct keyed_sample, samples->len - 1);
        }
        moments_add(&last->moments, cursor_real(&row, 1));
    }
    return samples;
}

char *series_describe_lack(struct store *store, int64_t series)
{
    g_autofree char *metric = SQL_STRING(store, "SELECT metric FROM series WHERE id = ?", series);
    g_auto(GStrv) names = SQL_STRINGS(store, "SELECT slot.name" RESULT_FIELDS, series);
    if (!metric || g_strv_contains((const char *const *)names, metric))
        return g_strdup("no run gave a number for it");
    g_autofree char *hint = name_hint(metric, (const char *const *)names);
    return g_strdup_printf("the output has no such column%s", hint);
}
