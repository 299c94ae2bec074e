/* Numbers as spreadsheets and other locales spell them: `1,234.5`, `1.234,5`, `1 234,5`. */
#ifndef DB_READERS_NUMERALS_H
#define DB_READERS_NUMERALS_H

#include "db/store/rows.h"

/* Whether it is a number in any of those spellings, or a plain one. */
bool is_numeral(const char *cell);

/* Whether it would be a number with a point for its comma. */
bool has_decimal_comma(const char *cell);

struct numeral_hints {
    char decimal_mark;   /* as the table declares it; or 0 */
    bool has_semicolons; /* between its cells, which goes with decimal commas */
};

/* Makes plain numbers of them, except in columns that are no metric. Fails where it is in doubt. */
bool numerals_respell(struct rows *rows, struct numeral_hints hints, const GArray *row_lines,
                      GError **error);

#endif
