/* The chapter on failures: each cause, with an example. */
#include "scheduler/control/output.h"
#include "scheduler/report/draft.h"
#include "templates/words.h"

enum { MOST_CAUSES = 20, MOST_EXAMPLE_CHARACTERS = 4000 };

static int by_weight(const void *a, const void *b)
{
    const struct setback *first = *(const struct setback *const *)a;
    const struct setback *second = *(const struct setback *const *)b;
    if (first->stage != second->stage)
        return first->stage < second->stage ? -1 : 1;
    return (first->runs < second->runs) - (first->runs > second->runs);
}

static char *example_place(struct store *store, const struct setback *setback)
{
    g_autoptr(GString) text = g_string_new(NULL);
    SQL_EACH (
        run, store,
        "SELECT experiment, parameters, coalesce(' from ' || file, ' on ' || hosts, '') FROM runs"
        " LEFT JOIN attempts ON attempts.run_id = runs.run_id AND attempt = runs.attempts"
        " WHERE runs.run_id = ?",
        setback->example) {
        g_autoptr(json_t) parameters = cursor_json(&run, 1);
        const char *name;
        json_t *value;
        g_string_append(text, cursor_text(&run, 0));
        json_object_foreach (parameters, name, value)
            g_string_append_printf(text, ", %s = %s", name, json_string_value(value));
        g_string_append(text, cursor_text(&run, 2));
    }
    return g_strdup(text->str);
}

static void add_setback(const struct draft *draft, struct chapter *chapter,
                        const struct setback *setback)
{
    g_autofree char *cause = first_line(setback->cause);
    const char *more_lines = setback->cause + strlen(cause);
    g_autofree char *place = example_place(draft->store, setback);
    g_autofree char *example = setback_example(draft->request->campaign, setback);
    const size_t start = chapter->html->len;
    chapter_add(chapter, "<h3><span class=\"verdict %s\">%s %s</span> %s</h3>\n",
                stage_names[setback->stage], chapter_count(chapter, (size_t)setback->runs),
                stage_names[setback->stage], chapter_brief(chapter, cause));
    if (*more_lines)
        chapter_code(chapter, chapter_clip(chapter, more_lines + 1, MOST_EXAMPLE_CHARACTERS));
    chapter_add(chapter, "<p>%s%s</p>\n", setback->runs > 1 ? "The first: " : "",
                chapter_brief(chapter, place));
    if (*example)
        chapter_code(chapter, chapter_clip(chapter, g_strchomp(example), MOST_EXAMPLE_CHARACTERS));
    chapter_keep(chapter, start);
}

static void glance_at_setback(const struct draft *draft, struct chapter *chapter,
                              const struct setback *setback, unsigned others)
{
    g_autofree char *cause = first_line(setback->cause);
    g_autoptr(GString) text = g_string_new(chapter_brief(chapter, cause));
    SCOPED(span)
    span = setback->stage == STAGE_FAILED && setback->attempt
               ? span_of_attempt(draft->request->campaign, setback->attempt, true)
               : NULL;
    g_autofree char *lines = span ? span_last_lines(span) : NULL;
    if (lines && *lines)
        g_string_append_printf(
            text, ", after “%s”",
            chapter_brief(chapter, strrchr(lines, '\n') ? strrchr(lines, '\n') + 1 : lines));
    if (others)
        g_string_append_printf(text, "; and %s", chapter_counted(chapter, others, "other cause"));
    draft_glance(draft, setback->stage == STAGE_FAILED ? TONE_BAD : TONE_DOUBT, chapter->id,
                 "Failures", "%s %s: %s", chapter_counted(chapter, (size_t)setback->runs, "run"),
                 stage_names[setback->stage], text->str);
}

bool write_failures(const struct draft *draft, struct chapter *chapter, GError **error)
{
    const GArray *all = draft->progress->setbacks;
    g_autoptr(GPtrArray) setbacks = g_ptr_array_new();
    for (unsigned i = 0; i < all->len; i++)
        g_ptr_array_add(setbacks, &g_array_index(all, struct setback, i));
    g_ptr_array_sort(setbacks, by_weight);
    for (unsigned i = 0; i < MIN(all->len, MOST_CAUSES); i++)
        add_setback(draft, chapter, setbacks->pdata[i]);
    if (all->len > MOST_CAUSES)
        chapter_add(chapter,
                    "<p class=\"cut\">Only %d of %s are shown; <code>campaign status --json</code> "
                    "gives all.</p>\n",
                    MOST_CAUSES, chapter_counted(chapter, all->len, "cause"));
    if (all->len)
        glance_at_setback(draft, chapter, setbacks->pdata[0], all->len - 1);
    return store_ok(draft->store, error);
}
