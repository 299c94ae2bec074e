/* The chapter that sets two tags, or two values of a parameter, against each other. */
#include "db/export/readable.h"
#include "scheduler/report/draft.h"

#include <math.h>

/* Past so many rows, those that are the same are folded away. */
enum { MOST_UNFOLDED = 12 };

static const unsigned urgency[RULINGS] = {
    [RULING_WORSE] = 0,   [RULING_MISSING] = 1, [RULING_BETTER] = 2,
    [RULING_CHANGED] = 3, [RULING_UNSURE] = 4,  [RULING_SAME] = 5};

/* A change from 0 counts as the largest. */
static double size_of(const struct change *change)
{
    if (change->verdict == RULING_SAME || change->verdict == RULING_MISSING)
        return 0;
    return isnan(change->share.middle) ? INFINITY : fabs(change->share.middle);
}

static int order_of(const struct change *first, const struct change *second)
{
    if (first->verdict != second->verdict)
        return urgency[first->verdict] < urgency[second->verdict] ? -1 : 1;
    return (size_of(first) < size_of(second)) - (size_of(first) > size_of(second));
}

static int by_urgency(const void *a, const void *b)
{
    return order_of(&(*(const struct comparison_row *const *)a)->change,
                    &(*(const struct comparison_row *const *)b)->change);
}

static void add_rows(struct chapter *chapter, const struct comparison_table *table,
                     const char *const *sides, const GPtrArray *rows, unsigned from, unsigned to,
                     bool is_folded)
{
    const unsigned labels = table->labels->len;
    g_autofree char *same =
        g_strconcat(chapter_counted(chapter, to - from, "row"), " the same", NULL);
    SCOPED(aligned) aligned = table_of_comparison(table, sides);
    for (unsigned i = from; i < MIN(to, from + MOST_TABLE_ROWS); i++)
        table_add_comparison_row(aligned, table, rows->pdata[i]);
    chapter_table(
        chapter, aligned,
        (struct table_view){.caption = is_folded ? same : NULL,
                            .folding = is_folded ? FOLDED : UNFOLDED,
                            .rows_in_all = to - from,
                            .source = "campaign compare",
                            .has_verdicts = true,
                            .leading = {labels + VERDICT_AFTER_LABELS, labels + CHANGE_AFTER_LABELS,
                                        labels + METRIC_AFTER_LABELS},
                            .leading_count = 3});
}

static void add_disparities(struct chapter *chapter, const struct comparison_table *table,
                            const char *const *sides)
{
    SCOPED(aligned) aligned = aligned_new();
    aligned_column(aligned, "what");
    aligned_column(aligned, sides[0]);
    aligned_column(aligned, sides[1]);
    for (unsigned i = 0; i < table->disparities->len; i++) {
        const struct disparity *disparity = &g_array_index(table->disparities, struct disparity, i);
        aligned_text(aligned, disparity->aspect);
        aligned_text(aligned, disparity->a);
        aligned_text(aligned, disparity->b);
    }
    chapter_table(
        chapter, aligned,
        (struct table_view){.caption = "What else differs", .source = "campaign compare"});
}

static void add_table(struct chapter *chapter, const struct comparison_table *table,
                      const char *const *sides, unsigned sharers)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    unsigned unfolded = 0;
    for (unsigned i = 0; i < table->rows->len; i++) {
        g_ptr_array_add(rows, comparison_row_at(table, i));
        unfolded += table->rows->len <= MOST_UNFOLDED
                    || comparison_row_at(table, i)->change.verdict != RULING_SAME;
    }
    g_ptr_array_sort(rows, by_urgency);
    chapter_add(chapter, "<h3>%s</h3>\n", chapter_brief(chapter, table->experiment));
    chapter_share(chapter, 2 * sharers);
    add_rows(chapter, table, sides, rows, 0, unfolded, false);
    chapter_share(chapter, 2 * sharers);
    add_rows(chapter, table, sides, rows, unfolded, rows->len, true);
    chapter_share(chapter, sharers);
    add_disparities(chapter, table, sides);
}

