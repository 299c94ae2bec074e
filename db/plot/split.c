#include "db/plot/split.h"

#include "db/plot/lettering.h"
#include "db/plot/strata.h"
#include "templates/diagnostic.h"

/* What is added unasked stays easy to read; the user may ask for more. */
enum { UNASKED_SERIES = 8, UNASKED_PANELS = 18, MOST_SERIES = 24, MOST_PANELS = 48 };

void split_free(struct split *split)
{
    g_ptr_array_unref(split->series);
    g_ptr_array_unref(split->facets);
    g_free(split);
}

static GPtrArray *factors_called(const struct frame *frame, const GPtrArray *names)
{
    GPtrArray *factors = g_ptr_array_new();
    for (unsigned i = 0; i < names->len; i++)
        g_ptr_array_add(factors, frame_factor(frame, names->pdata[i]));
    return factors;
}

/* `added` may be NULL. */
static unsigned count_groups(const struct frame *frame, const GPtrArray *factors,
                             const struct factor *added)
{
    SCOPED(strata) strata = strata_new(frame, factors);
    if (added)
        strata_split(strata, added);
    return strata->count;
}

static struct strata *traces_of(const struct frame *frame, const struct split *split)
{
    struct strata *strata = strata_new(frame, split->facets);
    for (unsigned i = 0; i < split->series->len; i++)
        strata_split(strata, split->series->pdata[i]);
    return strata;
}

/* The rows that the plot may put together. */
static struct strata *marks_of(const struct frame *frame, const struct plot *plot,
                               const struct split *split, enum plot_kind kind)
{
    struct strata *strata = traces_of(frame, split);
    /* A measured x would tell nearly all rows apart, and so hide every parameter. */
    if (kind != KIND_SCATTER || split->x->variable->is_parameter
        || (split->x->variable->is_key && split->x->levels->len <= frame->runs->len / 2))
        strata_split(strata, split->x);
    if (split->rows)
        strata_split(strata, split->rows);
    for (unsigned i = 0; i < plot->over->len; i++)
        strata_split(strata, frame_factor(frame, plot->over->pdata[i]));
    return strata;
}

static void keep_first_value(struct frame *frame, const struct factor *factor, struct chart *chart)
{
    g_autofree char *value = lettering_shorten(factor_level(factor, 0)->text, 40);
    chart_note(chart, "Shows only %s = %s, of %u values: 'where' picks another, 'over' pools them.",
               factor->variable->name, value, factor->levels->len);
    g_autofree bool *keeps = g_new(bool, frame->runs->len);
    for (unsigned row = 0; row < frame->runs->len; row++)
        keeps[row] = factor_code(factor, row) == 0;
    frame_narrow(frame, keeps);
}

static void make_room(struct frame *frame, struct split *split, struct factor *factor,
                      struct chart *chart)
{
    const bool fits_series =
        !split->rows && count_groups(frame, split->series, factor) <= UNASKED_SERIES;
    const bool fits_panels =
        count_groups(frame, split->facets, factor) * frame->measures->len <= UNASKED_PANELS;
    if (fits_series && (!split->series->len || !fits_panels))
        g_ptr_array_add(split->series, factor);
    else if (fits_panels)
        g_ptr_array_add(split->facets, factor);
    else
        keep_first_value(frame, factor, chart);
}

static void place_unnamed(struct frame *frame, const struct plot *plot, struct split *split,
                          struct chart *chart)
{
    SCOPED(strata) marks = marks_of(frame, plot, split, chart->kind);
    for (unsigned i = 0; i < frame->factors->len; i++) {
        struct factor *factor = frame->factors->pdata[i];
        if (factor == split->x || !variable_is_dimension(factor->variable)
            || strata_decide(marks, factor))
            continue;
        make_room(frame, split, factor, chart);
        strata_free(marks);
        marks = marks_of(frame, plot, split, chart->kind);
    }
}

/* They are not mixed, but a line would seem to hold them still. */
static void note_companions(const struct frame *frame, const struct plot *plot,
                            const struct split *split, struct chart *chart)
{
    SCOPED(strata) traces = traces_of(frame, split);
    for (unsigned i = 0; i < plot->over->len; i++)
        strata_split(traces, frame_factor(frame, plot->over->pdata[i]));
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < frame->factors->len; i++) {
        const struct factor *factor = frame->factors->pdata[i];
        if (factor->variable->is_parameter && factor != split->x && factor != split->rows
            && !strata_decide(traces, factor))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", factor->variable->name);
    }
    if (names->len)
        chart_note(chart, "Also varying from point to point: %s.", names->str);
}

static bool check_counts(const struct frame *frame, const struct split *split, GError **error)
{
    const unsigned series = count_groups(frame, split->series, NULL);
    const unsigned panels = count_groups(frame, split->facets, NULL) * frame->measures->len;
    if (series > MOST_SERIES)
        return input_exceeds(error,
                             "'by' gives %u series, more than the limit of %d; narrow them with "
                             "'where', or take the kind heatmap",
                             series, MOST_SERIES);
    return panels <= MOST_PANELS
           || input_exceeds(error,
                            "'facet' gives %u panels, more than the limit of %d; narrow them with "
                            "'where'",
                            panels, MOST_PANELS);
}

struct split *split_new(struct frame *frame, const struct plot *plot, struct chart *chart,
                        GError **error)
{
    SCOPED(split) split = g_new(struct split, 1);
    *split = (struct split){frame_factor(frame, plot->x), NULL, factors_called(frame, plot->by),
                            factors_called(frame, plot->facet)};
    if (chart->kind == KIND_HEATMAP)
        split->rows = g_ptr_array_remove_index(split->series, 0);
    if (!check_counts(frame, split, error))
        return NULL;
    place_unnamed(frame, plot, split, chart);
    note_companions(frame, plot, split, chart);
    if (split->rows && plot->is_symmetric)
        frame_pair_up(split->x, split->rows);
    return g_steal_pointer(&split);
}
