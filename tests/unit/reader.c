#include "db/readers/reader.h"
#include "db/readers/general.h"
#include "db/store/text.h"
#include "tests/unit/unit.h"

static char *json_rows(const char *input, GError **error)
{
    SCOPED(rows) rows = rows_new();
    return read_json(input, rows, error) ? rows_text(rows) : NULL;
}

TEST(each_json_object_is_a_row)
{
    CHECK_EXAMPLES(
        json_rows,
        {"[n1:7] warning\n{\"a\": 1}\n{\"b\": 0.1, \"a\": null}\ndone", "a|b / 1| / |0.1"},
        {"[\n {\"a\": {\"b\": [true, \"x\"]}}\n]\n", "a_b_0|a_b_1 / true|x"},
        {"{\"a\": 1}, {\"a\": 2}", "a / 1 / 2"}, {"{\"a\": 1}\n{\"a\": 1\n2}", "!line 3"},
        {"{\"a\": {\"b\": 1}, \"a_b\": 2}", "!column 'a_b'"}, {"{}", "!no line starts"});
}

/* The input is a reading, with ' for ". The one parameter is n = 2. */
static char *find(const char *input, GError **error)
{
    static const char out[] = "# rate: 1\r\n# rate: 2.50\r\nn,lost,run_id\r\n1,0,x\r\n2,5,y\r\n";
    g_autofree char *text = g_strdelimit(g_strdup(input), "'", '"');
    g_autoptr(json_t) reading = json_loads(text, 0, NULL);
    SCOPED(reader) reader = reader_new(reading, error);
    if (!reader)
        return NULL;
    g_autoptr(json_t) parameters = json_pack("{ss}", "n", "2");
    g_autofree char *printed = text_from_bytes(out, strlen(out));
    g_autoptr(GHashTable) outputs = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(outputs, (char *)"stdout", printed);
    SCOPED(finding) finding = reader_read(reader, &(struct evidence){outputs, parameters, NULL});
    g_autofree char *rows = finding->rows ? rows_text(finding->rows) : g_strdup(finding->cause);
    return g_strjoin(": ", verdict_name(finding->verdict), rows, finding->detail, NULL);
}

#define AS_TABLE "'parse': {'format': 'table', 'from': 'stdout'}"

TEST(output_is_parsed_then_measured_then_derived)
{
    CHECK_EXAMPLES(find,
                   {"{" AS_TABLE ", 'derive': {'lost': 'lost / n + n_out'}}",
                    "good: n_out|lost_out|run_id_out|lost / 1|0|x|1 / 2|5|y|4.5"},
                   {"{'parse': {'regex': '^(?<a>[0-9]),(?<b>5)?', 'from': 'stdout'}, 'metrics': {"
                    "'rate': {'regex': 'rate: (.*)$', 'from': 'stdout'},"
                    "'extra': {'regex': '(z)', 'from': 'log', 'optional': true}}}",
                    "good: a|b|rate|extra / 1||2.50| / 2|5|2.50|"});
}

TEST(each_fault_gets_its_own_verdict)
{
    CHECK_EXAMPLES(
        find,
        {"{" AS_TABLE ", 'check': ['lost = 0']}",
         "rejected: n_out|lost|run_id_out / 1|0|x / 2|5|y: row 2: lost=5"},
        {"{" AS_TABLE ", 'derive': {'x': 'lots'}}",
         "misnamed: derive 'x': unknown name 'lots' (did you mean 'lost'?)"},
        {"{'parse': {'format': 'table', 'from': 'stdout', 'keys': ['k']}}",
         "misnamed: the output has no column 'k' for keys"},
        {"{'parse': {'format': 'json', 'from': 'log'}}", "unreadable: the run did not write log"},
        {"{'parse': {'regex': '(?<z>z)', 'from': 'stdout'}}",
         "unreadable: stdout can't be read with the regex: no line matches"},
        {"{'metrics': {'m': {'regex': '(z*)', 'from': 'stdout'}}}",
         "unreadable: metric 'm' not found in stdout"},
        {"{'metrics': {'m': {'regex': '(', 'from': 'stdout'}}}", "!bad regex"});
}

TEST(groups_that_share_a_name_declare_one_column)
{
    g_autoptr(json_t) reading =
        json_pack("{s{ss ss}}", "parse", "regex", "(?J)(?<t>\\d)s|t=(?<t>\\d)", "from", "stdout");
    SCOPED(reader) reader = reader_new(reading, NULL);
    SCOPED(rows) declared = reader_declared_columns(reader, NULL);
    g_autofree char *names = rows_text(declared);
    assert_string_equal(names, "t");
}