static void glance_at_largest(const struct draft *draft, const struct chapter *chapter,
                              enum ruling ruling, const char *topic, enum tone tone)
{
    const struct comparison *comparison = draft->request->comparison;
    const struct comparison_table *home = NULL;
    const struct comparison_row *largest = NULL;
    for (unsigned i = 0; i < comparison->tables->len; i++) {
        const struct comparison_table *table = comparison->tables->pdata[i];
        for (unsigned k = 0; k < table->rows->len; k++) {
            const struct comparison_row *row = comparison_row_at(table, k);
            if (row->change.verdict == ruling
                && (!largest || order_of(&row->change, &largest->change) < 0)) {
                largest = row;
                home = table;
            }
        }
    }
    if (!largest)
        return;
    g_autoptr(GString) place = g_string_new(home->experiment);
    for (unsigned i = 0; i < home->labels->len; i++)
        label_append(place, &g_array_index(home->labels, struct label, i), largest->labels[i].text);
    const struct change *change = &largest->change;
    const char *unit = largest->metric.unit;
    g_autofree char *amount = change_text(change->share.middle, change->difference.middle);
    g_autofree char *a = rounded_text(change->a);
    g_autofree char *b = rounded_text(change->b);
    draft_glance(draft, tone, chapter->id, topic, "%s %s, from %s to %s%s%s (%s)",
                 largest->metric.name, amount, a, b, unit ? " " : "", unit ? unit : "", place->str);
}

static void glance_at_changes(const struct draft *draft, struct chapter *chapter)
{
    const struct report_request *request = draft->request;
    const size_t *counts = request->comparison->counts;
    const bool has_doubt = counts[RULING_UNSURE] || counts[RULING_MISSING] || counts[RULING_CHANGED]
                           || !request->comparison->matched;
    g_autofree char *outcome = comparison_outcome(request->comparison);
    draft_glance(draft,
                 counts[RULING_WORSE] ? TONE_BAD
                 : has_doubt          ? TONE_DOUBT
                                      : TONE_GOOD,
                 chapter->id, "Comparison", "From %s%s%s to %s: %s", request->by ? request->by : "",
                 request->by ? " = " : "", chapter_brief(chapter, request->sides[0]),
                 chapter_brief(chapter, request->sides[1]), outcome);
    glance_at_largest(draft, chapter, RULING_WORSE, "Worst change", TONE_BAD);
    glance_at_largest(draft, chapter, RULING_BETTER, "Best change", TONE_GOOD);
}

/* The rest of the page is about B, so nothing else would tell. */
static bool note_if_partial(const struct draft *draft, struct chapter *chapter, GError **error)
{
    const struct selection *baseline = draft->request->comparison->selections[0];
    SCOPED(progress_report) progress = progress_report_whole(draft->store, baseline, error);
    if (progress && progress->all.at[STAGE_DONE] < progress->all.total) {
        g_autofree char *stages = tally_text(&progress->all);
        draft_glance(draft, TONE_DOUBT, chapter->id, "Baseline", "Not every run of %s is done: %s.",
                     chapter_brief(chapter, baseline->tag_name), stages);
    }
    return progress != NULL;
}

bool write_changes(const struct draft *draft, struct chapter *chapter, GError **error)
{
    const struct report_request *request = draft->request;
    const struct comparison *comparison = request->comparison;
    if (!comparison)
        return true;
    glance_at_changes(draft, chapter);
    chapter_note(chapter,
                 "The change from %s to %s, with the worst first. The intervals and verdicts allow "
                 "for the number of comparisons.%s%s%s",
                 request->sides[0], request->sides[1],
                 request->by ? "" : " The rest of this page is about ",
                 request->by ? "" : request->sides[1], request->by ? "" : ".");
    const unsigned shown = MIN(comparison->tables->len, MOST_EXPERIMENTS);
    chapter->has_dropped |= shown < comparison->tables->len;
    for (unsigned i = 0; i < shown; i++)
        add_table(chapter, comparison->tables->pdata[i], request->sides, shown - i);
    chapter_notes(chapter, comparison->notes);
    return request->by || note_if_partial(draft, chapter, error);
}
