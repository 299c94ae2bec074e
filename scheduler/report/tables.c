#include "scheduler/report/tables.h"

#include "db/plot/plot.h"

#include <math.h>

/* More would not fit across a printed page. */
enum { METRICS_SIDE_BY_SIDE = 4 };
/* In a shorter table, the eye finds the extremes. */
enum { LINES_WITHOUT_RANGES = 8 };

#define SOURCE "campaign summary"

static char *margin_text(double share)
{
    if (!isfinite(share))
        return g_strdup("");
    return g_strdup_printf(share == 0 || share >= 0.0995 ? "±%.0f%%"
                           : share >= 0.001              ? "±%.1f%%"
                                                         : "±%.1g%%",
                           100 * share);
}

static void add_margin(struct aligned *table, double share)
{
    g_autofree char *text = margin_text(share);
    aligned_figure(table, "%s", text);
}

static bool is_level(const struct metric_range *range)
{
    return range->lowest.statistics.mean == range->highest.statistics.mean;
}

/* One line alone can't show that a metric never changes. */
static bool is_constant(const struct digest *digest, const struct metric_range *range)
{
    return is_level(range) && !range->has_spread && range->rows == digest->line_count
           && range->rows > 1;
}

GPtrArray *ranges_by_interest(const struct digest *digest, const GPtrArray *plotted)
{
    enum { PLOTTED, DIRECTED, OTHER, CONSTANT };
    GPtrArray *ranges = g_ptr_array_new();
    for (int wanted = PLOTTED; wanted <= CONSTANT; wanted++) {
        for (unsigned i = 0; i < digest->summary->metric_count; i++) {
            struct metric_range *range = &digest->ranges[i];
            const int interest = is_constant(digest, range)                 ? CONSTANT
                                 : plot_lists(plotted, range->metric->name) ? PLOTTED
                                 : range->metric->better                    ? DIRECTED
                                                                            : OTHER;
            if (range->rows && interest == wanted)
                g_ptr_array_add(ranges, range);
        }
    }
    return ranges;
}

static char *place_text(const struct digest *digest, const struct extreme *extreme)
{
    return extreme->ties ? g_strdup_printf("%zu points", extreme->ties + 1)
                         : digest_labels_text(digest, extreme->labels, true);
}

static void add_ranges(struct chapter *chapter, const struct digest *digest,
                       const GPtrArray *ranges, unsigned count)
{
    static const char *const headings[] = {"metric",    "unit",   "lowest",    "highest",
                                           "typically", "better", "lowest at", "highest at"};
    SCOPED(aligned) table = aligned_new();
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        aligned_column(table, headings[i]);
    for (unsigned i = 0; i < count; i++) {
        const struct metric_range *range = ranges->pdata[i];
        aligned_text(table, range->metric->name);
        aligned_text(table, range->metric->unit);
        aligned_number(table, range->lowest.statistics.mean);
        aligned_number(table, range->highest.statistics.mean);
        add_margin(table, range_typical_margin(range));
        aligned_text(table, better_names[range->metric->better]);
        g_autofree char *low_place = place_text(digest, &range->lowest);
        g_autofree char *high_place = place_text(digest, &range->highest);
        aligned_text(table, low_place);
        aligned_text(table, high_place);
    }
    chapter_table(chapter, table,
                  (struct table_view){.caption = "Lowest and highest means", .source = SOURCE});
}

/* Some neighbours among the ranges, whose metrics share a table. */
struct group {
    const GPtrArray *ranges;
    unsigned from, to;
};

static const struct metric *metric_at(const GPtrArray *ranges, unsigned index)
{
    return ((const struct metric_range *)ranges->pdata[index])->metric;
}

static void add_line(struct aligned *table, const struct digest *digest,
                     const struct digest_line *line, struct group group)
{
    for (unsigned i = 0; i < digest->summary->label_count; i++)
        aligned_text(table, digest->varies[i] ? line->labels[i].text : NULL);
    size_t fewest = SIZE_MAX;
    size_t most = 0;
    for (unsigned i = group.from; i < group.to; i++) {
        const struct statistics *of =
            &line->statistics[metric_at(group.ranges, i) - digest->summary->metrics];
        aligned_number(table, of->n ? of->mean : NAN);
        add_margin(table, relative_margin(of));
        fewest = of->n ? MIN(fewest, of->n) : fewest;
        most = MAX(most, of->n);
    }
    if (fewest < most)
        aligned_figure(table, "%zu–%zu", fewest, most);
    else
        aligned_figure(table, "%zu", most);
}

