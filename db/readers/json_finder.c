#include "db/readers/json_finder.h"

#include "db/store/value.h"
#include "templates/diagnostic.h"

/* A JSON value takes over ten times its size in memory. */
enum { LARGEST_JSON_MIB = 16 };

char *json_cell(const json_t *value)
{
    return json_is_real(value)   ? value_from_double(json_real_value(value))
           : json_is_null(value) ? NULL
                                 : json_plain_text(value);
}

/* MPI's warnings begin with '[' too. */
static bool starts_json(const char *text)
{
    return *text == '{' || (*text == '[' && text[1 + strspn(text + 1, " \t\n")] == '{');
}

struct json_finder json_finder_of(const char *text)
{
    return (struct json_finder){.at = text, .end = strchr(text, '\0'), .line = 1};
}

static json_t *load_value(struct json_finder *finder, const char **next, GError **error)
{
    const size_t room = MIN((size_t)(finder->end - finder->at), (size_t)LARGEST_JSON_MIB << 20);
    json_error_t fault;
    json_t *value =
        json_loadb(finder->at, room, JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &fault);
    *next = finder->at + fault.position;
    finder->value_line = finder->line;
    /* The limit may cut a character in two. */
    if (!value && finder->at + room < finder->end && (size_t)fault.position + 4 > room)
        input_exceeds(error,
                      "line %u: this JSON is larger than the limit of %d MiB; print an object on "
                      "each line",
                      finder->line, LARGEST_JSON_MIB);
    else if (!value)
        input_fail(error, "line %u: %s", finder->line + (unsigned)fault.line - 1, fault.text);
    return value;
}

json_t *json_find_next(struct json_finder *finder, GError **error)
{
    json_t *value = NULL;
    while (!value && *(finder->at += strspn(finder->at, " \t,"))) {
        const char *next;
        if (!starts_json(finder->at))
            next = MIN(strchrnul(finder->at, '\n') + 1, finder->end);
        else if (!(value = load_value(finder, &next, error)))
            return NULL;
        for (; finder->at < next; finder->at++)
            finder->line += *finder->at == '\n';
    }
    return value;
}
