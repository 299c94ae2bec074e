#include "db/store/sql.h"

#include "db/store/value.h"

#include <string.h>

struct sql_value sql_integer(int64_t integer)
{
    return (struct sql_value){.kind = SQL_INTEGER, .integer = integer};
}

struct sql_value sql_real(double real)
{
    return (struct sql_value){.kind = SQL_REAL, .real = real};
}

struct sql_value sql_text(const char *text)
{
    return (struct sql_value){.kind = SQL_TEXT, .text = text};
}

struct sql_value sql_cell(const char *text)
{
    if (!text || !value_is_number(text))
        return sql_text(text);
    int64_t integer;
    const char first_digit = text[*text == '-'];
    if (value_to_integer(text, &integer) && *text != '+' && (first_digit != '0' || !text[1]))
        return sql_integer(integer);
    return (struct sql_value){.kind = SQL_CELL, .text = text};
}

unsigned sql_hash(const void *sql)
{
    const char *text = sql;
    const size_t length = strlen(text);
    uint64_t hash = 0;
    for (size_t at = 0; at < length; at += sizeof hash) {
        uint64_t word = 0;
        if (length >= sizeof word)
            memcpy(&word, text + MIN(at, length - sizeof word), sizeof word);
        hash = (hash ^ word ^ hash >> 32) * 0x9e3779b97f4a7c15;
    }
    return (unsigned)(hash >> 32);
}
