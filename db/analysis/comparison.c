#include "db/analysis/comparison.h"

#include "db/analysis/comparison_match.h"
#include "templates/diagnostic.h"

static bool open_side(struct comparison *comparison, struct store *store,
                      const struct comparison_request *request, int side, GError **error)
{
    struct selector selector = request->selector;
    if (!request->by)
        selector.tag = (char *)request->sides[side];
    return (comparison->selections[side] = selection_new(store, &selector, error))
           && (comparison->summaries[side] =
                   summary_list_new(store, comparison->selections[side], request->metrics, error));
}

static struct source source_at(const struct comparison *comparison, int side, unsigned index)
{
    return (struct source){comparison->summaries[side]->pdata[index],
                           id_at(comparison->selections[side]->sweeps, index)};
}

static struct source source_named(const struct comparison *comparison, int side, const char *name)
{
    for (unsigned i = 0; i < comparison->summaries[side]->len; i++)
        if (g_str_equal(source_at(comparison, side, i).summary->experiment, name))
            return source_at(comparison, side, i);
    return (struct source){0};
}

static bool match_tags(struct comparison *comparison, struct store *store,
                       const struct comparison_request *request, GError **error)
{
    for (int side = 0; side < 2; side++) {
        for (unsigned i = 0; i < comparison->summaries[side]->len; i++) {
            const char *name = source_at(comparison, side, i).summary->experiment;
            const struct source sources[] = {source_named(comparison, 0, name),
                                             source_named(comparison, 1, name)};
            if (side && sources[0].summary)
                continue;
            SCOPED(comparison_table) table = match_rows(store, request, sources, NULL, error);
            if (!table)
                return false;
            if (table->rows->len)
                g_ptr_array_add(comparison->tables, g_steal_pointer(&table));
        }
    }
    return true;
}

static bool check_known(json_t *known, const char *kind, const char *typed, GError **error)
{
    g_autofree const char **names = json_key_names(known);
    return json_object_get(known, typed)
           || input_unknown(error, (struct place){"--by", 0, 0}, kind, typed, names);
}

/* An experiment that lacks one of the values was not meant to compare them. */
static bool match_values(struct comparison *comparison, struct store *store,
                         const struct comparison_request *request, GError **error)
{
    g_autoptr(json_t) labels = json_object();
    g_autoptr(json_t) all_values = json_object();
    for (unsigned i = 0; i < comparison->summaries[0]->len; i++) {
        const struct source sources[2] = {source_at(comparison, 0, i)};
        for (unsigned k = 0; k < sources[0].summary->label_count; k++)
            json_object_set(labels, sources[0].summary->labels[k].name, json_true());
        g_autoptr(json_t) values = json_object();
        SCOPED(comparison_table) table = match_rows(store, request, sources, values, error);
        if (!table)
            return false;
        if (table->rows->len && json_object_get(values, request->sides[0])
            && json_object_get(values, request->sides[1]))
            g_ptr_array_add(comparison->tables, g_steal_pointer(&table));
        json_object_update(all_values, values);
    }
    return check_known(labels, "parameter", request->by, error)
           && check_known(all_values, "value", request->sides[0], error)
           && check_known(all_values, "value", request->sides[1], error);
}

static double *values_of(const GArray *measurements)
{
    double *values = g_new(double, measurements->len);
    for (unsigned i = 0; i < measurements->len; i++)
        values[i] = g_array_index(measurements, struct measurement, i).value;
    return values;
}

static void count_matched(struct comparison *comparison, const struct comparison_table *table)
{
    for (unsigned i = 0; i < table->rows->len; i++) {
        const struct comparison_row *row = comparison_row_at(table, i);
        comparison->matched += row->measurements[0]->len && row->measurements[1]->len;
    }
}

