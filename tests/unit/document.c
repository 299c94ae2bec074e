#include "tests/unit/unit.h"

static void append_node(GString *text, const struct node *node)
{
    g_string_append(text, node->kind == NODE_SCALAR ? node->text : "(");
    for (unsigned i = 0; i < node_size(node); i++) {
        g_string_append(text, i ? " " : "");
        if (node->kind == NODE_MAP)
            g_string_append_printf(text, "%s=", node_key(node, i)->text);
        append_node(text, node_item(node, i));
    }
    g_string_append(text, node->kind == NODE_SCALAR ? "" : ")");
}

static char *tree(const char *input, GError **error)
{
    SCOPED(forest) forest = forest_new();
    const struct node *root = parse_yaml(forest, input, error);
    if (!root)
        return NULL;
    GString *text = g_string_new(NULL);
    append_node(text, root);
    return g_string_free(text, FALSE);
}

TEST(yaml_is_read_as_typed_with_its_aliases)
{
    CHECK_EXAMPLES(tree, {"a: [1.10, 010, no, ~]", "(a=(1.10 010 no ~))"}, {"# nothing\n", "()"},
                   {"\xef\xbb\xbf---\r\na: 1\r\n---\r\n", "(a=1)"},
                   {"a: &d {x: 1, y: 2}\nb: {y: 3, <<: *d}\nc: {<<: [*d, {z: 4}], x: 5}",
                    "(a=(x=1 y=2) b=(y=3 x=1) c=(x=5 y=2 z=4))"});
}

TEST(bad_yaml_is_refused_at_its_place)
{
    CHECK_EXAMPLES(tree, {"a: 1\na: 2", "!t.yaml:2:1: 'a' is already set on line 1"},
                   {"a:\n\tb: 1", "!not tabs"}, {"a: \"\\d\"", "!single quotes"},
                   {"a: &x [*x]", "!no anchor &x"}, {"a: ! grep", "!leading '!'"},
                   {"a: 1\n---\nb: 2", "!t.yaml:3:1: a second YAML document"},
                   {"a: 1\nb: \xff", "!t.yaml:2:4: "}, {"<<: 1", "!takes a map"},
                   {"a: \"\\0\"", "!NUL"});
}

TEST(what_a_word_processor_or_another_locale_leaves_is_not_misread)
{
    CHECK_EXAMPLES(tree, {"a: [1,000, 10,000]", "!t.yaml:1:5: a comma ends a value"},
                   {"a: [4,096]", "!a comma ends"}, {"a: [0,5, 1,5]", "!a comma ends"},
                   {"a: [500, 1,500]", "!a comma ends"}, {"a: [1,2,4, 8]", "(a=(1 2 4 8))"},
                   {"a: [64,128,\n 256,512]", "(a=(64 128 256 512))"},
                   {"a: [001,002]", "(a=(001 002))"}, {"a: [[1,2], [3,4]]", "(a=((1 2) (3 4)))"},
                   {"a: [\u201cx\u201d]", "!curly quote"}, {"a: \u22121", "!minus sign"},
                   {"a: \"\\ud83d\\udcbb\"", "!the character itself"},
                   {"a: 1\u200b", "!zero-width"}, {"a: '\u201cx'", "(a=\u201cx)"},
                   {"description: 4\u00a0KiB", "(description=4\u00a0KiB)"},
                   {"description: x\na: 4\u00a0KiB", "!no-break space"});
}

static char *place_of_mark(const char *input, GError **error)
{
    SCOPED(forest) forest = forest_new();
    const struct node *scalar = node_get(parse_yaml(forest, input, error), "a");
    return place_prefix(node_place_at(scalar, strcspn(scalar->text, "?")));
}

TEST(a_character_of_a_value_knows_its_line_and_column)
{
    CHECK_EXAMPLES(place_of_mark, {"a: x?", "t.yaml:1:5: "}, {"a: '\xc3\xa9?'", "t.yaml:1:6: "},
                   {"a: |\n\n  x\n   y?\n", "t.yaml:4:5: "});
}
