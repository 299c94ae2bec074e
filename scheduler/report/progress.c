/* The chapter on progress. */
#include "scheduler/plan/duration.h"
#include "scheduler/report/draft.h"

#include <inttypes.h>

static void glance_at_runs(const struct draft *draft, struct chapter *chapter)
{
    const struct tally *all = &draft->progress->all;
    g_autofree char *stages = tally_text(all);
    const char *runs = chapter_counted(chapter, (size_t)all->total, "run");
    const double seconds = progress_seconds_left(draft->store, draft->selection->tag);
    g_autofree char *time = duration_text((int64_t)seconds + 1);
    g_autofree char *left = g_strdup_printf(" About %s left, at the present pace.", time);
    if (!tally_is_over(all))
        draft_glance(draft, TONE_DOUBT, chapter->id, "Runs",
                     "Not finished, so the results may change. Of %s: %s.%s", runs, stages,
                     seconds >= 0 ? left : "");
    else if (all->at[STAGE_DONE] < all->total)
        draft_glance(draft, TONE_DOUBT, chapter->id, "Runs", "Ended incomplete. Of %s: %s.", runs,
                     stages);
    else
        draft_glance(draft, all->total ? TONE_GOOD : TONE_DOUBT, chapter->id, "Runs",
                     "Finished, with %s done.", runs);
}

static void glance_at_caveats(const struct draft *draft, const struct chapter *chapter)
{
    const GPtrArray *caveats = draft->progress->caveats;
    for (unsigned i = 0, told = 0; i < caveats->len && told < MOST_AT_A_GLANCE; i++) {
        /* Indented lines give details of the one before. */
        if (*(const char *)caveats->pdata[i] == ' ')
            continue;
        draft_glance(draft, TONE_DOUBT, chapter->id, "Caution", "%s",
                     (const char *)caveats->pdata[i]);
        told++;
    }
}

static void add_bar(struct chapter *chapter, const struct tally *tally)
{
    g_autofree char *stages = tally_text(tally);
    chapter_add(chapter, "<div class=\"bar\" aria-hidden=\"true\">");
    for (unsigned i = 0; i < STAGES; i++) {
        const enum stage stage = stages_in_telling_order[i];
        if (tally->at[stage])
            chapter_add(chapter, "<span class=\"%s\" style=\"flex:%" PRId64 "\"></span>",
                        stage_names[stage], tally->at[stage]);
    }
    chapter_add(chapter, "</div>\n<p>%s</p>\n", stages);
}

static void add_tallies(struct chapter *chapter, const struct progress_report *progress)
{
    SCOPED(aligned) table = aligned_new();
    aligned_column(table, "experiment");
    aligned_column(table, "runs");
    for (unsigned i = 0; i < STAGES; i++)
        aligned_column(table, stage_names[stages_in_telling_order[i]]);
    for (unsigned k = 0; k < progress->experiments->len; k++) {
        const struct tally *tally = &g_array_index(progress->experiments, struct tally, k);
        aligned_text(table, tally->experiment);
        aligned_figure(table, "%" PRId64, tally->total);
        for (unsigned i = 0; i < STAGES; i++)
            if (progress->all.at[stages_in_telling_order[i]])
                aligned_figure(table, "%" PRId64, tally->at[stages_in_telling_order[i]]);
            else
                aligned_text(table, NULL);
    }
    chapter_table(chapter, table, (struct table_view){.source = "campaign status"});
}

bool write_progress(const struct draft *draft, struct chapter *chapter, GError **error)
{
    g_auto(GStrv) delays = progress_delays(draft->store, draft->selection->tag);
    g_auto(GStrv) notes = progress_notes(draft->store, draft->selection->tag);
    glance_at_runs(draft, chapter);
    glance_at_caveats(draft, chapter);
    add_bar(chapter, &draft->progress->all);
    add_tallies(chapter, draft->progress);
    chapter_notes(chapter, draft->progress->caveats);
    for (char **delay = delays; *delay; delay++)
        chapter_note(chapter, "%s", *delay);
    for (char **note = notes; *note; note++)
        chapter_note(chapter, "%s", *note);
    return store_ok(draft->store, error);
}
