#include "scheduler/worker/block.h"
#include "scheduler/worker/protocol.h"
#include "tests/unit/unit.h"

static void append_field(GString *text, const char *tag, const char *value)
{
    g_string_append_printf(text, "%s %zu\n%s\n", tag, strlen(value), value);
}

/* The script is also each run's `env`. */
static GString *block_text(const char *script, size_t runs)
{
    GString *text = g_string_new(BLOCK_HEADER);
    append_field(text, FIELD_FOLDER, "/a folder");
    append_field(text, FIELD_SCRIPT, script);
    for (size_t i = 0; i < runs; i++) {
        const char number[] = {(char)('1' + i), '\0'};
        append_field(text, FIELD_RUN, number);
        append_field(text, FIELD_ENV, script);
        append_field(text, FIELD_ATTEMPT, number);
        append_field(text, FIELD_SECONDS, "90");
    }
    append_field(text, FIELD_END, "");
    return text;
}

TEST(random_blocks_read_back_whole)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (size_t round = 0; round < 300; round++) {
        g_autofree char *script = random_text(random, "end 0\n\n", 0, 30);
        g_autoptr(GString) text = block_text(script, round % 5);
        struct block block;
        assert_true(block_parse(text->str, text->len, &block));
        assert_int_equal(block.task_count, round % 5);
        for (size_t i = 0; i < block.task_count; i++) {
            const struct task *task = &block.tasks[i];
            assert_string_equal(task->folder, "/a folder");
            assert_string_equal(task->scripts[STAGE_RUN], script);
            assert_string_equal(task->fields[0].value, script);
            assert_int_equal(task->field_count, 3);
            assert_int_equal(task->run[0], '1' + i);
            assert_int_equal(task->attempt, i + 1);
            assert_int_equal(task->seconds, 90);
        }
        block_clear(&block);
    }
}

/* The copy has no NUL after it, so that the sanitizer sees a read past the end. */
static bool is_accepted(const char *text, size_t length)
{
    g_autofree char *copy = memcpy(g_malloc(MAX(length, 1)), text, length);
    struct block block;
    const bool is_whole = block_parse(copy, length, &block);
    block_clear(&block);
    return is_whole;
}

TEST(a_block_that_is_cut_short_or_damaged_is_refused)
{
    static const char *const damaged[] = {
        "campaign-block 2\nend 0\n\n", BLOCK_HEADER "run 1\nx\nend 0\n\n",
        BLOCK_HEADER "env 2\nx\nend 0\n\n", BLOCK_HEADER "env 99999999999999999999\nx\nend 0\n\n"};
    g_autoptr(GString) text = block_text("x\nend 0\n\n", 3);
    for (size_t length = 0; length <= text->len; length++)
        assert_int_equal(is_accepted(text->str, length), length == text->len);
    for (size_t i = 0; i < G_N_ELEMENTS(damaged); i++)
        assert_false(is_accepted(damaged[i], strlen(damaged[i])));
}
