/* A format file's `lines`: a row to a line, in one of a few forms whose groups are the labels. */
#include "db/readers/walk.h"
#include "db/readers/ways.h"

bool put_form(struct sheet *sheet, const json_t *settings, const char *line)
{
    size_t index;
    json_t *pattern;
    json_array_foreach (json_object_get(settings, "forms"), index, pattern) {
        struct regex *form = sheet_compiled(sheet, pattern);
        if (sheet_matches(sheet, form, line)) {
            sheet_put_groups(sheet, form, line);
            return true;
        }
    }
    return false;
}

void read_formed_lines(struct sheet *sheet, json_t *settings, const char *text)
{
    SCOPED(walk) walk = walk_new(sheet, text);
    while (walk_on(walk)) {
        const char *line = walk->line->str + strspn(walk->line->str, BLANKS);
        /* So much of a row may be missing that it no longer looks like one. */
        if (sheet->rows->count && g_ascii_isdigit(*line))
            walk_need_whole_row(walk);
        if (!*line || !sheet_matches(sheet, sheet_regex(sheet, settings, "row"), line))
            continue;
        walk_need_whole_row(walk);
        if (!put_form(sheet, settings, line)) {
            g_autofree char *quote = excerpt(line);
            sheet_fail(sheet, "the row has none of the known forms: %s", quote);
        }
        sheet_end_row(sheet);
    }
}
