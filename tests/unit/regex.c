#include "db/store/regex.h"
#include "tests/unit/unit.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

static void check_like_pcre2(const char *pattern, const char *text)
{
    SCOPED(regex) regex = regex_new(pattern, NULL, NULL);
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_MULTILINE,
                                     &(int){0}, &(size_t){0}, NULL);
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
    const bool is_found = pcre2_match(code, (PCRE2_SPTR)text, strlen(text), 0, 0, match, NULL) > 0;
    assert_int_equal(regex_search(regex, text, strlen(text), &(size_t){0}, NULL),
                     is_found ? REGEX_MATCH : REGEX_NO_MATCH);
    if (is_found) {
        assert_int_equal(regex_match_start(regex), pcre2_get_ovector_pointer(match)[0]);
        assert_int_equal(regex_match_end(regex), pcre2_get_ovector_pointer(match)[1]);
    }
    pcre2_match_data_free(match);
    pcre2_code_free(code);
}

/* A search first looks at 4096 bytes alone. */
TEST(a_match_is_the_same_wherever_the_first_look_ends)
{
    static const char *const patterns[] = {"a\\d+",    "(?i)A\\d*$", "a1|a|1",     "a11|1",
                                           "\\d\\b",   "a(?!1)",     "a(?=1+\\n)", "(?<=a)1+?\\n",
                                           "^1",       "[a1]\\z",    "1\\Z",       "a\\B",
                                           "(?s)a.*1", "1+$|a",      "a(?:1\\n)?", "$"};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 200; round++) {
        g_autofree char *end = random_text(random, "a11\n ", 8, 12);
        g_autofree char *text = g_strdup_printf("%*s%s", 4088 + round % 9, "", end);
        for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
            check_like_pcre2(patterns[i], text);
    }
}

TEST(searches_that_each_scan_the_rest_use_up_the_reserve_together)
{
    g_autofree char *text = g_strnfill(10000, 'a');
    SCOPED(regex) regex = regex_new("a(?=a*+)", NULL, NULL);
    regex_allow(regex, 100000);
    size_t offset = 0;
    g_autoptr(GError) error = NULL;
    while (regex_search(regex, text, 10000, &offset, &error) == REGEX_MATCH) {
    }
    assert_true(g_error_matches(error, INPUT_ERROR, INPUT_PAST_LIMIT));
    assert_in_range(offset, 2, 10);
}
