#include "db/readers/general.h"
#include "db/store/text.h"
#include "tests/unit/unit.h"

#define CLEAN "op|size|time / read|4|1.10 / write|16|2e-3"

static char *table(const char *input, GError **error)
{
    g_autofree char *text = text_from_bytes(input, strlen(input));
    SCOPED(rows) rows = rows_new();
    return read_table(text, rows, error) ? rows_text(rows) : NULL;
}

TEST(a_table_reads_alike_however_it_was_saved)
{
    CHECK_EXAMPLES(
        table, {"op,size,time\rread,4,1.10\rwrite,16,2e-3\r", CLEAN},
        {"op,size,time,\nread,4,1.10,\nwrite,16,2e-3,\n", CLEAN},
        {"sep=;\nop;size;time\nread;4;1.10\n;;\nwrite;16;2e-3\n", CLEAN},
        {"Results,,\n,,\nop,size,time\nread,4,1.10\n\"\",\"\",\"\"\nwrite,16,2e-3\n", CLEAN},
        {"Results\nop,size,time\nread,4,1.10\nwrite,16,2e-3\n", CLEAN},
        {"Three word title\n# note\nop, size, time\nread, 4, 1.10\nwrite, 16, 2e-3\n", CLEAN},
        {"a\nb\nc\nd\n\nop,size,time\nread,4,1.10\nwrite,16,2e-3\n", CLEAN},
        {"Results:\nop    size time\n----- ---- ----\nread     4 1.10\nwrite   16 2e-3\n", CLEAN},
        {"\top size time\n\tread 4 1.10\n\twrite 16 2e-3\n", CLEAN},
        {"sep=|\nop|size|time\nread|4|1.10\nwrite|16|2e-3\n", CLEAN},
        {"| op | size | time |\n|:---|---:|---|\n| read | 4 | 1.10 |\n| write | 16 | 2e-3 |\n",
         CLEAN},
        {"```csv\nop,size,time\nread,4,1.10\nwrite,16,2e-3\n```\n", CLEAN},
        {"\033[1mop size time\033[0m\nread 4 \033[31;1m1.10\033[m\nwrite 16 2e-3\n", CLEAN},
        {"Case,Result,\nop,size,time\nread,4,1.10\nwrite,16,2e-3\n", CLEAN},
        {"op,size,time\n,B,(us)\nread,4,1.10\nwrite,16,2e-3\n", CLEAN},
        {"op,size,time\n,-,-\nread,4,1.10\nwrite,16,2e-3\n", CLEAN},
        {"op;size;time\nread;4;1,10\nwrite;16;2e-3\n", CLEAN},
        {"# seed: 1\n#op size time\nread 4 1.10\n# half way\nwrite 16 2e-3\n", CLEAN});
}

TEST(a_cell_is_kept_as_it_was_printed)
{
    CHECK_EXAMPLES(
        table, {"n,via\n1,verbs;rxm\n2,tcp;rxm\n", "n|via / 1|verbs;rxm / 2|tcp;rxm"},
        {"job hosts\nx n1,n2\ny n3,n4\n", "job|hosts / x|n1,n2 / y|n3,n4"},
        {"My results for today\nop name,time\nseq read,1\n", "op name|time / seq read|1"},
        {"a,b\n\"x, \"\"y\"\" \",010\n", "a|b / x, \"y\" |010"},
        {"a\tb\tc\n\t1\t\n2\t\t5\"\n", "a|b|c / |1| / 2||5\""},
        {"op,time\nread,NaN\nwrite,2\n", "op|time / read|NaN / write|2"},
        {",a,b\n0,1,2\n,a,b\n1,3,4\n", "index|a|b / 0|1|2 / 1|3|4"},
        {"Test        Avg time   n\nseq read    1.5 ms     2\nwrite       12 ms      3\n",
         "Test|Avg time|n / seq read|1.5 ms|2 / write|12 ms|3"},
        {"t,n\n#N/A,1\n2,2\n", "t|n / #N/A|1 / 2|2"}, {"host state\nn1 up\n", "host|state / n1|up"},
        {"time\n1.5\n2\n", "time / 1.5 / 2"});
}

