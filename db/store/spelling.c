#include "db/store/spelling.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

enum { DIGITS = 15, DIGITS_FOR_ANY = 17, LEAST_PLAIN_EXPONENT = -4 };

/* All that a double holds exactly. */
static const double TENS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* digits / 10^places */
struct decimal {
    uint64_t digits;
    int places;
};

/* Texts are built from their end. */
static char *prepend_digits(char *text, uint64_t digits)
{
    do
        *--text = (char)('0' + digits % 10);
    while (digits /= 10);
    return text;
}

static char *empty_text(struct spelling *room)
{
    char *end = room->text + sizeof room->text - 1;
    *end = '\0';
    return end;
}

const char *spell_integer(int64_t integer, struct spelling *room)
{
    char *text =
        prepend_digits(empty_text(room), integer < 0 ? -(uint64_t)integer : (uint64_t)integer);
    if (integer < 0)
        *--text = '-';
    return text;
}

/* False where scaling would not be exact, and right at a power of ten. */
static bool round_to_digits(double size, struct decimal *decimal)
{
    if (!(size > 1e-8 && size < 1e14))
        return false;
    int places = DIGITS - 1;
    while (size * TENS[places] >= TENS[DIGITS])
        places--;
    while (size * TENS[places] < TENS[DIGITS - 1] && places + 1 < (int)G_N_ELEMENTS(TENS))
        places++;
    const double scaled = size * TENS[places];
    if (scaled < TENS[DIGITS - 1] || scaled >= TENS[DIGITS] - 1)
        return false;
    const int64_t whole = (int64_t)scaled;
    const double rest = scaled - (double)whole;
    bool goes_up = rest > 0.5;
    /* Only here can the product's own rounding matter. fma() gives what that lost. */
    if (rest == 0.5) {
        const double lost = fma(size, TENS[places], -scaled);
        goes_up = lost > 0 || (lost == 0 && whole % 2);
    }
    *decimal = (struct decimal){(uint64_t)whole + goes_up, places};
    return true;
}

static void drop_zeros(struct decimal *decimal, int count, uint64_t power)
{
    if (decimal->places >= count && decimal->digits % power == 0)
        *decimal = (struct decimal){decimal->digits / power, decimal->places - count};
}

static const char *spell_decimal(struct decimal decimal, bool is_negative, struct spelling *room)
{
    char *text = empty_text(room);
    const int exponent = DIGITS - 1 - decimal.places;
    if (exponent < LEAST_PLAIN_EXPONENT) {
        text = prepend_digits(text, (uint64_t)-exponent);
        for (const char *letter = "0-e"; *letter; letter++)
            *--text = *letter;
        decimal.places = DIGITS - 1;
    }
    drop_zeros(&decimal, 8, 100000000);
    drop_zeros(&decimal, 4, 10000);
    drop_zeros(&decimal, 2, 100);
    drop_zeros(&decimal, 1, 10);
    for (int i = 0; i < decimal.places; i++, decimal.digits /= 10)
        *--text = (char)('0' + decimal.digits % 10);
    if (decimal.places)
        *--text = '.';
    text = prepend_digits(text, decimal.digits);
    if (is_negative)
        *--text = '-';
    return text;
}

static const char *spell_slowly(double number, int digits, struct spelling *room)
{
    snprintf(room->text, sizeof room->text, "%.*g", digits, number);
    return room->text;
}

static bool is_whole(double number, double limit)
{
    return fabs(number) < limit && number == (double)(int64_t)number;
}

const char *spell_rounded(double number, struct spelling *room)
{
    if (is_whole(number, TENS[DIGITS]) && !signbit(number))
        return spell_integer((int64_t)number, room);
    struct decimal decimal;
    return round_to_digits(fabs(number), &decimal) ? spell_decimal(decimal, number < 0, room)
                                                   : spell_slowly(number, DIGITS, room);
}

const char *spell_exactly(double number, struct spelling *room)
{
    if (is_whole(number, 1e18))
        return spell_integer((int64_t)number, room);
    /* Both terms are exact, so the quotient is what strtod() would give. */
    struct decimal decimal;
    if (round_to_digits(fabs(number), &decimal)
        && (double)decimal.digits / TENS[decimal.places] == fabs(number))
        return spell_decimal(decimal, number < 0, room);
    int digits = DIGITS;
    while (g_ascii_strtod(spell_slowly(number, digits, room), NULL) != number
           && digits < DIGITS_FOR_ANY)
        digits++;
    return room->text;
}

const char *spell_time(int64_t seconds, struct spelling *room)
{
    struct tm time;
    if (!gmtime_r(&(time_t){seconds}, &time) || time.tm_year < -1900 || time.tm_year > 9999 - 1900)
        return NULL;
    *room = (struct spelling){"0000-00-00T00:00:00Z"};
    const int parts[] = {time.tm_year + 1900, time.tm_mon + 1, time.tm_mday,
                         time.tm_hour,        time.tm_min,     time.tm_sec};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        prepend_digits(room->text + sizeof "0000" - 1 + (sizeof "-00" - 1) * i, (uint64_t)parts[i]);
    return room->text;
}
