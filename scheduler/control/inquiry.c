#include "scheduler/control/inquiry.h"

#include "db/store/selection.h"
#include "scheduler/control/pass.h"
#include "templates/words.h"

/* A trial whose runs are being read. */
struct open_trial {
    unsigned round;
    int64_t batch;
    GArray *hosts;
    bool has_failed;
    bool lacks_run;
};

static unsigned number_of(const struct inquiry *inquiry, const char *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(inquiry->numbers, key)) - 1;
}

/* Short names are kept after a dot, apart from whole ones. An address has none. */
static char *short_key(const char *name)
{
    return g_strdup_printf(
        ".%.*s", (int)(g_hostname_is_ip_address(name) ? strlen(name) : strcspn(name, ".")), name);
}

unsigned inquiry_find_host(const struct inquiry *inquiry, const char *name)
{
    g_autofree char *whole = g_ascii_strdown(name, -1);
    const unsigned host = number_of(inquiry, whole);
    g_autofree char *stem = host == NO_HOST ? short_key(whole) : NULL;
    return stem ? number_of(inquiry, stem) : host;
}

static unsigned enter_host(const struct inquiry *inquiry, const char *name)
{
    g_autofree char *whole = g_ascii_strdown(name, -1);
    if (number_of(inquiry, whole) == NO_HOST) {
        const struct host_record record = {.name = g_string_chunk_insert(inquiry->texts, name)};
        g_array_append_val(inquiry->hosts, record);
        void *number = GUINT_TO_POINTER(inquiry->hosts->len);
        char *stem = short_key(whole);
        g_hash_table_insert(inquiry->numbers, stem,
                            g_hash_table_contains(inquiry->numbers, stem) ? NULL : number);
        g_hash_table_insert(inquiry->numbers, g_strdup(whole), number);
    }
    return number_of(inquiry, whole);
}

static void note_absences(const struct inquiry *inquiry, json_t *states)
{
    const char *name;
    json_t *state;
    json_object_foreach (states, name, state) {
        g_autofree char *words = g_strdup_printf("it was %s", json_string_value(state));
        inquiry_host(inquiry, enter_host(inquiry, name))->hindrance =
            g_string_chunk_insert_const(inquiry->texts, words);
    }
}

static void seat_hosts(const struct inquiry *inquiry, struct open_trial *trial,
                       const json_t *allocation)
{
    const char *joined = json_text_at(allocation, "hosts");
    g_auto(GStrv) names = g_strsplit(joined ? joined : "", ",", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (char **name = names; *name; name++) {
        const unsigned host = enter_host(inquiry, *name);
        if (g_hash_table_add(seen, GUINT_TO_POINTER(host + 1)))
            g_array_append_val(trial->hosts, host);
    }
}

static void close_trial(struct inquiry *inquiry, struct open_trial *trial)
{
    if (trial->hosts->len)
        trials_add(inquiry->trials, trial->round,
                   trial->has_failed  ? TRIAL_FAILED
                   : trial->lacks_run ? TRIAL_VOID
                                      : TRIAL_DONE,
                   (const unsigned *)(void *)trial->hosts->data, trial->hosts->len);
    if (!trial->round)
        inquiry->first_size = MAX(inquiry->first_size, trial->hosts->len);
    g_array_set_size(trial->hosts, 0);
}

enum { ID, NAME, ROUND, BATCH, POSITION, STATE, CAUSE, ALLOCATION };

static const char *keep_first_line(const struct inquiry *inquiry, const char *text)
{
    g_autofree char *line = first_line(text);
    return g_string_chunk_insert_const(inquiry->texts, line);
}

static void note_run(struct inquiry *inquiry, struct open_trial *trial, const struct cursor *run)
{
    const char *state = cursor_text(run, STATE);
    const bool is_done = g_str_equal(state, "done");
    const bool is_unfinished = g_str_equal(state, "waiting") || g_str_equal(state, "running");
    const char *cause = keep_first_line(inquiry, is_unfinished ? "its batch is not finished"
                                                               : cursor_text(run, CAUSE));
    /* A prologue that fails on these hosts speaks against them as a run would. */
    const bool has_failed = g_str_equal(state, "failed") || g_str_has_prefix(cause, CAUSE_BARREN);
    const char *name = has_failed ? keep_first_line(inquiry, cursor_text(run, NAME)) : NULL;
    inquiry->is_unfinished |= is_unfinished;
    inquiry->is_cancelled |= g_str_equal(state, "cancelled");
    trial->has_failed |= has_failed;
    trial->lacks_run |= !is_done;
    for (unsigned i = 0; i < trial->hosts->len; i++) {
        struct host_record *host = inquiry_host(inquiry, g_array_index(trial->hosts, unsigned, i));
        host->runs += is_done || has_failed;
        host->failures += has_failed;
        if (has_failed) {
            host->failure = cause;
            host->failed_run = name;
        } else if (!is_done) {
            host->hindrance = cause;
        }
    }
}

static void add_trials(struct inquiry *inquiry, struct store *store, GHashTable *seats)
{
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(unsigned));
    struct open_trial trial = {.hosts = hosts};
    SQL_EACH (
        run, store,
        "SELECT run.id, name, round, batch, position, state, coalesce(cause, ''), allocation FROM run"
        " JOIN pool ON pool.id = home_pool WHERE sweep = ? AND is_named ORDER BY round, batch, run.id",
        inquiry->sweep) {
        if (trial.batch != cursor_integer(&run, BATCH)
            || trial.round != cursor_integer(&run, ROUND)) {
            close_trial(inquiry, &trial);
            trial = (struct open_trial){(unsigned)cursor_integer(&run, ROUND),
                                        cursor_integer(&run, BATCH), .hosts = hosts};
            g_autoptr(json_t) allocation = cursor_json(&run, ALLOCATION);
            seat_hosts(inquiry, &trial, allocation);
        }
        if (!hosts->len)
            continue;
        note_run(inquiry, &trial, &run);
        struct seat_of_run *seat = g_new(struct seat_of_run, 1);
        *seat = (struct seat_of_run){inquiry->trials->all->len, cursor_integer(&run, POSITION)};
        g_hash_table_insert(seats, GSIZE_TO_POINTER((size_t)cursor_integer(&run, ID)), seat);
    }
    close_trial(inquiry, &trial);
}