TEST(a_quoted_cell_may_span_lines)
{
    CHECK_EXAMPLES(table,
                   {"a,b\r\n1,\"x\r\n\r\n# \"\"y\"\",\"\r\n2,z\r\n", "a|b / 1|x\n\n# \"y\", / 2|z"},
                   {"\"time\n(s)\";n\n1;2\n", "time (s)|n / 1|2"},
                   {"a,b\n\"x\ny\",1\n2\n", "!line 4 has 1 fields"},
                   {"a,b\n1,\"x\n2,\"y\"\n", "!line 2 has a quoted cell"},
                   {"# a,\"b\na,b\n1,5\"\n", "a|b / 1|5\""});
}

TEST(numbers_of_other_locales_are_read_where_the_table_shows_how)
{
    CHECK_EXAMPLES(
        table, {"n,t\n\"4,096\",\"1,234.5\"\n\"65,536\",2\n", "n|t / 4096|1234.5 / 65536|2"},
        {"    n        t\n1,024  1,234.5\n  512      2.0\n", "n|t / 1024|1234.5 / 512|2.0"},
        {"n\tt\n4,096\t1.5\n", "n|t / 4096|1.5"},
        {"n;t\n4.096;1.234,5\n8;0,125\n", "n|t / 4096|1234.5 / 8|0.125"},
        {"n;t;v\n4\u00a0096;\u22121,5;1.10\n", "n|t|v / 4096|-1.5|1.10"},
        {"n;t\n1'024;1'234.5\n", "n|t / 1024|1234.5"},
        {"n t\n8 1,05\n16 2,500\n", "n|t / 8|1.05 / 16|2.500"},
        {"# decimal: comma\nn\tt\n4.096\t1,234\n", "n|t / 4096|1.234"},
        {"# decimal: point\nn\tt\n8\t1,234\n", "n|t / 8|1234"},
        {"cpus\tt\n0,1\t2.5\n", "cpus|t / 0,1|2.5"},
        {"cpus\tn\n0,1\t2\n0,1,2\t3\n", "cpus|n / 0,1|2 / 0,1,2|3"},
        {"# text: cpus\ncpus\tn\n0,1\t2\n", "cpus|n / 0,1|2"},
        {"n\tt\n8\t1,5\n", "!line 2 has '1,5', which may have a decimal comma"},
        {"n;t\n8;1,234\n", "!line 2 has '1,234'"}, {"n;t\n4.096;1,5\n", "!line 2 has '4.096'"},
        {"n\tt\n128,256\t1.5\n", "!line 2 has '128,256'"},
        {"n\tt\n1\t1.5\n2\t2,5\n", "!line 3 has '2,5'"},
        {"a;b\n1,234.5;1\n1.234,5;2\n", "!line 2 has '1,234.5'"});
}

TEST(a_line_of_totals_is_no_row_but_a_measurement_of_that_name_is)
{
    CHECK_EXAMPLES(
        table, {"n,t\n1,2\n2,4\nTotal,7\nAverage:,3\n", "n|t / 1|2 / 2|4"},
        {"op,host,t\nr,a,2\nSubtotal,,2\nw,b,4\nSum,,6\n", "op|host|t / r|a|2 / w|b|4"},
        {"op;t\nr;0,33\nw;0,33\nTOTAL;0,67\n", "op|t / r|0.33 / w|0.33"},
        {"op n t\nr 1 2\nw 2 4\n------\nTotal 6\n", "op|n|t / r|1|2 / w|2|4"},
        {"phase,t\ninit,1\nsolve,2\ntotal,5\n", "phase|t / init|1 / solve|2 / total|5"},
        {"op,t\nmin,1\nmax,2\nsum,3\n", "op|t / min|1 / max|2 / sum|3"},
        {"e,t\nkinetic,1\nother,2\ntotal energy,3\n", "e|t / kinetic|1 / other|2 / total energy|3"},
        {"op,t\ntotal,3\n", "op|t / total|3"},
        {"op n t\nr 1 2\nw 2 4\ntotal 6", "!line 4 has 2 fields"});
}

