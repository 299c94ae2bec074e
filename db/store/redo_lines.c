#include "db/store/redo_lines.h"

#include "db/store/spelling.h"

enum line_kind { LINE_SCRIPT = '!', LINE_SQL = '=', LINE_RUN = '>' };
enum value_kind { IS_NULL = 'n', IS_INTEGER = 'i', IS_REAL = 'r', IS_TEXT = 't', IS_CELL = 'b' };

enum { LONGEST_NUMBER = G_ASCII_DTOSTR_BUF_SIZE };

static const char ESCAPED[] = "\\\t\n";
static const char ESCAPE_LETTERS[] = "\\tn";

struct redo_lines {
    GPtrArray *texts;
    GHashTable *numbers; /* text -> its place, from 1 */
    GArray *values;
};

struct redo_lines *redo_lines_new(void)
{
    struct redo_lines *lines = g_new(struct redo_lines, 1);
    *lines = (struct redo_lines){g_ptr_array_new_with_free_func(g_free),
                                 g_hash_table_new(sql_hash, g_str_equal),
                                 g_array_sized_new(TRUE, FALSE, sizeof(struct sql_value), 1)};
    return lines;
}

void redo_lines_free(struct redo_lines *lines)
{
    g_ptr_array_unref(lines->texts);
    g_hash_table_unref(lines->numbers);
    g_array_unref(lines->values);
    g_free(lines);
}

void redo_lines_forget(struct redo_lines *lines)
{
    g_hash_table_remove_all(lines->numbers);
    g_ptr_array_set_size(lines->texts, 0);
}

/* Writes the kind and the text, which may take twice its length, and returns their end. */
static char *put_text(char *to, int kind, const char *text)
{
    *to++ = (char)kind;
    for (; *text; text++) {
        const bool is_plain = *text != '\\' && *text != '\t' && *text != '\n';
        *to++ = (char)(is_plain ? *text : '\\');
        if (!is_plain)
            *to++ = ESCAPE_LETTERS[strchr(ESCAPED, *text) - ESCAPED];
    }
    return to;
}

static char *put_integer(char *to, int kind, int64_t integer)
{
    struct spelling room;
    *to++ = (char)kind;
    return stpcpy(to, spell_integer(integer, &room));
}

static char *put_value(char *to, const struct sql_value *value)
{
    char digits[LONGEST_NUMBER];
    *to++ = '\t';
    if (value->kind == SQL_INTEGER)
        return put_integer(to, IS_INTEGER, value->integer);
    if (value->kind == SQL_REAL)
        return put_text(to, IS_REAL, g_ascii_dtostr(digits, sizeof digits, value->real));
    if (!value->text)
        return put_text(to, IS_NULL, "");
    return put_text(to, value->kind == SQL_CELL ? IS_CELL : IS_TEXT, value->text);
}

/* Where a line of at most that length can be written; end_line() takes back the rest. */
static char *begin_line(GString *text, size_t length)
{
    const size_t start = text->len;
    return g_string_set_size(text, start + length)->str + start;
}

static void end_line(GString *text, char *end)
{
    *end++ = '\n';
    g_string_truncate(text, (size_t)(end - text->str));
}

static void append_text(GString *text, int kind, const char *sql)
{
    end_line(text, put_text(begin_line(text, 2 * strlen(sql) + 2), kind, sql));
}

static void append_run(GString *text, unsigned number, const struct redo_statement *statement)
{
    size_t room = 2 * (size_t)LONGEST_NUMBER;
    for (const struct sql_value *value = statement->values; value->kind != SQL_END; value++)
        room += 2 + (value->text ? 2 * strlen(value->text) : LONGEST_NUMBER);
    char *to = put_integer(begin_line(text, room), LINE_RUN, number);
    to = put_integer(to, ' ', statement->changes);
    for (const struct sql_value *value = statement->values; value->kind != SQL_END; value++)
        to = put_value(to, value);
    end_line(text, to);
}

static unsigned number_of(struct redo_lines *lines, const char *sql, GString *text)
{
    const unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(lines->numbers, sql));
    if (known)
        return known;
    char *kept = g_strdup(sql);
    g_ptr_array_add(lines->texts, kept);
    g_hash_table_insert(lines->numbers, kept, GUINT_TO_POINTER(lines->texts->len));
    append_text(text, LINE_SQL, sql);
    return lines->texts->len;
}

void redo_lines_append(struct redo_lines *lines, const struct redo_statement *statement,
                       GString *text)
{
    if (statement->values)
        append_run(text, number_of(lines, statement->sql, text), statement);
    else
        append_text(text, LINE_SCRIPT, statement->sql);
}

static char *unescape(char *text)
{
    char *to = strchrnul(text, '\\');
    for (const char *from = to; *from; from++) {
        const char *letter = *from == '\\' && from[1] ? strchr(ESCAPE_LETTERS, from[1]) : NULL;
        *to++ = *(letter ? ESCAPED + (letter - ESCAPE_LETTERS) : from);
        from += letter != NULL;
    }
    *to = '\0';
    return text;
}

/* SQL_END if it is malformed. */
static struct sql_value parse_value(char *field)
{
    switch (*field) {
    case IS_NULL:
        return sql_text(NULL);
    case IS_INTEGER:
        return sql_integer(g_ascii_strtoll(field + 1, NULL, 10));
    case IS_REAL:
        return sql_real(g_ascii_strtod(field + 1, NULL));
    case IS_TEXT:
        return sql_text(unescape(field + 1));
    case IS_CELL:
        return (struct sql_value){.kind = SQL_CELL, .text = unescape(field + 1)};
    default:
        return (struct sql_value){.kind = SQL_END};
    }
}

static bool parse_run(struct redo_lines *lines, char *rest, struct redo_statement *statement)
{
    char *changes;
    const int64_t number = g_ascii_strtoll(strsep(&rest, "\t"), &changes, 10);
    if (number < 1 || number > lines->texts->len)
        return false;
    g_array_set_size(lines->values, 0);
    while (rest) {
        const struct sql_value value = parse_value(strsep(&rest, "\t"));
        if (value.kind == SQL_END)
            return false;
        g_array_append_val(lines->values, value);
    }
    *statement = (struct redo_statement){lines->texts->pdata[number - 1],
                                         &g_array_index(lines->values, struct sql_value, 0),
                                         g_ascii_strtoll(changes, NULL, 10)};
    return true;
}

bool redo_lines_parse(struct redo_lines *lines, char *line, struct redo_statement *statement)
{
    *strchrnul(line, '\n') = '\0';
    if (*line == LINE_SCRIPT)
        *statement = (struct redo_statement){.sql = unescape(line + 1)};
    else if (*line == LINE_SQL)
        g_ptr_array_add(lines->texts, g_strdup(unescape(line + 1)));
    else
        return *line == LINE_RUN && parse_run(lines, line + 1, statement);
    return true;
}
