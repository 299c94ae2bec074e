/*
 * The spec's keys as a JSON Schema. So as to pass every sound spec, it asks for no key (a profile
 * may supply it) and lets any value with a `$` through. It only insists on a word's usual case.
 */
#include "db/store/json.h"
#include "scheduler/backends/backend.h"
#include "scheduler/plan/schema.h"
#include "scheduler/plan/schema_keys.h"

#define NUMBER "[+-]?[0-9.]+([eE][+-]?[0-9]+)?"

/* An editor applies YAML's types, which the loader doesn't: 4 is a number to it, and '4' text. */
static const struct {
    const char *typed;   /* a schema for what is not text */
    const char *pattern; /* for text */
    const char *words;
} forms[] = {
    [FORM_NUMBER] = {"{\"type\": \"number\"}", NUMBER, "a number"},
    [FORM_COUNT] = {"{\"type\": \"integer\", \"minimum\": 0}", NUMBER, "a whole number"},
    [FORM_FLAG] = {"{\"enum\": [true, false, 1, 0]}",
                   "[Tt](rue|RUE)|[Ff](alse|ALSE)|[Yy](es|ES)|[Nn][Oo]|[Oo]([Nn]|ff|FF)|[01]",
                   "true or false"},
    [FORM_TIME] =
        {"{\"type\": \"integer\", \"minimum\": 0, \"maximum\": 0}",
         "( *[0-9.]+ *[DHMSdhms][A-Za-z]*)+ *|[0-9]+(-[0-9:]+|:[0-9]+:[0-9]+)|[Nn](one|ONE)",
         "a time, such as 90s, 1h30m or 01:30:00"},
    [FORM_SIZE] = {NULL, "[0-9.]+ *[BKMGTPbkmgtp][IBib]* *", "a size with a unit, such as 16G"},
    [FORM_PERCENT] = {NULL, NUMBER " *%", "a percentage, such as 5%"},
};

/* With yaml-language-server's own keyword, which saves the user from reading the pattern. */
static json_t *text_schema(const char *pattern, const char *words)
{
    g_autofree char *whole = g_strdup_printf("\\$|^(%s)$", pattern);
    g_autofree char *message = g_strdup_printf("Give %s, or a $name.", words);
    return json_pack("{ssssss}", "type", "string", "pattern", whole, "errorMessage", message);
}

static void add_choices(const char *const *choices, json_t *ways)
{
    g_autofree char *pattern = g_strjoinv("|", (char **)choices);
    g_autofree char *words = g_strjoinv(", ", (char **)choices);
    json_t *names = json_array();
    for (; *choices; choices++)
        json_array_append_new(names, json_string(*choices));
    json_array_append_new(ways, text_schema(pattern, words));
    json_array_append_new(ways, json_pack("{ssso}", "type", "string", "enum", names));
}

static void add_value(const struct key *key, json_t *ways)
{
    if (key->choices || key->form == FORM_SCHEDULER) {
        add_choices(key->choices ? key->choices : backend_names(), ways);
    } else if (key->form == FORM_TEXT) {
        json_array_append_new(ways, json_pack("{s[sss]}", "type", "string", "number", "boolean"));
    } else {
        json_array_append_new(ways, text_schema(forms[key->form].pattern, forms[key->form].words));
        if (forms[key->form].typed)
            json_array_append_new(ways, json_loads(forms[key->form].typed, 0, NULL));
    }
}

static json_t *key_schema(const struct key *key, unsigned shapes);

static json_t *described(const struct key *key)
{
    json_t *schema = json_pack("{ss}", "description", key->help);
    g_autoptr(json_t) rest = key_schema(key, key->shapes);
    json_object_update(schema, rest);
    return schema;
}

static json_t *closed_map(json_t *properties)
{
    return json_pack("{sssosb}", "type", "object", "properties", properties, "additionalProperties",
                     false);
}

static json_t *layer_schema(enum level level)
{
    json_t *properties = json_object();
    for (const struct key *key = spec_keys; key->name; key++)
        if (key->levels & level)
            json_object_set_new(properties, key->name,
                                json_pack("{ss+}", "$ref", "#/definitions/", key->name));
    return closed_map(properties);
}

static json_t *describe_each(const struct key *keys)
{
    json_t *schemas = json_object();
    for (; keys->name; keys++)
        json_object_set_new(schemas, keys->name, described(keys));
    return schemas;
}

static json_t *map_schema(const struct key *key)
{
    if (key->layer)
        return layer_schema(key->layer);
    if (g_str_equal(key->members->name, "*"))
        return json_pack("{ssso}", "type", "object", "additionalProperties",
                         described(key->members));
    return closed_map(describe_each(key->members));
}

static json_t *list_schema(const struct key *key, unsigned shapes)
{
    json_t *items = key_schema(key, shapes & FLAT ? VALUE : shapes & ~(unsigned)LIST);
    /* An axis of parameters that move together is a list of lists. */
    if ((shapes & ANY) == ANY)
        json_array_append_new(json_object_get(items, "anyOf"), json_pack("{ss}", "type", "array"));
    return json_pack("{ssso}", "type", "array", "items", items);
}

static json_t *key_schema(const struct key *key, unsigned shapes)
{
    g_autoptr(json_t) ways = json_array();
    if (shapes & VALUE)
        add_value(key, ways);
    if (shapes & MAY_BE_EMPTY)
        json_array_append_new(ways, json_pack("{ss}", "type", "null"));
    if (shapes & MAP)
        json_array_append_new(ways, map_schema(key));
    if (shapes & LIST)
        json_array_append_new(ways, list_schema(key, shapes));
    return json_array_size(ways) == 1 ? json_incref(json_array_get(ways, 0))
                                      : json_pack("{sO}", "anyOf", ways);
}

json_t *schema_to_json(void)
{
    json_t *schema = json_pack("{ss}", "$schema", "http://json-schema.org/draft-07/schema#");
    g_autoptr(json_t) top = layer_schema(IN_SPEC);
    json_object_update(schema, top);
    json_object_set_new(schema, "definitions", describe_each(spec_keys));
    return schema;
}
