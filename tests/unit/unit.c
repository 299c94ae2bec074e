#include "tests/unit/unit.h"

void check_examples(subject *run, const struct example *examples, size_t count)
{
    unsigned wrong = 0;
    for (size_t i = 0; i < count; i++) {
        const char *wanted = examples[i].outcome;
        g_autoptr(GError) error = NULL;
        g_autofree char *result = run(examples[i].input, &error);
        if (*wanted == '!' ? !result && error && strstr(error->message, wanted + 1)
                           : !error && g_strcmp0(result, wanted) == 0)
            continue;
        g_autofree char *input = g_strescape(examples[i].input, "\"");
        print_error("%s\n  wanted: %s\n  got: %s%s\n", input, wanted, result ? result : "!",
                    error ? error->message : "");
        wrong++;
    }
    assert_int_equal(wrong, 0);
}

char *rows_text(const struct rows *rows)
{
    GString *text = g_string_new(NULL);
    for (unsigned line = 0; line <= rows->count; line++) {
        for (unsigned i = 0; i < rows->columns->len; i++) {
            const struct column *column = rows->columns->pdata[i];
            const char *cell = line ? column_cell(column, line - 1) : column->name;
            g_string_append_printf(text, "%s%s", i ? "|" : line ? " / " : "", cell ? cell : "");
        }
    }
    return g_string_free(text, FALSE);
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {[VERDICT_GOOD] = "good",
                                        [VERDICT_UNREADABLE] = "unreadable",
                                        [VERDICT_MISNAMED] = "misnamed",
                                        [VERDICT_PAST_LIMIT] = "past a limit",
                                        [VERDICT_REJECTED] = "rejected"};
    return names[verdict];
}

const struct node *parse_yaml(struct forest *forest, const char *text, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return forest_parse(forest, bytes, "t.yaml", error);
}

char *random_text(GRand *random, const char *alphabet, int least, int most)
{
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, least, most + 1); left > 0; left--)
        g_string_append_c(text, alphabet[g_rand_int_range(random, 0, (int)strlen(alphabet))]);
    return g_string_free(text, FALSE);
}
