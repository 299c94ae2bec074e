#include "db/export/sink.h"
#include "db/readers/general.h"
#include "tests/unit/unit.h"

/* Writes the first `width` texts as names and the others as rows. */
static char *written(enum sink_format format, bool is_raw, unsigned width, const char *const *texts)
{
    char *text = NULL;
    size_t length;
    struct sink sink = {.file = open_memstream(&text, &length), .format = format, .is_raw = is_raw};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    while (names->len < width)
        g_ptr_array_add(names, (char *)*texts++);
    sink_begin(&sink, names);
    g_autofree struct cell *cells = g_new(struct cell, width);
    while (*texts) {
        for (unsigned i = 0; i < width; i++, texts++)
            cells[i] = (struct cell){**texts ? *texts : NULL, value_is_number(*texts)};
        sink_row(&sink, cells);
    }
    sink_end(&sink);
    assert_int_equal(fclose(sink.file), 0);
    return text;
}

/* The input is "FORMAT|CELL|CELL...", for a single column v. */
static char *column(const char *input, GError **error G_GNUC_UNUSED)
{
    g_auto(GStrv) texts = g_strsplit(input, "|", -1);
    unsigned format = 0;
    while (!g_str_equal(sink_format_names[format], texts[0]))
        format++;
    g_strlcpy(texts[0], "v", strlen(texts[0]));
    return written((enum sink_format)format, false, 1, (const char *const *)texts);
}

TEST(each_format_spells_its_cells)
{
    CHECK_EXAMPLES(column, {"csv|1.10|a,b|x\"y|l\nm", "v\n1.10\n\"a,b\"\n\"x\"\"y\"\n\"l\nm\"\n"},
                   {"csv|=1+1|-5|-x|@a,b", "v\n'=1+1\n-5\n'-x\n\"'@a,b\"\n"},
                   {"csv||1", "v\n\"\"\n1\n"}, {"tsv|a,b|a\tb", "v\na,b\n\"a\tb\"\n"},
                   {"json", "[]\n"}, {"json|1.10|", "[\n{\"v\":1.10},\n{\"v\":null}\n]\n"},
                   {"jsonl|010|.5|a\"", "{\"v\":\"010\"}\n{\"v\":\".5\"}\n{\"v\":\"a\\\"\"}\n"});
}

TEST(random_cells_come_back_from_csv_and_tsv)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 1000; round++) {
        g_autofree char *first = random_text(random, "ab,;\t\"'= \\", 0, 6);
        g_autofree char *second = random_text(random, "ab,;\t\"'= \\", 0, 6);
        const char *const texts[] = {"n", "x", "y", "1", g_strstrip(first), g_strstrip(second),
                                     NULL};
        g_autofree char *text = written(round % 2 ? SINK_CSV : SINK_TSV, true, 3, texts);
        SCOPED(rows) rows = rows_new();
        assert_true(read_table(text, rows, NULL));
        g_autofree char *wanted = g_strdup_printf("n|x|y / 1|%s|%s", first, second);
        g_autofree char *found = rows_text(rows);
        assert_string_equal(found, wanted);
    }
}
