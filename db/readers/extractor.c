#include "db/readers/extractor.h"

#include "db/readers/format.h"
#include "db/readers/general.h"

const char *const general_format_names[] = {"table", "json", NULL};
static bool (*const general_readers[])(const char *, struct rows *, GError **) = {read_table,
                                                                                  read_json};

struct extractor {
    json_t *part;
    const json_t *parse;
    struct regex *row_regex;
    struct format *format;
    GPtrArray *metric_regexes; /* in the reading's order */
};

struct extractor *extractor_new(json_t *part, GError **error)
{
    SCOPED(extractor) extractor = g_new0(struct extractor, 1);
    extractor->part = json_incref(part);
    extractor->parse = json_object_get(part, "parse");
    extractor->metric_regexes = g_ptr_array_new_with_free_func(regex_destroy);

    const char *pattern = json_text_at(extractor->parse, "regex");
    json_t *definition = json_object_get(extractor->parse, "definition");
    if ((pattern && !(extractor->row_regex = regex_new(pattern, NULL, error)))
        || (definition && !(extractor->format = format_new(definition, error))))
        return NULL;
    const char *name;
    json_t *metric;
    json_object_foreach (json_object_get(part, "metrics"), name, metric) {
        struct regex *regex = regex_new(json_text_at(metric, "regex"), NULL, error);
        if (!regex)
            return NULL;
        g_ptr_array_add(extractor->metric_regexes, regex);
    }
    return g_steal_pointer(&extractor);
}

void extractor_free(struct extractor *extractor)
{
    json_decref(extractor->part);
    g_clear_pointer(&extractor->row_regex, regex_free);
    if (extractor->format)
        format_free(extractor->format);
    g_ptr_array_unref(extractor->metric_regexes);
    g_free(extractor);
}

/* The spec's keys replace a format's. Returns one that the rows lack, or NULL. */
static const char *mark_keys(const struct extractor *extractor, struct rows *rows)
{
    const json_t *keys = json_object_get(extractor->parse, "keys");
    for (unsigned i = 0; keys && i < rows->columns->len; i++)
        ((struct column *)rows->columns->pdata[i])->is_key = false;
    const char *missing = NULL;
    size_t index;
    json_t *key;
    json_array_foreach (keys, index, key) {
        struct column *column = rows_find_column(rows, json_string_value(key));
        if (column)
            column->is_key = true;
        else if (!missing)
            missing = json_string_value(key);
    }
    return missing;
}

static bool read_rows(const struct extractor *extractor, const char *text, struct rows *rows,
                      char **rejection, GError **error)
{
    if (extractor->row_regex)
        return read_matches(extractor->row_regex, text, rows, error);
    if (extractor->format)
        return format_read(extractor->format, text, rows, rejection, error);
    for (size_t i = 0; general_format_names[i]; i++)
        if (g_strcmp0(json_text_at(extractor->parse, "format"), general_format_names[i]) == 0)
            return general_readers[i](text, rows, error);
    return false;
}

bool extractor_parse(const struct extractor *extractor, const struct extraction *extraction,
                     struct rows *rows)
{
    if (!extractor->parse) {
        rows->count = 1;
        return true;
    }
    struct finding *finding = extraction->finding;
    const char *source = json_text_at(extractor->parse, "from");
    const char *format = json_text_at(extractor->parse, "format");
    const char *text = g_hash_table_lookup(extraction->outputs, source);
    if (!text)
        return conclude(finding, VERDICT_UNREADABLE, NULL, "the run did not write %s", source);
    g_autoptr(GError) error = NULL;
    g_autofree char *rejection = NULL;
    if (!read_rows(extractor, text, rows, &rejection, &error))
        return conclude(finding, verdict_of(error), error ? error->message : NULL,
                        "%s can't be read %s %s", source, format ? "as" : "with",
                        format ? format : "the regex");
    /* The reading goes on, since rejected rows are kept. */
    if (rejection)
        conclude(finding, VERDICT_REJECTED, rejection, "%s reports a failure", source);
    const char *missing = mark_keys(extractor, rows);
    return !missing
           || conclude(finding, VERDICT_MISNAMED, NULL, "%s has no column '%s' for keys",
                       g_str_equal(source, SOURCE_MONITOR) ? source : "the output", missing);
}

static char *last_match(struct regex *regex, const char *text, GError **error)
{
    char *last = NULL;
    regex_allow(regex, REGEX_RESERVE);
    const size_t length = text ? strlen(text) : 0;
    for (size_t at = 0; text && regex_search(regex, text, length, &at, error) == REGEX_MATCH;) {
        char *value = regex_group(regex, text, 1);
        if (value && *g_strstrip(value)) {
            g_free(last);
            last = g_steal_pointer(&value);
        }
        g_free(value);
    }
    return last;
}

static struct column *add_metric_column(struct rows *rows, const char *name, const json_t *metric)
{
    struct column *column = rows_add_column(rows, name, ROLE_METRIC);
    describe_column(rows, column, metric);
    return column;
}

bool extractor_add_metrics(const struct extractor *extractor, const struct extraction *extraction,
                           struct rows *rows)
{
    unsigned index = 0;
    const char *name;
    json_t *metric;
    json_object_foreach (json_object_get(extractor->part, "metrics"), name, metric) {
        const char *source = json_text_at(metric, "from");
        const char *text = g_hash_table_lookup(extraction->outputs, source);
        g_autoptr(GError) error = NULL;
        g_autofree char *value =
            last_match(extractor->metric_regexes->pdata[index++], text, &error);
        if (error || (!value && !json_is_true(json_object_get(metric, "optional"))))
            return conclude(extraction->finding, verdict_of(error),
                            error  ? error->message
                            : text ? NULL
                                   : "the run did not write that file",
                            "metric '%s' not found in %s", name, source);
        rows_set_all(rows, add_metric_column(rows, name, metric), value);
        if (!rows_fit(rows, &error))
            return conclude(extraction->finding, VERDICT_PAST_LIMIT, error->message,
                            "metric '%s' can't be kept", name);
    }
    return true;
}

void extractor_declare(const struct extractor *extractor, struct rows *rows)
{
    const struct regex *regex = extractor->row_regex;
    for (unsigned group = 1; regex && group <= regex_group_count(regex); group++)
        column_of_group(regex, group, rows);
    mark_keys(extractor, rows);
    const char *name;
    json_t *metric;
    json_object_foreach (json_object_get(extractor->part, "metrics"), name, metric)
        add_metric_column(rows, name, metric);
}

void extractor_declare_format(const struct extractor *extractor, struct rows *rows)
{
    if (extractor->format)
        format_declare(extractor->format, rows);
}

bool extractor_may_add(const struct extractor *extractor, const char *name)
{
    const json_t *definition = json_object_get(extractor->parse, "definition");
    if (!definition)
        return json_object_get(extractor->parse, "format") != NULL;
    return json_is_true(json_object_get(definition, "other_columns"))
           || json_object_get(json_object_get(definition, "columns"), name);
}
