/* The chapter on when, where and with what the runs were made. */
#include "db/analysis/provenance.h"
#include "scheduler/control/import.h"
#include "scheduler/plan/duration.h"
#include "scheduler/plan/inputs.h"
#include "scheduler/report/draft.h"
#include "templates/words.h"

#include <math.h>

enum { MOST_VALUES = 100, MOST_REQUESTS = 10 };

/* Variables and scripts are left to the spec: their values may come from the environment. */
static const struct {
    const char *aspect, *label;
} shown_aspects[] = {
    {"scheduler", "scheduler"}, {"scheduler_version", "scheduler's version"},
    {"partition", "partition"}, {"constraint", "constraint"},
    {"hosts", "hosts"},         {"cpu", "CPU"},
    {"kernel", "kernel"},       {"mpi", "MPI"},
    {"modules", "modules"},
};

static void add_values(struct chapter *chapter, const char *label, json_t *values, const char *gap)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    json_list_keys(values, all);
    g_ptr_array_sort(all, texts_by_bytes);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(all->len, MOST_VALUES); i++) {
        g_autofree char *value = g_strdelimit(g_strdup(all->pdata[i]), "\n", ' ');
        g_string_append_printf(text, "%s%s", i ? gap : "", value);
    }
    if (all->len > MOST_VALUES)
        g_string_append_printf(text, "%sand %s more", gap,
                               chapter_count(chapter, all->len - MOST_VALUES));
    chapter_fact(chapter, label, text->str);
}

static void add_aspects(struct chapter *chapter, json_t *aspects)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shown_aspects); i++)
        add_values(chapter, shown_aspects[i].label,
                   json_object_get(aspects, shown_aspects[i].aspect),
                   g_str_equal(shown_aspects[i].aspect, "hosts") ? ", " : "\n");
    const char *aspect;
    json_t *digests;
    json_object_foreach (aspects, aspect, digests) {
        if (!g_str_has_prefix(aspect, INPUT_KEY_PREFIX))
            continue;
        g_autofree char *label =
            g_strconcat("SHA-256 of ", aspect + strlen(INPUT_KEY_PREFIX), NULL);
        add_values(chapter, label, digests, "… ");
    }
}

static void add_assignments(GString *text, json_t *values)
{
    const char *name;
    json_t *value;
    json_object_foreach (values, name, value) {
        g_autofree char *shown = json_plain_text(value);
        g_string_append_printf(text, "%s%s = %s", text->len ? ", " : "", name, shown);
    }
}

static void add_requests(const struct draft *draft, struct chapter *chapter)
{
    static const char *const members[] = {"import",  "match",     "spec",
                                          "profile", "scheduler", "max_jobs"};
    SCOPED(aligned) table = aligned_new();
    aligned_column(table, "time (UTC)");
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        aligned_column(table, members[i]);
    aligned_column(table, "set");
    aligned_column(table, "where");
    SQL_EACH (request, draft->store,
              "SELECT strftime('%Y-%m-%d %H:%M', made, 'unixepoch'), input, condition FROM request"
              " WHERE tag = ? ORDER BY id DESC LIMIT ?",
              draft->selection->tag, MOST_REQUESTS) {
        g_autoptr(json_t) snapshot = cursor_json(&request, 1);
        const json_t *assignments = json_object_get(snapshot, "set");
        g_autoptr(GString) set = g_string_new(NULL);
        for (size_t i = 0; i < json_array_size(assignments); i++)
            g_string_append_printf(set, "%s%s", i ? ", " : "",
                                   json_string_value(json_array_get(assignments, i)));
        aligned_text(table, cursor_text(&request, 0));
        for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
            aligned_text(table, json_text_at(snapshot, members[i]));
        aligned_text(table, set->str);
        aligned_text(table, cursor_text(&request, 2));
    }
    const int64_t count = SQL_NUMBER(draft->store, "SELECT count(*) FROM request WHERE tag = ?",
                                     draft->selection->tag);
    chapter_table(chapter, table,
                  (struct table_view){
                      .caption = json_object_get(draft->snapshot, "import") ? "Imports" : "Submits",
                      .rows_in_all = (size_t)count,
                      .source = "campaign query 'SELECT * FROM request'"});
}

