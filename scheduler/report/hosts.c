/* The chapter on the verdicts of host batches. */
#include "scheduler/control/inquiry_listing.h"
#include "scheduler/control/inquiry_words.h"
#include "scheduler/report/draft.h"
#include "scheduler/report/matrix.h"

enum { HOST_VERDICT_COLUMN = 1, LINK_VERDICT_COLUMN = 2 };

static const enum standing worst_first[] = {STANDING_BAD, STANDING_UNSURE, STANDING_UNTESTED};

static void add_hosts(struct chapter *chapter, const struct inquiry *inquiry, bool are_good)
{
    SCOPED(listing) listing = listing_new(false);
    for (size_t k = 0; k < (are_good ? 1 : G_N_ELEMENTS(worst_first)); k++)
        for (unsigned i = 0; i < inquiry->hosts->len; i++)
            if (inquiry->verdicts->hosts[i].standing == (are_good ? STANDING_GOOD : worst_first[k]))
                listing_add_host(listing, inquiry, i);
    SCOPED(aligned) table = listing_for_people(listing);
    chapter_table(chapter, table,
                  (struct table_view){.caption = are_good ? chapter_counted(
                                                     chapter, aligned_rows(table), "good host")
                                                          : "Hosts that are not cleared",
                                      .folding = are_good ? FOLDED : UNFOLDED,
                                      .source = "campaign hosts",
                                      .has_verdicts = true,
                                      .leading = {HOST_VERDICT_COLUMN},
                                      .leading_count = 1});
}

static void add_links(struct chapter *chapter, const struct inquiry *inquiry)
{
    const GArray *links = inquiry->verdicts->links;
    SCOPED(listing) listing = listing_new(true);
    for (size_t k = 0; k < G_N_ELEMENTS(worst_first); k++)
        for (unsigned i = 0; i < links->len; i++)
            if (g_array_index(links, struct link_verdict, i).standing == worst_first[k])
                listing_add_link(listing, inquiry, &g_array_index(links, struct link_verdict, i));
    SCOPED(aligned) table = listing_for_people(listing);
    chapter_table(chapter, table,
                  (struct table_view){.caption = "Slow links between good hosts",
                                      .source = "campaign hosts --links",
                                      .has_verdicts = true,
                                      .leading = {LINK_VERDICT_COLUMN},
                                      .leading_count = 1});
}

static void add_inquiry(struct chapter *chapter, const struct inquiry *inquiry, unsigned sharers)
{
    enum { PARTS = 4 };
    g_autoptr(GPtrArray) caveats = inquiry_caveats(inquiry);
    chapter_notes(chapter, caveats);
    chapter_share(chapter, sharers * PARTS);
    add_hosts(chapter, inquiry, false);
    chapter_share(chapter, sharers * PARTS - 1);
    add_links(chapter, inquiry);
    chapter_share(chapter, sharers * PARTS - 2);
    matrices_add(chapter, inquiry);
    chapter_share(chapter, sharers * PARTS - 3);
    add_hosts(chapter, inquiry, true);
}

static enum tone tone_of(const struct inquiry *inquiry)
{
    if (inquiry_is_alarming(inquiry))
        return TONE_BAD;
    return inquiry->hosts->len && inquiry->counts[STANDING_GOOD] == inquiry->hosts->len
                   && !inquiry->verdicts->links->len
               ? TONE_GOOD
               : TONE_DOUBT;
}

bool write_hosts(const struct draft *draft, struct chapter *chapter, GError **error)
{
    g_autoptr(GArray) sweeps = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (unsigned i = 0; i < draft->selection->sweeps->len; i++) {
        const int64_t sweep = id_at(draft->selection->sweeps, i);
        if (SQL_NUMBER(draft->store, "SELECT 1 FROM inquiry WHERE sweep = ?", sweep))
            g_array_append_val(sweeps, sweep);
    }
    const unsigned shown = MIN(sweeps->len, MOST_EXPERIMENTS);
    chapter->has_dropped = shown < sweeps->len;
    for (unsigned i = 0; i < shown; i++) {
        SCOPED(inquiry) inquiry = inquiry_load(draft->store, id_at(sweeps, i));
        if (!inquiry)
            break;
        g_autofree char *summary = inquiry_summary(inquiry);
        if (i < MOST_AT_A_GLANCE || tone_of(inquiry) == TONE_BAD)
            draft_glance(draft, tone_of(inquiry), chapter->id, "Hosts", "%s%s%s",
                         shown > 1 ? inquiry->experiment : "", shown > 1 ? ": " : "", summary);
        chapter_share(chapter, shown - i);
        chapter_add(chapter, "<h3>%s</h3>\n", chapter_brief(chapter, inquiry->experiment));
        chapter_prose(chapter, summary);
        if (!inquiry->flaw)
            add_inquiry(chapter, inquiry, shown - i);
    }
    return store_ok(draft->store, error);
}
