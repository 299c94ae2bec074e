/* What the keys `job` and `prologue` put into the batch script. */
#include "scheduler/plan/script.h"
#include "scheduler/plan/settings_resolver.h"

enum { MOST_SLOTS = 1024 };

static char *directive_text(const struct resolver *resolver, const struct node *node,
                            GError **error)
{
    g_autofree char *text = value_text(node, &resolver->bindings, error);
    if (text && strpbrk(g_strstrip(text), "\r\n")) {
        input_fail_at(error, node->place, "this goes into a directive, so it must be one line");
        return NULL;
    }
    return g_steal_pointer(&text);
}

bool resolver_add_directives(const struct resolver *resolver, GError **error)
{
    json_t *allocation = resolver->settings->allocation;
    for (const char *const *name = script_directive_names; *name; name++) {
        const struct node *node = node_get(node_get(resolver->keys, "hosts"), *name);
        node = node ? node : node_get(resolver->job, *name);
        g_autofree char *text = node ? directive_text(resolver, node, error) : NULL;
        if (node && !text)
            return false;
        json_put_text(allocation, *name, text && *text ? text : NULL);
    }
    json_put_text(allocation, "hosts", resolver->request->hosts);
    json_put_integer(allocation, "batch", resolver->request->lone_batch);
    if (resolver->settings->backend->command) {
        json_put_text(resolver->recipe, "partition", json_text_at(allocation, "partition"));
        json_put_text(resolver->recipe, "constraint", json_text_at(allocation, "constraint"));
    }
    g_autoptr(json_t) options = json_array();
    const struct node *node;
    for (unsigned i = 0; (node = node_each(node_get(resolver->job, "options"), i)); i++) {
        g_autofree char *text = directive_text(resolver, node, error);
        if (!text)
            return false;
        if (*text && *text != '-')
            return input_fail_at(error, node->place,
                                 "an option begins with a dash, as in --switches=1");
        if (*text)
            json_array_append_new(options, json_string(text));
    }
    if (json_array_size(options))
        json_object_set(allocation, "options", options);
    return true;
}

bool resolver_add_slots(const struct resolver *resolver, GError **error)
{
    json_t *allocation = resolver->settings->allocation;
    int64_t slots = 1;
    if (!value_count_at(resolver->job, "slots", &resolver->bindings, 1, &slots, error))
        return false;
    const int64_t runs_per_job = json_integer_at(allocation, "runs_per_job");
    slots = runs_per_job ? MIN(slots, runs_per_job) : slots;
    if (slots == 1)
        return true;
    const struct place place = node_get(resolver->job, "slots")->place;
    if (slots > MOST_SLOTS)
        return input_fail_at(error, place, "'slots' is past the limit of %d", MOST_SLOTS);
    if (json_integer_at(allocation, "nodes") > 1)
        return input_fail_at(error, place,
                             "'slots' is for runs on one node, but '%s' has runs on %d; set it "
                             "only for the other experiments",
                             resolver->request->experiment->name,
                             (int)json_integer_at(allocation, "nodes"));
    json_put_integer(allocation, "nodes", 1);
    json_put_integer(allocation, "slots", slots);
    json_put_integer(allocation, "runs_per_job", runs_per_job / slots);
    return true;
}

/* Each option may be several words, as in '--bind-to core'. Nothing in them is ever expanded. */
bool resolver_add_launch(const struct resolver *resolver, GError **error)
{
    g_autoptr(GString) words = g_string_new(NULL);
    const struct node *node;
    for (unsigned i = 0; (node = node_each(node_get(resolver->job, "launch_options"), i)); i++) {
        g_autofree char *text = value_text(node, &resolver->bindings, error);
        g_auto(GStrv) split = NULL;
        if (!text)
            return false;
        if (*g_strstrip(text) && !g_shell_parse_argv(text, NULL, &split, NULL))
            return input_fail_at(error, node->place,
                                 "can't split this into words; check its quotes");
        for (char **each = split; each && *each; each++) {
            g_autofree char *word = shell_word(*each);
            g_string_append_printf(words, "%s%s", words->len ? " " : "", word);
        }
    }
    json_t *const both[] = {resolver->settings->allocation, resolver->recipe};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        json_put_text(both[i], "launch_options", words->len ? words->str : NULL);
        json_put_text(both[i], "launcher", node_text_at(resolver->job, "launcher"));
    }
    return true;
}

void resolver_add_prologue(const struct resolver *resolver)
{
    const struct settings_request *request = resolver->request;
    g_autoptr(GString) prologue = g_string_new(NULL);
    for (unsigned i = 0; i < request->experiment->prologues->len; i++) {
        const char *text = ((const struct node *)request->experiment->prologues->pdata[i])->text;
        g_string_append_printf(prologue, "%s%s", text, g_str_has_suffix(text, "\n") ? "" : "\n");
    }
    if (!prologue->len)
        return;
    json_t *values = json_object();
    script_pick_named(prologue->str, request->spec->vars, values);
    script_pick_named(prologue->str, request->parameters, values);
    json_object_set_new(resolver->settings->allocation, "prologue_values", values);
    json_put_text(resolver->settings->allocation, "prologue", prologue->str);
    json_put_text(resolver->recipe, "prologue", prologue->str);
}

static struct place place_of_key(const struct resolver *resolver, const char *key)
{
    const struct node *const maps[] = {
        resolver->job, resolver->keys, node_get(resolver->keys, "hosts"),
        node_get(resolver->keys, "let"), node_get(resolver->keys, "grid")};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        if (node_get(maps[i], key))
            return node_get(maps[i], key)->place;
    return resolver->keys->place;
}

static bool check_with_backend(const struct resolver *resolver, GError **error)
{
    const struct settings *settings = resolver->settings;
    struct objection objection;
    if (!settings->backend->objects
        || !settings->backend->objects(settings->allocation, &objection))
        return true;
    input_fail_at(error, place_of_key(resolver, objection.key), "%s", objection.words);
    g_free(objection.words);
    return false;
}

bool resolver_add_template(const struct resolver *resolver, GError **error)
{
    const struct node *node = node_get(resolver->job, "template");
    g_autofree char *path = node ? value_text(node, &resolver->bindings, error) : NULL;
    g_autofree char *text =
        path ? spec_read_file(resolver->request->spec, node, path, error) : NULL;
    if (!text)
        return !node && check_with_backend(resolver, error);
    json_put_text(resolver->settings->allocation, "template", text);
    json_put_text(resolver->settings->allocation, "template_file", path);
    g_autofree char *trial = script_render(resolver->settings->allocation,
                                           &(struct script_facts){"", "", "", 1, 0}, error);
    return trial && check_with_backend(resolver, error);
}
