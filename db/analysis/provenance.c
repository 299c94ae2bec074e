#include "db/analysis/provenance.h"

#include "db/store/text.h"

enum { MOST_PIECES_SHOWN = 4, MOST_CHARACTERS_SHOWN = 70, DIGEST_SHOWN = 12 };

struct provenance {
    struct store *store;
    GHashTable *workers, *recipes; /* the ids that have been added */
    json_t *aspects;               /* each is an object whose keys are its values */
};

GArray *origins_of_sweep(struct store *store, int64_t sweep)
{
    GArray *origins = g_array_new(FALSE, FALSE, sizeof(struct origin));
    SQL_EACH (run, store,
              "SELECT run.id, cohort, worker, attempt.recipe FROM run"
              " CROSS JOIN attempt ON attempt.id = run.result"
              " WHERE sweep = ? ORDER BY run.id",
              sweep) {
        const struct origin origin = {cursor_integer(&run, 0), cursor_integer(&run, 1),
                                      cursor_integer(&run, 2), cursor_integer(&run, 3)};
        g_array_append_val(origins, origin);
    }
    return origins;
}

static int by_run(const void *a, const void *b)
{
    const int64_t first = ((const struct origin *)a)->run;
    const int64_t second = ((const struct origin *)b)->run;
    return (first > second) - (first < second);
}

const struct origin *origins_find(const GArray *origins, int64_t run)
{
    return bsearch(&(struct origin){.run = run}, origins->data, origins->len, sizeof(struct origin),
                   by_run);
}

struct provenance *provenance_new(struct store *store)
{
    struct provenance *provenance = g_new(struct provenance, 1);
    *provenance = (struct provenance){store, g_hash_table_new(NULL, NULL),
                                      g_hash_table_new(NULL, NULL), json_object()};
    return provenance;
}

void provenance_free(struct provenance *provenance)
{
    g_hash_table_unref(provenance->workers);
    g_hash_table_unref(provenance->recipes);
    json_decref(provenance->aspects);
    g_free(provenance);
}

void provenance_add(struct provenance *provenance, const char *aspect, const char *value)
{
    if (!value || !*value)
        return;
    if (!json_object_get(provenance->aspects, aspect))
        json_object_set_new(provenance->aspects, aspect, json_object());
    json_object_set(json_object_get(provenance->aspects, aspect), value, json_true());
}

json_t *provenance_aspects(const struct provenance *provenance)
{
    return provenance->aspects;
}

static void add_worker(struct provenance *provenance, int64_t id)
{
    SQL_EACH (worker, provenance->store,
              "SELECT coalesce(hosts, ''), cpu, kernel, mpi_version, scheduler_version,"
              " replace(modules, ':', char(10)) FROM worker WHERE id = ?",
              id) {
        static const char *const aspects[] = {"cpu", "kernel", "mpi", "scheduler_version",
                                              "modules"};
        g_auto(GStrv) hosts = g_strsplit(cursor_text(&worker, 0), ",", -1);
        for (char **host = hosts; *host; host++)
            provenance_add(provenance, "hosts", *host);
        for (size_t i = 0; i < G_N_ELEMENTS(aspects); i++)
            provenance_add(provenance, aspects[i], cursor_text(&worker, (int)i + 1));
    }
}

static void add_recipe(struct provenance *provenance, int64_t id)
{
    g_autoptr(json_t) recipe =
        SQL_JSON(provenance->store, "SELECT body FROM recipe WHERE id = ?", id);
    const char *key;
    json_t *value;
    json_object_foreach (recipe, key, value) {
        g_autofree char *text = json_is_string(value) && g_str_has_prefix(key, "inputs.")
                                    ? g_strndup(json_string_value(value), DIGEST_SHOWN)
                                    : json_plain_text(value);
        provenance_add(provenance, key, text);
    }
}

void provenance_add_run(struct provenance *provenance, const struct origin *origin)
{
    if (g_hash_table_add(provenance->workers, GSIZE_TO_POINTER(origin->worker)))
        add_worker(provenance, origin->worker);
    if (g_hash_table_add(provenance->recipes, GSIZE_TO_POINTER(origin->recipe)))
        add_recipe(provenance, origin->recipe);
}

/* Of a script or a list of modules, only the lines that differ are of interest. */
static json_t *lines_of(json_t *values)
{
    json_t *lines = json_object();
    const char *value;
    json_t *unused;
    json_object_foreach (values, value, unused) {
        g_auto(GStrv) own = g_strsplit(value, "\n", -1);
        for (char **line = own; *line; line++)
            if (*g_strstrip(*line))
                json_object_set(lines, *line, json_true());
    }
    return lines;
}

static char *what_only_it_has(json_t *values, json_t *others)
{
    g_autoptr(json_t) lines = lines_of(values);
    g_autoptr(json_t) other_lines = lines_of(others);
    GString *text = g_string_new(NULL);
    size_t count = 0;
    const char *line;
    json_t *unused;
    json_object_foreach (lines, line, unused) {
        if (json_object_get(other_lines, line) || ++count > MOST_PIECES_SHOWN)
            continue;
        const bool is_long = g_utf8_strlen(line, -1) > MOST_CHARACTERS_SHOWN;
        g_autofree char *shown =
            is_long ? g_utf8_substring(line, 0, MOST_CHARACTERS_SHOWN) : g_strdup(line);
        g_string_append_printf(text, "%s%s%s", count > 1 ? ", " : "", shown, is_long ? "..." : "");
    }
    if (count > MOST_PIECES_SHOWN)
        g_string_append_printf(text, " and %zu more", count - MOST_PIECES_SHOWN);
    if (!count)
        g_string_append(text, !values                          ? "(none)"
                              : json_equal(lines, other_lines) ? "(in its own layout)"
                                                               : "(nothing else)");
    return text_disarm(g_string_free(text, FALSE));
}

static void clear_disparity(void *data)
{
    struct disparity *disparity = data;
    g_free(disparity->aspect);
    g_free(disparity->a);
    g_free(disparity->b);
}

GArray *provenance_disparities(const struct provenance *a, const struct provenance *b)
{
    GArray *disparities = g_array_new(FALSE, FALSE, sizeof(struct disparity));
    g_array_set_clear_func(disparities, clear_disparity);
    g_autoptr(json_t) all = json_copy(a->aspects);
    json_object_update(all, b->aspects);
    const char *aspect;
    json_t *unused;
    json_object_foreach (all, aspect, unused) {
        json_t *of_a = json_object_get(a->aspects, aspect);
        json_t *of_b = json_object_get(b->aspects, aspect);
        if (json_equal(of_a, of_b))
            continue;
        const struct disparity disparity = {text_disarm(g_strdup(aspect)),
                                            what_only_it_has(of_a, of_b),
                                            what_only_it_has(of_b, of_a)};
        g_array_append_val(disparities, disparity);
    }
    return disparities;
}
