#include "scheduler/control/import.h"

#include "db/store/results.h"
#include "scheduler/control/findings.h"
#include "scheduler/control/output.h"
#include "scheduler/control/reread.h"
#include "scheduler/control/runs.h"
#include "scheduler/worker/protocol.h"

#include <fcntl.h>
#include <unistd.h>

struct importer {
    struct campaign *campaign;
    struct store *store;
    struct import_report *report;
    const char *tag_name;
    int64_t tag, pool, recipe;
    /* These four are set once there is text to keep. */
    int64_t worker;
    char *copy_path;
    int copy;
    int64_t copy_length;
};

/* A run that the sweep had before, or is about to get. */
struct entry {
    int64_t id, attempt, repeat;
    char *point;
    char *digest;
    struct entry *twin; /* the next with that digest */
    const struct log *log;
    bool must_read;
};

struct sweep_import {
    struct importer *importer;
    const struct log_group *group;
    int64_t id;
    GPtrArray *entries;
    GHashTable *by_path;
    GHashTable *by_digest;
    json_t *last_repeats; /* by point */
};

static void entry_free(void *data)
{
    struct entry *entry = data;
    g_free(entry->point);
    g_free(entry->digest);
    g_free(entry);
}

static void note_repeat(const struct sweep_import *sweep, const struct entry *entry)
{
    if (entry->repeat > json_integer_at(sweep->last_repeats, entry->point))
        json_put_integer(sweep->last_repeats, entry->point, entry->repeat);
}

static void load_entries(const struct sweep_import *sweep)
{
    SQL_EACH (row, sweep->importer->store,
              "SELECT run.id, attempt.id, repeat, parameters, digest, path" LATEST_ORIGINS
              " WHERE sweep = ? ORDER BY run.id DESC",
              sweep->id) {
        g_autoptr(json_t) parameters = cursor_json(&row, 3);
        struct entry *entry = g_new(struct entry, 1);
        *entry =
            (struct entry){cursor_integer(&row, 0),
                           cursor_integer(&row, 1),
                           cursor_integer(&row, 2),
                           json_sorted_text(parameters),
                           g_strdup(cursor_text(&row, 4)),
                           .twin = g_hash_table_lookup(sweep->by_digest, cursor_text(&row, 4))};
        g_ptr_array_add(sweep->entries, entry);
        g_hash_table_insert(sweep->by_path, g_strdup(cursor_text(&row, 5)), entry);
        g_hash_table_insert(sweep->by_digest, entry->digest, entry);
        note_repeat(sweep, entry);
    }
    for (unsigned i = 0; i < sweep->group->logs->len; i++) {
        const struct log *log = sweep->group->logs->pdata[i];
        struct entry *entry = g_hash_table_lookup(sweep->by_path, log->path);
        if (entry)
            entry->log = log;
    }
}

/* The run of the file at that path, or else of the same text before its folder was moved. */
static struct entry *find_entry(const struct sweep_import *sweep, const struct log *log,
                                const char *point, const char *digest)
{
    struct entry *entry = g_hash_table_lookup(sweep->by_path, log->path);
    if (entry)
        return entry;
    for (entry = g_hash_table_lookup(sweep->by_digest, digest); entry; entry = entry->twin) {
        if (entry->log || !g_str_equal(entry->point, point)
            || (log_repeat(log) >= 0 && log_repeat(log) != entry->repeat))
            continue;
        SQL_RUN(sweep->importer->store, "UPDATE origin SET path = ? WHERE attempt = ?", log->path,
                entry->attempt);
        return entry;
    }
    return NULL;
}