static void count_verdicts(struct inquiry *inquiry)
{
    for (unsigned i = 0; i < inquiry->hosts->len; i++)
        inquiry->counts[inquiry->verdicts->hosts[i].standing]++;
    const GArray *links = inquiry->verdicts->links;
    for (unsigned i = 0; i < links->len; i++)
        inquiry->bad_links += g_array_index(links, struct link_verdict, i).standing == STANDING_BAD;
}

struct inquiry *inquiry_load(struct store *store, int64_t sweep)
{
    g_autoptr(json_t) judging = NULL;
    g_autoptr(json_t) frozen = NULL;
    g_autoptr(json_t) away = NULL;
    SQL_EACH (
        row, store,
        "SELECT judging, hosts, away FROM inquiry JOIN sweep ON sweep.id = sweep WHERE sweep = ?",
        sweep) {
        judging = cursor_json(&row, 0);
        frozen = cursor_json(&row, 1);
        away = cursor_json(&row, 2);
    }
    if (!judging)
        return NULL;
    struct inquiry *inquiry = g_new(struct inquiry, 1);
    *inquiry =
        (struct inquiry){.sweep = sweep,
                         .experiment = selection_experiment_name(store, sweep),
                         .judging = json_incref(judging),
                         .hosts = g_array_new(FALSE, FALSE, sizeof(struct host_record)),
                         .numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .texts = g_string_chunk_new(4096),
                         .trials = trials_new()};
    const json_t *names = json_object_get(frozen, "hosts");
    for (size_t i = 0; i < json_array_size(names); i++)
        enter_host(inquiry, json_string_value(json_array_get(names, i)));
    g_autoptr(GHashTable) seats = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    add_trials(inquiry, store, seats);
    note_absences(inquiry, json_object_get(frozen, "down"));
    note_absences(inquiry, away);
    inquiry->trials->host_count = inquiry->hosts->len;
    inquiry_add_samples(inquiry, store, seats);
    inquiry->verdicts = verdicts_new(inquiry->trials);
    count_verdicts(inquiry);
    return inquiry;
}

void inquiry_free(struct inquiry *inquiry)
{
    g_free(inquiry->experiment);
    json_decref(inquiry->judging);
    g_array_unref(inquiry->hosts);
    g_hash_table_unref(inquiry->numbers);
    g_string_chunk_free(inquiry->texts);
    trials_free(inquiry->trials);
    verdicts_free(inquiry->verdicts);
    g_free(inquiry->flaw);
    g_free(inquiry);
}

bool inquiry_blames_command(const struct inquiry *inquiry)
{
    return inquiry->verdicts->has_only_failures && !inquiry->is_unfinished;
}

bool inquiry_is_alarming(const struct inquiry *inquiry)
{
    return inquiry->counts[STANDING_BAD] || inquiry->bad_links || inquiry->flaw
           || inquiry_blames_command(inquiry) || inquiry->verdicts->has_broken_down;
}