TEST(a_doubtful_table_is_refused_with_the_cause)
{
    CHECK_EXAMPLES(
        table, {"", "!no header"}, {"1 2\n3 4\n", "!line 1 has numbers, but no header"},
        {"a,b\n", "!no row follows"}, {"a,a\n1,2\n", "!'a' twice"},
        {"a,,c\n1,2,3\n", "!column 2, which has no name"},
        {"a,b\n1\n", "!line 2 has 1 fields, but the header on line 1 has 2"},
        {"a b c\n1 2\n3 4\n", "!line 2 has 2 fields"}, {"a,b\n1,2\nDone\n", "!line 3 has 1 fields"},
        {"a,b\n1,2\n3,", "!line 3 is cut short"}, {"a,b\n1,\"x\n,y\n", "!line 2 has a quoted cell"},
        {"n   t\n1   2\n3   4 link down\n5   6\n", "!line 3 has 4 fields"},
        {"a b  c\n1 2  3\n4 5 x  6\n1 2  3\n", "!line 3 has 4 fields"},
        {"a,b\n1,\"x\"y\n", "!line 2 has a quoted cell"},
        {"si\nze,time\n1,2\n", "!line 1 could be a title"},
        {"host state note\nn1 up\nn2 up\n", "!line 1 could be a title"},
        {"My results\nop time\nread 1\n", "!line 2 has 'time' where other rows have numbers"},
        {"Results, final\nsize,time\n1,2\n", "!line 2 has 'size'"},
        {"My results\nsize time\n4k 1ms\n", "!line 2 has 'size'"},
        {"time,\n1,\n2,\n", "!no header"}, {"size,time\nbig,us\n1,2\n", "!line 2 has 'big'"},
        {"size,lat\n1,2\nsize,bw\n1,3\n", "!line 3 has 'size'"},
        {"size time\n1 2\nAll done\n", "!line 3 has 'All'"});
}

struct sample {
    GPtrArray *lines;
    GString *rows; /* as rows_text() gives them */
    const char *separator;
};

static struct sample random_sample(GRand *random, bool may_lack_numbers)
{
    static const char *const separators[] = {"\t", ",", ";", " ", "   ", ", "};
    struct sample sample = {g_ptr_array_new_with_free_func(g_free), g_string_new(NULL),
                            separators[g_rand_int_range(random, 0, G_N_ELEMENTS(separators))]};
    const int width = g_rand_int_range(random, 2, 6);
    const int height = g_rand_int_range(random, 2, 6);
    const int numeric_columns = g_rand_int_range(random, !may_lack_numbers, 1 << width);
    const bool is_quoted = g_rand_int_range(random, 0, 4) == 0;
    for (int row = 0; row < height; row++) {
        GString *line = g_string_new(NULL);
        for (int i = 0; i < width; i++) {
            const bool is_number = row && (numeric_columns >> i & 1);
            g_autofree char *stem = random_text(random, is_number ? "0123456789" : "pqrstu", 1, 4);
            const char *inner = is_quoted && row && !is_number ? sample.separator : "";
            g_autofree char *cell = is_number ? g_strdup_printf("%s.%d", stem, i)
                                              : g_strdup_printf("%s%s%c", stem, inner, 'a' + i);
            g_string_append_printf(line, is_quoted ? "%s\"%s\"" : "%s%s", i ? sample.separator : "",
                                   cell);
            g_string_append_printf(sample.rows, "%s%s", i ? "|" : row ? " / " : "", cell);
        }
        g_ptr_array_add(sample.lines, g_string_free(line, FALSE));
    }
    g_ptr_array_add(sample.lines, NULL);
    return sample;
}

