#include "scheduler/backends/objection.h"

#include "scheduler/backends/hostlist.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

bool object_to(struct objection *objection, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *objection = (struct objection){key, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    return true;
}

bool object_to_lacks(const json_t *allocation, const struct lack *lacks,
                     struct objection *objection)
{
    const char *template = json_text_at(allocation, "template");
    for (; lacks->key; lacks++) {
        g_autofree char *hole = g_strdup_printf("{{%s}}", lacks->hole);
        if (json_object_get(allocation, lacks->hole) && !(template && strstr(template, hole)))
            return object_to(objection, lacks->key, "%s can't be asked for '%s'; %s",
                             json_text_at(allocation, "scheduler"), lacks->key, lacks->advice);
    }
    return false;
}

bool object_to_options(const json_t *allocation, const struct barred_option *barred,
                       struct objection *objection)
{
    size_t index;
    json_t *option;
    json_array_foreach (json_object_get(allocation, "options"), index, option) {
        g_autofree char *words = g_strconcat(" ", json_string_value(option), NULL);
        g_strdelimit(words, "\t", ' ');
        for (const struct barred_option *each = barred; each->pattern; each++)
            if (fnmatch(each->pattern, words, 0) == 0)
                return object_to(objection, "options", "%s can't be given the option '%s': %s",
                                 json_text_at(allocation, "scheduler"), words + 1, each->why);
    }
    return false;
}

GPtrArray *allocation_hosts(const json_t *allocation)
{
    const char *list = json_text_at(allocation, "hosts");
    list = list ? list : json_text_at(allocation, "nodelist");
    GPtrArray *hosts = g_ptr_array_new_with_free_func(g_free);
    if (list && !hostlist_expand(list, hosts, NULL))
        g_ptr_array_set_size(hosts, 0);
    return hosts;
}

bool object_to_nodelist(const json_t *allocation, int64_t nodes, struct objection *objection)
{
    if (json_text_at(allocation, "hosts") || !json_text_at(allocation, "nodelist"))
        return false;
    g_autoptr(GPtrArray) hosts = allocation_hosts(allocation);
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < hosts->len; i++)
        g_hash_table_add(distinct, hosts->pdata[i]);
    if (!hosts->len)
        return object_to(objection, "nodelist", "'nodelist' is a list of hosts, as in n[01-04]");
    return (hosts->len != nodes || g_hash_table_size(distinct) != nodes)
           && object_to(
               objection, "nodelist",
               "for %s, 'nodelist' must name each node of a run once, and a run has %" PRId64
               "; change it, or 'nodes'",
               json_text_at(allocation, "scheduler"), nodes);
}
