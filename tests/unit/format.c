/* The bundled formats, `columns` and the monitor's row, from a spec's keys to a finding. */
#include "db/readers/reader.h"
#include "db/store/text.h"
#include "scheduler/plan/reading.h"
#include "tests/unit/unit.h"

#define THEN "\f"

/* The input is keys, THEN stdout, and if the monitor started, THEN its output. n is a parameter. */
static struct finding *find(const char *input, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(input, THEN, 3);
    SCOPED(forest) forest = forest_new();
    g_autoptr(json_t) parameters = json_pack("{ss}", "n", "2");
    const struct node *keys = parse_yaml(forest, parts[0], error);
    g_autoptr(json_t) names = NULL;
    g_autoptr(json_t) reading =
        keys ? reading_from_keys(&(struct spec){0}, keys, parameters, &names, error) : NULL;
    SCOPED(reader) reader = reading ? reader_new(reading, error) : NULL;
    if (!reader)
        return NULL;
    g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (unsigned i = 1; parts[i]; i++)
        g_hash_table_insert(outputs, (char *)(i == 1 ? "stdout" : SOURCE_MONITOR),
                            text_from_bytes(parts[i], strlen(parts[i])));
    return reader_read(reader, &(struct evidence){outputs, parameters, NULL});
}

static char *rows_of(const char *input, GError **error)
{
    SCOPED(finding) finding = find(input, error);
    if (finding && finding->verdict == VERDICT_GOOD)
        return rows_text(finding->rows);
    if (finding)
        input_fail(error, "%s: %s: %s", verdict_name(finding->verdict), finding->cause,
                   finding->detail ? finding->detail : "");
    return NULL;
}

#define MPILOAD "parse: mpiload" THEN
#define CLASSIC "#myrank partnersrank lengt abstime s_or_m time\n"
#define LOAD_NAMES "rank|partner|length|abstime|role|time"

TEST(both_kinds_of_mpiload_output_give_the_same_columns)
{
    CHECK_EXAMPLES(
        rows_of,
        {MPILOAD "# units: abstime=s time=s\nrank\tpartner\tlength\tabstime\trole\ttime\thost\n"
                 "0\t1\t40\t0.50\tmaster\t1e-06\tmaster\n",
         LOAD_NAMES "|host / 0|1|40|0.50|master|1e-06|master"},
        {MPILOAD "4\n" CLASSIC CLASSIC " 0 1 40 0.5 m 0.1\n[master:77] 3 more processes sent help\n"
                 "\n1 0 16 0.6 slave 0.2\n",
         LOAD_NAMES " / 0|1|40|0.5|master|0.1 / 1|0|16|0.6|slave|0.2"},
        {MPILOAD "\xef\xbb\xbf#myrank partnersrank lengt abstime s_or_m time\r\n0 1 4 5 s 6\r\n",
         LOAD_NAMES " / 0|1|4|5|slave|6"},
        {MPILOAD "time role abstime length partner rank\n1 slave 2 3 4 5\n",
         "time|role|abstime|length|partner|rank / 1|slave|2|3|4|5"});
}

TEST(a_table_that_is_not_whole_is_refused_at_its_line)
{
    CHECK_EXAMPLES(
        rows_of,
        {MPILOAD CLASSIC "0 1 40 0.5 m 0.1\n1 0 1\n6 0.6 s 0.2\n",
         "!line 3: the row has 3 fields, but the header on line 1 has 6"},
        {MPILOAD CLASSIC "0 1 40 0.5 m 0.1\nwarning: slow1 0 16 0.6 slave 0.2\n", "!line 3: "},
        {MPILOAD CLASSIC "0 1 40 0.5 m 0.1", "!line 2: the line is cut short"},
        {MPILOAD CLASSIC "0 1 40 0.5 m nan\n", "!line 2: time is 'nan', which is not a number"},
        {MPILOAD CLASSIC "0 1 4,096 0.5 m 1\n", "!line 2: length is '4,096', with a comma for"},
        {MPILOAD CLASSIC "done\n", "!line 1: no row follows this header"},
        {MPILOAD "1 0 16 0.6 s 0.2\n" CLASSIC "0 1 40 0.5 m 0.1\n",
         "!line 2: this header comes after a row of its table, on line 1"},
        {MPILOAD "rank partner abstime\n0 1 2\n", "!line 2: the row has no length"},
        {MPILOAD "rank myrank abstime\n0 1 2\n", "!line 2: there are two values for rank"},
        {MPILOAD "size usec\n1 2\n\n", "!ends on line 2 without the header of its table: '1 2'"},
        {MPILOAD "\n", "!stdout can't be read as mpiload: it is empty"});
}

#define MARGO "parse: margo" THEN
#define BANDWIDTH "<op>\t<concurrency>\t<total_bytes>\t<MiB/s>\t<Not-Yet-Known>\n"
#define PULL "PULL\t8\t123456789012\t5.50\tx\n"

