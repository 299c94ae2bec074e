/* The tables of keys. docs/spec.md and docs/formats.md describe them in full. */
#include "scheduler/plan/schema_keys.h"

#include "db/plot/plot.h"
#include "db/store/better.h"
#include "scheduler/plan/schema.h"

#define KEY(key, ...)                                                                              \
    {                                                                                              \
        .name = (key), .shapes = __VA_ARGS__                                                       \
    }

enum { ANYWHERE = IN_EXPERIMENT | IN_PROFILE | IN_SPEC };
enum { VALUES = VALUE | LIST | FLAT };

const char *const order_names[] = {"listed", "shuffled", NULL};
const char *const leftover_names[] = {"skip", "overlap", NULL};

static const struct key expression_keys[] = {KEY("*", VALUE, "An expression, as in SQLite"), {0}};
static const struct key env_keys[] = {KEY("*", VALUE | MAY_BE_EMPTY, "Its value"), {0}};

const struct key range_keys[] = {
    KEY("from", VALUE, "The first value", FORM_NUMBER),
    KEY("to", VALUE, "The value not to go past", FORM_NUMBER),
    KEY("step", VALUE, "What is added each time", FORM_NUMBER),
    KEY("times", VALUE, "The factor from one value to the next", FORM_NUMBER),
    KEY("keep_end", VALUE, "Whether to add 'to' where the steps miss it", FORM_FLAG),
    {0},
};
static const struct key axis_keys[] = {
    KEY("*", ANY | MAY_BE_EMPTY | CHECKED_APART, "A value, a list, a range or a $var",
        .members = range_keys),
    {0},
};

const struct key job_keys[] = {
    KEY("scheduler", VALUE, "What runs the jobs", FORM_SCHEDULER),
    KEY("partition", VALUE, "The partition or queue"),
    KEY("account", VALUE, "The account or project to charge"),
    KEY("qos", VALUE, "The quality of service"),
    KEY("constraint", VALUE, "The features that nodes must have"),
    KEY("reservation", VALUE, "The reservation to run in"),
    KEY("nodelist", VALUE, "The nodes to ask for"),
    KEY("options", VALUES, "More directives for the batch script"),
    KEY("time", VALUE, "The most time that a job asks for", FORM_TIME),
    KEY("max_jobs", VALUE, "How many jobs may be queued or running together", FORM_COUNT),
    KEY("runs_per_job", VALUE, "A job ends after this many runs", FORM_COUNT),
    KEY("template", VALUE, "The path of your own batch-script template"),
    KEY("poll", VALUE, "How often to ask the scheduler about the jobs", FORM_TIME),
    KEY("slots", VALUE, "Runs side by side in a job of one node", FORM_COUNT),
    KEY("launch_options", VALUES, "More options for what 'launch' calls"),
    KEY("launcher", VALUE, "Bash that 'launch' calls instead"),
    {0},
};

#define BETTER_KEY KEY("better", VALUE, "Which way is better", .choices = BETTER_CHOICES)
#define UNIT_KEY KEY("unit", VALUE, "The unit, for tables and plots")
#define FROM_KEY KEY("from", VALUE, "What to read: stdout, stderr or a file's path")

const struct key judge_keys[] = {
    KEY("metric", VALUE, "The column to hold against the fleet's median"),
    KEY("tolerance", VALUE, "How much worse than the median is slow", FORM_PERCENT),
    KEY("between", LIST | FLAT, "The two columns that name a pair's hosts"),
    BETTER_KEY,
    {0},
};

const struct key hosts_keys[] = {
    KEY("file", VALUE, "A file of host names"),
    KEY("list", VALUES, "Host names and ranges, such as n[01-64]"),
    KEY("partition", VALUE, "Where the jobs go; without 'list' or 'file', also the hosts"),
    KEY("batch", VALUE, "Hosts in a batch", FORM_COUNT),
    KEY("min_batch", VALUE, "A smaller last batch is left out", FORM_COUNT),
    KEY("even", VALUE, "Whether to drop a host from an odd last batch", FORM_FLAG),
    KEY("good", VALUE, "An experiment, whose cleared hosts to take"),
    KEY("leftover", VALUE, "Whether to fill the last batch up with the hosts before it",
        .choices = leftover_names),
    KEY("judge", MAP | LIST | CHECKED_APART, "What marks a batch or a pair of hosts as slow",
        .members = judge_keys),
    KEY("isolate", VALUE, "Whether to retest the hosts of failed and slow batches", FORM_FLAG),
    {0},
};

static const struct key parse_keys[] = {
    KEY("format", VALUE, "A format's name, or the path of a format file"),
    KEY("regex", VALUE, "Each match is a row, and each named group a column"),
    FROM_KEY,
    KEY("keys", VALUES, "The columns that tell rows apart"),
    {0},
};

