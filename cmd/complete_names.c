/* The names that completion offers: the program's own, and those in a spec or a store. */
#include "cmd/complete.h"

#include "db/plot/medium.h"
#include "db/plot/plot.h"
#include "db/readers/extractor.h"
#include "db/store/glance.h"
#include "scheduler/backends/backend.h"
#include "scheduler/plan/input_file.h"
#include "templates/builtin.h"

enum { MOST_GLANCES = 10, MOST_STORED_NAMES = 1000 };

/* In these, ?1 is the tag or NULL, and ?2 the start of the name. */
#define OF_TAG "(SELECT id FROM tag WHERE name = ?1 OR ?1 IS NULL ORDER BY submitted DESC LIMIT 1)"
#define FIELDS                                                                                     \
    "SELECT DISTINCT slot.name FROM sweep JOIN field ON field.sweep = sweep.id"                    \
    " JOIN slot ON slot.id = field.slot WHERE is_current AND tag = " OF_TAG
static const char *const queries[] = {
    [OFFER_TAGS] = "SELECT name FROM tag WHERE instr(name, ?2) = 1",
    [OFFER_EXPERIMENTS] = ("SELECT name FROM sweep JOIN experiment ON experiment.id = experiment"
                           " WHERE instr(name, ?2) = 1 AND tag = " OF_TAG),
    [OFFER_RUNS] = "SELECT name FROM run WHERE name >= ?2 AND name < ?2 || 'g'",
    [OFFER_COLUMNS] = (FIELDS),
    [OFFER_METRICS] = (FIELDS " AND is_metric AND NOT is_key AND NOT is_parameter"),
    [OFFER_PARAMETERS] = (FIELDS " AND (is_key OR is_parameter)"),
};

static void add_each(const char *const *list, GPtrArray *names)
{
    for (; *list; list++)
        g_ptr_array_add(names, g_strdup(*list));
}

static void add_builtins(const char *folder, GPtrArray *names)
{
    g_auto(GStrv) list = builtin_names(folder, ".yaml");
    add_each((const char *const *)list, names);
}

static void add_specs_here(const struct subcommand *command, GPtrArray *names)
{
    g_autoptr(GDir) here = g_dir_open(".", 0, NULL);
    for (const char *name; here && (name = g_dir_read_name(here));)
        if (*name != '.'
            && (command->needs == NEEDS_STORE
                    ? g_str_has_suffix(name, STATE_ENDING)
                    : g_str_has_suffix(name, ".yaml") || g_str_has_suffix(name, ".yml")))
            g_ptr_array_add(names, g_strdup(name));
}

/* The shell would expand this much before the command saw it. */
static char *from_home(const char *path)
{
    return path && g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                                : g_strdup(path);
}

/* The path of the store, or else of the spec, that a command would find; NULL if it is no file. */
static char *locate(const char *spec, const char *dir, bool wants_store)
{
    const struct subcommand probe = {
        .name = "", .arguments = "", .needs = wants_store ? NEEDS_STORE : NEEDS_WHAT_IS_THERE};
    struct invocation call = {.options = {.arguments = g_new0(char *, 2), .dir = from_home(dir)}};
    call.options.arguments[0] = from_home(spec);
    g_autofree char *path = !invocation_locate(&probe, &call, NULL) ? NULL
                            : wants_store ? campaign_path(call.campaign, STORE_FILE)
                                          : g_strdup(call.options.spec.path);
    if (call.campaign)
        campaign_free(call.campaign);
    options_clear(&call.options);
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

bool complete_is_spec(const char *word)
{
    g_autofree char *store = locate(word, NULL, true);
    g_autofree char *spec = locate(word, NULL, false);
    return store || spec;
}

/* Only all of them will do: the shell takes the start that some share for the start of all. */
static bool add_answers(sqlite3 *connection, const char *sql, const struct context *context,
                        GPtrArray *names)
{
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(connection, sql, -1, &statement, NULL) != SQLITE_OK)
        return false;
    sqlite3_bind_text(statement, 1, context->tag, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, context->start, -1, SQLITE_STATIC);
    int code;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW && names->len < MOST_STORED_NAMES)
        g_ptr_array_add(names, g_strdup((const char *)sqlite3_column_text(statement, 0)));
    sqlite3_finalize(statement);
    if (code != SQLITE_DONE)
        g_ptr_array_set_size(names, 0);
    return code == SQLITE_DONE;
}

