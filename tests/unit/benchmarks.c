/* The benchmarks' formats, on whole samples and on spoilt ones. */
#include "db/readers/reader.h"
#include "db/store/text.h"
#include "scheduler/plan/reading.h"
#include "tests/unit/samples.h"
#include "tests/unit/unit.h"

static struct reader *reader_of(const char *format)
{
    g_autoptr(json_t) reading = reading_of_format(format, "stdout", NULL);
    assert_non_null(reading);
    return reader_new(reading, NULL);
}

/* NULL unless the verdict is good. */
static char *read_output(struct reader *reader, const char *output, GError **error)
{
    g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_hash_table_insert(outputs, (char *)"stdout", text_from_bytes(output, strlen(output)));
    SCOPED(finding) finding = reader_read(reader, &(struct evidence){.outputs = outputs});
    if (finding->verdict == VERDICT_GOOD)
        return rows_text(finding->rows);
    if (finding->verdict == VERDICT_REJECTED)
        input_fail(error, "rejected with %u rows: %s", finding->rows->count, finding->detail);
    else
        input_fail(error, "unreadable: %s", finding->detail);
    return NULL;
}

static char *replaced(const char *text, const char *old, const char *new, int most)
{
    g_auto(GStrv) pieces = g_strsplit(text, old, most + 1);
    assert_non_null(pieces[1]);
    return g_strjoinv(new, pieces);
}

static void check_rows(struct reader *reader, const char *output, const struct sample *sample)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *rows = read_output(reader, output, &error);
    if (g_strcmp0(rows, sample->rows) != 0)
        fail_msg("%s gives\n%s\nfrom\n%s", sample->name, error ? error->message : rows, output);
}

TEST(each_layout_gives_its_rows_also_as_windows_saves_it)
{
    for (const struct sample *sample = samples; sample->name; sample++) {
        SCOPED(reader) reader = reader_of(sample->format);
        check_rows(reader, sample->output, sample);
        g_autofree char *crlf = replaced(sample->output, "\n", "\r\n", G_MAXINT16);
        g_autofree char *saved = g_strconcat("\xef\xbb\xbf", crlf, NULL);
        check_rows(reader, saved, sample);
    }
}

TEST(warnings_between_lines_and_prefixes_of_ranks_change_nothing)
{
    static const char *const line_ends[] = {
        "\n[1700000000.123456] [n1:42:0]   ib_md.c:12 UCX  WARN  2 devices: 1.50\n",
        "\n[n1.site:42] 3 more processes have sent help message\n",
        "\n[1,0]<stdout>:",
        "\n 0: ",
        "\x1b[0m\n[0] ",
    };
    for (const struct sample *sample = samples; sample->name; sample++) {
        /* It is no MPI program, so no launcher comes between its lines. */
        if (g_str_equal(sample->format, "fio"))
            continue;
        SCOPED(reader) reader = reader_of(sample->format);
        for (size_t i = 0; i < G_N_ELEMENTS(line_ends); i++) {
            g_autofree char *noisy = replaced(sample->output, "\n", line_ends[i], G_MAXINT16);
            check_rows(reader, noisy, sample);
        }
    }
}

TEST(no_format_reads_the_output_of_another)
{
    for (const struct sample *own = samples; own->name; own++) {
        if (!g_str_equal(own->name, own->format))
            continue;
        SCOPED(reader) reader = reader_of(own->format);
        for (const struct sample *other = samples; other->name; other++) {
            g_autofree char *rows = read_output(reader, other->output, NULL);
            assert_int_equal(rows != NULL, g_str_equal(other->format, own->format));
        }
    }
}

/* Whether each value of the part is one of the whole, and so has lost no digit. */
static bool has_values_of(const char *whole, const char *part)
{
    g_auto(GStrv) known = g_regex_split_simple("\\|| / ", whole, 0, 0);
    g_auto(GStrv) values = g_regex_split_simple("\\|| / ", part, 0, 0);
    for (char **value = values; *value; value++)
        if (**value && !g_strv_contains((const char *const *)known, *value))
            return false;
    return true;
}

TEST(output_cut_at_any_byte_is_refused_unless_nothing_shows_the_cut)
{
    static const char *const open_ended[] = {"osu",      "osu_7",     "osu_others", "netpipe",
                                             "mdtest_4", "hpcg_yaml", NULL};
    for (const struct sample *sample = samples; sample->name; sample++) {
        SCOPED(reader) reader = reader_of(sample->format);
        for (size_t end = 0; sample->output[end]; end++) {
            g_autofree char *part = g_strndup(sample->output, end);
            g_autofree char *rows = read_output(reader, part, NULL);
            if (rows && !g_strv_contains(open_ended, sample->name))
                check_rows(reader, part, sample);
            else if (rows && !has_values_of(sample->rows, rows))
                fail_msg("%s gives\n%s\nfrom\n%s", sample->name, rows, part);
        }
    }
}

