#include "scheduler/control/findings.h"

#include "db/store/row_writer.h"
#include "scheduler/control/output.h"
#include "scheduler/plan/settings.h"
#include "scheduler/worker/protocol.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum { RISKY_OUTPUT_MIB = 32, MOST_FATAL_READS = 3 };

struct sweep_tools {
    struct reader *reader;
    json_t *sources;
    bool needs_facts;
    struct row_writer *writer;
};

struct examiner {
    const struct campaign *campaign;
    GHashTable *sweeps; /* id -> struct sweep_tools */
    struct open_log log;
};

/* An attempt that is being read. */
struct subject {
    int64_t attempt;
    const struct sweep_tools *tools;
    json_t *parameters;
    json_t *facts;
    GHashTable *spans; /* by `from` */
    int64_t bytes;     /* in all of those */
};

enum { SWEEP = SPAN_COLUMN_COUNT, PARAMETERS, CAPTURES, FILES, RUN_NAME, ATTEMPT_NUMBER };
static const char SUBJECT[] =
    "SELECT " SPAN_COLUMNS ", sweep, parameters, nullif(captures, '{}'), files, run.name, number"
    " FROM attempt JOIN run ON run.id = run JOIN worker ON worker.id = worker WHERE attempt.id = ?";

static void free_tools(void *data)
{
    struct sweep_tools *tools = data;
    reader_free(tools->reader);
    json_decref(tools->sources);
    row_writer_free(tools->writer);
    g_free(tools);
}

struct examiner *examiner_new(const struct campaign *campaign)
{
    struct examiner *examiner = g_new(struct examiner, 1);
    *examiner = (struct examiner){.campaign = campaign,
                                  .sweeps = g_hash_table_new_full(NULL, NULL, NULL, free_tools)};
    return examiner;
}

void examiner_free(struct examiner *examiner)
{
    g_hash_table_unref(examiner->sweeps);
    open_log_close(&examiner->log);
    g_free(examiner);
}

static const struct sweep_tools *tools_of(struct examiner *examiner, int64_t sweep, GError **error)
{
    struct store *store = examiner->campaign->store;
    void *key = GSIZE_TO_POINTER((size_t)sweep);
    struct sweep_tools *tools = g_hash_table_lookup(examiner->sweeps, key);
    if (tools)
        return tools;
    g_autoptr(json_t) reading = SQL_JSON(store, "SELECT reading FROM sweep WHERE id = ?", sweep);
    struct reader *reader = reader_new(reading, error);
    if (!reader)
        return NULL;
    tools = g_new(struct sweep_tools, 1);
    *tools = (struct sweep_tools){reader, reading_sources(reading), reader_has_expressions(reader),
                                  row_writer_new(store, sweep)};
    g_hash_table_insert(examiner->sweeps, key, tools);
    return tools;
}

/* NULL where the attempt has no such output. */
static struct span *find_source(const struct campaign *campaign, int64_t attempt,
                                const struct cursor *row, const char *source)
{
    if (g_str_equal(source, SOURCE_MONITOR))
        return span_of_part(campaign, attempt, PART_MONITOR);
    g_autoptr(json_t) captures = cursor_json(row, CAPTURES); /* `from` -> path */
    g_autoptr(json_t) files = cursor_json(row, FILES);       /* path -> [offset, length] */
    const char *path = json_text_at(captures, source);
    const json_t *kept = path ? json_object_get(files, path) : NULL;
    SCOPED(span) span = span_of_row(campaign, row, g_str_equal(source, "stderr"));
    if (kept) {
        span_move_to(span, kept);
    } else if (path && g_str_has_prefix(path, CAPTURE_IN_RUN_DIR)) {
        /* Not asked for when it ran, but no other run has written there since. */
        g_autofree char *stem = run_dir_stem(campaign, cursor_text(row, RUN_NAME));
        g_autofree char *run_dir = g_strconcat(stem, ".", cursor_text(row, ATTEMPT_NUMBER), NULL);
        g_free(span->path);
        *span = (struct span){g_build_filename(run_dir, path + strlen(CAPTURE_IN_RUN_DIR), NULL), 0,
                              -1};
        if (!g_file_test(span->path, G_FILE_TEST_IS_REGULAR))
            return NULL;
    } else if (!g_str_equal(source, "stdout") && !g_str_equal(source, "stderr")) {
        return NULL;
    }
    return g_steal_pointer(&span);
}

static void find_outputs(const struct campaign *campaign, struct subject *subject,
                         const struct cursor *row)
{
    const char *source;
    json_t *unused;
    json_object_foreach (subject->tools->sources, source, unused) {
        struct span *span = find_source(campaign, subject->attempt, row, source);
        if (!span)
            continue;
        g_hash_table_insert(subject->spans, (char *)source, span);
        subject->bytes += span_length(span);
    }
}