static const struct key metric_keys[] = {
    KEY("regex", VALUE, "Its one group, at the last match, is the value"),
    FROM_KEY,
    UNIT_KEY,
    BETTER_KEY,
    KEY("optional", VALUE, "Whether an attempt may go without a match", FORM_FLAG),
    {0},
};
static const struct key metrics_keys[] = {
    KEY("*", VALUE | MAP, "A regex with one group, or a map that has one", .members = metric_keys),
    {0},
};

static const struct key column_keys[] = {
    UNIT_KEY,
    BETTER_KEY,
    KEY("metric", VALUE, "False for numbers that are no measurement", FORM_FLAG),
    {0},
};
static const struct key columns_keys[] = {
    KEY("*", MAP, "What the column holds", .members = column_keys),
    {0},
};

static const struct key monitor_keys[] = {
    KEY("run", VALUE, "Bash that gets SIGINT when the run ends"),
    KEY("delay", VALUE, "How long after the run it starts", FORM_TIME),
    KEY("parse", VALUE | MAP, "How its output becomes one row", .members = parse_keys),
    KEY("metrics", MAP, "Single values in its output, by name", .members = metrics_keys),
    {0},
};

static const struct key repeats_keys[] = {
    KEY("min", VALUE, "The fewest runs of a point", FORM_COUNT),
    KEY("max", VALUE, "The most runs of a point", FORM_COUNT),
    KEY("metric", VALUE, "The column that must settle"),
    KEY("within", VALUE, "How tight its 95% interval must be", FORM_PERCENT),
    {0},
};
static const struct key order_keys[] = {
    KEY("pair", VALUE, "The axis whose values run back to back in one job"),
    {0},
};

static const struct key file_keys[] = {
    KEY("template", VALUE, "The path of a file that holds the text"),
    {0},
};
static const struct key files_keys[] = {
    KEY("*", VALUE | MAP | MAY_BE_EMPTY, "Text with {{name}} holes", .members = file_keys),
    {0},
};

static const struct key label_keys[] = {KEY("*", VALUE, "The words for that column"), {0}};
const struct key plot_keys[] = {
    KEY("x", VALUE, "The column or expression that runs across"),
    KEY("y", VALUES, "The columns or expressions that are measured"),
    KEY("by", VALUES, "A series for each value of these columns"),
    KEY("facet", VALUES, "A panel for each value of these columns"),
    KEY("over", VALUES, "Parameters or keys whose values are pooled"),
    KEY("where", VALUE, "An expression that picks rows"),
    KEY("kind", VALUE, "What to draw", .choices = plot_kind_names),
    KEY("log", VALUE, "The axes that are logarithmic", .choices = plot_log_names),
    KEY("title", VALUE, "The title"),
    KEY("symmetric", VALUE, "Whether a heatmap's pairs count in both orders", FORM_FLAG),
    KEY("labels", MAP, "Words to show in place of the columns' names", .members = label_keys),
    {0},
};

static const struct key experiments_keys[] = {
    KEY("*", MAP | CHECKED_APART, "An experiment", .layer = IN_EXPERIMENT),
    {0},
};
static const struct key profiles_keys[] = {
    KEY("*", MAP | CHECKED_APART, "What --profile lays over the spec", .layer = IN_PROFILE),
    {0},
};