static void sample_clear(struct sample *sample)
{
    g_ptr_array_unref(sample->lines);
    g_string_free(sample->rows, TRUE);
}

TEST(random_tables_survive_random_dressing)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 2000; round++) {
        struct sample sample = random_sample(random, false);
        char **lines = (char **)sample.lines->pdata;
        const char *end = g_rand_boolean(random) ? "\r\n" : "\n";
        g_autoptr(GString) text = g_string_new(g_rand_boolean(random) ? "\xef\xbb\xbf" : "");
        if (g_rand_boolean(random))
            g_string_append_printf(text, "Results of run 7 on the big machine%s", end);
        g_string_append(text, lines[0]);
        for (char **line = lines + 1; *line; line++) {
            if (g_rand_int_range(random, 0, 4) == 0)
                g_string_append_printf(text, "%s%s", end,
                                       g_rand_boolean(random) ? sample.separator : lines[0]);
            g_string_append_printf(text, "%s%s", end, *line);
        }
        g_string_append(text, g_rand_boolean(random) ? end : "");
        check_examples(table, &(struct example){text->str, sample.rows->str}, 1);
        sample_clear(&sample);
    }
}

TEST(a_table_with_a_line_split_outside_quotes_is_refused)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 400; round++) {
        struct sample sample = random_sample(random, true);
        g_autofree char *whole = g_strjoinv("\n", (char **)sample.lines->pdata);
        check_examples(table, &(struct example){whole, sample.rows->str}, 1);
        bool is_quoted = false;
        for (int at = 1; whole[at]; at++) {
            is_quoted ^= whole[at - 1] == '"';
            g_autofree char *split = g_strdup_printf("%.*s\n%s\n", at, whole, whole + at);
            if (!is_quoted && whole[at] != '\n' && whole[at - 1] != '\n')
                check_examples(table, &(struct example){split, "!line"}, 1);
        }
        sample_clear(&sample);
    }
}

TEST(a_table_with_a_cell_too_many_or_too_few_is_refused)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 2000; round++) {
        struct sample sample = random_sample(random, true);
        char **lines = (char **)sample.lines->pdata;
        char **line = lines + g_rand_int_range(random, 0, (int)sample.lines->len - 1);
        g_autofree char *whole = *line;
        *line = g_rand_boolean(random)
                    ? g_strconcat(whole, sample.separator, "x", NULL)
                    : g_strndup(whole, (size_t)(g_strrstr(whole, sample.separator) - whole));
        g_autofree char *ragged = g_strjoinv("\n", lines);
        check_examples(table, &(struct example){ragged, "!line"}, 1);
        sample_clear(&sample);
    }
}

TEST(comments_give_keys_units_and_directions)
{
    const char *text =
        "# keys: size\n# units: size=B rate=MiB/s\n# better: rate=higher\nsize\trate\n1\t2\n";
    SCOPED(rows) rows = rows_new();
    assert_true(read_table(text, rows, NULL));
    const struct column *rate = rows_find_column(rows, "rate");
    assert_true(rows_find_column(rows, "size")->is_key && !rate->is_key);
    assert_string_equal(rate->unit, "MiB/s");
    assert_string_equal(rate->better, "higher");
}

static char *direction(const char *word, GError **error)
{
    g_autofree char *text = g_strdup_printf("# better: t=%s\nt\n1\n", word);
    SCOPED(rows) rows = rows_new();
    if (!read_table(text, rows, error))
        return NULL;
    const char *better = rows_find_column(rows, "t")->better;
    return g_strdup(better ? better : "none");
}

TEST(a_direction_is_read_in_any_case_and_no_other_word_is_one)
{
    CHECK_EXAMPLES(direction, {"Lower", "lower"}, {"HIGHER", "higher"}, {"less", "none"},
                   {"", "none"});
}
