#include "db/plot/axis.h"

#include "db/plot/lettering.h"

#include <string.h>

enum { WIDEST_TICK = 24, WIDEST_TEXT_TICK = 18 };
static const double MARGIN = 0.04;

void axis_free(struct axis *axis)
{
    g_free(axis->label);
    g_array_unref(axis->ticks);
    g_free(axis);
}

double axis_share(const struct axis *axis, double value)
{
    return axis->is_log ? log(value / axis->low) / log(axis->high / axis->low)
                        : (value - axis->low) / (axis->high - axis->low);
}

char *axis_brief(const struct axis *axis, double value)
{
    const struct unit *fitting = axis->tick_unit ? unit_fitting(axis->tick_unit, value) : NULL;
    value /= fitting ? fitting->size / axis->tick_unit->size : axis->divisor;
    return g_strdup_printf(fabs(value) >= 100 && fabs(value) < 1e6 ? "%.0f%s" : "%.3g%s", value,
                           fitting ? fitting->name : "");
}

/* Takes the text. */
static void add_tick(struct axis *axis, double at, char *text)
{
    const double share = axis_share(axis, at);
    if (share < -1e-9 || share > 1 + 1e-9) {
        g_free(text);
        return;
    }
    g_array_append_vals(axis->ticks, &(struct tick){at, text}, 1);
    axis->widest = MAX(axis->widest, text ? lettering_width(text) : 0);
}

static void clear_ticks(struct axis *axis)
{
    g_array_set_size(axis->ticks, 0);
    axis->widest = 0;
}

/* The least share of the axis from one tick's text to the next. */
static double least_gap(const struct axis *axis, struct room room, bool is_packed)
{
    if (room.direction == RUNS_DOWN)
        return (is_packed ? 0.85 : 1.7) / room.length;
    return (axis->is_slanted ? 2.1 : axis->widest + (is_packed ? 1 : 3)) / room.length;
}

static bool ticks_fit(const struct axis *axis, struct room room)
{
    double last = -1;
    for (unsigned i = 0; i < axis->ticks->len; i++) {
        const struct tick *tick = &g_array_index(axis->ticks, struct tick, i);
        if (!tick->text)
            continue;
        if (last > -1 && axis_share(axis, tick->at) - last < least_gap(axis, room, false))
            return false;
        last = axis_share(axis, tick->at);
    }
    return true;
}

static void tick_levels(struct axis *axis, const struct scale *scale, struct room room)
{
    const unsigned count = scale->levels->len;
    unsigned most = room.is_text ? WIDEST_TEXT_TICK : WIDEST_TICK;
    if (room.is_text && room.direction == RUNS_ACROSS)
        most = (unsigned)fmax(most, room.length / count - 1);
    for (unsigned i = 0; i < count; i++)
        axis->widest =
            MAX(axis->widest,
                MIN(most, lettering_width(g_array_index(scale->levels, struct tick, i).text)));
    axis->is_slanted = scale->is_categorical && !room.is_text && room.direction == RUNS_ACROSS
                       && least_gap(axis, room, true) * count > 1;
    const double gap = least_gap(axis, room, true);
    double last = -INFINITY;
    for (unsigned i = 0; i < count; i++) {
        const struct tick *level = &g_array_index(scale->levels, struct tick, i);
        if (axis_share(axis, level->at) - last >= gap) {
            add_tick(axis, level->at, lettering_shorten(level->text, most));
            last = axis_share(axis, level->at);
        } else if (!scale->is_categorical) {
            add_tick(axis, level->at, NULL);
        }
    }
}

static char *format_power(double value, struct room room)
{
    const int exponent = (int)floor(log10(value) + 1e-9);
    const double factor = value / pow(10, exponent);
    if (room.is_text)
        return g_strdup_printf("%.6ge%d", factor, exponent);
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    GString *text = g_string_new(NULL);
    if (fabs(factor - 1) > 1e-9)
        g_string_printf(text, "%.10g×", factor);
    g_string_append(text, "10");
    g_autofree char *digits = g_strdup_printf("%d", exponent);
    for (const char *digit = digits; *digit; digit++)
        g_string_append(text, *digit == '-' ? "⁻" : raised[*digit - '0']);
    return g_string_free(text, FALSE);
}

static char *format_plain(const struct axis *axis, double value, struct room room)
{
    const double largest = fmax(fabs(axis->low), fabs(axis->high)) / axis->divisor;
    const bool is_long =
        largest > 9e5 || (axis->is_log ? axis->low / axis->divisor : largest) < 5e-4;
    if (value == 0 || !is_long)
        return g_strdup_printf("%.12g", value == 0 ? 0 : value);
    g_autofree char *power = format_power(fabs(value), room);
    return g_strconcat(value < 0 ? "-" : "", power, NULL);
}

