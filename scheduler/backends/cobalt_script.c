#include "scheduler/backends/cobalt_script.h"

#include <inttypes.h>
#include <string.h>

#define WHOLE_NODES "it hands out whole nodes, so remove that, and choose them by 'partition'"

static const struct lack lacks[] = {
    {"cpus_per_rank", "cpus_per_rank", WHOLE_NODES},
    {"gpus_per_node", "gpus_per_node", WHOLE_NODES},
    {"memory", "memory_mib", WHOLE_NODES},
    {"qos", "qos", "remove that, and name a queue as 'partition'"},
    {"constraint", "constraint", "remove that, and put any --attrs of your site under 'options'"},
    {"reservation", "reservation", "name the reservation's queue as 'partition' instead"},
    {0},
};

/* qsub takes any beginning of a long option that is not ambiguous. */
static const struct barred_option barred[] = {
    {"*[\"']*", "its directives know no quotes, and split at each space; write it without them"},
    {"* -[oeO]*", SET_BY_CAMPAIGN},
    {"* --[joc]*", SET_BY_CAMPAIGN},
    {"* --er*", SET_BY_CAMPAIGN},
    {"* --debugl*", SET_BY_CAMPAIGN},
    {"* --m*", SET_BY_CAMPAIGN},
    {"* -I*", "a batch script can't be interactive; remove it"},
    {"* --int*", "a batch script can't be interactive; remove it"},
    {0},
};

/* Cobalt knows nothing of cores, so only a node for each rank is sure to be enough. */
static int64_t count_nodes(const json_t *allocation)
{
    const int64_t nodes = json_integer_at(allocation, "nodes");
    return nodes ? nodes : json_integer_at(allocation, "ranks");
}

static bool is_one_word(const char *text)
{
    while (g_ascii_isgraph(*text))
        text++;
    return !*text;
}

static bool object_to_words(const json_t *allocation, struct objection *objection)
{
    static const char *const keys[] = {"partition", "account"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *value = json_text_at(allocation, keys[i]);
        if (value && !is_one_word(value))
            return object_to(
                objection, keys[i],
                "cobalt's directives know no quotes, so '%s' must be one word of ASCII", keys[i]);
    }
    return false;
}

static bool takes_next_word(const char *option)
{
    static const char *const flags[] = {"-d",     "--debug",       "-v",
                                        "-h",     "--verbose",     "--preemptable",
                                        "--held", "--run_project", "--disable_preboot",
                                        NULL};
    return (option[1] == '-' ? !strchr(option, '=') : strlen(option) == 2)
           && !g_strv_contains(flags, option);
}

/* At a stray word qsub stops reading options, in silence, and those of its command line too. */
static bool has_stray_word(const char *option)
{
    g_auto(GStrv) words = g_strsplit_set(option, " \t", -1);
    bool awaits_value = false;
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        if (!awaits_value && (**word != '-' || !(*word)[1] || g_str_equal(*word, "--")))
            return true;
        awaits_value = !awaits_value && takes_next_word(*word);
    }
    return awaits_value;
}

static bool object_to_stray_words(const json_t *allocation, struct objection *objection)
{
    size_t index;
    json_t *option;
    json_array_foreach (json_object_get(allocation, "options"), index, option)
        if (has_stray_word(json_string_value(option)))
            return object_to(objection, "options",
                             "cobalt would misread the option '%s'; give it its value, as one word",
                             json_string_value(option));
    return false;
}

static bool object_to_second_attrs(const json_t *allocation, struct objection *objection)
{
    static const struct barred_option attrs[] = {
        {"* --a*",
         "qsub takes one --attrs, and that names the hosts; join the two in a 'template'"},
        {0}};
    return (json_text_at(allocation, "hosts") || json_text_at(allocation, "nodelist"))
           && object_to_options(allocation, attrs, objection);
}

static bool object_to_template(const json_t *allocation, struct objection *objection)
{
    static const char mark[] = "\n#COBALT ";
    const char *template = json_text_at(allocation, "template");
    const char *rest = template ? strchrnul(template, '\n') : "";
    while (g_str_has_prefix(rest, mark))
        rest = strchrnul(rest + 1, '\n');
    return strstr(rest, "\n#COBALT")
           && object_to(objection, "template",
                        "cobalt would ignore some of this template's #COBALT lines; they must "
                        "follow the first line with no other between them");
}

bool cobalt_objects(const json_t *allocation, struct objection *objection)
{
    return object_to_lacks(allocation, lacks, objection) || object_to_words(allocation, objection)
           || object_to_options(allocation, barred, objection)
           || object_to_stray_words(allocation, objection)
           || object_to_second_attrs(allocation, objection)
           || object_to_nodelist(allocation, count_nodes(allocation), objection)
           || object_to_template(allocation, objection);
}

void cobalt_add_holes(const json_t *allocation, struct holes *holes)
{
    g_autofree char *nodes = g_strdup_printf("%" PRId64, count_nodes(allocation));
    holes_add(holes, "whole_nodes", nodes);
    g_autoptr(GPtrArray) hosts = allocation_hosts(allocation);
    g_ptr_array_add(hosts, NULL);
    g_autofree char *location = g_strjoinv(",", (char **)hosts->pdata);
    holes_add(holes, "location", *location ? location : NULL);
}
