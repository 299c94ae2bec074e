#include "db/readers/sheet.h"

#include "db/readers/numerals.h"
#include "templates/diagnostic.h"

enum { MOST_LABELS = 10000 };

/* A column that may be filled. */
struct target {
    const char *name;
    const json_t *settings; /* NULL for one that the format does not define */
    struct column *column;  /* made with its first cell */
    char *cell;             /* in the row at hand; empty where it is blank */
    bool is_from_context;
};

static bool has_flag(const struct target *target, const char *key)
{
    return json_is_true(json_object_get(target->settings, key));
}

static struct target *add_target(struct sheet *sheet, const char *name, const json_t *settings)
{
    struct target *target = g_new(struct target, 1);
    *target = (struct target){.name = name, .settings = settings};
    g_ptr_array_add(sheet->targets, target);
    return target;
}

static void free_target(void *target)
{
    g_free(((struct target *)target)->cell);
    g_free(target);
}

struct sheet *sheet_new(json_t *definition, GHashTable *regexes, struct rows *rows)
{
    struct sheet *sheet = g_new(struct sheet, 1);
    *sheet = (struct sheet){
        .definition = definition,
        .regexes = regexes,
        .rows = rows,
        .targets = g_ptr_array_new_with_free_func(free_target),
        .targets_of_label = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                  (GDestroyNotify)g_ptr_array_unref),
        .context = json_object(),
        .heading = g_string_new(NULL),
    };
    const char *name;
    json_t *settings;
    json_object_foreach (json_object_get(definition, "columns"), name, settings)
        add_target(sheet, name, settings);
    return sheet;
}

void sheet_free(struct sheet *sheet)
{
    g_ptr_array_unref(sheet->targets);
    g_hash_table_unref(sheet->targets_of_label);
    json_decref(sheet->context);
    g_string_free(sheet->heading, TRUE);
    g_free(sheet->rejection);
    g_clear_error(&sheet->error);
    g_free(sheet);
}

static char *G_GNUC_PRINTF(2, 0)
    at_line(const struct sheet *sheet, const char *format, va_list arguments)
{
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    return g_strdup_printf("line %u: %s", sheet->line, cause);
}

