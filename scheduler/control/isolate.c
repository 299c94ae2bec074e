/*
 * What follows once all of a sweep's batches have ended: another round of retests, or the verdicts,
 * and with those the runs of experiments that wait for good hosts. Each step is one transaction.
 */
#include "db/analysis/isolation.h"
#include "scheduler/control/inquiry_words.h"
#include "scheduler/control/moulds.h"
#include "scheduler/control/pass.h"
#include "scheduler/plan/judging.h"

#define SOURCE_OF_OWN                                                                              \
    " FROM inquiry AS other JOIN sweep AS its ON its.id = other.sweep"                             \
    " JOIN experiment ON experiment.id = its.experiment"                                           \
    " WHERE experiment.name = own.source AND its.tag = (SELECT tag FROM sweep WHERE id = own.sweep)"

static const char RIPE_INQUIRY[] =
    "SELECT sweep FROM inquiry AS own WHERE is_open"
    " AND NOT EXISTS (SELECT 1" SOURCE_OF_OWN " AND other.is_open)"
    " AND NOT EXISTS (SELECT 1 FROM tally WHERE sweep = own.sweep AND is_named AND runs"
    "  AND state IN ('waiting', 'running'))";

static json_t *moulds_of(struct store *store, int64_t sweep)
{
    return SQL_JSON(store, "SELECT moulds FROM inquiry WHERE sweep = ?", sweep);
}

/* Host -> its state, for those on which no job can start now. */
static json_t *ask_who_is_away(struct store *store, const struct inquiry *inquiry)
{
    const int64_t pool =
        SQL_NUMBER(store, "SELECT home_pool FROM run WHERE sweep = ? AND is_named", inquiry->sweep);
    g_autoptr(GPtrArray) known = pool_list_hosts(store, pool, NULL, true);
    g_autoptr(GHashTable) index = known ? host_index_new(known) : NULL;
    json_t *away = json_object();
    for (unsigned i = 0; index && i < inquiry->hosts->len; i++) {
        const struct host *host = host_index_find(index, inquiry_host(inquiry, i)->name);
        json_put_text(away, inquiry_host(inquiry, i)->name, host ? host->trouble : NULL);
    }
    return away;
}

static GPtrArray *choose_retests(const struct inquiry *inquiry, const json_t *moulds,
                                 const json_t *away)
{
    g_autoptr(GArray) sizes = moulds_retest_sizes(moulds, inquiry->judging, inquiry->first_size);
    g_autofree bool *is_away = g_new(bool, inquiry->hosts->len);
    for (unsigned i = 0; i < inquiry->hosts->len; i++)
        is_away[i] = json_object_get(away, inquiry_host(inquiry, i)->name) != NULL;
    g_autoptr(GPtrArray) chosen =
        isolation_next_round(inquiry->trials, inquiry->verdicts, sizes, is_away);
    GPtrArray *batches = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < chosen->len; i++) {
        const GArray *hosts = chosen->pdata[i];
        GString *names = g_string_new(NULL);
        for (unsigned k = 0; k < hosts->len; k++)
            g_string_append_printf(names, "%s%s", k ? "," : "",
                                   inquiry_host(inquiry, g_array_index(hosts, unsigned, k))->name);
        g_ptr_array_add(batches, g_string_free(names, FALSE));
    }
    return batches;
}

/* An experiment that was not run for want of hosts gets a new chance, as there may now be more. */
static void close_inquiry(struct store *store, int64_t sweep, const char *note, bool is_alarming)
{
    SQL_RUN(store, "UPDATE inquiry SET is_open = 0, note = ?, is_alarming = ? WHERE sweep = ?",
            note, is_alarming, sweep);
    SQL_RUN(
        store,
        "UPDATE inquiry SET is_open = 1, note = NULL WHERE sweep IN (SELECT own.sweep FROM inquiry AS own"
        " WHERE NOT own.is_open AND ? = (SELECT other.sweep" SOURCE_OF_OWN "))",
        sweep);
}

static bool wants_retests(const struct inquiry *inquiry)
{
    return judging_flag(inquiry->judging, "isolate") && !inquiry->is_cancelled && !inquiry->flaw
           && (inquiry->counts[STANDING_GOOD] < inquiry->hosts->len
               || inquiry->verdicts->links->len);
}