static void judge_table(struct comparison *comparison, const struct comparison_table *table,
                        double within)
{
    size_t short_of_pairs = 0;
    size_t trimmed = 0;
    for (unsigned i = 0; i < table->rows->len; i++) {
        struct comparison_row *row = comparison_row_at(table, i);
        g_autofree double *a = values_of(row->measurements[0]);
        g_autofree double *b = values_of(row->measurements[1]);
        const struct contrast contrast = {a,
                                          b,
                                          row->measurements[0]->len,
                                          row->measurements[1]->len,
                                          row->is_paired,
                                          row->metric.better};
        row->change = change_of(&contrast, comparison->matched, within);
        comparison->counts[row->change.verdict]++;
        short_of_pairs += row->unpaired > 0;
        trimmed += row->change.method == METHOD_TRIMMED;
    }
    if (short_of_pairs)
        g_ptr_array_add(comparison->notes,
                        g_strdup_printf("%s: in %zu of %u rows, runs that had no partner in their "
                                        "job were left out",
                                        table->experiment, short_of_pairs, table->rows->len));
    if (trimmed)
        g_ptr_array_add(comparison->notes,
                        g_strdup_printf("%s: in %zu of %u rows, outlying runs were trimmed; "
                                        "'campaign summary' shows the extremes",
                                        table->experiment, trimmed, table->rows->len));
}

static void gather_notes(struct comparison *comparison, const struct comparison_request *request)
{
    for (int side = 0; side < 2 && comparison->summaries[side]; side++) {
        g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
        for (unsigned i = 0; i < comparison->summaries[side]->len; i++)
            summary_add_notes(comparison->summaries[side]->pdata[i], notes);
        for (unsigned i = 0; i < notes->len; i++)
            g_ptr_array_add(comparison->notes, request->by ? g_strdup(notes->pdata[i])
                                                           : g_strconcat(request->sides[side], ": ",
                                                                         notes->pdata[i], NULL));
    }
}

struct comparison *comparison_new(struct store *store, const struct comparison_request *request,
                                  GError **error)
{
    SCOPED(comparison) comparison = g_new0(struct comparison, 1);
    comparison->tables = g_ptr_array_new_with_free_func(comparison_table_destroy);
    comparison->notes = g_ptr_array_new_with_free_func(g_free);
    if (!open_side(comparison, store, request, 0, error)
        || !(request->by ? match_values(comparison, store, request, error)
                         : open_side(comparison, store, request, 1, error)
                               && match_tags(comparison, store, request, error)))
        return NULL;
    gather_notes(comparison, request);
    for (unsigned i = 0; i < comparison->tables->len; i++)
        count_matched(comparison, comparison->tables->pdata[i]);
    for (unsigned i = 0; i < comparison->tables->len; i++)
        judge_table(comparison, comparison->tables->pdata[i], request->within);
    return g_steal_pointer(&comparison);
}

void comparison_free(struct comparison *comparison)
{
    g_ptr_array_unref(comparison->tables);
    g_ptr_array_unref(comparison->notes);
    for (int side = 0; side < 2; side++) {
        if (comparison->summaries[side])
            g_ptr_array_unref(comparison->summaries[side]);
        if (comparison->selections[side])
            selection_free(comparison->selections[side]);
    }
    g_free(comparison);
}

char *comparison_outcome(const struct comparison *comparison)
{
    GString *text = g_string_new(NULL);
    for (enum ruling ruling = 0; ruling < RULINGS; ruling++)
        if (comparison->counts[ruling])
            g_string_append_printf(text, "%s%zu %s", text->len ? ", " : "",
                                   comparison->counts[ruling], ruling_names[ruling]);
    unsigned least = UINT_MAX;
    unsigned most = 0;
    for (unsigned i = 0; i < comparison->tables->len; i++) {
        const struct comparison_table *table = comparison->tables->pdata[i];
        for (unsigned k = 0; k < table->rows->len; k++) {
            const unsigned needed = comparison_row_at(table, k)->change.repeats_needed;
            least = needed ? MIN(least, needed) : least;
            most = MAX(most, needed);
        }
    }
    if (least < most)
        g_string_append_printf(text, "; %u to %u repeats would settle what is unsure", least, most);
    else if (most)
        g_string_append_printf(text, "; about %u repeats would settle what is unsure", most);
    if (!text->len)
        g_string_append(text, "no results to compare");
    return g_string_free(text, FALSE);
}
