#include "db/plot/choose.h"

#include <math.h>

enum { MOST_CANDIDATES = 8, MOST_CHOSEN = 3, MOST_NAMES_ON_AXIS = 8, MOST_LINE_POINTS = 200 };

/* A column that was given a direction or a unit is one that somebody cares about. */
enum merit { HAS_DIRECTION, HAS_UNIT, IS_BARE };

static enum merit merit_of(const struct variable *variable)
{
    return variable->better != BETTER_UNKNOWN ? HAS_DIRECTION : variable->unit ? HAS_UNIT : IS_BARE;
}

/* The plot may outlive the frame. */
static char *name_of(const struct variable *variable)
{
    return (char *)g_intern_string(variable->name);
}

static bool is_named(const struct plot *plot, const char *name)
{
    return g_strcmp0(plot->x, name) == 0 || plot_lists(plot->y, name) || plot_lists(plot->by, name)
           || plot_lists(plot->facet, name) || plot_lists(plot->over, name);
}

void choose_candidates(struct frame *frame, const struct plot *plot)
{
    if (plot->y->len)
        return;
    for (enum merit merit = HAS_DIRECTION; merit <= IS_BARE; merit++)
        for (unsigned i = 0; i < frame->variables->len; i++) {
            const struct variable *variable = frame->variables->pdata[i];
            if (variable->is_metric && merit_of(variable) == merit
                && !is_named(plot, variable->name) && frame->measures->len < MOST_CANDIDATES)
                frame_add_measure(frame, variable);
        }
}

enum interest { HAS_NO_NUMBERS, IS_CONSTANT, VARIES };

static enum interest interest_of(const struct measure *measure)
{
    double least = INFINITY, most = -INFINITY;
    for (unsigned row = 0; row < measure->values->len; row++) {
        least = fmin(least, g_array_index(measure->values, double, row));
        most = fmax(most, g_array_index(measure->values, double, row));
    }
    return least < most ? VARIES : least == most ? IS_CONSTANT : HAS_NO_NUMBERS;
}

static void choose_y(struct frame *frame, struct plot *plot)
{
    GPtrArray *measures = frame->measures;
    enum interest best = IS_CONSTANT;
    for (unsigned i = 0; i < measures->len; i++)
        best = MAX(best, interest_of(measures->pdata[i]));
    for (unsigned i = 0; i < measures->len;) {
        const struct measure *measure = measures->pdata[i];
        const struct measure *first = measures->pdata[0];
        if (i < MOST_CHOSEN && interest_of(measure) >= best
            && (merit_of(measure->variable) != IS_BARE || merit_of(first->variable) == IS_BARE)) {
            g_ptr_array_add(plot->y, name_of(measure->variable));
            i++;
        } else {
            g_ptr_array_remove_index(measures, i);
        }
    }
    if (!measures->len)
        g_ptr_array_add(plot->y, (char *)"run_seconds");
}

/* A key that counts from 0, as ranks do. */
static bool is_index(const struct factor *factor)
{
    bool counts = factor->variable->is_key && factor->is_numeric;
    for (unsigned i = 0; counts && i < factor->levels->len; i++)
        counts = factor_level(factor, i)->number == i;
    return counts;
}

/* Three numbers make a line; short of that, the factor with the most values makes the best axis. */
static struct factor *best_axis(const struct frame *frame, const struct plot *plot)
{
    struct factor *best = NULL;
    uint64_t best_score = 0;
    for (unsigned i = 0; i < frame->factors->len; i++) {
        struct factor *factor = frame->factors->pdata[i];
        const uint64_t count = factor->levels->len;
        if (count < 2 || !variable_is_dimension(factor->variable)
            || is_named(plot, factor->variable->name))
            continue;
        const uint64_t class = is_index(factor) ? 0 : factor->is_numeric && count > 2 ? 2 : 1;
        const uint64_t score = (class << 40) + 2 * count + factor->is_numeric;
        if (score > best_score) {
            best = factor;
            best_score = score;
        }
    }
    return best;
}

static bool has_many_names(const struct factor *factor)
{
    return factor && !factor->is_numeric && factor->levels->len > MOST_NAMES_ON_AXIS;
}

static void choose_x(const struct frame *frame, struct plot *plot)
{
    const struct factor *x = best_axis(frame, plot);
    plot->x = x ? name_of(x->variable) : "repeat";
    const struct factor *second = best_axis(frame, plot);
    if (plot->kind == KIND_AS_FITS && !plot->by->len && has_many_names(x)
        && has_many_names(second)) {
        plot->kind = KIND_HEATMAP;
        g_ptr_array_add(plot->by, name_of(second->variable));
    }
    if (plot->kind == KIND_AS_FITS
        && (!x || (x->variable->is_key && x->levels->len > MOST_LINE_POINTS)))
        plot->kind = KIND_SCATTER;
    for (unsigned i = 0; i < frame->factors->len; i++) {
        const struct factor *factor = frame->factors->pdata[i];
        if (factor->levels->len > 1 && is_index(factor) && !is_named(plot, factor->variable->name))
            g_ptr_array_add(plot->over, name_of(factor->variable));
    }
}

bool choose_plot(struct frame *frame, struct plot *plot)
{
    if (!plot->y->len)
        choose_y(frame, plot);
    if (!plot->x)
        choose_x(frame, plot);
    return frame->measures->len && frame_factor(frame, plot->x);
}
