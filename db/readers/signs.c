#include "db/readers/signs.h"

#include "db/store/text.h"

static unsigned count_newlines(const char *start, const char *end)
{
    unsigned count = 0;
    for (; start < end; start++)
        count += *start == '\n';
    return count;
}

/* Newlines that were stripped are put back after the line that they had split. */
static void keep(GString *kept, const char *start, const char *end, unsigned *newlines_owed)
{
    const char *line_end = *newlines_owed ? memchr(start, '\n', (size_t)(end - start)) : NULL;
    if (line_end) {
        g_string_append_len(kept, start, line_end - start);
        start = line_end;
    }
    if (line_end || !kept->len || kept->str[kept->len - 1] == '\n')
        for (; *newlines_owed; --*newlines_owed)
            g_string_append_c(kept, '\n');
    g_string_append_len(kept, start, end - start);
}

static char *without_matches(struct sheet *sheet, struct regex *regex, const char *text)
{
    const size_t length = strlen(text);
    GString *kept = NULL;
    const char *rest = text;
    unsigned newlines_owed = 0;
    for (size_t offset = 0; sheet_search(sheet, regex, text, length, &offset);) {
        const char *start = MAX(rest, text + regex_match_start(regex));
        kept = kept ? kept : g_string_sized_new(length);
        keep(kept, rest, start, &newlines_owed);
        rest = MAX(start, text + regex_match_end(regex));
        newlines_owed += count_newlines(start, rest);
    }
    if (!kept)
        return NULL;
    keep(kept, rest, text + length, &newlines_owed);
    /* Regexes work on bytes, and so may have cut a character in two. */
    return text_take_bytes(g_string_free_to_bytes(kept));
}

char *strip_noise(struct sheet *sheet, const char *text)
{
    char *stripped = NULL;
    size_t index;
    json_t *pattern;
    json_array_foreach (json_object_get(sheet->definition, "strip"), index, pattern) {
        char *shorter =
            without_matches(sheet, sheet_compiled(sheet, pattern), stripped ? stripped : text);
        if (shorter) {
            g_free(stripped);
            stripped = shorter;
        }
    }
    return stripped;
}

/* Moves the sheet to the line that holds an offset, and quotes that line. */
static char *go_to(struct sheet *sheet, const char *text, size_t offset)
{
    const char *newline = memrchr(text, '\n', offset);
    const char *line = newline ? newline + 1 : text;
    sheet->line = 1 + count_newlines(text, line);
    line += strspn(line, BLANKS);
    return excerpt_of(line, strcspn(line, "\n"));
}

typedef void reporter(struct sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void look_for_causes(struct sheet *sheet, const char *key, reporter *report,
                            const char *text)
{
    const char *cause;
    json_t *pattern;
    json_object_foreach (json_object_get(sheet->definition, key), cause, pattern) {
        struct regex *regex = sheet_compiled(sheet, pattern);
        if (sheet_matches(sheet, regex, text)) {
            g_autofree char *quote = go_to(sheet, text, regex_match_start(regex));
            report(sheet, "%s: %s", cause, quote);
        }
    }
}

/* They are counted, since ranks that print side by side all open before any closes. */
static void match_up(struct sheet *sheet, const char *what, const json_t *need, const char *text)
{
    struct regex *opener = sheet_regex(sheet, need, "after");
    struct regex *closer = sheet_regex(sheet, need, "line");
    const size_t length = strlen(text);
    size_t opener_offset = 0;
    size_t closer_offset = 0;
    size_t first_open = 0;
    size_t open = 0;
    bool has_opener = sheet_search(sheet, opener, text, length, &opener_offset);
    bool has_closer = has_opener && sheet_search(sheet, closer, text, length, &closer_offset);
    while (has_opener || has_closer) {
        if (has_opener && (!has_closer || regex_match_start(opener) <= regex_match_start(closer))) {
            first_open = open++ ? first_open : regex_match_start(opener);
            has_opener = sheet_search(sheet, opener, text, length, &opener_offset);
        } else {
            open -= open > 0;
            has_closer = sheet_search(sheet, closer, text, length, &closer_offset);
        }
    }
    if (open) {
        g_autofree char *quote = go_to(sheet, text, first_open);
        sheet_fail(sheet, "the output is cut short, as no %s follows: %s", what, quote);
    }
}

void look_for_signs(struct sheet *sheet, const char *text)
{
    look_for_causes(sheet, "reject", sheet_reject, text);
    look_for_causes(sheet, "fail", sheet_fail, text);
    const char *what;
    json_t *need;
    json_object_foreach (json_object_get(sheet->definition, "needs"), what, need)
        if (!sheet->rejection)
            match_up(sheet, what, need, text);
}
