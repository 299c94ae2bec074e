#include "scheduler/plan/column_keys.h"

#include "db/store/better.h"

struct regex *regex_from_node(const struct node *node, GError **error)
{
    size_t fault_at = 0;
    struct regex *regex = regex_new(node->text, &fault_at, error);
    if (!regex)
        input_locate(error, node_place_at(node, fault_at));
    return regex;
}

bool check_one_group(const struct node *node, const char *owner, const char *content,
                     GError **error)
{
    SCOPED(regex) regex = regex_from_node(node, error);
    return regex
           && (regex_group_count(regex) == 1
               || input_fail_at(error, node->place,
                                "%s needs one ( ) around %s, and this has %u; "
                                "write any other group as (?: )",
                                owner, content, regex_group_count(regex)));
}

bool check_column_name(const struct node *node, json_t *columns, GError **error)
{
    if (json_object_get(columns, node->text))
        return true;
    g_autofree const char **names = json_key_names(columns);
    return input_unknown(error, node->place, "column", node->text, names);
}

bool put_flag(const struct node *map, const char *key, const struct bindings *vars, json_t *stored,
              GError **error)
{
    bool flag = false;
    if (!value_flag_at(map, key, vars, &flag, error))
        return false;
    if (node_get(map, key))
        json_object_set_new(stored, key, json_boolean(flag));
    return true;
}

bool put_direction(const struct node *map, json_t *description, GError **error)
{

    const struct node *better = node_get(map, "better");
    if (better && !g_strv_contains(BETTER_CHOICES, better->text))
        return input_unknown(error, better->place, "direction", better->text, BETTER_CHOICES);
    json_put_text(description, "better", node_text_at(map, "better"));
    return true;
}

bool put_description(const struct node *map, const struct bindings *vars, json_t *description,
                     GError **error)
{
    json_put_text(description, "unit", node_text_at(map, "unit"));
    return put_direction(map, description, error)
           && put_flag(map, "metric", vars, description, error);
}

json_t *texts_from_node(const struct node *node)
{
    json_t *texts = json_array();
    for (unsigned i = 0; node_each(node, i); i++)
        json_array_append_new(texts, json_string(node_each(node, i)->text));
    return texts;
}
