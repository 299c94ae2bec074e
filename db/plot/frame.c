/* A frame's columns and levels; frame_read.c fills it. */
#include "db/plot/frame.h"

#include "db/store/results.h"
#include "templates/diagnostic.h"

#include <string.h>

static void variable_free(void *data)
{
    struct variable *variable = data;
    g_free(variable->name);
    g_free(variable->unit);
    g_free(variable);
}

static void factor_free(void *data)
{
    struct factor *factor = data;
    g_array_unref(factor->levels);
    g_array_unref(factor->codes);
    g_free(factor);
}

static void measure_free(void *data)
{
    struct measure *measure = data;
    g_array_unref(measure->values);
    g_free(measure);
}

static struct variable *add_variable(struct frame *frame, const char *name, const char *unit)
{
    struct variable *variable = g_new(struct variable, 1);
    *variable = (struct variable){.name = g_strdup(name), .unit = g_strdup(unit)};
    g_ptr_array_add(frame->variables, variable);
    return variable;
}

static void add_factor(struct frame *frame, const struct variable *variable)
{
    if (frame_factor(frame, variable->name))
        return;
    struct factor *factor = g_new(struct factor, 1);
    *factor = (struct factor){variable, g_array_new(FALSE, FALSE, sizeof(struct level)),
                              g_array_new(FALSE, FALSE, sizeof(unsigned)), false};
    g_ptr_array_add(frame->factors, factor);
}

void frame_add_measure(struct frame *frame, const struct variable *variable)
{
    struct measure *measure = g_new(struct measure, 1);
    *measure = (struct measure){variable, g_array_new(FALSE, FALSE, sizeof(double))};
    g_ptr_array_add(frame->measures, measure);
}

struct frame *frame_new(struct store *store, const struct selection *selection, int64_t sweep)
{
    struct frame *frame = g_new(struct frame, 1);
    *frame = (struct frame){store,
                            selection,
                            sweep,
                            g_ptr_array_new_with_free_func(variable_free),
                            g_ptr_array_new_with_free_func(factor_free),
                            g_ptr_array_new_with_free_func(measure_free),
                            g_array_new(FALSE, FALSE, sizeof(int64_t)),
                            g_string_chunk_new(4096)};
    SQL_EACH (field, store,
              "SELECT name, unit, is_parameter, is_key, is_metric, better FROM field"
              " JOIN slot ON slot.id = field.slot WHERE sweep = ? AND is_current"
              " ORDER BY role, position, id",
              sweep) {
        struct variable *variable =
            add_variable(frame, cursor_text(&field, 0), cursor_text(&field, 1));
        variable->is_parameter = cursor_integer(&field, 2);
        variable->is_key = cursor_integer(&field, 3);
        variable->is_metric = cursor_integer(&field, 4);
        variable->better = better_named(cursor_text(&field, 5));
        if (variable_is_dimension(variable))
            add_factor(frame, variable);
    }
    add_variable(frame, "experiment", NULL);
    add_variable(frame, "repeat", NULL);
    for (size_t i = 0; i < RUN_COLUMN_COUNT; i++)
        add_variable(frame, run_columns[i].name, NULL)->better = run_columns[i].better;
    return frame;
}

void frame_free(struct frame *frame)
{
    g_ptr_array_unref(frame->variables);
    g_ptr_array_unref(frame->factors);
    g_ptr_array_unref(frame->measures);
    g_array_unref(frame->runs);
    g_string_chunk_free(frame->texts);
    g_free(frame);
}

const struct variable *frame_variable(const struct frame *frame, const char *name)
{
    for (unsigned i = 0; i < frame->variables->len; i++)
        if (g_str_equal(((const struct variable *)frame->variables->pdata[i])->name, name))
            return frame->variables->pdata[i];
    return NULL;
}

struct factor *frame_factor(const struct frame *frame, const char *name)
{
    for (unsigned i = 0; i < frame->factors->len; i++)
        if (g_str_equal(((const struct factor *)frame->factors->pdata[i])->variable->name, name))
            return frame->factors->pdata[i];
    return NULL;
}

static bool check_expression(const char *text, const char *const *known, GError **error)
{
    SCOPED(expression) expression = expression_new(text, NULL, error);
    return expression && expression_check_names(expression, known, NULL, error);
}

/* The names that a plot may use, in lists that end with NULL. */
struct vocabulary {
    const char *const *columns;
    const char *const *columns_and_vars;
};

static const struct variable *require(struct frame *frame, const char *name,
                                      const struct vocabulary *known, bool may_compute,
                                      GError **error)
{
    if (frame_variable(frame, name))
        return frame_variable(frame, name);
    if (!may_compute || !name[name_length(name)]) {
        input_unknown(error, (struct place){0}, "column", name, known->columns);
        return NULL;
    }
    if (!check_expression(name, known->columns_and_vars, error))
        return NULL;
    struct variable *variable = add_variable(frame, name, NULL);
    variable->is_computed = true;
    return variable;
}