static void add_means(struct chapter *chapter, const struct digest *digest, struct group group,
                      const char *caption)
{
    const struct summary *summary = digest->summary;
    SCOPED(aligned) table = table_of_labels(summary->labels, summary->label_count);
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = group.from; i < group.to; i++) {
        const struct metric *metric = metric_at(group.ranges, i);
        table_add_heading(table, metric->name, metric->unit);
        aligned_column(table, "±");
        g_string_append_printf(names, "%s%s", names->len ? ", " : "Means of ", metric->name);
    }
    aligned_column(table, "runs");
    for (unsigned i = 0; i < digest->lines->len; i++)
        add_line(table, digest, digest->lines->pdata[i], group);
    chapter_table(chapter, table,
                  (struct table_view){.caption = group.from ? names->str : caption,
                                      .folding = group.from ? FOLDED_ON_SCREEN : UNFOLDED,
                                      .rows_in_all = digest->line_count,
                                      .source = SOURCE});
}

/* Those of the ranges from `first` on, and the labels that don't vary. */
static void add_constants(struct chapter *chapter, const struct digest *digest,
                          const GPtrArray *ranges, unsigned first)
{
    g_autofree char *labels = digest_labels_text(digest, digest->latest, false);
    g_autoptr(GString) text = g_string_new(labels);
    for (unsigned i = first; i < ranges->len; i++) {
        const struct metric_range *range = ranges->pdata[i];
        g_autofree char *value = value_from_double(range->lowest.statistics.min);
        label_append(
            text, &(struct label){.name = range->metric->name, .unit = range->metric->unit}, value);
    }
    if (text->len)
        chapter_note(chapter, "Throughout: %s", text->str);
}

void tables_add(struct chapter *chapter, const struct digest *digest, const GPtrArray *ranges)
{
    unsigned count = ranges->len;
    while (count > 1 && is_constant(digest, ranges->pdata[count - 1]))
        count--;
    add_constants(chapter, digest, ranges, count);
    const size_t limit = chapter->limit;
    const unsigned groups = (count - 1) / METRICS_SIDE_BY_SIDE + 1;
    chapter->limit -= chapter_room(chapter) / 2;
    if (digest->line_count > LINES_WITHOUT_RANGES)
        add_ranges(chapter, digest, ranges, count);
    for (unsigned i = 0; i < groups; i++) {
        const unsigned from = i * METRICS_SIDE_BY_SIDE;
        chapter_share_up_to(chapter, limit, groups - i + 1);
        add_means(
            chapter, digest, (struct group){ranges, from, MIN(count, from + METRICS_SIDE_BY_SIDE)},
            digest->has_repeats ? "Means, with their 95% intervals" : "Results of single runs");
    }
    chapter->limit = limit;
    if (digest->has_repeats)
        chapter_table(chapter, digest->table,
                      (struct table_view){.caption = "Medians, spreads and extremes",
                                          .folding = FOLDED,
                                          .rows_in_all = digest->row_count,
                                          .source = SOURCE});
}

char *tables_headline(const struct digest *digest, const GPtrArray *ranges)
{
    const struct metric_range *range = ranges->pdata[0];
    const struct metric *metric = range->metric;
    const bool wants_lowest = metric->better == BETTER_LOWER;
    g_autofree char *lowest = rounded_text(range->lowest.statistics.mean);
    g_autofree char *highest = rounded_text(range->highest.statistics.mean);
    g_autofree char *margin = margin_text(range_typical_margin(range));
    g_autofree char *place = place_text(digest, wants_lowest ? &range->lowest : &range->highest);
    GString *text = g_string_new(metric->name);
    if (is_level(range))
        g_string_append_printf(text, " is %s", lowest);
    else
        g_string_append_printf(text, " goes from %s to %s", lowest, highest);
    if (metric->unit)
        g_string_append_printf(text, " %s", metric->unit);
    if (*margin)
        g_string_append_printf(text, " (%s%s)", range->rows > 1 ? "typically " : "", margin);
    if (!is_level(range))
        g_string_append_printf(text, ", and is %s at %s", wants_lowest ? "lowest" : "highest",
                               place);
    return g_string_free(text, FALSE);
}