/* Steps of 1, 2 or 5 times a power of ten. */
static void tick_evenly(struct axis *axis, const struct scale *scale, struct room room)
{
    static const double multiples[] = {1, 2, 5};
    const double low = axis->low / axis->divisor, high = axis->high / axis->divisor;
    const double power = floor(log10((high - low) / 10));
    for (unsigned i = 0; !i || !ticks_fit(axis, room) || axis->ticks->len > 9; i++) {
        double step = multiples[i % 3] * pow(10, power + floor(i / 3.0));
        if (scale->is_whole && axis->divisor == 1)
            step = fmax(step, 1);
        clear_ticks(axis);
        for (int64_t n = (int64_t)floor(low / step); n <= (int64_t)ceil(high / step); n++)
            add_tick(axis, (double)n * step * axis->divisor,
                     format_plain(axis, (double)n * step, room));
    }
}

/* At each `stride`th power of the base; without a stride, at 1, 2 and 5 times each. */
static void tick_powers(struct axis *axis, const struct unit *unit, int stride, struct room room)
{
    const int base = unit && unit->family == UNIT_OF_SIZE ? 2 : 10;
    const double size = unit ? unit->size : 1;
    clear_ticks(axis);
    for (int power = (int)floor(log(axis->low * size) / log(base));
         pow(base, power - 1) <= axis->high * size; power++)
        for (int times = 1; times < (stride > 1 ? 2 : base); times++) {
            const double at = times * pow(base, power) / size;
            const bool is_named = stride ? times == 1 && power % stride == 0 : 10 % times == 0;
            add_tick(axis, at,
                     !is_named ? NULL
                     : unit    ? unit_format(unit, at)
                               : format_plain(axis, at, room));
        }
}

static void tick_logarithmically(struct axis *axis, const struct scale *scale, struct room room)
{
    const struct unit *unit = unit_find(scale->unit);
    axis->tick_unit = unit;
    int stride = axis->high / axis->low > 400;
    do
        tick_powers(axis, unit, stride++, room);
    while (!ticks_fit(axis, room));
    if (scale->zero_at > 0) {
        /* What stood about there would give it a false value. */
        while (axis->ticks->len
               && g_array_index(axis->ticks, struct tick, 0).at < 2.9 * scale->zero_at)
            g_array_remove_index(axis->ticks, 0);
        add_tick(axis, scale->zero_at, g_strdup("0"));
    }
}

static void set_range(struct axis *axis, const struct scale *scale, struct room room)
{
    if (scale->is_categorical) {
        axis->low = -0.5;
        axis->high = scale->levels->len - 0.5;
        return;
    }
    const bool is_empty = scale->least > scale->most;
    double low = is_empty ? 0 : scale_project(scale, scale->least);
    double high = is_empty ? 1 : scale_project(scale, scale->most);
    const bool has_floor = scale->needs_zero && !scale->is_log;
    if (has_floor) {
        low = fmin(low, 0);
        high = fmax(high, 0);
    } else if (scale->needs_zero) {
        low -= 0.3; /* so that the shortest bar shows */
    }
    double margin = room.is_tight ? 0 : MARGIN * (high - low);
    if (high - low <= 1e-10 * fabs(high) || high - low < 1e-100)
        margin = scale->is_log ? 0.5 : fabs(high) > 1e-100 ? fabs(high) / 10 : 1;
    low -= has_floor && low == 0 ? 0 : margin;
    high += margin;
    axis->low = scale->is_log ? pow(10, low) : low;
    axis->high = scale->is_log ? pow(10, high) : high;
}

struct axis *axis_new(const struct scale *scale, struct room room)
{
    struct axis *axis = g_new(struct axis, 1);
    *axis = (struct axis){.divisor = 1, .is_log = scale->is_log, .ticks = ticks_new()};
    set_range(axis, scale, room);
    const struct unit *unit = unit_find(scale->unit);
    const char *unit_name = unit ? NULL : scale->unit;
    if (scale->levels->len) {
        tick_levels(axis, scale, room);
    } else if (axis->is_log && axis->high / axis->low > 6) {
        tick_logarithmically(axis, scale, room);
    } else {
        if (unit) {
            const struct unit *fitting = unit_fitting(unit, fmax(-axis->low, axis->high) / 2);
            axis->divisor = fitting->size / unit->size;
            unit_name = fitting->name;
        }
        tick_evenly(axis, scale, room);
    }
    axis->label = unit_name && *unit_name ? g_strdup_printf("%s (%s)", scale->label, unit_name)
                                          : g_strdup(scale->label);
    return axis;
}