static bool add_factors(struct frame *frame, const GPtrArray *names, const struct vocabulary *known,
                        GError **error)
{
    for (unsigned i = 0; i < names->len; i++) {
        const struct variable *variable = require(frame, names->pdata[i], known, false, error);
        if (!variable)
            return false;
        add_factor(frame, variable);
    }
    return true;
}

bool frame_add_plot(struct frame *frame, const struct plot *plot, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    json_list_keys(frame->selection->vars, names);
    const unsigned vars = names->len;
    for (unsigned i = 0; i < frame->variables->len; i++)
        g_ptr_array_add(names, ((struct variable *)frame->variables->pdata[i])->name);
    g_ptr_array_add(names, NULL);
    const struct vocabulary known = {(const char *const *)names->pdata + vars,
                                     (const char *const *)names->pdata};
    const struct variable *variable;
    if (plot->x) {
        if (!(variable = require(frame, plot->x, &known, true, error)))
            return false;
        add_factor(frame, variable);
    }
    for (unsigned i = 0; i < plot->y->len; i++) {
        if (!(variable = require(frame, plot->y->pdata[i], &known, true, error)))
            return false;
        frame_add_measure(frame, variable);
    }
    const char *name;
    json_t *unused;
    json_object_foreach (json_object_get(plot->stored, "labels"), name, unused)
        if (!require(frame, name, &known, true, error))
            return false;
    return add_factors(frame, plot->by, &known, error)
           && add_factors(frame, plot->facet, &known, error)
           && add_factors(frame, plot->over, &known, error)
           && (!plot->where || check_expression(plot->where, known.columns_and_vars, error));
}

static void narrow_array(GArray *array, const bool *keeps)
{
    const size_t size = g_array_get_element_size(array);
    unsigned kept = 0;
    for (unsigned i = 0; i < array->len; i++)
        if (keeps[i])
            memmove(array->data + size * kept++, array->data + size * i, size);
    g_array_set_size(array, kept);
}

static void narrow_factor(struct factor *factor, const bool *keeps)
{
    narrow_array(factor->codes, keeps);
    g_autofree bool *is_used = g_new0(bool, factor->levels->len);
    g_autofree unsigned *places = g_new(unsigned, factor->levels->len);
    for (unsigned row = 0; row < factor->codes->len; row++)
        is_used[factor_code(factor, row)] = true;
    for (unsigned i = 0, used = 0; i < factor->levels->len; used += is_used[i++])
        places[i] = used;
    narrow_array(factor->levels, is_used);
    for (unsigned row = 0; row < factor->codes->len; row++)
        g_array_index(factor->codes, unsigned, row) = places[factor_code(factor, row)];
}

void frame_narrow(struct frame *frame, const bool *keeps)
{
    narrow_array(frame->runs, keeps);
    for (unsigned i = 0; i < frame->factors->len; i++)
        narrow_factor(frame->factors->pdata[i], keeps);
    for (unsigned i = 0; i < frame->measures->len; i++)
        narrow_array(((struct measure *)frame->measures->pdata[i])->values, keeps);
}

static int by_natural_order(const void *a, const void *b)
{
    return strverscmp(((const struct level *)a)->text, ((const struct level *)b)->text);
}

static unsigned place_among(const GArray *levels, const struct factor *factor, unsigned row)
{
    const struct level *found = bsearch(factor_level(factor, factor_code(factor, row)),
                                        levels->data, levels->len, sizeof *found, by_natural_order);
    return (unsigned)(found - (const struct level *)levels->data);
}

void frame_pair_up(struct factor *first, struct factor *second)
{
    g_autoptr(GArray) levels = g_array_new(FALSE, FALSE, sizeof(struct level));
    g_array_append_vals(levels, first->levels->data, first->levels->len);
    g_array_append_vals(levels, second->levels->data, second->levels->len);
    g_array_sort(levels, by_natural_order);
    const struct level *sorted = (const struct level *)levels->data;
    g_autofree bool *is_new = g_new0(bool, levels->len);
    for (unsigned i = 0; i < levels->len; i++)
        is_new[i] = !i || by_natural_order(&sorted[i - 1], &sorted[i]) != 0;
    narrow_array(levels, is_new);
    for (unsigned row = 0; row < first->codes->len; row++) {
        const unsigned a = place_among(levels, first, row), b = place_among(levels, second, row);
        g_array_index(first->codes, unsigned, row) = MIN(a, b);
        g_array_index(second->codes, unsigned, row) = MAX(a, b);
    }
    g_array_append_vals(g_array_set_size(first->levels, 0), levels->data, levels->len);
    g_array_append_vals(g_array_set_size(second->levels, 0), levels->data, levels->len);
}
