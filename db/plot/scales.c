#include "db/plot/scales.h"

#include <string.h>

enum { MOST_TICKED_NUMBERS = 24 };

static void tick_clear(void *tick)
{
    g_free(((struct tick *)tick)->text);
}

GArray *ticks_new(void)
{
    GArray *ticks = g_array_new(FALSE, FALSE, sizeof(struct tick));
    g_array_set_clear_func(ticks, tick_clear);
    return ticks;
}

struct scale *scale_new(const struct plot *plot, const struct variable *variable)
{
    const char *label = json_text_at(json_object_get(plot->stored, "labels"), variable->name);
    const char *bracket = label && g_str_has_suffix(label, ")") ? g_strrstr(label, " (") : NULL;
    const struct unit *named = variable->is_computed ? NULL : unit_in_name(variable->name);
    struct scale *scale = g_new(struct scale, 1);
    *scale = (struct scale){
        .label = bracket ? g_strndup(label, (size_t)(bracket - label))
                         : g_strdup(label ? label : variable->name),
        .unit = bracket ? g_strndup(bracket + 2, strlen(bracket) - 3)
                        : g_strdup(variable->unit || !named ? variable->unit : named->name),
        .least = INFINITY,
        .most = -INFINITY,
        .levels = ticks_new(),
        .is_lower_better = variable->better == BETTER_LOWER,
    };
    return scale;
}

void scale_free(struct scale *scale)
{
    g_free(scale->label);
    g_free(scale->unit);
    g_array_unref(scale->levels);
    g_free(scale);
}

void scale_include(struct scale *scale, double value)
{
    scale->least = fmin(scale->least, value);
    scale->most = fmax(scale->most, value);
}

double scale_place(const struct scale *scale, const struct factor *factor, unsigned level)
{
    const double number = factor_level(factor, level)->number;
    if (scale->is_categorical)
        return level;
    if (!scale->is_log || number > 0)
        return number;
    return number == 0 && scale->zero_at > 0 ? scale->zero_at : NAN;
}

static bool is_typed_size(const struct level *level)
{
    return !isnan(level->number) && g_str_has_suffix(level->text, "B");
}

/* With its unit. */
static char *level_text(const struct scale *scale, const struct level *level)
{
    const struct unit *unit = unit_find(scale->unit);
    if (is_typed_size(level))
        return unit_format(unit_find("B"), level->number);
    if (unit && value_is_number(level->text) && !isnan(level->number))
        return unit_format(unit, level->number);
    return g_strdup(*level->text ? level->text : "(empty)");
}

/* Whether its values lie more evenly on a log axis, as sizes that double do. */
static bool grows_by_factors(const struct scale *scale, const struct factor *factor, unsigned first)
{
    const unsigned last = factor->levels->len - 1;
    if (last < first + 1 || (first && factor_level(factor, 0)->number < 0))
        return false;
    const double least = factor_level(factor, first)->number;
    const double most = factor_level(factor, last)->number;
    const struct unit *unit = unit_find(scale->unit);
    const double middle = sqrt(factor_level(factor, (first + last) / 2)->number
                               * factor_level(factor, (first + last + 1) / 2)->number);
    const bool is_size = unit && unit->family == UNIT_OF_SIZE;
    if (is_size && most >= 1000 * least)
        return true;
    if (last == first + 1)
        return !first && is_size && most >= 4 * least;
    return most >= 4 * least && middle - sqrt(least * most) < ((least + most) / 2 - middle) / 2;
}

static void choose_log(struct scale *scale, const struct plot *plot, const struct factor *factor)
{
    unsigned first = 0;
    while (first < factor->levels->len && !(factor_level(factor, first)->number > 0))
        first++;
    if (first == factor->levels->len)
        return;
    scale->is_log =
        plot->log == LOG_AS_FITS ? grows_by_factors(scale, factor, first) : plot->log & LOG_X;
    if (scale->is_log && first && factor_level(factor, first - 1)->number == 0)
        scale->zero_at = factor_level(factor, first)->number / 3;
}

struct scale *scale_of_factor(const struct plot *plot, const struct factor *factor,
                              bool is_categorical)
{
    struct scale *scale = scale_new(plot, factor->variable);
    const unsigned count = factor->levels->len;
    scale->is_categorical = is_categorical || !factor->is_numeric;
    scale->is_whole = true;
    for (unsigned i = 0; i < count; i++) {
        const struct level *level = factor_level(factor, i);
        scale->is_whole &= level->number == floor(level->number);
        if (!scale->unit && is_typed_size(level))
            scale->unit = g_strdup("B");
    }
    if (!scale->is_categorical)
        choose_log(scale, plot, factor);
    const bool is_ticked = scale->is_categorical
                           || (count <= MOST_TICKED_NUMBERS
                               && (scale->is_whole || variable_is_dimension(factor->variable)));
    for (unsigned i = 0; i < count; i++) {
        const double at = scale_place(scale, factor, i);
        scale_include(scale, at);
        if (is_ticked && !isnan(at)) {
            const struct tick tick = {at, level_text(scale, factor_level(factor, i))};
            g_array_append_val(scale->levels, tick);
        }
    }
    return scale;
}