/* Of the attempts whose results count. */
struct period {
    double first, last, seconds;
    size_t runs;
};

static void widen_period(struct period *period, struct store *store, int64_t sweep)
{
    SQL_EACH (row, store,
              "SELECT min(started), max(started + coalesce(attempt.seconds, 0)),"
              " total(attempt.seconds), count(*) FROM run CROSS JOIN attempt ON attempt.id = result"
              " WHERE sweep = ? AND state = 'done' AND is_named GROUP BY sweep",
              sweep)
        *period = (struct period){
            fmin(period->first, cursor_real(&row, 0)), fmax(period->last, cursor_real(&row, 1)),
            period->seconds + cursor_real(&row, 2), period->runs + (size_t)cursor_integer(&row, 3)};
}

static char *period_text(struct store *store, const struct period *period)
{
    return SQL_STRING(store,
                      "SELECT first || CASE WHEN last = first THEN ''"
                      " WHEN date(last) = date(first) THEN ' to ' || substr(last, 12)"
                      " ELSE ' to ' || last END || ' UTC'"
                      " FROM (SELECT strftime(?1, ?2, 'unixepoch') AS first,"
                      " strftime(?1, ?3, 'unixepoch') AS last)",
                      "%Y-%m-%d %H:%M", period->first, period->last);
}

static void add_period(const struct draft *draft, struct chapter *chapter,
                       const struct period *period, json_t *hosts)
{
    g_autofree char *when = period_text(draft->store, period);
    g_autofree char *spent = duration_text((int64_t)ceil(period->seconds));
    if (tag_is_imported(draft->store, draft->selection->tag)) {
        chapter_fact(chapter, "logs last changed", when);
        draft_glance(draft, TONE_PLAIN, chapter->id, "Imported", "%s, last changed %s",
                     chapter_counted(chapter, period->runs, "log"), when);
        return;
    }
    chapter_fact(chapter, "measured", when);
    chapter_fact(chapter, "time in done runs", spent);
    draft_glance(draft, TONE_PLAIN, chapter->id, "Measured", "%s, on %s", when,
                 json_object_size(hosts) == 1
                     ? json_object_iter_key(json_object_iter(hosts))
                     : chapter_counted(chapter, json_object_size(hosts), "host"));
}

bool write_provenance(const struct draft *draft, struct chapter *chapter, GError **error)
{
    SCOPED(provenance) provenance = provenance_new(draft->store);
    struct period period = {.first = NAN, .last = NAN};
    for (unsigned i = 0; i < draft->selection->sweeps->len; i++) {
        const int64_t sweep = id_at(draft->selection->sweeps, i);
        widen_period(&period, draft->store, sweep);
        SQL_EACH (run, draft->store,
                  "SELECT DISTINCT worker, attempt.recipe FROM run CROSS JOIN attempt"
                  " ON attempt.id = result WHERE sweep = ? AND state = 'done' AND is_named",
                  sweep)
            provenance_add_run(provenance, &(struct origin){.worker = cursor_integer(&run, 0),
                                                            .recipe = cursor_integer(&run, 1)});
    }
    json_t *aspects = provenance_aspects(provenance);
    g_autoptr(GString) vars = g_string_new(NULL);
    add_assignments(vars, draft->selection->vars);
    chapter_add(chapter, "<dl>\n");
    chapter_fact(chapter, "state folder", draft->request->campaign->folder);
    chapter_fact(chapter, "tag", draft->selection->tag_name);
    chapter_fact(chapter, "vars", vars->str);
    if (period.runs)
        add_period(draft, chapter, &period, json_object_get(aspects, "hosts"));
    add_aspects(chapter, aspects);
    chapter_add(chapter, "</dl>\n");
    add_requests(draft, chapter);
    return store_ok(draft->store, error);
}