static json_t *facts_of(struct store *store, int64_t attempt)
{
    json_t *facts = json_object();
    SQL_EACH (row, store,
              "SELECT repeat, attempt.seconds, hosts, body FROM attempt JOIN run ON run.id = run"
              " JOIN worker ON worker.id = worker JOIN recipe ON recipe.id = attempt.recipe"
              " WHERE attempt.id = ?",
              attempt) {
        g_autoptr(json_t) recipe = cursor_json(&row, 3);
        const char *hosts = cursor_text(&row, 2);
        /* An imported log has no recipe, and nobody knows these of it. */
        if (json_object_size(recipe)) {
            json_put_digits(facts, "NP", json_integer_at(recipe, "ranks"));
            json_put_digits(facts, "NODES", hosts ? hosts_count(hosts) : 1);
        }
        json_put_text(facts, "repeat", cursor_text(&row, 0));
        json_put_text(facts, "run_seconds", cursor_text(&row, 1));
    }
    return facts;
}

static bool describe(struct examiner *examiner, struct subject *subject, GError **error)
{
    struct store *store = examiner->campaign->store;
    SQL_EACH (row, store, SUBJECT, subject->attempt) {
        if (!(subject->tools = tools_of(examiner, cursor_integer(&row, SWEEP), error)))
            return false;
        subject->parameters = cursor_json(&row, PARAMETERS);
        subject->facts = subject->tools->needs_facts ? facts_of(store, subject->attempt) : NULL;
        find_outputs(examiner->campaign, subject, &row);
        return true;
    }
    if (store_ok(store, error))
        g_set_error(error, STORE_ERROR, SQLITE_CORRUPT, "attempt %" PRId64 " has no run",
                    subject->attempt);
    return false;
}

static void subject_clear(struct subject *subject)
{
    json_decref(subject->parameters);
    json_decref(subject->facts);
    g_hash_table_unref(subject->spans);
}

static struct finding *past_limit(const char *cause, const char *advice)
{
    struct finding *finding = g_new0(struct finding, 1);
    conclude(finding, VERDICT_PAST_LIMIT, advice, "%s", cause);
    return finding;
}

static struct finding *examine(struct examiner *examiner, const struct subject *subject,
                               GError **error)
{
    if (subject->bytes > (int64_t)OUTPUT_LIMIT_MIB << 20) {
        g_autofree char *cause = g_strdup_printf(
            "the outputs to read are together past the limit of %d MiB", OUTPUT_LIMIT_MIB);
        return past_limit(cause, "have the run cut them down");
    }
    g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    GHashTableIter each;
    g_hash_table_iter_init(&each, subject->spans);
    for (void *source, *span; g_hash_table_iter_next(&each, &source, &span);) {
        GBytes *bytes = span_read_from(&examiner->log, span, error);
        if (!bytes)
            return NULL;
        g_hash_table_insert(outputs, source, text_take_bytes(bytes));
    }
    SCOPED(finding)
    finding = reader_read(subject->tools->reader,
                          &(struct evidence){outputs, subject->parameters, subject->facts});
    if (finding->rows
        && !row_writer_insert(subject->tools->writer, subject->attempt, subject->parameters,
                              finding->rows))
        return past_limit("the experiment's runs together name more columns than SQLite's limit",
                          "print the same names in each run");
    return g_steal_pointer(&finding);
}

static void record(struct store *store, int64_t attempt, const struct finding *finding)
{
    SQL_RUN(store, "UPDATE attempt SET outcome = ?, cause = ?, detail = ? WHERE id = ?",
            finding->verdict == VERDICT_GOOD       ? "done"
            : finding->verdict == VERDICT_REJECTED ? "rejected"
                                                   : "unreadable",
            finding->cause, finding->detail, attempt);
}

/* Adds a byte to the file, and gives the number that it had. */
static off_t count_up(const char *path)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return 0;
    const off_t count = write(file, "\n", 1) == 1 ? lseek(file, 0, SEEK_CUR) - 1 : 0;
    close(file);
    return count;
}

struct finding *examiner_read(struct examiner *examiner, int64_t attempt, GError **error)
{
    const struct campaign *campaign = examiner->campaign;
    struct subject subject __attribute__((cleanup(subject_clear))) = {
        .attempt = attempt,
        .spans = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, span_destroy)};
    if (!describe(examiner, &subject, error))
        return NULL;
    /* A login node that kills us for this output would do so in every pass, and none would end. */
    g_autofree char *tally = subject.bytes >= RISKY_OUTPUT_MIB << 20
                                 ? campaign_path(campaign, "reading.%" PRId64, attempt)
                                 : NULL;
    struct finding *finding =
        tally && count_up(tally) >= MOST_FATAL_READS
            ? past_limit("campaign was killed each time that it read this output",
                         "this machine's limit on memory or time is too low for it; print less")
            : examine(examiner, &subject, error);
    if (finding)
        record(campaign->store, attempt, finding);
    if (tally)
        unlink(tally);
    return finding;
}
