#include "scheduler/plan/values.h"
#include "tests/unit/unit.h"

static char *filled(const char *input, GError **error)
{
    SCOPED(forest) forest = forest_new();
    g_autoptr(json_t) parameters = json_pack("{ss}", "n", "010");
    g_autoptr(json_t) vars = json_pack("{ss ss}", "n", "hidden", "path", "$n");
    const struct bindings bindings = bindings_of(NULL, parameters, vars);
    return value_text(parse_yaml(forest, input, error), &bindings, error);
}

TEST(names_in_values_are_filled_in_once)
{
    g_setenv("UNIT_SITE", "east", TRUE);
    CHECK_EXAMPLES(filled, {"$n/${n}k/$path", "010/010k/$n"}, {"$$n $5 $", "$n $5 $"},
                   {"${env:UNIT_SITE}", "east"}, {"$UNIT_SITE", "!write ${env:UNIT_SITE}"},
                   {"${env:UNIT_UNSET}", "!not set"}, {"a $pth", "!t.yaml:1:3: unknown name 'pth'"},
                   {"${n", "!never closed"});
}

TEST(counts_flags_and_times_are_read_or_refused)
{
    SCOPED(forest) forest = forest_new();
    const struct node *map = parse_yaml(forest, "{a: 010, b: 1.5, c: Yes, d: none}", NULL);
    const struct bindings none = bindings_of(NULL, NULL, NULL);
    int64_t number = 7;
    bool flag = false;
    assert_true(value_count_at(map, "absent", &none, 1, &number, NULL) && number == 7);
    assert_true(value_count_at(map, "a", &none, 1, &number, NULL) && number == 10);
    assert_false(value_count_at(map, "a", &none, 11, &number, NULL));
    assert_false(value_count_at(map, "b", &none, 1, &number, NULL));
    assert_true(value_flag_at(map, "c", &none, &flag, NULL) && flag);
    assert_false(value_flag_at(map, "d", &none, &flag, NULL));
    assert_true(value_seconds_at(map, "d", &none, &number, NULL) && number == 0);
}

static char *mentioned(const char *input, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) mentions = script_mentions(input);
    GString *names = g_string_new(NULL);
    for (unsigned i = 0; i < mentions->len; i++)
        g_string_append(names, g_array_index(mentions, struct mention, i).name);
    return g_string_free(names, FALSE);
}

TEST(a_script_mentions_the_variables_that_it_reads)
{
    CHECK_EXAMPLES(mentioned, {"x $a ${b}x ${#c} ${d:-x}", "abcd"}, {"$(( (a) * b )) x $(x)", "ab"},
                   {"${a[b]} x[x]", "ab"});
}