const struct key spec_keys[] = {
    KEY("description", VALUE | MAY_BE_EMPTY, "Free text for the report", .levels = ANYWHERE),
    KEY("vars", MAP, "Named values, which --set can replace", .members = axis_keys,
        .levels = IN_SPEC | IN_PROFILE),
    KEY("profiles", MAP | CHECKED_APART, "Partial specs, by name", .members = profiles_keys,
        .levels = IN_SPEC),
    KEY("experiments", MAP | CHECKED_APART,
        "The experiments, by name; the top level has their defaults", .members = experiments_keys,
        .levels = IN_SPEC | IN_PROFILE),
    KEY("grid", MAP | LIST | CHECKED_APART,
        "Axes, whose combinations are the points; or a list of grids", .members = axis_keys,
        .levels = ANYWHERE),
    KEY("let", MAP, "More parameters, worked out from the others", .members = expression_keys,
        .levels = ANYWHERE),
    KEY("where", VALUE, "An expression that a point must satisfy", .levels = ANYWHERE),
    KEY("repeats", VALUE | MAP, "Runs of each point, or when to stop repeating it", FORM_COUNT,
        .members = repeats_keys, .levels = ANYWHERE),
    KEY("order", VALUE | MAP, "The order of the runs", .choices = order_names,
        .members = order_keys, .levels = ANYWHERE),
    KEY("run", VALUE, "The command: bash, with the parameters as variables", .levels = ANYWHERE),
    KEY("prologue", VALUE, "Bash that each job runs once, as to load modules",
        .levels = ANYWHERE | IN_CONFIG),
    KEY("env", MAP, "Environment variables for the run", .members = env_keys, .levels = ANYWHERE),
    KEY("nodes", VALUE, "Nodes for one run", FORM_COUNT, .levels = ANYWHERE),
    KEY("ranks", VALUE, "Ranks for one run", FORM_COUNT, .levels = ANYWHERE),
    KEY("ranks_per_node", VALUE, "Ranks on each node", FORM_COUNT, .levels = ANYWHERE),
    KEY("cpus_per_rank", VALUE, "CPUs for each rank", FORM_COUNT, .levels = ANYWHERE),
    KEY("gpus_per_node", VALUE, "GPUs on each node", FORM_COUNT, .levels = ANYWHERE),
    KEY("memory", VALUES, "Memory on each node, or a rising list to try in turn", FORM_SIZE,
        .levels = ANYWHERE),
    KEY("exclusive", VALUE, "Whether to ask for whole nodes", FORM_FLAG, .levels = ANYWHERE),
    KEY("time", VALUES, "The limit on one attempt, or a rising list to try in turn", FORM_TIME,
        .levels = ANYWHERE),
    KEY("attempts", VALUE, "The tries that a run gets in all", FORM_COUNT, .levels = ANYWHERE),
    KEY("hosts", MAP, "Batches of hosts, on each of which the grid runs", .members = hosts_keys,
        .levels = ANYWHERE),
    KEY("parse", VALUE | MAP, "How output becomes rows: a format, such as table or json",
        .members = parse_keys, .levels = ANYWHERE),
    KEY("metrics", MAP, "Single values in the output, by name", .members = metrics_keys,
        .levels = ANYWHERE),
    KEY("derive", MAP, "More columns, worked out from each row", .members = expression_keys,
        .levels = ANYWHERE),
    KEY("check", VALUES, "Expressions that every row must satisfy", .levels = ANYWHERE),
    KEY("job", MAP, "What jobs to ask for", .members = job_keys, .levels = ANYWHERE | IN_CONFIG),
    KEY("needs", VALUES, "Experiments that come first", .levels = ANYWHERE),
    KEY("before", VALUE, "Bash before each attempt, outside its timing", .levels = ANYWHERE),
    KEY("after", VALUE, "Bash after each attempt, even a failed one", .levels = ANYWHERE),
    KEY("monitor", MAP, "A command beside each attempt, which adds columns",
        .members = monitor_keys, .levels = ANYWHERE),
    KEY("files", MAP, "Files to write into $RUN_DIR, by name", .members = files_keys,
        .levels = ANYWHERE),
    KEY("inputs", VALUES, "Files whose content decides the result", .levels = ANYWHERE),
    KEY("columns", MAP, "Units and directions of the columns, by name", .members = columns_keys,
        .levels = ANYWHERE),
    KEY("plots", MAP | LIST | CHECKED_APART, "The figures for 'plot' and 'report'",
        .members = plot_keys, .levels = ANYWHERE),
    {0},
};

static const struct key named_texts[] = {KEY("*", VALUE), {0}};
static const struct key format_table_keys[] = {
    KEY("header", VALUE), KEY("row", VALUE),
    KEY("until", VALUE),  KEY("lead", VALUE),
    KEY("label", VALUE),  KEY("cell", VALUE),
    KEY("forms", VALUES), KEY("summary", VALUE),
    KEY("join", VALUE),   {0},
};
static const struct key format_labels_keys[] = {
    KEY("row", VALUE),
    KEY("label", VALUE),
    {0},
};
static const struct key format_lines_keys[] = {
    KEY("row", VALUE),
    KEY("forms", VALUES),
    {0},
};
static const struct key format_json_keys[] = {
    KEY("rows", VALUES),
    {0},
};
static const struct key format_need_keys[] = {
    KEY("after", VALUE),
    KEY("line", VALUE),
    {0},
};
static const struct key format_needs_keys[] = {KEY("*", MAP, .members = format_need_keys), {0}};

static const struct key format_column_keys[] = {
    KEY("label", VALUES),
    KEY("value", VALUE),
    KEY("replace", MAP, .members = named_texts),
    KEY("scale", MAP, .members = named_texts),
    KEY("under", VALUE),
    KEY("good", VALUE),
    KEY("text", VALUE),
    KEY("optional", VALUE),
    KEY("blank", VALUE),
    KEY("unit", VALUE),
    KEY("better", VALUE),
    KEY("metric", VALUE),
    {0},
};
static const struct key format_columns_keys[] = {KEY("*", MAP, .members = format_column_keys), {0}};

const struct key format_keys[] = {
    KEY("table", MAP, .members = format_table_keys),
    KEY("labels", MAP, .members = format_labels_keys),
    KEY("json", MAP, .members = format_json_keys),
    KEY("lines", MAP, .members = format_lines_keys),
    KEY("context", VALUES),
    KEY("footer", VALUES),
    KEY("strip", VALUES),
    KEY("whole", VALUE),
    KEY("hint", VALUE),
    KEY("use", VALUES),
    KEY("needs", MAP, .members = format_needs_keys),
    KEY("reject", MAP, .members = named_texts),
    KEY("fail", MAP, .members = named_texts),
    KEY("columns", MAP, .members = format_columns_keys),
    KEY("other_columns", VALUE),
    KEY("keys", VALUES),
    KEY("overall", MAP, .members = named_texts),
    {0},
};
