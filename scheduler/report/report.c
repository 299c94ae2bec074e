/* Has the chapters written, and puts them into the template. */
#include "scheduler/plan/spec.h"
#include "scheduler/report/draft.h"
#include "templates/builtin.h"
#include "templates/render.h"

enum { KB = 1000, GLANCE_ALLOWANCE = 60 * KB };

/*
 * In the order of their lines at the top; `place` is their order below. The allowances leave 400 kB
 * of the 5 MB for the template, and for headings and remarks on cuts, which are never left out.
 */
static const struct heading {
    const char *id, *title;
    bool (*write)(const struct draft *draft, struct chapter *chapter, GError **error);
    unsigned place;
    unsigned allowance;
} outline[] = {
    {"progress", "Progress", write_progress, 4, 50 * KB},
    {"comparison", "Comparison", write_changes, 0, 400 * KB},
    {"hosts", "Hosts", write_hosts, 1, 400 * KB},
    {"failures", "Failures", write_failures, 3, 150 * KB},
    {"results", "Results", write_results, 2, 3100 * KB},
    {"provenance", "Provenance", write_provenance, 5, 80 * KB},
    {"spec", "Spec", write_spec, 6, 300 * KB},
};
enum { CHAPTERS = G_N_ELEMENTS(outline) };

void draft_glance(const struct draft *draft, enum tone tone, const char *id, const char *topic,
                  const char *format, ...)
{
    static const char *const classes[] = {"plain", "good", "doubt", "bad"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct chapter *glance = draft->glance;
    const size_t start = glance->html->len;
    chapter_add(glance, "<li class=\"%s\"><a href=\"#%s\">%s</a> <span>%s</span></li>\n",
                classes[tone], id, chapter_brief(glance, topic), chapter_clip(glance, text, 500));
    chapter_keep(glance, start);
}

char *report_name(const struct campaign *campaign)
{
    char *name = g_filename_display_basename(campaign->folder);
    if (g_str_has_suffix(name, STATE_ENDING))
        *strrchr(name, '.') = '\0';
    return name;
}

static char *description_in(const json_t *snapshot)
{
    const char *path = json_text_at(snapshot, "spec");
    const char *text = path ? json_text_at(json_object_get(snapshot, "files"), path) : NULL;
    if (!text)
        return NULL;
    SCOPED(forest) forest = forest_new();
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    return g_strdup(node_text_at(forest_parse(forest, bytes, path, NULL), "description"));
}

static void fill_head(const struct draft *draft, struct holes *holes)
{
    const struct selector *selector = draft->request->selector;
    g_autofree char *name = report_name(draft->request->campaign);
    SCOPED(chapter) head = chapter_new(NULL, NULL, GLANCE_ALLOWANCE);
    const char *tag = chapter_brief(head, draft->selection->tag_name);
    g_autofree char *title = g_markup_printf_escaped("%s · %s", chapter_brief(head, name), tag);
    holes_add(holes, "title", title);
    chapter_add(head, "<h1>%s <span class=\"tag\">%s</span></h1>\n", chapter_brief(head, name),
                tag);
    chapter_prose(head, draft->description);
    g_autofree char *experiments =
        selector->experiments ? g_strjoinv(", ", selector->experiments) : NULL;
    if (experiments)
        chapter_note(head, "This page covers only: %s", experiments);
    if (selector->where)
        chapter_note(head, "Plots and statistics cover only the rows where %s", selector->where);
    holes_add(holes, "head", head->html->str);

    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *made = g_date_time_format(now, "%Y-%m-%d %H:%M UTC");
    holes_add(holes, "made", made);
    holes_add(holes, "version", CAMPAIGN_VERSION);
    holes_add(holes, "style", builtin_text("templates/report/style.css"));
    holes_add(holes, "glance", draft->glance->html->str);
}

static void fill_chapter(struct chapter *chapter, struct holes *holes)
{
    if (chapter->has_dropped)
        chapter_add(chapter, "<p class=\"cut\">Parts of this section were left out, to keep the "
                             "page under 5 MB.</p>\n");
    if (!chapter->html->len)
        return;
    g_autofree char *link = g_strdup_printf("<a href=\"#%s\">%s</a>", chapter->id, chapter->title);
    g_autofree char *whole = g_strdup_printf("<section id=\"%s\">\n<h2>%s</h2>\n%s</section>",
                                             chapter->id, chapter->title, chapter->html->str);
    holes_add(holes, "link", link);
    holes_add(holes, "section", whole);
}

static char *write_page(const struct draft *draft, GError **error)
{
    struct chapter *chapters[CHAPTERS];
    bool is_written = true;
    for (const struct heading *heading = outline; heading < outline + CHAPTERS; heading++) {
        chapters[heading->place] = chapter_new(heading->id, heading->title, heading->allowance);
        is_written = is_written && heading->write(draft, chapters[heading->place], error)
                     && store_ok(draft->store, error);
    }
    SCOPED(holes) holes = holes_new();
    fill_head(draft, holes);
    for (unsigned i = 0; i < CHAPTERS; i++) {
        fill_chapter(chapters[i], holes);
        chapter_free(chapters[i]);
    }
    const char *path = "templates/report/page.html";
    return is_written
               ? template_render(builtin_text(path), (struct place){path, 1, 1}, holes, error)
               : NULL;
}

char *report_page(const struct report_request *request, GError **error)
{
    struct store *store = request->campaign->store;
    const struct selection *selection = request->selection;
    SCOPED(progress_report) progress = progress_report_whole(store, selection, error);
    if (!progress)
        return NULL;
    g_autoptr(json_t) snapshot = SQL_JSON(
        store, "SELECT input FROM request WHERE tag = ? ORDER BY id DESC LIMIT 1", selection->tag);
    g_autofree char *description = description_in(snapshot);
    SCOPED(chapter) glance = chapter_new(NULL, NULL, GLANCE_ALLOWANCE);
    return write_page(
        &(struct draft){request, store, selection, progress, snapshot, description, glance}, error);
}