static void retest_or_close(struct store *store, const struct inquiry *inquiry)
{
    g_autoptr(json_t) moulds = wants_retests(inquiry) ? moulds_of(store, inquiry->sweep) : NULL;
    g_autoptr(json_t) away = moulds ? ask_who_is_away(store, inquiry) : NULL;
    g_autoptr(GPtrArray) batches = moulds ? choose_retests(inquiry, moulds, away) : NULL;
    g_autofree char *away_text = away ? json_text(away) : NULL;
    store_begin(store);
    SQL_RUN(store, "UPDATE inquiry SET away = ? WHERE sweep = ?", away_text, inquiry->sweep);
    const unsigned round = inquiry->trials->rounds;
    if (batches && batches->len && moulds_cast(store, inquiry->sweep, moulds, round, batches)) {
        g_autofree char *note = g_strdup_printf(
            "%u of %u hosts are cleared; retesting in %u batch%s, round %u of at most %u",
            inquiry->counts[STANDING_GOOD], inquiry->hosts->len, batches->len,
            batches->len == 1 ? "" : "es", round, isolation_most_rounds(inquiry->first_size));
        SQL_RUN(store, "UPDATE inquiry SET note = ? WHERE sweep = ?", note, inquiry->sweep);
        return;
    }
    g_autofree char *summary = inquiry_summary(inquiry);
    close_inquiry(store, inquiry->sweep, summary, inquiry_is_alarming(inquiry));
}

/* Fills the frozen list with the source's good hosts, as `submit` would with those of a file. */
static void take_good_hosts(struct store *store, const struct inquiry *source, json_t *frozen)
{
    g_autoptr(json_t) away = ask_who_is_away(store, source);
    for (unsigned i = 0; i < source->hosts->len; i++) {
        const char *name = inquiry_host(source, i)->name;
        if (source->verdicts->hosts[i].standing != STANDING_GOOD)
            continue;
        if (json_text_at(away, name))
            json_put_text(json_object_get(frozen, "down"), name, json_text_at(away, name));
        else
            json_array_append_new(json_object_get(frozen, "hosts"), json_string(name));
    }
}

static void begin_on_good_hosts(struct store *store, int64_t sweep, const char *name)
{
    SCOPED(inquiry)
    source = inquiry_load(store, SQL_NUMBER(store,
                                            "SELECT (SELECT other.sweep" SOURCE_OF_OWN
                                            ") FROM inquiry AS own WHERE sweep = ?",
                                            sweep));
    g_autoptr(json_t) frozen = SQL_JSON(store, "SELECT hosts FROM sweep WHERE id = ?", sweep);
    g_autoptr(json_t) judging =
        SQL_JSON(store, "SELECT judging FROM inquiry WHERE sweep = ?", sweep);
    g_autoptr(json_t) moulds = moulds_of(store, sweep);
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func(g_free);
    const bool has_ended = source && !source->is_cancelled && !source->flaw;
    if (has_ended && judging) {
        const struct batch_rule rule = judging_rule(judging);
        take_good_hosts(store, source, frozen);
        batch_rule_cut(&rule, json_object_get(frozen, "hosts"), batches);
    }
    store_begin(store);
    if (moulds_cast(store, sweep, moulds, 0, batches)) {
        g_autofree char *text = json_text(frozen);
        SQL_RUN(store, "UPDATE sweep SET hosts = ? WHERE id = ?", text, sweep);
        SQL_RUN(store, "UPDATE inquiry SET source = NULL, note = NULL WHERE sweep = ?", sweep);
        return;
    }
    g_autofree char *note =
        g_strdup_printf("not run, as '%s' %s", name,
                        has_ended ? "cleared too few hosts for a batch" : "came to no verdicts");
    close_inquiry(store, sweep, note, true);
}

bool pursue_inquiries(struct pass *pass, GError **error)
{
    struct store *store = pass->store;
    for (int64_t sweep; !pass->has_more && (sweep = SQL_NUMBER(store, RIPE_INQUIRY));) {
        g_autofree char *source =
            SQL_STRING(store, "SELECT source FROM inquiry WHERE sweep = ?", sweep);
        SCOPED(inquiry) inquiry = source ? NULL : inquiry_load(store, sweep);
        if (source)
            begin_on_good_hosts(store, sweep, source);
        else if (inquiry)
            retest_or_close(store, inquiry);
        else
            break;
        if (!store_commit(pass->store, error))
            return false;
    }
    return store_ok(store, error);
}