TEST(margo_columns_follow_the_header)
{
    CHECK_EXAMPLES(
        rows_of,
        {"{parse: margo, derive: {spread: max - min + avg}}" THEN
         "Process 0 of 2 is on n1\n# <op> <iterations> <size> <min> <avg> <max>\n"
         "noop\t100\t0\t1\t2\t4\n",
         "op|iterations|size|min|avg|max|spread / noop|100|0|1|2|4|5"},
        {MARGO BANDWIDTH PULL "# NA -- Warning -- retry 3\nPUSH\t8\t1\t6\ty\n",
         "op|concurrency|total_bytes|mib_per_s|not_yet_known / PULL|8|123456789012|5.50|x"
         " / PUSH|8|1|6|y"},
        {MARGO "# <op> <min>\nnoop\t1\n<op>\t<MiB/s>\nPULL\t2\nPUSH\t3\n",
         "op|min|mib_per_s / noop|1| / PULL||2 / PUSH||3"},
        {MARGO BANDWIDTH PULL, "!line 2: the output is cut short, as no PUSH row follows"},
        {MARGO BANDWIDTH PULL "PUSH\t8\t1\t6\ty", "!line 3: the line is cut short"},
        {MARGO "starting\n[n1:4] Signal: Bus error (7)\n",
         "!line 2: the program crashed: '[n1:4] Signal: Bus error (7)'"});
}

#define GDSIO "parse: gdsio" THEN
#define GDS_START(kind) "IoType: " kind " XferType: CPUONLY Threads: 2 "
#define GDS_SIZES "DataSetSize: 8/16(KiB) IOSize: 4(KiB) "
#define GDS_RATES "Throughput: 0.50 GiB/sec, Avg_Latency: 7.25 usecs "
#define GDS_END "ops: 15 total_time 0.03 secs\n"
#define GDS_LINE(kind) GDS_START(kind) GDS_SIZES GDS_RATES GDS_END

TEST(gdsio_is_read_by_label)
{
    CHECK_EXAMPLES(
        rows_of,
        {GDSIO "warn: no GPU\n" GDS_LINE("WRITE") "Verifying data \n" GDS_LINE("READ"),
         "io_type|xfer_type|threads|dataset_kib|dataset_total_kib|io_size_kib|throughput|latency|"
         "ops|total_time / WRITE|CPUONLY|2|8|16|4|0.50|7.25|15|0.03"
         " / READ|CPUONLY|2|8|16|4|0.50|7.25|15|0.03"},
        {GDSIO
         "0: " GDS_START("READ") "IoDepth: 8 DataSetSize: 8(KiB) IOSize: 4-64-4(KiB) " GDS_RATES
                                 "P99_Latency: 9.5 usecs, " GDS_END,
         "io_type|xfer_type|threads|io_depth|dataset_kib|dataset_total_kib|io_size_kib|throughput|"
         "latency|p99_latency|ops|total_time / READ|CPUONLY|2|8|8||4-64-4|0.50|7.25|9.5|15|0.03"},
        {GDSIO GDS_START("READ") GDS_SIZES "Throughput: 5 MiB/sec\n",
         "!line 1: throughput is '5 MiB/sec', which does not match"},
        {GDSIO GDS_START("READ") GDS_SIZES "\n" GDS_RATES GDS_END,
         "!line 1: the row has no throughput"},
        {GDSIO GDS_START("READ") GDS_SIZES GDS_RATES "ops: 1", "!line 1: the line is cut short"},
        {GDSIO GDS_LINE("WRITE") "Verifying data\n", "!line 2: the output is cut short"},
        {GDSIO "io failed :ret :-5\n" GDS_LINE("READ"), "!line 1: a transfer failed"},
        {GDSIO "file open error\n", "!without a line with its labels: 'file open error'"});
}

#define MPSTAT "parse: mpstat" THEN
#define SHARES "%usr %nice %sys %iowait %irq %soft %idle\n"
#define STAT_NAMES "time|cpu|usr|nice|sys|iowait|irq|soft|idle"
#define JSON_SHARES "\"nice\": 0, \"sys\": 2, \"iowait\": 0, \"irq\": 0, \"soft\": 0, \"idle\": 9"
#define JSON_START                                                                                 \
    "{\"sysstat\": {\"hosts\": [{\"statistics\": [\n{\"timestamp\": \"10:00:01\", \"cpu-load\": [\n"

