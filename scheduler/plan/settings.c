#include "scheduler/plan/settings.h"

#include "scheduler/plan/mentions.h"
#include "scheduler/plan/recipe.h"
#include "scheduler/plan/repeats.h"
#include "scheduler/plan/settings_resolver.h"

enum { USUAL_SECONDS = 600, USUAL_TRIES = 3, USUAL_POLL_SECONDS = 60 };

struct resolver resolver_for(const struct settings_request *request)
{
    return (struct resolver){.request = request,
                             .keys = request->experiment->keys,
                             .job = node_get(request->experiment->keys, "job"),
                             .bindings =
                                 bindings_of(NULL, request->parameters, request->spec->vars)};
}

unsigned hosts_count(const char *joined)
{
    unsigned count = 1;
    for (; *joined; joined++)
        count += *joined == ',';
    return count;
}

const struct backend *settings_backend(const struct settings_request *request, GError **error)
{
    const struct resolver resolver = resolver_for(request);
    const struct node *node = node_get(resolver.job, "scheduler");
    if (!node)
        return request->usual_scheduler ? backend_find(request->usual_scheduler, error)
                                        : backend_detect(error);
    g_autofree char *name = value_text(node, &resolver.bindings, error);
    const struct backend *backend = name ? backend_find(name, error) : NULL;
    if (name && !backend)
        input_locate(error, node->place);
    return backend;
}

static bool add_limits(const struct resolver *resolver, GError **error)
{
    struct settings *settings = resolver->settings;
    const struct bindings *bindings = &resolver->bindings;
    int64_t job_seconds = 0;
    int64_t runs_per_job = 0;
    if (!resolver_read_rungs(resolver, "time", value_read_seconds, resolver->times, error)
        || !value_count_at(resolver->keys, "attempts", bindings, 1, &settings->tries, error)
        || !repeats_count(resolver->keys, bindings, &settings->repeats, &settings->most_repeats,
                          error)
        || !value_seconds_at(resolver->job, "time", bindings, &job_seconds, error)
        || !value_seconds_at(resolver->job, "poll", bindings, &settings->poll_seconds, error)
        || !value_count_at(resolver->job, "max_jobs", bindings, 1, &settings->max_jobs, error)
        || !value_count_at(resolver->job, "runs_per_job", bindings, 1, &runs_per_job, error))
        return false;
    const size_t times = json_array_size(resolver->times);
    if (times)
        settings->seconds = rung_at(resolver->times, 0);
    settings->most_seconds = rung_at(resolver->times, times - 1);
    if (times > 1 || json_array_size(resolver->memories) > 1) {
        g_autoptr(json_t) ladder =
            json_pack("{sOsO}", "seconds", resolver->times, "memory_mib", resolver->memories);
        settings->ladder = json_text(ladder);
    }
    json_put_integer(settings->allocation, "runs_per_job", runs_per_job);
    if (!settings->poll_seconds)
        return input_fail_at(error, node_get(resolver->job, "poll")->place,
                             "'poll' needs a time, such as 60s");
    if (!settings->backend->longest_job)
        return true;
    json_put_integer(settings->allocation, "job_seconds", job_seconds);
    const struct node *time = node_get(resolver->keys, "time");
    if (time && !settings->most_seconds)
        return input_fail_at(error, time->place, "%s needs a time limit; give one, such as 1h",
                             settings->backend->name);
    return !time || !job_seconds || settings->most_seconds <= job_seconds
           || input_fail_at(error, time->place,
                            "one run's 'time' is longer than the 'time' under 'job'; raise that");
}

struct settings *settings_new(const struct settings_request *request, GError **error)
{
    const struct backend *backend = settings_backend(request, error);
    if (!backend)
        return NULL;
    SCOPED(settings) settings = g_new(struct settings, 1);
    *settings = (struct settings){.allocation = json_object(),
                                  .backend = backend,
                                  .seconds = USUAL_SECONDS,
                                  .tries = USUAL_TRIES,
                                  .max_jobs = request->hosts ? 0 : backend->usual_max_jobs,
                                  .poll_seconds = backend->command ? USUAL_POLL_SECONDS : 1};
    g_autoptr(json_t) recipe = json_object();
    struct resolver resolver = resolver_for(request);
    resolver.settings = settings;
    resolver.recipe = recipe;
    g_autoptr(json_t) times = json_array();
    g_autoptr(json_t) memories = json_array();
    resolver.times = times;
    resolver.memories = memories;
    if (!resolver_add_resources(&resolver, error))
        return NULL;
    json_put_text(settings->allocation, "folder", request->spec->folder);
    resolver_add_prologue(&resolver);
    if (!resolver_add_directives(&resolver, error) || !add_limits(&resolver, error)
        || !resolver_add_slots(&resolver, error) || !resolver_add_launch(&resolver, error)
        || !resolver_add_template(&resolver, error) || !recipe_add_work(recipe, request, error))
        return NULL;
    settings->has_hooks = json_object_get(recipe, "before") || json_object_get(recipe, "after");
    settings->recipe = recipe_text(recipe);
    settings->allocation_text = json_sorted_text(settings->allocation);
    return g_steal_pointer(&settings);
}

void settings_free(struct settings *settings)
{
    g_free(settings->recipe);
    g_free(settings->ladder);
    json_decref(settings->allocation);
    g_free(settings->allocation_text);
    g_free(settings);
}

static void pick_from_node(const struct node *node, json_t *parameters, json_t *picked)
{
    if (node && node->kind == NODE_SCALAR)
        script_pick_named(node->text, parameters, picked);
    for (unsigned i = 0; i < node_size(node); i++)
        pick_from_node(node_item(node, i), parameters, picked);
}

json_t *settings_parameters(const struct experiment *experiment)
{
    static const char *const keys[] = {"job",      "env",     "memory", "exclusive", "time",
                                       "attempts", "repeats", "hosts",  "inputs"};
    json_t *picked = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        pick_from_node(node_get(experiment->keys, keys[i]), experiment->parameters, picked);
    pick_from_node(node_get(node_get(experiment->keys, "monitor"), "delay"), experiment->parameters,
                   picked);
    const struct node *file;
    for (unsigned i = 0; (file = node_item(node_get(experiment->keys, "files"), i)); i++)
        pick_from_node(node_get(file, "template"), experiment->parameters, picked);
    for (enum resource resource = 0; resource < RESOURCES; resource++) {
        const char *name = resource_names[resource];
        json_put_text(picked, name, json_text_at(experiment->parameters, name));
        pick_from_node(node_get(experiment->keys, name), experiment->parameters, picked);
    }
    for (unsigned i = 0; i < experiment->prologues->len; i++)
        pick_from_node(experiment->prologues->pdata[i], experiment->parameters, picked);
    return picked;
}
