#include "scheduler/control/block_text.h"

#include "db/store/spelling.h"
#include "scheduler/control/output.h"
#include "scheduler/control/retry.h"
#include "scheduler/plan/inputs.h"
#include "scheduler/plan/recipe.h"
#include "scheduler/worker/protocol.h"

enum { NUMBER_BYTES = 24 };

static void add_pair(GString *text, const char *tag, const char *left, const char *between,
                     const char *right)
{
    char length[NUMBER_BYTES];
    snprintf(length, sizeof length, " %zu\n", strlen(left) + strlen(between) + strlen(right));
    const char *const parts[] = {tag, length, left, between, right, "\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_append(text, parts[i]);
}

static void add_field(GString *text, const char *tag, const char *value)
{
    add_pair(text, tag, value, "", "");
}

static void add_number(GString *text, const char *tag, int64_t number)
{
    add_field(text, tag, spell_integer(number, &(struct spelling){0}));
}

enum {
    NAME,
    RECIPE,
    BODY,
    PARAMETERS,
    CAPTURES,
    ATTEMPT,
    TRIES,
    SECONDS,
    REPEAT,
    BATCH,
    LADDER,
    COHORT,
    IS_WITNESS
};

/* The worker retries at once, but the last attempt is kept for other hosts, if there can be any. */
static void add_retries(GString *text, const struct cursor *run, const json_t *allocation)
{
    const int64_t tries = cursor_integer(run, TRIES) - allocation_can_avoid(allocation);
    add_number(text, FIELD_TRIES, MAX(1, tries));
    g_autoptr(json_t) ladder = cursor_json(run, LADDER);
    if (ladder_has_more(ladder, WANT_TIME, cursor_integer(run, SECONDS)))
        add_field(text, FIELD_YIELD, HOW_TIMEOUT);
    if (ladder_has_more(ladder, WANT_MEMORY, json_integer_at(allocation, "memory_mib")))
        add_field(text, FIELD_YIELD, HOW_MEMORY);
    if (cursor_integer(run, IS_WITNESS))
        add_field(text, FIELD_WITNESS, "");
}

static void add_run(const struct campaign *campaign, GString *text, const struct cursor *run,
                    json_t *recipe)
{
    add_field(text, FIELD_RUN, cursor_text(run, NAME));
    add_field(text, FIELD_RECIPE, cursor_text(run, RECIPE));
    add_field(text, FIELD_ATTEMPT, cursor_text(run, ATTEMPT));
    add_field(text, FIELD_SECONDS, cursor_text(run, SECONDS));
    g_autoptr(json_t) parameters = cursor_json(run, PARAMETERS);
    g_autoptr(json_t) variables = recipe_environment(recipe, parameters);
    const char *name;
    json_t *value;
    json_object_foreach (variables, name, value)
        add_pair(text, FIELD_ENV, name, "=", json_string_value(value));
    add_pair(text, FIELD_ENV, "REPEAT", "=", cursor_text(run, REPEAT));
    add_pair(text, FIELD_ENV, "BATCH", "=", cursor_text(run, BATCH));
    g_autoptr(json_t) inputs = recipe_members(recipe, INPUT_KEY_PREFIX);
    json_object_foreach (inputs, name, value)
        add_pair(text, FIELD_INPUT, json_string_value(value), " ", name);
    const struct run_counters counters = {cursor_text(run, NAME), cursor_text(run, REPEAT),
                                          cursor_text(run, BATCH)};
    g_autoptr(json_t) files = recipe_files(recipe, parameters, &counters);
    json_object_foreach (files, name, value)
        add_pair(text, FIELD_FILE, name, "\n", json_string_value(value));
    if (json_object_size(files) || strstr(cursor_text(run, BODY), "RUN_DIR")
        || strstr(cursor_text(run, CAPTURES), "RUN_DIR")) {
        g_autofree char *stem = run_dir_stem(campaign, cursor_text(run, NAME));
        add_field(text, FIELD_RUN_DIR, stem);
    }
    g_autoptr(json_t) captures = cursor_json(run, CAPTURES);
    json_object_foreach (captures, name, value)
        add_field(text, FIELD_CAPTURE, json_string_value(value));
}

static void add_changed_scripts(GString *text, const json_t *previous, const json_t *recipe)
{
    static const char *const fields[][2] = {{"run", FIELD_SCRIPT},
                                            {"before", FIELD_BEFORE},
                                            {"after", FIELD_AFTER},
                                            {"monitor", FIELD_MONITOR}};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char *script = json_text_at(recipe, fields[i][0]);
        if (g_strcmp0(json_text_at(previous, fields[i][0]), script) != 0)
            add_field(text, fields[i][1], script ? script : "");
    }
    const int64_t delay = json_integer_at(recipe, "monitor_delay");
    if (delay != json_integer_at(previous, "monitor_delay"))
        add_number(text, FIELD_DELAY, delay);
}

static void add_runs(const struct campaign *campaign, GString *text, int64_t block,
                     const json_t *allocation)
{
    g_autoptr(json_t) recipe = NULL;
    int64_t recipe_id = 0;
    int64_t cohort = 0;
    SQL_EACH (
        run, campaign->store,
        "SELECT run.name, recipe, body, parameters, captures, attempts + 1,"
        " tries - spent, seconds, repeat, batch, ladder, cohort,"
        " witness_of IS NULL AND NOT (SELECT keeps_going FROM tag WHERE id = sweep.tag) FROM run"
        " JOIN recipe ON recipe.id = recipe JOIN sweep ON sweep.id = sweep"
        " WHERE block = ? AND NOT revoked" IN_TURN,
        block) {
        if (cursor_integer(&run, RECIPE) != recipe_id) {
            g_autoptr(json_t) previous = recipe;
            recipe = cursor_json(&run, BODY);
            recipe_id = cursor_integer(&run, RECIPE);
            add_changed_scripts(text, previous, recipe);
        }
        add_run(campaign, text, &run, recipe);
        add_retries(text, &run, allocation);
        if (cohort && cohort == cursor_integer(&run, COHORT))
            add_field(text, FIELD_PARTNER, "");
        cohort = cursor_integer(&run, COHORT);
    }
}

GString *block_text(const struct campaign *campaign, int64_t block)
{
    GString *text = g_string_new(BLOCK_HEADER);
    SQL_EACH (row, campaign->store,
              "SELECT allocation FROM block JOIN pool ON pool.id = pool WHERE block.id = ?",
              block) {
        g_autoptr(json_t) allocation = cursor_json(&row, 0);
        add_field(text, FIELD_FOLDER, json_text_at(allocation, "folder"));
        add_runs(campaign, text, block, allocation);
    }
    add_field(text, FIELD_END, "");
    return text;
}