TEST(mpstat_gives_a_row_for_each_interval_and_cpu)
{
    CHECK_EXAMPLES(
        rows_of,
        {MPSTAT "Linux 5.1 (n1) 01/02/30 (2 CPU)\n\n01:00:00 PM CPU " SHARES
                "01:00:01 PM all 1.50 0 2 0 0 0 9\n01:00:01 PM 0 3 0 2 0 0 0 9\n\n"
                "01:00:00 PM NODE " SHARES "01:00:01 PM all 7 7 7 7 7 7 7\n\n"
                "01:00:00 PM CPU intr/s\n01:00:01 PM all 55\n\n"
                "Average: CPU " SHARES "Average: 10 11.00 12 13 0 0 0 9\n",
         STAT_NAMES " / 01:00:01 PM|all|1.50|0|2|0|0|0|9 / 01:00:01 PM|0|3|0|2|0|0|0|9"},
        {MPSTAT "13:00:00 CPU " SHARES "13:00:01 all 1,50 0 2 0 0 0 9\n13:00:01 link is down\n\n"
                "13:00:02 all 2,50 0 2 0 0 0 9\nMoyenne : all 2,00 0 2 0 0 0 9\n",
         STAT_NAMES " / 13:00:01|all|1.50|0|2|0|0|0|9 / 13:00:02|all|2.50|0|2|0|0|0|9"},
        {MPSTAT "13시 00분 00초 CPU %user %nice %system %iowait %irq %soft %idle intr/s\n"
                "13시 00분 01초 all 1 0 2 0 0 0 9 1000\n",
         STAT_NAMES " / 13시 00분 01초|all|1|0|2|0|0|0|9"},
        {MPSTAT "13:00:00 CPU CORE SOCK " SHARES "13:00:01 all           1 0 2 0 0 0 9\n"
                "13:00:01   0    3    1 1 0 2 0 0 0 9\n",
         "time|cpu|core|socket|usr|nice|sys|iowait|irq|soft|idle / 13:00:01|all|||1|0|2|0|0|0|9"
         " / 13:00:01|0|3|1|1|0|2|0|0|0|9"},
        {MPSTAT "13:00:00 CPU CORE SOCK " SHARES "13:00:01   0    3    1 1 0 2 0 0\n",
         "!line 2: the row has 8 fields, but the header on line 1 has 10"},
        {MPSTAT "13:00:00 CPU " SHARES "13:00:01 all 1 0 2 0 0 0 9\n13:0",
         "!line 3: the line is cut short"},
        {MPSTAT JSON_START "{\"cpu\": \"-1\", \"usr\": 1.25, " JSON_SHARES "}]}]}]}}\n",
         STAT_NAMES " / 10:00:01|all|1.25|0|2|0|0|0|9"},
        {MPSTAT JSON_START "{\"cpu\": \"0\", \"usr\": 1.25, " JSON_SHARES "}]}", "!line 3: "},
        {MPSTAT JSON_START "{\"cpu\": \"0\", \"usr\": 1,25, " JSON_SHARES "}]}]}]}}\n",
         "!line 3: JSON has no decimal comma; run with LC_ALL=C"},
        {MPSTAT "Linux 5.1 (n1)\n", "!without the header of its table or JSON with its rows"});
}

#define RUN "parse: table\n"
#define WATCHED(keys) RUN "monitor: {parse: table}\n" keys THEN "size usr\n1 5\n2 6\n"

TEST(a_monitor_adds_the_mean_of_its_samples_to_each_row)
{
    CHECK_EXAMPLES(
        rows_of,
        {WATCHED("derive: {sum: usr + usr_out}") THEN
         "usr,big,same,host,state,n\n1,1000000001,2.50,a,up,1\n1,1000000002,2.50,a,down,\n"
         "2,1000000002,2.50,a,up,2\n",
         "size|usr|usr_out|big|same|host|n_out|sum / 1|5|1.33333|1000000001.67|2.50|a|1.5|6.33333"
         " / 2|6|1.33333|1000000001.67|2.50|a|1.5|7.33333"},
        {"monitor: {parse: mpstat}" THEN THEN "13:00:00 CPU " SHARES
         "13:00:01 all 1 0 2 0 0 0 9\n13:00:01 0 50 0 2 0 0 0 9\n13:00:02 all 2 0 2 0 0 0 9\n",
         "usr|nice|sys|iowait|irq|soft|idle / 1.5|0|2|0|0|0|9"},
        {"monitor: {parse: {regex: '(?<k>\\w)=(?<v>\\d)', keys: k}, metrics: {last: '=(.)'}}" THEN
             THEN "a=1 a=4",
         "v|last / 2.5|4"},
        {"monitor: {parse: {regex: '(?<k>\\w)=(?<v>\\d)', keys: k}}" THEN THEN "a=1 b=4",
         "!unreadable: the monitor's rows can't be averaged, as they differ in the key 'k': it is "
         "'a' in one and 'b' in another"},
        {WATCHED("") THEN, "!unreadable: the monitor's output can't be read as table"},
        {"monitor: {metrics: {w: 'w=(.)'}}" THEN "w=1" THEN,
         "!unreadable: metric 'w' not found in the monitor's output"},
        {"monitor: {metrics: {w: {regex: (.), from: log}}}" THEN, "!t.yaml:1:43: only a monitor's"},
        {"monitor: {parse: {format: table, from: stderr}}" THEN, "!remove 'from'"});
}