/* campaign_open_for_reading() would go on to copy a busy store, and in the end take its lock. */
static void add_stored(const struct context *context, enum offer offer, GPtrArray *names)
{
    g_autofree char *path = locate(context->spec, context->dir, true);
    bool tries_again = path != NULL;
    for (int i = 0; tries_again && i < MOST_GLANCES; i++) {
        struct glance *glance = glance_new(path);
        sqlite3 *connection = glance_connect(glance);
        tries_again =
            !add_answers(connection, queries[offer], context, names) && glance_is_overtaken(glance);
        sqlite3_close(connection);
        glance_free(glance);
    }
}

/* With `are_settings`, a key may be "a, b", and each name gets an equals sign. */
static void add_keys(const struct node *map, bool are_settings, GPtrArray *names)
{
    for (unsigned i = 0; map && map->kind == NODE_MAP && i < node_size(map); i++) {
        g_auto(GStrv) parts = g_strsplit(node_key(map, i)->text, ",", are_settings ? -1 : 1);
        for (char **part = parts; *part; part++)
            g_ptr_array_add(names, are_settings ? g_strconcat(g_strstrip(*part), "=", NULL)
                                                : g_strdup(*part));
    }
}

static void add_settings(const struct node *layer, GPtrArray *names)
{
    add_keys(node_get(layer, "vars"), true, names);
    const struct node *inner;
    for (unsigned i = 0; (inner = node_each(node_get(layer, "grid"), i)); i++)
        add_keys(inner, true, names);
    for (unsigned i = 0; (inner = node_item(node_get(layer, "experiments"), i)); i++)
        add_settings(inner, names);
}

/* The spec is only parsed: it may be half written, or still lack a --set. */
static void add_written(const struct context *context, enum offer offer, GPtrArray *names)
{
    g_autofree char *path = locate(context->spec, NULL, false);
    g_autoptr(GBytes) bytes = path ? input_file_read(path, NULL) : NULL;
    SCOPED(forest) forest = forest_new();
    const struct node *root = bytes ? forest_parse(forest, bytes, path, NULL) : NULL;
    const struct node *profiles = node_get(root, "profiles");
    const struct node *profile = context->profile ? node_get(profiles, context->profile) : NULL;
    if (offer == OFFER_PROFILES) {
        add_keys(profiles, false, names);
    } else if (offer == OFFER_ASSIGNMENTS) {
        add_settings(root, names);
        add_settings(profile, names);
    } else {
        add_keys(node_get(root, "experiments"), false, names);
        add_keys(node_get(profile, "experiments"), false, names);
        if (root && !names->len)
            g_ptr_array_add(names, spec_stem(path));
    }
}

void complete_add_names(const struct context *context, enum offer offer, GPtrArray *names)
{
    switch (offer) {
    case OFFER_NOTHING:
    case OFFER_FILES:
    case OFFER_FOLDERS:
        break;
    case OFFER_SPECS:
        add_specs_here(context->command, names);
        break;
    case OFFER_BUNDLED_CAMPAIGNS:
        add_builtins("templates/campaigns/", names);
        break;
    case OFFER_SCHEDULERS:
        add_each(backend_names(), names);
        break;
    case OFFER_INPUT_FORMATS:
        add_each(general_format_names, names);
        add_builtins("templates/formats/", names);
        break;
    case OFFER_TABLE_FORMATS:
        g_ptr_array_add(names, g_strdup("table"));
        add_each(sink_format_names, names);
        break;
    case OFFER_OUTPUT_FORMATS:
        add_each(sink_format_names, names);
        break;
    case OFFER_MEDIA:
        add_each(medium_names, names);
        break;
    case OFFER_PLOT_KINDS:
        add_each(plot_kind_names, names);
        break;
    case OFFER_LOG_AXES:
        add_each(plot_log_names, names);
        break;
    case OFFER_PROFILES:
    case OFFER_ASSIGNMENTS:
        add_written(context, offer, names);
        break;
    case OFFER_EXPERIMENTS:
        (context->command->needs == NEEDS_STORE ? add_stored : add_written)(context, offer, names);
        break;
    case OFFER_TAGS:
    case OFFER_RUNS:
    case OFFER_COLUMNS:
    case OFFER_METRICS:
    case OFFER_PARAMETERS:
        add_stored(context, offer, names);
        break;
    }
}
