#include "db/store/text.h"
#include "tests/unit/unit.h"

/* The input is bytes, each as two hexadecimal digits and a space. */
static char *decoded(const char *input, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (char *end; *input; input = end)
        g_string_append_c(bytes, (char)g_ascii_strtoull(input, &end, 16));
    return text_from_bytes(bytes->str, bytes->len);
}

TEST(utf16_is_read_in_either_order_and_past_a_nul)
{
    CHECK_EXAMPLES(decoded, {"ff fe b5 00 3d d8 bb dc", "\u00b5\U0001f4bb"},
                   {"fe ff 00 b5 d8 3d dc bb", "\u00b5\U0001f4bb"}, {"ff fe", ""},
                   {"ff fe 61 00 00 00 62 00 00 00", "a?b?"});
}

TEST(utf16_that_is_not_whole_is_taken_for_bytes)
{
    CHECK_EXAMPLES(decoded,
                   {"ff fe 61 00 62", "?"
                                      "?a?b"},
                   {"ff fe 61 00 3d d8", "?"
                                         "?a?=?"});
}
