#include "db/store/json.h"

#include "db/store/spelling.h"

char *json_text(const json_t *json)
{
    return json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY);
}

char *json_sorted_text(const json_t *json)
{
    return json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY | JSON_SORT_KEYS);
}

char *json_plain_text(const json_t *json)
{
    return json_is_string(json) ? g_strdup(json_string_value(json)) : json_text(json);
}

const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

int64_t json_integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

void json_put_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_string(text));
}

void json_put_integer(json_t *object, const char *key, int64_t integer)
{
    if (integer)
        json_object_set_new(object, key, json_integer(integer));
}

void json_put_digits(json_t *object, const char *key, int64_t number)
{
    json_put_text(object, key, spell_integer(number, &(struct spelling){0}));
}

void json_list_keys(json_t *object, GPtrArray *names)
{
    const char *key;
    json_t *unused;
    json_object_foreach (object, key, unused)
        g_ptr_array_add(names, (char *)key);
}

const char **json_key_names(json_t *object)
{
    GPtrArray *names = g_ptr_array_new();
    json_list_keys(object, names);
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, FALSE);
}