TEST(a_monitor_that_never_started_leaves_its_cells_empty)
{
    CHECK_EXAMPLES(
        rows_of,
        {"{monitor: {parse: mpstat}, derive: {busy: 100 - idle, twice: busy * 2, "
         "filled: 'coalesce(gnice, 7)'}, check: busy < 50, columns: {steal: {unit: x}}}" THEN,
         "usr|nice|sys|iowait|irq|soft|idle|busy|twice|filled / |||||||||7"},
        {WATCHED("derive: {x: watts / size}\ncheck: watts > 1\ncolumns: {watts: {unit: W}}"),
         "size|usr|x / 1|5| / 2|6|"},
        {WATCHED("check: watts > 1 and usr = 5"), "!rejected: check is false"},
        {WATCHED("derive: {x: usr / 0}"), "!unreadable: derive 'x' can't be worked out"},
        {RUN "monitor: {parse: mpstat}\ncheck: idel > usr_out" THEN "size usr\n1 5\n",
         "!misnamed: check 'idel > usr_out': unknown name 'idel' (did you mean 'idle'?)"},
        {RUN "monitor: {metrics: {usr: (.)}}" THEN "size usr\n1 5\n", "size|usr|usr_out / 1|5|"});
}

TEST(a_misspelt_column_is_found_as_early_as_it_can_be)
{
    CHECK_EXAMPLES(
        rows_of,
        {"{parse: mpiload, columns: {tmie: {unit: s}}}" THEN,
         "!t.yaml:1:28: unknown column 'tmie' (did you mean 'time'?)"},
        {"{parse: {format: mpstat, keys: cpus}}" THEN, "!t.yaml:1:32: unknown column 'cpus'"},
        {"{monitor: {parse: mpstat}, check: idel > 1}" THEN, "!t.yaml:1:35: unknown name 'idel'"},
        {"{derive: {x: 1}, columns: {n: {unit: s}}}" THEN, "!t.yaml:1:28: unknown column 'n'"},
        {"{derive: {x: 1}, columns: {x: {better: more}}}" THEN, "!unknown direction 'more'"},
        {RUN "columns: {sise: {unit: B}}" THEN "size usr\n1 5\n",
         "!misnamed: columns: the output has no column 'sise' (did you mean 'size'?)"});
}

static char *stored_form(const char *input, GError **error)
{
    SCOPED(forest) forest = forest_new();
    g_autoptr(json_t) names = NULL;
    g_autoptr(json_t) reading =
        reading_from_keys(&(struct spec){0}, parse_yaml(forest, input, NULL), NULL, &names, error);
    return reading ? g_strdelimit(json_text(reading), "\"", '\'') : NULL;
}

/* Any other spelling would have every store read all its output again. */
TEST(a_reading_holds_nothing_for_keys_that_it_does_not_use)
{
    CHECK_EXAMPLES(stored_form,
                   {"{parse: {format: table, keys: k}, metrics: {m: {regex: (.), unit: s, better: "
                    "lower}}, monitor: {run: top}, columns: {}}",
                    "{'metrics':{'m':{'from':'stdout','regex':'(.)','unit':'s','better':'lower',"
                    "'optional':false}},'derive':{},'check':[],'vars':{},"
                    "'parse':{'from':'stdout','keys':['k'],'format':'table'}}"});
}

TEST(output_cut_at_any_byte_never_gives_a_wrong_row)
{
    static const char *const inputs[] = {
        MPILOAD CLASSIC "10 11 40 0.5 master 0.125\n11 10 16 0.6 slave 0.25\n",
        MARGO BANDWIDTH PULL "PUSH\t8\t1\t6\tyes\n",
        GDSIO GDS_LINE("WRITE") "Verifying data\n" GDS_LINE("READ"),
        MPSTAT "01:00:00 PM CPU " SHARES "01:00:01 PM all 1 0 2 0 0 0 91.25\n"
               "01:00:02 PM all 1 0 2 0 0 0 92.25\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        g_autofree char *rows = rows_of(inputs[i], NULL);
        assert_non_null(rows);
        g_autofree char *whole = g_strconcat(rows, " / ", NULL);
        for (size_t end = strcspn(inputs[i], THEN) + 1; inputs[i][end]; end++) {
            g_autofree char *input = g_strndup(inputs[i], end);
            g_autofree char *part = rows_of(input, NULL);
            assert_true(!part
                        || (g_str_has_prefix(whole, part)
                            && g_str_has_prefix(whole + strlen(part), " / ")));
        }
    }
}
