#include "scheduler/control/inquiry_words.h"

#include "scheduler/plan/judging.h"
#include "templates/words.h"

#include <math.h>

enum { MOST_NAMES_IN_SUMMARY = 8 };

const char *judge_metric(const struct inquiry *inquiry, unsigned judge)
{
    return json_text_at(json_array_get(json_object_get(inquiry->judging, "judges"), judge),
                        "metric");
}

static void append_count(GString *text, const char *words, unsigned count)
{
    if (count && text->len)
        g_string_append_printf(text, ", %s %u", words, count);
    else if (count)
        g_string_append_printf(text, "%s %u batch%s", words, count, count == 1 ? "" : "es");
}

char *host_evidence(const struct inquiry *inquiry, unsigned host)
{
    const struct host_verdict *verdict = &inquiry->verdicts->hosts[host];
    const struct host_record *record = inquiry_host(inquiry, host);
    if (verdict->standing == STANDING_UNTESTED)
        return g_strdup(record->hindrance ? record->hindrance : "it was in no batch");
    GString *text = g_string_new(NULL);
    append_count(text, "passed", verdict->passed);
    append_count(text, "failed", verdict->failed);
    append_count(text, "slow in", verdict->slow);
    append_count(text, "not judged in", verdict->unmeasured);
    if (verdict->standing == STANDING_GOOD)
        return g_string_free(
            g_string_append(text, verdict->failed || verdict->slow ? " (not its fault)" : ""),
            FALSE);
    if (verdict->strikes)
        g_string_append_printf(text, "; the only suspect in %u", verdict->strikes);
    if (verdict->failed && record->failure)
        g_string_append_printf(text, "; run %s: %s", record->failed_run, record->failure);
    if (verdict->standing == STANDING_UNSURE && record->hindrance)
        g_string_append_printf(text, "; %s", record->hindrance);
    return g_string_free(text, FALSE);
}

char *link_evidence(const struct link_verdict *link)
{
    GString *text = g_string_new(NULL);
    append_count(text, "passed", link->passed);
    append_count(text, "slow in", link->slow);
    return g_string_free(g_string_append(text, "; both hosts are good"), FALSE);
}

static void G_GNUC_PRINTF(2, 3) add_caveat(GPtrArray *caveats, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(caveats, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void add_noise(GPtrArray *caveats, const struct inquiry *inquiry)
{
    for (unsigned i = 0; i < inquiry->trials->judges->len; i++) {
        const double needed = 100 * fabs(inquiry->verdicts->blaming[i]);
        if (needed >= 100 * judge_at(inquiry->trials, i)->tolerance + 1)
            add_caveat(
                caveats,
                "%s: %s scatters so much on good hosts that only a deviation past %.0f%% counts as a strike",
                inquiry->experiment, judge_metric(inquiry, i), needed);
    }
}

GPtrArray *inquiry_caveats(const struct inquiry *inquiry)
{
    GPtrArray *caveats = g_ptr_array_new_with_free_func(g_free);
    const struct verdicts *verdicts = inquiry->verdicts;
    const char *name = inquiry->experiment;
    const bool has_doubt =
        inquiry->counts[STANDING_UNSURE] || verdicts->links->len > inquiry->bad_links;
    bool has_unjudged = false;
    bool has_failures = false;
    for (unsigned i = 0; i < inquiry->hosts->len; i++) {
        has_unjudged |=
            verdicts->hosts[i].standing == STANDING_UNSURE && verdicts->hosts[i].unmeasured;
        has_failures |= verdicts->hosts[i].failed > 0;
    }
    add_noise(caveats, inquiry);
    if (verdicts->strikes_needed > STRIKES_TO_BLAME && has_doubt)
        add_caveat(caveats, "%s: good hosts fail so often that it takes %u strikes to blame one",
                   name, verdicts->strikes_needed);
    if (has_unjudged)
        add_caveat(
            caveats,
            "%s: a host is not judged if no row names it, or if no other batch has the size of its own",
            name);
    if (verdicts->unexplained)
        add_caveat(caveats,
                   "%s: no host accounts for %u failed batch%s; see 'campaign logs --failed'", name,
                   verdicts->unexplained, verdicts->unexplained == 1 ? "" : "es");
    if (inquiry->is_unfinished)
        add_caveat(caveats,
                   "%s: runs are not finished, so the verdicts may change; see 'campaign status'",
                   name);
    else if (inquiry->is_cancelled)
        add_caveat(caveats, "%s: runs were cancelled; 'campaign submit' takes them up again", name);
    else if (has_doubt && !judging_flag(inquiry->judging, "isolate"))
        add_caveat(
            caveats,
            "%s: to settle the doubts, set 'isolate: true' under 'hosts' in a spec, and submit it",
            name);
    else if (has_failures && (verdicts->has_only_failures || verdicts->has_broken_down))
        add_caveat(caveats, "%s: 'campaign logs --failed' shows why it fails", name);
    return caveats;
}

static void append_bad_names(const struct inquiry *inquiry, GString *text)
{
    for (unsigned i = 0, shown = 0; i < inquiry->hosts->len && shown <= MOST_NAMES_IN_SUMMARY;
         i++) {
        if (inquiry->verdicts->hosts[i].standing != STANDING_BAD)
            continue;
        g_string_append(text, shown ? ", " : " (");
        g_string_append(text,
                        shown++ < MOST_NAMES_IN_SUMMARY ? inquiry_host(inquiry, i)->name : "...");
    }
    g_string_append_c(text, ')');
}

char *inquiry_summary(const struct inquiry *inquiry)
{
    if (inquiry->flaw)
        return g_strdup(inquiry->flaw);
    if (!inquiry->hosts->len)
        return g_strdup("no host has been cleared for it");
    if (inquiry_blames_command(inquiry))
        return g_strdup(
            inquiry->trials->all->len > 1
                ? "every batch failed, so the command is at fault, and no host is blamed"
                : "the only batch failed, which may be the command's fault; no host is blamed");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u host%s", inquiry->hosts->len, plural(inquiry->hosts->len));
    for (enum standing standing = 0; standing < STANDINGS; standing++) {
        if (!inquiry->counts[standing])
            continue;
        g_string_append_printf(text, ", %u %s", inquiry->counts[standing],
                               standing_names[standing]);
        if (standing == STANDING_BAD)
            append_bad_names(inquiry, text);
    }
    const unsigned links[] = {[STANDING_BAD] = inquiry->bad_links,
                              [STANDING_UNSURE] =
                                  inquiry->verdicts->links->len - inquiry->bad_links};
    for (enum standing standing = STANDING_BAD; standing <= STANDING_UNSURE; standing++)
        if (links[standing])
            g_string_append_printf(text, "; %u %s link%s", links[standing],
                                   standing_names[standing], plural(links[standing]));
    if (inquiry->verdicts->has_broken_down)
        g_string_append(text,
                        "; retests stopped, as the command no longer passes even on good hosts");
    return g_string_free(text, FALSE);
}
