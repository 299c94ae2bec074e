#include "scheduler/plan/values.h"

#include "scheduler/plan/duration.h"

enum { LARGEST_COUNT = 100000000, MOST_FILLED_IN_MIB = 1 };

static const char *bindings_get(const struct bindings *bindings, const char *name)
{
    const char *value = json_text_at(bindings->run, name);
    if (!value)
        value = json_text_at(bindings->parameters, name);
    return value ? value : json_text_at(bindings->vars, name);
}

static bool find_bound(const struct scope *scope, const char *name, const char **value)
{
    return (*value = bindings_get((const struct bindings *)scope, name)) != NULL;
}

static void list_bound(const struct scope *scope, GPtrArray *names)
{
    const struct bindings *bindings = (const struct bindings *)scope;
    json_list_keys(bindings->parameters, names);
    json_list_keys(bindings->vars, names);
    json_list_keys(bindings->run, names);
}

struct bindings bindings_of(json_t *run, json_t *parameters, json_t *vars)
{
    return (struct bindings){{find_bound, list_bound}, run, parameters, vars};
}

static const char **bound_names(const struct bindings *bindings)
{
    GPtrArray *names = g_ptr_array_new();
    list_bound(&bindings->scope, names);
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, FALSE);
}

static const char *look_up(const char *name, const struct bindings *bindings, GError **error)
{
    if (g_str_has_prefix(name, "env:")) {
        const char *value = g_getenv(name + strlen("env:"));
        if (value && g_utf8_validate(value, -1, NULL))
            return value;
        input_fail(error, "the environment variable %s is %s", name + strlen("env:"),
                   value ? "not UTF-8 text" : "not set; export it first");
        return NULL;
    }
    const char *value = bindings_get(bindings, name);
    if (value)
        return value;
    g_autofree const char **names = bound_names(bindings);
    if (g_getenv(name))
        input_fail(error, "unknown name '%s'; for the environment's, write ${env:%s}", name, name);
    else
        input_unknown(error, (struct place){0}, "name", name, names);
    return NULL;
}

/* The value of the `$name` or `${name}` at `*at`, which moves past it. */
static const char *read_reference(const char **at, const struct bindings *bindings, GError **error)
{
    const bool is_braced = (*at)[1] == '{';
    const char *start = *at + 1 + is_braced;
    const size_t length = is_braced ? strcspn(start, "}") : name_length(start);
    if (is_braced && !start[length]) {
        input_fail(error, "'${' is never closed; write $$ for a dollar sign");
        return NULL;
    }
    g_autofree char *name = g_strndup(start, length);
    *at = start + length + is_braced;
    return look_up(name, bindings, error);
}

char *value_text(const struct node *node, const struct bindings *bindings, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    size_t filled_in = 0;
    for (const char *at = node->text; *at;) {
        if (at[0] != '$' || (at[1] != '{' && !name_length(at + 1))) {
            g_string_append_c(out, *at);
            at += at[0] == '$' && at[1] == '$' ? 2 : 1;
            continue;
        }
        const size_t offset = (size_t)(at - node->text);
        const char *value = read_reference(&at, bindings, error);
        if (value && (filled_in += strlen(value)) <= MOST_FILLED_IN_MIB << 20) {
            g_string_append(out, value);
            continue;
        }
        if (value)
            input_fail(error, "its names fill this value with more than the limit of %d MiB",
                       MOST_FILLED_IN_MIB);
        input_locate(error, node_place_at(node, offset));
        return NULL;
    }
    return g_strdup(out->str);
}

char *value_lone_name(const struct node *node)
{
    if (node->kind != NODE_SCALAR || node->text[0] != '$')
        return NULL;
    const bool is_braced = node->text[1] == '{' && g_str_has_suffix(node->text, "}");
    return g_strndup(node->text + 1 + is_braced, strlen(node->text) - (is_braced ? 3 : 1));
}

bool value_count_written_out(struct forest *forest, const struct node *node, const json_t *vars,
                             GError **error)
{
    size_t bytes = 1 + (node->text ? strlen(node->text) : 0);
    for (const char *at = node->text; at && (at = strchr(at, '$'));) {
        at += 1 + (at[1] == '{');
        g_autofree char *name = g_strndup(at, name_length(at));
        bytes += json_string_length(json_object_get(vars, name));
    }
    for (unsigned i = 0; i < node_size(node); i++)
        if ((node->keys && !value_count_written_out(forest, node_key(node, i), NULL, error))
            || !value_count_written_out(forest, node_item(node, i), vars, error))
            return false;
    return forest_count(forest, bytes, node->place, error);
}

bool value_read_count(const char *text, const char *key, int64_t least, int64_t *count,
                      GError **error)
{
    const double number = value_is_number(text) ? g_ascii_strtod(text, NULL) : -1;
    if (number < (double)least || number > LARGEST_COUNT || number != (double)(int64_t)number)
        return input_fail(error, "'%s' must be a whole number from %d to %d, not '%s'", key,
                          (int)least, LARGEST_COUNT, text);
    *count = (int64_t)number;
    return true;
}

bool value_count_at(const struct node *map, const char *key, const struct bindings *bindings,
                    int64_t least, int64_t *count, GError **error)
{
    const struct node *node = node_get(map, key);
    g_autofree char *text = node ? value_text(node, bindings, error) : NULL;
    if (!text)
        return !node;
    return value_read_count(text, key, least, count, error) || input_locate(error, node->place);
}

bool value_flag_at(const struct node *map, const char *key, const struct bindings *bindings,
                   bool *flag, GError **error)
{
    const struct node *node = node_get(map, key);
    g_autofree char *text = node ? value_text(node, bindings, error) : NULL;
    if (!text)
        return !node;
    return value_to_flag(text, flag)
           || input_fail_at(error, node->place, "'%s' must be true or false, not '%s'", key, text);
}

bool value_share_at(const struct node *map, const char *key, const struct bindings *bindings,
                    double *share, GError **error)
{
    const struct node *node = node_get(map, key);
    g_autofree char *text = node ? value_text(node, bindings, error) : NULL;
    if (!text)
        return !node;
    double percent;
    if (!value_to_percent(text, &percent) || percent < 1e-6 || percent > 1e9)
        return input_fail_at(error, node->place,
                             "'%s' is a percentage above zero, such as %g%%, not '%s'", key,
                             100 * *share, text);
    *share = percent / 100;
    return true;
}

bool value_read_seconds(const char *text, int64_t *seconds, GError **error)
{
    *seconds = 0;
    return g_ascii_strcasecmp(text, "none") == 0 || duration_parse(text, seconds, error);
}

bool value_seconds_at(const struct node *map, const char *key, const struct bindings *bindings,
                      int64_t *seconds, GError **error)
{
    const struct node *node = node_get(map, key);
    g_autofree char *text = node ? value_text(node, bindings, error) : NULL;
    if (!text)
        return !node;
    return value_read_seconds(text, seconds, error) || input_locate(error, node->place);
}

struct expression *value_expression(const struct node *node, const struct bindings *known,
                                    GError **error)
{
    size_t fault_at = 0;
    SCOPED(expression) expression = expression_new(node->text, &fault_at, error);
    g_autofree const char **names = known ? bound_names(known) : NULL;
    if (expression && (!known || expression_check_names(expression, names, &fault_at, error)))
        return g_steal_pointer(&expression);
    input_locate(error, node_place_at(node, fault_at));
    return NULL;
}
