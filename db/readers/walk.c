#include "db/readers/walk.h"

enum purpose { OPENS_SECTION, ADDS_CONTEXT, FILLS_ROWS_ABOVE };

/* A regex that has run ahead to its next match, which it holds until the walk gets there. */
struct lookout {
    struct regex *regex;
    enum purpose purpose;
    size_t offset;
    bool has_match;
    unsigned rows_filled;
};

static void look_ahead(struct walk *walk, struct lookout *lookout)
{
    lookout->has_match =
        sheet_search(walk->sheet, lookout->regex, walk->text, walk->length, &lookout->offset);
}

static void post_lookouts(struct walk *walk, const char *key, enum purpose first, enum purpose rest)
{
    size_t index;
    json_t *pattern;
    json_array_foreach (json_object_get(walk->sheet->definition, key), index, pattern) {
        struct lookout lookout = {.regex = sheet_compiled(walk->sheet, pattern),
                                  .purpose = index ? rest : first};
        look_ahead(walk, &lookout);
        g_array_append_val(walk->lookouts, lookout);
    }
}

struct walk *walk_new(struct sheet *sheet, const char *text)
{
    struct walk *walk = g_new(struct walk, 1);
    *walk = (struct walk){.sheet = sheet,
                          .text = text,
                          .length = strlen(text),
                          .lookouts = g_array_new(FALSE, FALSE, sizeof(struct lookout)),
                          .line = g_string_new(NULL)};
    post_lookouts(walk, "context", OPENS_SECTION, ADDS_CONTEXT);
    post_lookouts(walk, "footer", FILLS_ROWS_ABOVE, FILLS_ROWS_ABOVE);
    return walk;
}

void walk_free(struct walk *walk)
{
    json_object_clear(walk->sheet->context);
    g_string_truncate(walk->sheet->heading, 0);
    g_array_unref(walk->lookouts);
    g_string_free(walk->line, TRUE);
    g_free(walk);
}

static void take_context(struct walk *walk, const struct lookout *lookout)
{
    struct sheet *sheet = walk->sheet;
    if (lookout->purpose == OPENS_SECTION) {
        json_object_clear(sheet->context);
        sheet->table_start = sheet->rows->count;
        walk->section++;
    }
    for (unsigned group = 1; group <= regex_group_count(lookout->regex); group++) {
        const char *name = regex_group_name(lookout->regex, group);
        g_autofree char *text = name ? regex_group(lookout->regex, walk->text, group) : NULL;
        json_put_text(sheet->context, name, text);
    }
}

static void take_footer(struct walk *walk, struct lookout *lookout)
{
    struct sheet *sheet = walk->sheet;
    sheet->is_row_begun = true; /* the rows above have a context of their own */
    sheet_put_groups(sheet, lookout->regex, walk->text);
    for (unsigned row = MAX(sheet->table_start, lookout->rows_filled); row < sheet->rows->count;
         row++)
        sheet_amend_row(sheet, row);
    sheet_drop_row(sheet);
    lookout->rows_filled = sheet->rows->count;
}

/* The one whose match comes first, if that begins in the line at hand. */
static struct lookout *next_lookout(const struct walk *walk)
{
    struct lookout *first = NULL;
    for (unsigned i = 0; i < walk->lookouts->len; i++) {
        struct lookout *lookout = &g_array_index(walk->lookouts, struct lookout, i);
        if (lookout->has_match
            && regex_match_start(lookout->regex)
                   < (first ? regex_match_start(first->regex) : walk->next))
            first = lookout;
    }
    return first;
}

static void take_matches(struct walk *walk)
{
    bool is_heading = false;
    for (struct lookout *lookout; (lookout = next_lookout(walk)); look_ahead(walk, lookout)) {
        if (lookout->purpose == FILLS_ROWS_ABOVE)
            take_footer(walk, lookout);
        else
            take_context(walk, lookout);
        is_heading |= lookout->purpose != FILLS_ROWS_ABOVE;
    }
    if (is_heading)
        g_string_assign(walk->sheet->heading, walk->line->str);
}

bool walk_on(struct walk *walk)
{
    struct sheet *sheet = walk->sheet;
    if (walk->next == walk->length || sheet->error)
        return false;
    const char *start = walk->text + walk->next;
    const size_t length = (size_t)(strchrnul(start, '\n') - start);
    GString *line = g_string_truncate(walk->line, 0);
    g_string_append_len(line, start, (gssize)MIN(length, LONGEST_CELL));
    g_string_truncate(line, strlen(g_strchomp(line->str)));
    walk->is_overlong = length > LONGEST_CELL;
    walk->is_ended =
        start[length]
        || sheet_matches(sheet, sheet_regex(sheet, sheet->definition, "whole"), line->str);
    walk->next = MIN(walk->next + length + 1, walk->length);
    sheet->line++;
    take_matches(walk);
    return true;
}

void walk_need_short_line(struct walk *walk)
{
    if (walk->is_overlong && !walk->sheet->error)
        fail_overlong_line(walk->sheet->line, &walk->sheet->error);
}

void walk_need_whole_row(struct walk *walk)
{
    walk_need_short_line(walk);
    /* Where a unit ends the line, its last value is whole. */
    if (!walk->is_ended && !g_ascii_isalpha(walk->line->str[walk->line->len - 1]))
        sheet_fail(walk->sheet, "the line is cut short");
}
