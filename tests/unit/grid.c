#include "scheduler/plan/grid.h"
#include "tests/unit/unit.h"

/* The input holds `grid` and may hold `vars` and `set`. A point is its values, joined by commas. */
static char *points(const char *input, GError **error)
{
    SCOPED(forest) forest = forest_new();
    const struct node *root = parse_yaml(forest, input, error);
    g_autoptr(json_t) var_texts = json_pack("{ss}", "most", "24");
    const struct grid_source source = {node_get(root, "grid"), node_get(root, "vars"), var_texts,
                                       node_get(root, "set"), forest};
    SCOPED(grid) grid = root ? grid_new(&source, error) : NULL;
    if (!grid)
        return NULL;
    grid_next(grid);
    grid_next(grid);
    grid_rewind(grid);
    GString *text = g_string_new(NULL);
    for (json_t *point; (point = grid_next(grid));) {
        const char *before = text->len ? " " : "";
        const char *name;
        json_t *value;
        json_object_foreach (point, name, value) {
            g_string_append_printf(text, "%s%s", before, json_string_value(value));
            before = ",";
        }
    }
    return g_string_free(text, FALSE);
}

TEST(axes_take_values_ranges_tuples_vars_and_overrides)
{
    CHECK_EXAMPLES(points, {"grid: {a: [1.10, 010, 1.10], b: no}", "1.10,no 010,no"},
                   {"grid: {a: {from: 2, to: $most, times: 2, keep_end: true}}", "2 4 8 16 24"},
                   {"grid: {a: {from: 1, to: 1000, times: 10, keep_end: true}}", "1 10 100 1000"},
                   {"grid: {a: {from: 1, to: 0.001, times: 0.1}}", "1 0.1 0.01 0.001"},
                   {"grid: {a: [0, {from: 3, to: 4}]}", "0 3 4"},
                   {"grid: {a, b: [[1, x], [2, y]]}", "1,x 2,y"},
                   {"grid:\n  a, b: [[1, x], [2, y]]\nset: {b: y}", "2,y"},
                   {"grid: {a: $list, b: 1}\nvars: {list: [5, 6]}\nset: {b: [7]}", "5,7 6,7"},
                   {"grid: [{a: 1}, {a: 1, b: [0, 64]}]\nvars: {b: 0}", "1,0 1,64"});
}

TEST(a_grid_that_cannot_be_meant_is_refused)
{
    CHECK_EXAMPLES(points, {"grid: []", "!empty"}, {"grid: {a: []}", "!no values"},
                   {"grid: {a: {from: 2, to: 1}}", "!never reaches"},
                   {"grid: {a: {from: 1, to: 2, step: 0}}", "!never reaches"},
                   {"grid: {a: {from: 0, to: 8, times: 2}}", "!never reaches"},
                   {"grid: {a: {from: 1, to: 4k}}", "!plain number"},
                   {"grid: {a: {from: 1, to: 1e9}}", "!limit"}, {"grid: {PATH: 1}", "!break bash"},
                   {"grid: {a, b: [[1]]}", "!list of 2 values"},
                   {"grid: {a: 1, 'a, b': [[1, 2]]}", "!two axes"},
                   {"grid: [{a: 1}, {b: 1}]", "!lacks 'b'"},
                   {"grid: {a, b: [[1, 2]]}\nset: {a: 3}", "!none of their rows"});
}

TEST(random_unions_agree_with_nested_loops)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) spec = g_string_new("grid:\n");
        g_autoptr(GString) wanted = g_string_new(NULL);
        for (int parts = g_rand_int_range(random, 1, 4); parts > 0; parts--) {
            g_auto(GStrv) axes = g_new0(char *, 4);
            for (int i = 0; i < 3; i++) {
                axes[i] = random_text(random, "123", 1, 3);
                g_string_append_printf(spec, "%c %c:\n", i ? ' ' : '-', 'c' - i);
                for (const char *value = axes[i]; *value; value++)
                    g_string_append_printf(spec, "  - %c\n", *value);
            }
            for (const char *x = axes[0]; *x; x++)
                for (const char *y = axes[1]; *y; y++)
                    for (const char *z = axes[2]; *z; z++) {
                        const char point[] = {' ', *x, ',', *y, ',', *z, '\0'};
                        g_string_append(wanted, strstr(wanted->str, point) ? "" : point);
                    }
        }
        check_examples(points, &(struct example){spec->str, wanted->str + 1}, 1);
    }
}

TEST(random_ranges_agree_with_counting_in_hundredths)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 500; round++) {
        const int sign = g_rand_boolean(random) ? 1 : -1;
        const int from = g_rand_int_range(random, -200, 200);
        const int step = g_rand_int_range(random, 1, 30);
        const int span = g_rand_int_range(random, 0, 200);
        const bool keeps_end = g_rand_boolean(random);
        g_autoptr(GString) wanted = g_string_new(NULL);
        for (int gone = 0; gone <= span || (keeps_end && gone < span + step); gone += step)
            g_string_append_printf(wanted, " %g", (from + sign * MIN(gone, span)) / 100.0);
        g_autofree char *spec =
            g_strdup_printf("grid: {a: {from: %g, to: %g, step: %g, keep_end: %d}}", from / 100.0,
                            (from + sign * span) / 100.0, sign * step / 100.0, keeps_end);
        check_examples(points, &(struct example){spec, wanted->str + 1}, 1);
    }
}
