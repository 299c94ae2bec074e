/* Numbers with their units, as people read them: 4 KiB, 20 µs. */
#ifndef DB_PLOT_UNITS_H
#define DB_PLOT_UNITS_H

struct unit {
    const char *name;
    double size; /* in bytes or seconds */
    enum { UNIT_OF_SIZE, UNIT_OF_TIME } family;
};

/* NULL for any but a unit of size or time, and for NULL. */
const struct unit *unit_find(const char *name);

/* The one that a column's name ends in, as in `io_kib`; or NULL. */
const struct unit *unit_in_name(const char *column);

/* The largest of its family in which the amount is at least 1. */
const struct unit *unit_fitting(const struct unit *unit, double amount);

/* The amount in the unit that suits it, with that unit's name. */
char *unit_format(const struct unit *unit, double amount);

#endif
