/* A regex as a format: each match is a row, and its named groups are the columns. */
#include "db/readers/general.h"
#include "templates/diagnostic.h"

#include <string.h>

struct column *column_of_group(const struct regex *regex, unsigned group, struct rows *rows)
{
    const char *name = regex_group_name(regex, group);
    if (!name)
        return NULL;
    struct column *column = rows_find_column(rows, name);
    return column ? column : rows_add_column(rows, name, ROLE_PARSED);
}

bool read_matches(struct regex *regex, const char *text, struct rows *rows, GError **error)
{
    const unsigned groups = regex_group_count(regex);
    g_autofree struct column **columns = g_new0(struct column *, groups + 1);
    for (unsigned group = 1; group <= groups; group++)
        columns[group] = column_of_group(regex, group, rows);
    const size_t length = strlen(text);
    regex_allow(regex, REGEX_RESERVE);
    enum regex_result result;
    for (size_t offset = 0;
         (result = regex_search(regex, text, length, &offset, error)) == REGEX_MATCH;) {
        bool has_cell = false;
        for (unsigned group = 1; group <= groups; group++) {
            g_autofree char *cell = columns[group] ? regex_group(regex, text, group) : NULL;
            if (cell && *cell) {
                rows_set(rows, columns[group], rows->count, cell);
                has_cell = true;
            }
        }
        rows->count += has_cell;
        if (!rows_fit(rows, error))
            return false;
    }
    return result != REGEX_FAILED && (rows->count || input_fail(error, "no line matches"));
}
