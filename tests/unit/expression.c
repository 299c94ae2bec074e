#include "scheduler/plan/values.h"
#include "tests/unit/unit.h"

static char *evaluate(const char *text, GError **error)
{
    g_autoptr(json_t) values =
        json_pack("{ss ss ss ss ss ss ss ss}", "lost", "99", "sent", "100", "zero", "0", "version",
                  "1.10", "padded", "010", "op", "read", "size", "4k", "order", "3");
    const struct bindings bindings = bindings_of(NULL, values, NULL);
    SCOPED(expression) expression = expression_new(text, NULL, error);
    return expression ? expression_value(expression, &bindings.scope, error) : NULL;
}

TEST(division_is_real_and_whole_results_have_no_point)
{
    CHECK_EXAMPLES(evaluate, {"lost / sent", "0.99"}, {"lost / sent < 0.01", "0"},
                   {"7 / 2 * 2", "7"}, {"1 + 6 / (1 + 3)", "2.5"}, {"sent % 7 / 4", "0.5"},
                   {"padded + 1", "11"}, {"1e-3 * 2", "0.002"},
                   {"9007199254740993 + zero", "9007199254740993"}, {"(sent / 4) || 'k'", "25k"},
                   {"'n' || round(version)", "n1"}, {"2 * ((sent + 1) * (2))", "404"});
}

TEST(the_added_functions_give_their_values)
{
    CHECK_EXAMPLES(
        evaluate, {"pow(2, 10) + log2(8) + sqrt(16)", "1031"}, {"ceil(1.2) - floor(-1.2)", "4"},
        {"min(sent, 8)", "8"}, {"bytes(size) + bytes('1kB')", "5096"}, {"op regexp '^re'", "1"},
        {"op not regexp 'ad$'", "0"}, {"bytes(op)", "!not a size"}, {"flag('On') - flag(0)", "1"},
        {"flag(op)", "!not a flag"}, {"op regexp '('", "!bad regex"});
}

TEST(text_in_arithmetic_or_ordered_against_a_number_is_an_error)
{
    CHECK_EXAMPLES(
        evaluate, {"op + 1", "!not a number"}, {"size * 2", "!bytes()"}, {"-op", "!not a number"},
        {"op > 5", "!not a number"}, {"5 < op", "!not a number"},
        {"op between 1 and 2", "!not a number"}, {"max(op, 1)", "!not a number"},
        {"not op", "!not a number"}, {"(op) + 1", "!not a number"}, {"'x' * 2", "!not a number"},
        {"upper(op) > 5", "!not a number"}, {"sent < lower(op)", "!not a number"},
        {"case when 1 then op end + 1", "!not a number"}, {"op < sent", "!can't be ordered"},
        {"sent < '4k'", "!can't be ordered"}, {"sent / 4 || 'k'", "!parentheses"},
        {"op < 'write' and op > size", "1"}, {"substr(size, 1, 1) < 10", "1"}, {"op = 5", "0"});
}

TEST(a_result_without_a_value_is_an_error)
{
    CHECK_EXAMPLES(evaluate, {"lost / zero", "!no value"}, {"lost / zero < 1", "!no value"},
                   {"null", "!no value"}, {"sqrt(-1)", "!no value"}, {"log2(zero)", "!no value"},
                   {"case when zero then 1 end", "!no value"}, {"coalesce(lost / zero, 7)", "7"});
}

TEST(a_number_keeps_its_spelling_where_it_is_used_as_text)
{
    CHECK_EXAMPLES(evaluate, {"version", "1.10"}, {"'v' || version || padded", "v1.10010"},
                   {"version = '1.10'", "1"}, {"'1.1' = version", "0"}, {"version = 1.1", "1"},
                   {"version not in ('1.10', '2')", "0"}, {"length(padded)", "3"},
                   {"version like '%10'", "1"}, {"replace('gcc-X', 'X', version)", "gcc-1.10"},
                   {"printf('%s', version)", "1.10"}, {"cast(version as text)", "1.10"},
                   {"case version when '1.10' then 1 else 0 end", "1"},
                   {"case when sent > 1 then version else padded end", "1.10"});
}

TEST(names_are_free_and_slips_get_a_hint)
{
    CHECK_EXAMPLES(evaluate, {"order * 2", "6"}, {"\"order\" in (1, 3)", "1"},
                   {"NOT (op = 'write' AND order = 3)", "1"}, {"snet", "!did you mean 'sent'"},
                   {"op = write", "!single quotes"}, {"end + 1", "!double quotes"},
                   {"$sent", "!leave out the '$'"}, {"1 && 2", "!'and'"}, {"2 ^ 3", "!pow"},
                   {"(1", "!')' is missing"}, {"1) + (2", "!closes nothing"},
                   {"'a", "!never closed"}, {"1 +", "!missing"}, {"", "!missing"},
                   {"nope(1)", "!no such function"});
}
