/* A format file's `labels`: a row to a line, where each value runs up to the next label. */
#include "db/readers/walk.h"
#include "db/readers/ways.h"

static void put_value(struct sheet *sheet, const char *label, const char *start, const char *end)
{
    g_autofree char *value = g_strstrip(g_strndup(start, (size_t)(end - start)));
    /* Of a label that the format does not define, leave out what may be a unit. */
    size_t length = sheet_knows(sheet, label) ? strlen(value) : strcspn(value, BLANKS);
    length -= length && strchr(",;", value[length - 1]);
    value[length] = '\0';
    sheet_put(sheet, label, value);
}

static void take_row(struct sheet *sheet, struct regex *regex, const char *line)
{
    g_autofree char *label = NULL;
    size_t value_start = 0;
    const size_t length = strlen(line);
    for (size_t offset = 0; sheet_search(sheet, regex, line, length, &offset);) {
        char *next = regex_group(regex, line, 1);
        if (label)
            put_value(sheet, label, line + value_start,
                      line + MAX(value_start, regex_match_start(regex)));
        g_free(label);
        label = next;
        value_start = regex_match_end(regex);
    }
    if (label)
        put_value(sheet, label, line + value_start, line + length);
    sheet_end_row(sheet);
}

void read_labelled_lines(struct sheet *sheet, json_t *settings, const char *text)
{
    struct regex *row = sheet_regex(sheet, settings, "row");
    SCOPED(walk) walk = walk_new(sheet, text);
    while (walk_on(walk)) {
        const char *line = walk->line->str;
        if (!*line || !sheet_matches(sheet, row, line))
            continue;
        walk_need_whole_row(walk);
        take_row(sheet, sheet_regex(sheet, settings, "label"), line + regex_match_start(row));
    }
}