void sheet_fail(struct sheet *sheet, const char *format, ...)
{
    if (sheet->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = at_line(sheet, format, arguments);
    va_end(arguments);
    input_fail(&sheet->error, "%s", message);
}

void sheet_reject(struct sheet *sheet, const char *format, ...)
{
    if (sheet->rejection)
        return;
    va_list arguments;
    va_start(arguments, format);
    sheet->rejection = at_line(sheet, format, arguments);
    va_end(arguments);
}

bool sheet_allows_labels(struct sheet *sheet, size_t count)
{
    if (count > MOST_LABELS)
        sheet_fail(sheet, "there are more than %d labels", MOST_LABELS);
    return !sheet->error;
}

char *excerpt_of(const char *text, size_t length)
{
    enum { LONGEST = 80 };
    g_autofree char *start = g_utf8_make_valid(text, (gssize)MIN(length, LONGEST));
    return g_strdup_printf("'%s%s'", start, length > LONGEST ? "..." : "");
}

char *excerpt(const char *text)
{
    return excerpt_of(text, strlen(text));
}

struct regex *sheet_compiled(const struct sheet *sheet, const json_t *pattern)
{
    return g_hash_table_lookup(sheet->regexes, pattern);
}

struct regex *sheet_regex(const struct sheet *sheet, const json_t *part, const char *key)
{
    return sheet_compiled(sheet, json_object_get(part, key));
}

bool sheet_search(struct sheet *sheet, struct regex *regex, const char *text, size_t length,
                  size_t *offset)
{
    return regex && !sheet->error
           && regex_search(regex, text, length, offset, &sheet->error) == REGEX_MATCH;
}

bool sheet_matches(struct sheet *sheet, struct regex *regex, const char *text)
{
    return sheet_search(sheet, regex, text, strlen(text), &(size_t){0});
}

/* `<MiB/s>` becomes `mib_per_s`, and `%usr` `usr`. */
static char *plain_name(const char *label)
{
    GString *name = g_string_new(NULL);
    bool is_after_gap = false;
    for (const char *at = label; *at; at++) {
        if (g_ascii_isalnum(*at)) {
            if (name->len ? is_after_gap : g_ascii_isdigit(*at))
                g_string_append_c(name, '_');
            g_string_append_c(name, g_ascii_tolower(*at));
        } else if (*at == '/' && name->len) {
            g_string_append(name, "_per");
        }
        is_after_gap = !g_ascii_isalnum(*at);
    }
    return g_string_free(name, FALSE);
}

static bool reads_as(const char *label, const char *name)
{
    g_autofree char *plain = plain_name(label);
    return g_str_equal(plain, name);
}

static bool answers_to(const struct target *target, const char *name)
{
    size_t index;
    json_t *label;
    json_array_foreach (json_object_get(target->settings, "label"), index, label)
        if (reads_as(json_string_value(label), name))
            return true;
    const char *scaled;
    json_object_foreach (json_object_get(target->settings, "scale"), scaled, label)
        if (reads_as(scaled, name))
            return true;
    return reads_as(target->name, name);
}

static const GPtrArray *targets_of(struct sheet *sheet, const char *label)
{
    GPtrArray *found = g_hash_table_lookup(sheet->targets_of_label, label);
    if (found)
        return found;
    found = g_ptr_array_new();
    g_hash_table_insert(sheet->targets_of_label, g_strdup(label), found);
    if (!sheet_allows_labels(sheet, g_hash_table_size(sheet->targets_of_label))
        || !check_column_name_length(label, &sheet->error))
        return found;
    g_autofree char *name = plain_name(label);
    for (unsigned i = 0; i < sheet->targets->len; i++)
        if (answers_to(sheet->targets->pdata[i], name))
            g_ptr_array_add(found, sheet->targets->pdata[i]);
    if (found->len || !*name || !json_is_true(json_object_get(sheet->definition, "other_columns")))
        return found;
    if (sheet->targets->len < MOST_COLUMNS)
        g_ptr_array_add(found, add_target(sheet, rows_keep(sheet->rows, name), NULL));
    else
        sheet_fail(sheet, "there are more than %d columns", MOST_COLUMNS);
    return found;
}

bool sheet_knows(struct sheet *sheet, const char *label)
{
    const GPtrArray *targets = targets_of(sheet, label);
    return targets->len && ((const struct target *)targets->pdata[0])->settings;
}

bool sheet_allows_blank(struct sheet *sheet, const char *label)
{
    const GPtrArray *targets = targets_of(sheet, label);
    return targets->len && has_flag(targets->pdata[0], "blank");
}

struct column *add_defined_column(struct rows *rows, const json_t *definition, const char *name)
{
    const json_t *settings = json_object_get(json_object_get(definition, "columns"), name);
    struct column *column = rows_add_column(rows, name, ROLE_PARSED);
    column->is_metric = !json_is_true(json_object_get(settings, "text"));
    describe_column(rows, column, settings);
    size_t index;
    json_t *key;
    json_array_foreach (json_object_get(definition, "keys"), index, key)
        column->is_key |= g_str_equal(json_string_value(key), name);
    return column;
}

/* Turns a decimal comma into a point, unless it could as well separate thousands. */
static void check_number(struct sheet *sheet, const struct target *target, char *cell)
{
    if (value_is_number(cell))
        return;
    g_autofree char *quote = excerpt(cell);
    const char *comma = strchr(cell, ',');
    if (!has_decimal_comma(cell))
        sheet_fail(sheet, "%s is %s, which is not a number", target->name, quote);
    else if (strspn(comma + 1, G_CSET_DIGITS) == 3)
        sheet_fail(sheet, "%s is %s, with a comma for decimals or thousands; run with LC_ALL=C",
                   target->name, quote);
    g_strdelimit(cell, ",", '.');
}

/* NULL after a fault. */
static char *pick_value(struct sheet *sheet, const struct target *target, const char *text)
{
    struct regex *regex = sheet_regex(sheet, target->settings, "value");
    if (regex && !sheet_matches(sheet, regex, text)) {
        g_autofree char *quote = excerpt(text);
        sheet_fail(sheet, "%s is %s, which does not match %s", target->name, quote,
                   json_text_at(target->settings, "value"));
        return NULL;
    }
    g_autofree char *group = regex ? regex_group(regex, text, 1) : NULL;
    const char *value = !regex ? text : group ? group : "";
    const char *replacement = json_text_at(json_object_get(target->settings, "replace"), value);
    /* Regexes work on bytes, and so may have cut a character in two. */
    return g_utf8_make_valid(replacement ? replacement : value, -1);
}

/* The cell in the column's unit, if the label has another. Takes the cell over. */
static char *scale(const struct target *target, const char *label, char *cell)
{
    const char *scaled;
    json_t *factor;
    json_object_foreach (json_object_get(target->settings, "scale"), scaled, factor) {
        g_autofree char *name = plain_name(label);
        if (!reads_as(scaled, name) || !value_is_number(cell))
            continue;
        /* Fifteen digits hide the error of the product. */
        char product[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(product, sizeof product, "%.15g",
                        g_ascii_strtod(cell, NULL)
                            * g_ascii_strtod(json_string_value(factor), NULL));
        g_free(cell);
        return g_strdup(product);
    }
    return cell;
}

static void judge(struct sheet *sheet, const struct target *target)
{
    struct regex *good = sheet_regex(sheet, target->settings, "good");
    if (good && *target->cell && !sheet_matches(sheet, good, target->cell)) {
        g_autofree char *quote = excerpt(target->cell);
        sheet_reject(sheet, "%s is %s", target->name, quote);
    }
}

static void fill(struct sheet *sheet, struct target *target, const char *label, const char *text)
{
    struct regex *under = sheet_regex(sheet, target->settings, "under");
    if (under && !sheet_matches(sheet, under, sheet->heading->str))
        return;
    if (target->cell && !target->is_from_context)
        sheet_fail(sheet, "there are two values for %s", target->name);
    char *cell = pick_value(sheet, target, text);
    if (!cell)
        return;
    if (!*cell && target->settings && !has_flag(target, "blank"))
        sheet_fail(sheet, "%s has no value", target->name);
    /* A column that the format does not define may hold either. */
    else if (target->settings ? *cell && !has_flag(target, "text") : has_decimal_comma(cell))
        check_number(sheet, target, cell);
    g_free(target->cell);
    target->cell = scale(target, label, cell);
    target->is_from_context = !sheet->is_row_begun;
    judge(sheet, target);
    if (!target->column)
        target->column = add_defined_column(sheet->rows, sheet->definition, target->name);
}

static void fill_targets(struct sheet *sheet, const char *label, const char *text)
{
    if (sheet->error)
        return;
    const GPtrArray *targets = targets_of(sheet, label);
    for (unsigned i = 0; i < targets->len; i++)
        fill(sheet, targets->pdata[i], label, text);
}

static void begin_row(struct sheet *sheet)
{
    const char *label;
    json_t *text;
    json_object_foreach (sheet->is_row_begun ? NULL : sheet->context, label, text)
        fill_targets(sheet, label, json_string_value(text));
    sheet->is_row_begun = true;
}

void sheet_put(struct sheet *sheet, const char *label, const char *text)
{
    begin_row(sheet);
    fill_targets(sheet, label, text);
}

void sheet_put_groups(struct sheet *sheet, const struct regex *regex, const char *text)
{
    begin_row(sheet);
    for (unsigned group = 1; group <= regex_group_count(regex); group++) {
        const char *name = regex_group_name(regex, group);
        g_autofree char *value = name ? regex_group(regex, text, group) : NULL;
        if (value)
            sheet_put(sheet, name, value);
    }
}

const char *sheet_cell(const struct sheet *sheet, const char *column)
{
    for (unsigned i = 0; i < sheet->targets->len; i++) {
        const struct target *target = sheet->targets->pdata[i];
        if (g_str_equal(target->name, column))
            return target->cell;
    }
    return NULL;
}

void sheet_amend_row(struct sheet *sheet, unsigned row)
{
    for (unsigned i = 0; i < sheet->targets->len && !sheet->error; i++) {
        const struct target *target = sheet->targets->pdata[i];
        if (target->cell && *target->cell && !column_cell(target->column, row))
            rows_set(sheet->rows, target->column, row, target->cell);
    }
    if (!sheet->error)
        rows_fit(sheet->rows, &sheet->error);
}

void sheet_drop_row(struct sheet *sheet)
{
    for (unsigned i = 0; i < sheet->targets->len; i++)
        g_clear_pointer(&((struct target *)sheet->targets->pdata[i])->cell, g_free);
    sheet->is_row_begun = false;
}

void sheet_end_row(struct sheet *sheet)
{
    for (unsigned i = 0; i < sheet->targets->len; i++) {
        const struct target *target = sheet->targets->pdata[i];
        if (!target->cell && target->settings && !has_flag(target, "optional"))
            sheet_fail(sheet, "the row has no %s", target->name);
    }
    sheet_amend_row(sheet, sheet->rows->count++);
    sheet_drop_row(sheet);
}
