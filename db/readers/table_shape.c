#include "db/readers/table_shape.h"

#include "templates/diagnostic.h"

enum { LINES_FOR_CHOOSING = 10000 };

/* Whether its blanks only pad another separator. */
static bool has_padded_mark(const char *text)
{
    return strchr(text + strspn(text, "\t"), '\t') || strstr(text, ", ") || strstr(text, "; ")
           || strstr(text, " ,") || strstr(text, " ;") || strstr(text, " | ");
}

/* A point for each line that it cuts into the usual width, and another if that bares a number. */
static unsigned score_separator(struct table *table, char separator)
{
    /* The last lines, as a long table may follow a long log. */
    const unsigned first = table->lines->len - MIN(table->lines->len, LINES_FOR_CHOOSING);
    table_measure_lines(table, separator, first);
    unsigned score = 0;
    for (unsigned i = first; i < table->lines->len; i++) {
        const struct line *line = table_line(table, i);
        if (line->is_comment || line->width != table->width
            || (separator == ' ' && has_padded_mark(table_line_text(table, line))))
            continue;
        if (line->numbers + line->words > 1)
            score += line->numbers ? 2 : 1;
        else if (line->width > 1)
            score += line->numbers;
    }
    return score;
}

/* A cell may hold another separator, as in `verbs;ofi_rxm`, so counting the marks is not enough. */
char table_choose_separator(struct table *table)
{
    char chosen = ' ';
    unsigned best = 0;
    const char *text = table->lines->len ? table_line(table, 0)->start : "";
    for (const char *mark = "\t;,| "; *mark; mark++) {
        const bool occurs = strchr(text, *mark) || (*mark == ' ' && strchr(text, '\t'));
        const unsigned score = occurs ? score_separator(table, *mark) : 0;
        if (score > best) {
            chosen = *mark;
            best = score;
        }
    }
    return chosen;
}

static bool can_be_header(const struct table *table, const struct line *line)
{
    return line->width == table->width && !line->numbers && line->words >= MIN(2, table->width);
}

/* As `,read,,write,` does, from a spreadsheet's merged cells. */
static bool names_groups(const struct table *table, unsigned index)
{
    const struct line *line = table_line(table, index);
    return index + 2 < table->lines->len && !line[1].is_comment && can_be_header(table, line + 1)
           && line->words < line[1].words && line[2].numbers;
}

static bool can_be_title(const struct table *table, const struct line *line)
{
    if (table->separator == ' ')
        return line->words && line->width != table->width;
    return line->words && line->words + line->numbers <= MAX(1, table->width - 1);
}

bool table_fail_misshapen(const struct line *line, const struct line *header, GError **error)
{
    if (line->has_bad_quote)
        return input_fail(error, "line %u has a quoted cell that doesn't end at a closing quote",
                          line->number);
    return input_fail(error, "line %u has %u fields, but the header on line %u has %u",
                      line->number, line->width, header->number, header->width);
}

const struct line *table_find_header(struct table *table, GError **error)
{
    const struct line *title = NULL;
    for (unsigned i = 0; i < table->lines->len; i++) {
        const struct line *line = table_line(table, i);
        if (line->is_comment)
            continue;
        if (can_be_header(table, line) && !names_groups(table, i))
            return line;
        if (can_be_title(table, line)) {
            title = line;
            continue;
        }
        if (i > 0 && line[-1].is_comment && can_be_header(table, line - 1))
            return line - 1;
        if (title && title->width != line->width) {
            table_fail_misshapen(line, title, error);
            return NULL;
        }
        if (line->width != table->width && !line->numbers)
            return line;
        input_fail(error, "line %u has numbers, but no header stands above it", line->number);
        return NULL;
    }
    input_fail(error, "there is no header line");
    return NULL;
}

static unsigned count_words(const char *text)
{
    unsigned count = 0;
    for (; *(text += strspn(text, " ")); text += strcspn(text, " "))
        count++;
    return count;
}

static bool can_start_first_name(struct table *table, const struct line *title,
                                 const struct line *header)
{
    if (title->width > 1 || g_ascii_isupper(*title->start)
        || strchr(":.!", title->start[title->length - 1]))
        return false;
    const unsigned title_words = count_words(table_line_text(table, title));
    for (unsigned i = table_split_cells(table, header); i-- > 0;)
        if (count_words(table->cells->pdata[i]) >= title_words)
            return true;
    return false;
}

bool table_check_title(struct table *table, const struct line *header, GError **error)
{
    const struct line *last = table_line(table, table->lines->len - 1);
    if (header == table_line(table, 0) || header == last || header->is_comment)
        return true;
    const struct line *title = header - 1;
    if (title->is_comment || title->number + 1 != header->number)
        return true;
    const bool by_blanks = table->separator == ' ';
    /* A spreadsheet fills a title's row up with empty cells. */
    const bool is_filled_up = title->width == header->width && *title->start != table->separator;
    const bool can_hold_names = title->width > 1 && !is_filled_up && !title->numbers;
    const bool header_can_be_row = can_be_header(table, header + 1);
    const bool rest_can_be_one_row =
        by_blanks && header + 1 == last && (title->width + 1) / 2 == header->width;
    if (title->has_bad_quote || can_start_first_name(table, title, header)
        || (can_hold_names && (header_can_be_row || rest_can_be_one_row)))
        return input_fail(error,
                          "line %u could be a title or belong to a table with a split line; put # "
                          "before a title, or a blank line after it",
                          title->number);
    return true;
}