/* The input is "NAME|OLD|NEW": a sample with its first OLD replaced. */
static char *read_spoilt(const char *input, GError **error)
{
    g_auto(GStrv) words = g_strsplit(input, "|", 3);
    const struct sample *sample = samples;
    while (!g_str_equal(sample->name, words[0]))
        sample++;
    SCOPED(reader) reader = reader_of(sample->format);
    g_autofree char *output = replaced(sample->output, words[1], words[2], 1);
    g_autofree char *rows = read_output(reader, output, error);
    return rows ? g_strdup(g_str_equal(rows, sample->rows) ? "the same" : rows) : NULL;
}

TEST(a_benchmarks_own_verdict_rejects_its_rows)
{
    CHECK_EXAMPLES(
        read_spoilt,
        {"hpl|PASSED|FAILED", "!rejected with 2 rows: line 5: the residual check failed"},
        {"hpl|0 tests|1 tests", "!rejected with 2 rows: line 9: tests were skipped"},
        {"hpl|T/V    :|HPL ERROR from process # 0", "!line 2: HPL stopped with an error"},
        {"hpcg|VALID with a GFLOP/s rating of=1.95|=INVALID.",
         "!unreadable: line 6: HPCG calls its result invalid"},
        {"hpcg|PASSED|FAILED", "!rejected with 1 rows: line 5: one of HPCG's own tests failed"},
        {"hpcg_port|SpMV|*** WARNING *** INVALID RUN\nSpMV", "!rejected with 1 rows: line 1: "},
        {"nccl|0 OK|2 FAILED", "!rejected with 2 rows: line 6: values were wrong"},
        {"nccl|4.50    N/A|4.50      7", "!rejected with 2 rows: line 5: in_place_wrong is '7'"},
        {"nccl|3.25 |3.25 FAILED", "!line 7: the bandwidth is below"},
        {"fio|\"error\" : 0|\"error\" : 5", "!rejected with 1 rows: line 2: a job failed"},
        {"stream|Solution Validates|Failed Validation", "!rejected with 2 rows: line 7: the sol"},
        {"osu_7|Pass|Fail", "!rejected with 2 rows: line 5: validation is 'Fail'"},
        {"osu|\n\n|\nslurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 10:00 ***\n",
         "!rejected with 3 rows: line 7: Slurm ended the program"},
        {"imb|0.00|3.00", "!rejected with 3 rows: line 5: defects is '3.00'"},
        {"ior|Summary of|WARNING: Incorrect data on read (9 errors found).\n",
         "!rejected with 4 rows: line 12: the data did not verify"},
        {"mdtest|-- fin|ERROR: verifying the data on read\n-- fin",
         "!rejected with 3 rows: line 12"},
        {"netpipe_5|2.000 usecs|2.000 usecs 3 failures", "!rejected with 2 rows: line 3: "});
}

TEST(a_spoilt_output_is_refused_at_its_line)
{
    CHECK_EXAMPLES(
        read_spoilt,
        {"hpl|End of Tests.|", "!line 1: the output is cut short, as no 'End of Tests' follows"},
        {"hpl|End of|HPLinpack 2.3\nEnd of", "!line 1: the output is cut short"},
        {"hpl|  64|", "!line 4: the row has 6 fields, but the header on line 3 has 7"},
        {"osu|1.50|nan", "!line 3: latency is 'nan', which is not a number"},
        {"osu|1.50|1.50slow link", "!line 3: the row has 3 fields"},
        {"osu|4194304|slow link4194304", "!line 6: the row has 3 fields"},
        {"osu|\n0                         1.50|", "!line 2: no row follows this header"},
        {"osu|# OSU|# [ pairs: 2 ] [ window size: varied ]\n# OSU", "!line 1: a matrix of window"},
        {"stream|Triad:|", "!line 4: the output is cut short, as no Triad row follows"},
        {"netpipe|14.50 Mbps|14.50 MB/s", "!line 2: the row has none of the known forms"},
        {"netpipe|     14.50 Mbps in       0.53 usec| Integrity check passed", "!measures nothing"},
        {"ior|900.10     900.10|900.10", "!line 15: the row has 7 fields"},
        {"netpipe_file|0.00000053\n|0.00000053\n 2 29.0", "!line 2: the line is cut short"},
        {"fio|\"jobs\"|\"tasks\"", "!; run fio with --output-format=json"});
}

#define NCCL_INFO "4f2a:10:11 [0] NCCL INFO Connected all rings\n"

TEST(a_log_line_within_a_row_is_taken_out_and_lines_keep_their_numbers)
{
    CHECK_EXAMPLES(
        read_spoilt, {"nccl|-1  10.5|-1" NCCL_INFO NCCL_INFO "  10.5", "the same"},
        {"nccl|0  11.5|0" NCCL_INFO "  11.5", "the same"},
        {"nccl|-1  10.5   1.00   1.50      0  11.5   2.00   2.50    N/A\n|-1" NCCL_INFO
         "  10.5   1.00   1.50      0  11.5   2.00   2.50    N/A\n 9 9\n",
         "!line 6: the row has 2 fields"},
        {"osu|   1.50|[1700000000.5] [n1:4:0] sys.c:1 UCX WARN slow\n   1.50", "the same"},
        {"osu|1.50|1,50", "the same"}, {"osu_7|45.00\n|45.00", "the same"},
        {"osu|# OSU|node   0   1\n  0:  10  21\n# OSU", "the same"});
}