/* A file that a killed import left under this name is in no store, and is overwritten. */
static bool open_copy(struct importer *importer, GError **error)
{
    struct store *store = importer->store;
    const int64_t submission = SQL_INSERT(
        store, "INSERT INTO submission (pool, token, created, seconds) VALUES (?, '', ?, 0)",
        importer->pool, wall_clock());
    const int64_t job = SQL_INSERT(
        store,
        "INSERT INTO job (submission, element, state, ending) VALUES (?, 0, 'settled', 'completed')",
        submission);
    g_autofree char *name = SQL_STRING(
        store, "SELECT 'imported/' || (count(*) + 1) FROM worker WHERE name GLOB 'imported/*'");
    importer->worker = SQL_INSERT(
        store, "INSERT INTO worker (job, name, start, farewell) VALUES (?, ?, 1, '')", job, name);
    g_autofree char *folder = campaign_path(importer->campaign, "jobs/imported");
    if (!store_ok(store, error) || !folder_make(folder, error))
        return false;
    importer->copy_path = campaign_path(importer->campaign, "jobs/%s" STDOUT_ENDING, name);
    importer->copy = open(importer->copy_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return importer->copy >= 0 || system_fail(error, "can't write %s", importer->copy_path);
}

static bool add_attempt(struct importer *importer, struct entry *entry, GBytes *bytes,
                        const char *digest, GError **error)
{
    size_t length;
    const char *text = g_bytes_get_data(bytes, &length);
    if (!importer->worker && !open_copy(importer, error))
        return false;
    if (!file_write_at(importer->copy, text, length, importer->copy_length))
        return system_fail(error, "can't write %s", importer->copy_path);
    struct store *store = importer->store;
    SQL_RUN(store, "UPDATE run SET attempts = attempts + 1 WHERE id = ?", entry->id);
    entry->attempt = SQL_INSERT(
        store,
        "INSERT INTO attempt (run, number, worker, recipe, started, stdout_at, stdout_bytes,"
        " stderr_at, stderr_bytes) SELECT id, attempts, ?, recipe, ?, ?, ?, 0, 0 FROM run WHERE id = ?",
        importer->worker, entry->log->modified, importer->copy_length, (int64_t)length, entry->id);
    SQL_RUN(store, "INSERT INTO origin (attempt, path, digest) VALUES (?, ?, ?)", entry->attempt,
            entry->log->path, digest);
    importer->copy_length += (int64_t)length;
    entry->must_read = true;
    return true;
}

/* It begins with a letter, so that no spreadsheet takes it for a number. */
static char *name_run(const struct sweep_import *sweep, const struct log *log)
{
    for (unsigned twins = 0;; twins++) {
        g_autofree char *identity =
            g_strdup_printf("%s\xff%s\xff%s\xff%u", sweep->importer->tag_name,
                            sweep->group->experiment, log->name, twins);
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
        g_autofree char *name = g_strdup_printf("f%.15s", digest);
        if (!SQL_NUMBER(sweep->importer->store, "SELECT id FROM run WHERE name = ?", name))
            return g_steal_pointer(&name);
    }
}

static struct entry *add_entry(const struct sweep_import *sweep, const struct log *log)
{
    const struct importer *importer = sweep->importer;
    g_autofree char *name = name_run(sweep, log);
    struct entry *entry = g_new0(struct entry, 1);
    g_ptr_array_add(sweep->entries, entry);
    entry->id = SQL_INSERT(
        importer->store,
        "INSERT INTO run (name, sweep, parameters, position, repeat, batch, turn, recipe, pool,"
        " home_pool, seconds, captures, tries, state)"
        " VALUES (?, ?, '', 0, 0, 1, 0, ?, ?4, ?4, 0, '{}', 0, 'failed')",
        name, sweep->id, importer->recipe, importer->pool);
    return entry;
}

static void set_point(const struct sweep_import *sweep, struct entry *entry,
                      const json_t *parameters, const char *point)
{
    const int64_t repeat = log_repeat(entry->log);
    if (g_strcmp0(entry->point, point) == 0 && (repeat < 0 || repeat == entry->repeat))
        return;
    g_free(entry->point);
    entry->point = g_strdup(point);
    entry->repeat = repeat < 0 ? json_integer_at(sweep->last_repeats, point) + 1 : repeat;
    entry->must_read = true;
    note_repeat(sweep, entry);
    g_autofree char *text = json_text(parameters);
    SQL_RUN(sweep->importer->store, "UPDATE run SET parameters = ?, repeat = ? WHERE id = ?", text,
            entry->repeat, entry->id);
}

static bool take_log(const struct sweep_import *sweep, struct log *log, GError **error)
{
    struct import_report *report = sweep->importer->report;
    g_autoptr(GBytes) bytes = log_read(log);
    if (!bytes)
        return true;
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    g_autoptr(json_t) parameters = log_parameters(sweep->group, log);
    g_autofree char *point = json_sorted_text(parameters);
    struct entry *entry = find_entry(sweep, log, point, digest);
    const bool is_known = entry && g_str_equal(entry->digest, digest);
    ++*(is_known ? &report->known : entry ? &report->replaced : &report->added);
    entry = entry ? entry : add_entry(sweep, log);
    entry->log = log;
    set_point(sweep, entry, parameters, point);
    return (is_known || add_attempt(sweep->importer, entry, bytes, digest, error))
           && store_ok(sweep->importer->store, error);
}

static bool read_entry(const struct sweep_import *sweep, const struct entry *entry,
                       struct examiner *examiner, GError **error)
{
    const struct importer *importer = sweep->importer;
    importer->report->reread +=
        SQL_NUMBER(importer->store, "SELECT worker <> ? FROM attempt WHERE id = ?",
                   importer->worker, entry->attempt);
    results_delete(importer->store, sweep->id, entry->attempt);
    SCOPED(finding)
    finding = examiner_read(examiner, entry->attempt, error);
    if (finding)
        run_take_finding(importer->store, entry->id, entry->attempt, finding);
    return finding && store_ok(importer->store, error);
}

static void note_failure(const struct sweep_import *sweep, const struct entry *entry)
{
    char *failure = SQL_STRING(
        sweep->importer->store,
        "SELECT coalesce(?, path) || ': ' || cause || coalesce(': ' || detail, '') FROM attempt"
        " JOIN origin ON origin.attempt = id WHERE id = ? AND outcome <> 'done'",
        entry->log ? entry->log->name : NULL, entry->attempt);
    if (failure)
        g_ptr_array_add(sweep->importer->report->failures, text_disarm(failure));
}

static int by_id(const void *a, const void *b)
{
    const int64_t x = (*(struct entry *const *)a)->id, y = (*(struct entry *const *)b)->id;
    return (x > y) - (x < y);
}

static bool read_entries(const struct sweep_import *sweep, GError **error)
{
    struct store *store = sweep->importer->store;
    const struct log_group *group = sweep->group;
    SCOPED(reader) reader = reader_new(group->reading, error);
    if (!reader)
        return false;
    g_autofree char *reading = json_text(group->reading);
    const bool is_changed =
        SQL_RUN(store, "UPDATE sweep SET reading = ?1 WHERE id = ?2 AND reading IS NOT ?1", reading,
                sweep->id);
    /* A parameter can take a column's name from it. */
    bool reads_all = true;
    for (unsigned i = 0; i < sweep->entries->len; i++)
        reads_all &= is_changed || ((const struct entry *)sweep->entries->pdata[i])->must_read;
    SCOPED(rows) declared = reader_declared_columns(reader, group->parameters);
    results_declare(store, sweep->id, group->parameters, reads_all ? declared : NULL);
    g_ptr_array_sort(sweep->entries, by_id);
    SCOPED(examiner) examiner = examiner_new(sweep->importer->campaign);
    for (unsigned i = 0; i < sweep->entries->len; i++) {
        const struct entry *entry = sweep->entries->pdata[i];
        if ((reads_all || entry->must_read) && !read_entry(sweep, entry, examiner, error))
            return false;
        if (reads_all || entry->log)
            note_failure(sweep, entry);
    }
    return true;
}

static bool import_group(struct importer *importer, const struct log_group *group, GError **error)
{
    struct store *store = importer->store;
    const int64_t experiment = results_experiment(store, group->experiment);
    SQL_RUN(store, "INSERT OR IGNORE INTO sweep (tag, experiment) VALUES (?, ?)", importer->tag,
            experiment);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_digest = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(json_t) last_repeats = json_object();
    const int64_t id = SQL_NUMBER(store, "SELECT id FROM sweep WHERE tag = ? AND experiment = ?",
                                  importer->tag, experiment);
    g_autofree char *plots = group->plots ? json_text(group->plots) : NULL;
    SQL_RUN(store, "UPDATE sweep SET plots = ?1 WHERE id = ?2 AND plots IS NOT ?1", plots, id);
    const struct sweep_import sweep = {importer, group,     id,          entries,
                                       by_path,  by_digest, last_repeats};
    load_entries(&sweep);
    for (unsigned i = 0; i < group->logs->len; i++)
        if (!take_log(&sweep, group->logs->pdata[i], error))
            return false;
    return import_arrange(store, id, group->parameters, error) && read_entries(&sweep, error);
}

static bool open_tag(struct importer *importer, const json_t *snapshot, GError **error)
{
    struct store *store = importer->store;
    SQL_RUN(store, "INSERT OR IGNORE INTO tag (name, is_imported, vars) VALUES (?, 1, '{}')",
            importer->tag_name);
    importer->tag =
        SQL_NUMBER(store, "SELECT id FROM tag WHERE name = ? AND is_imported", importer->tag_name);
    if (!importer->tag)
        return store_ok(store, error)
               && input_fail(error, "the tag '%s' holds submitted runs; give another --tag",
                             importer->tag_name);
    SQL_RUN(store, "UPDATE tag SET submitted = ? WHERE id = ?", wall_clock(), importer->tag);
    g_autofree char *input = json_text(snapshot);
    SQL_RUN(store, "INSERT INTO request (tag, made, input, on_change) VALUES (?, ?, ?, 'keep')",
            importer->tag, wall_clock(), input);
    SQL_RUN(store,
            "INSERT OR IGNORE INTO pool (tag, allocation, scheduler, is_pinned, slots)"
            " VALUES (?, '{}', '', 0, 1)",
            importer->tag);
    importer->pool = SQL_NUMBER(store, "SELECT id FROM pool WHERE tag = ?", importer->tag);
    importer->recipe = recipe_enter(store, "{}");
    return true;
}

/* The text must be safe before the store names it. */
static bool close_copy(const struct importer *importer, bool is_wanted, GError **error)
{
    g_autofree char *path = importer->copy_path;
    if (importer->copy < 0)
        return is_wanted;
    const bool is_synced = is_wanted && fdatasync(importer->copy) == 0;
    if (close(importer->copy) == 0 && is_synced)
        return name_sync(path, error);
    if (is_wanted)
        system_fail(error, "can't write %s", path);
    /* Unless the lock is lost, for then the file may be another import's. */
    struct fence *fence = lease_fence(importer->campaign->lock);
    if (fence->holds(fence, NULL))
        unlink(path);
    return false;
}

bool import_logs(struct campaign *campaign, const char *tag, const struct intake *intake,
                 struct import_report *report, GError **error)
{
    struct importer importer = {campaign, campaign->store, report, tag, .copy = -1};
    store_begin(campaign->store);
    bool is_taken = open_tag(&importer, intake->snapshot, error);
    for (unsigned i = 0; is_taken && i < intake->groups->len; i++)
        is_taken = import_group(&importer, intake->groups->pdata[i], error);
    return close_copy(&importer, is_taken, error) && store_commit(campaign->store, error);
}

bool tag_is_imported(struct store *store, int64_t tag)
{
    return SQL_NUMBER(store, "SELECT is_imported FROM tag WHERE id = ?", tag);
}
