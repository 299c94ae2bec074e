#include "scheduler/control/sickness.h"

#include "scheduler/backends/hostlist.h"
#include "scheduler/control/pass.h"
#include "scheduler/control/retry.h"
#include "scheduler/control/runs.h"
#include "scheduler/control/site.h"

/* On so many sets of hosts, it is the experiment that is at fault. */
enum { MOST_SICK_SETS = 3 };

#define JOBS_AND_POOLS                                                                             \
    " FROM job CROSS JOIN submission ON submission.id = submission CROSS JOIN pool ON pool.id = pool"
#define OF_TAG_OF_POOL " AND tag = (SELECT tag FROM pool WHERE id = ?)"

void sickness_add_witness(struct store *store, int64_t job, int64_t run)
{
    if (SQL_RUN(store, "UPDATE run SET witness_of = ? WHERE id = ? AND witness_of IS NULL", job,
                run))
        SQL_RUN(store, "UPDATE job SET witnesses = witnesses + 1 WHERE id = ?", job);
}

bool sickness_note_barren(struct store *store, int64_t job)
{
    bool is_news = true;
    SQL_EACH (row, store,
              "SELECT allocation, job.hosts, created, pool" JOBS_AND_POOLS
              " WHERE job.id = ? AND ending = 'failed' AND job.hosts IS NOT NULL",
              job) {
        g_autoptr(json_t) allocation = cursor_json(&row, 0);
        if (!allocation_can_avoid(allocation))
            continue;
        is_news = !SQL_NUMBER(store,
                              "SELECT 1" JOBS_AND_POOLS " WHERE health IN ('sick', 'avoided')"
                              " AND job.hosts = ? AND ended > ? AND pool = ?",
                              cursor_text(&row, 1), cursor_real(&row, 2), cursor_integer(&row, 3));
        SQL_RUN(store, "UPDATE job SET health = 'sick' WHERE id = ?", job);
    }
    return is_news;
}

void sickness_forgive(struct store *store, int64_t tag)
{
    SQL_RUN(store,
            "UPDATE job SET health = 'forgiven' WHERE id IN (SELECT job.id" JOBS_AND_POOLS
            " WHERE health IN ('sick', 'avoided') AND tag = ?)",
            tag);
    SQL_RUN(store, "UPDATE sweep SET is_halted = 0 WHERE tag = ? AND is_halted", tag);
}

bool sickness_keep_going(struct campaign *campaign, const char *tag, bool all_tags, GError **error)
{
    struct store *store = campaign->store;
    store_begin(store);
    SQL_RUN(
        store,
        "UPDATE tag SET keeps_going = 1 WHERE ? OR name = (SELECT coalesce(?, name) FROM tag ORDER BY submitted DESC)",
        all_tags, tag);
    g_autoptr(GArray) runs = SQL_NUMBERS(
        store,
        "SELECT run.id FROM tag JOIN sweep ON sweep.tag = tag.id JOIN run ON run.sweep = sweep.id"
        " WHERE keeps_going AND state = 'blocked' AND cause LIKE 'halted%'");
    for (unsigned i = 0; i < runs->len; i++)
        run_start_afresh(store, id_at(runs, i));
    return store_commit(campaign->store, error);
}

GPtrArray *pool_list_hosts(struct store *store, int64_t pool, const char *partition,
                           bool all_partitions)
{
    const struct backend *backend = pool_backend(store, pool);
    if (!backend || !backend->list_hosts)
        return NULL;
    g_autoptr(GPtrArray) environment = site_environment_of(store, pool);
    g_autofree char *cluster =
        SQL_STRING(store, "SELECT cluster FROM submission WHERE pool = ? ORDER BY id DESC", pool);
    GPtrArray *hosts =
        backend->list_hosts(&(struct site){environment, cluster}, partition, all_partitions, NULL);
    SQL_EACH (row, store, "SELECT allocation FROM pool WHERE id = ?", pool) {
        g_autoptr(json_t) allocation = cursor_json(&row, 0);
        if (json_text_at(allocation, "reservation"))
            host_list_admit_reserved(hosts);
    }
    return hosts;
}

static GPtrArray *partition_hosts(struct store *store, int64_t pool, const json_t *allocation)
{
    return pool_list_hosts(store, pool, json_text_at(allocation, "partition"), false);
}

/* A scheduler that doesn't say is taken to have them: a submission will tell if not. */
static bool has_other_hosts(const GPtrArray *hosts, const json_t *allocation, const char *avoided)
{
    g_auto(GStrv) names = g_strsplit(avoided, ",", -1);
    g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; hosts && i < hosts->len; i++) {
        const struct host *host = hosts->pdata[i];
        if (!host->trouble)
            g_hash_table_add(others, host->name);
    }
    for (char **name = names; *name; name++)
        g_hash_table_remove(others, *name);
    return !hosts || g_hash_table_size(others) >= MAX(1, json_integer_at(allocation, "nodes"));
}

/* NULL if its jobs can't be kept off any host. */
static json_t *movable_allocation(struct store *store, int64_t pool)
{
    g_autoptr(json_t) allocation =
        SQL_JSON(store, "SELECT allocation FROM pool WHERE id = ? AND NOT cannot_avoid", pool);
    return allocation && allocation_can_avoid(allocation) ? g_steal_pointer(&allocation) : NULL;
}

static char *sick_hosts(struct store *store, int64_t pool)
{
    g_auto(GStrv) lists =
        SQL_STRINGS(store,
                    "SELECT job.hosts" JOBS_AND_POOLS
                    " WHERE health IN ('sick', 'avoided') AND job.hosts IS NOT NULL" OF_TAG_OF_POOL,
                    pool);
    return hostlist_union((const char *const *)lists);
}

char *pool_hosts_to_avoid(struct store *store, int64_t pool)
{
    g_autoptr(json_t) allocation = movable_allocation(store, pool);
    if (!allocation)
        return NULL;
    const char *own = json_text_at(allocation, "avoid");
    g_autofree char *sick = sick_hosts(store, pool);
    g_autofree char *both =
        own && sick ? hostlist_union((const char *const[]){own, sick, NULL}) : NULL;
    g_autoptr(GPtrArray) hosts = own || sick ? partition_hosts(store, pool, allocation) : NULL;
    const char *const choices[] = {both, sick, own};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        if (choices[i] && has_other_hosts(hosts, allocation, choices[i]))
            return g_strdup(choices[i]);
    return NULL;
}

/* A job one of whose witnesses has since passed elsewhere was at fault itself. */
#define ACCUSERS_OF_SWEEP                                                                          \
    " FROM job WHERE health IN ('sick', 'avoided')"                                                \
    " AND EXISTS (SELECT 1 FROM run WHERE witness_of = job.id AND sweep = ?1)"                     \
    " AND NOT EXISTS (SELECT 1 FROM run WHERE witness_of = job.id AND state = 'done')"

/* Runs that have failed already go through their attempts, and so end with a cause of their own. */
static void block_untried(struct store *store, int64_t sweep, int64_t pool, const char *hosts,
                          int64_t job)
{
    g_autofree char *cause = SQL_STRING(
        store,
        "SELECT printf('halted, as %d runs failed and none passed on %s: %s' || char(10) ||"
        " 'Mend that and submit again, or give --keep-going to run them all the same.', ?, ?, cause)"
        " FROM run WHERE witness_of = ? AND sweep = ? GROUP BY cause ORDER BY count(*) DESC",
        SICK_RUNS, hosts, job, sweep);
    g_autoptr(GArray) runs = SQL_NUMBERS(
        store,
        "SELECT id FROM run WHERE sweep = ? AND ? IN (0, home_pool) AND state = 'waiting' AND NOT spent",
        sweep, pool);
    for (unsigned i = 0; i < runs->len; i++)
        run_halt(store, id_at(runs, i), "blocked", cause);
}

static void halt_if_at_fault(struct store *store, int64_t job, int64_t sweep, bool has_elsewhere)
{
    if (has_elsewhere && !SQL_NUMBER(store, "SELECT is_halted FROM sweep WHERE id = ?", sweep)
        && SQL_NUMBER(store, "SELECT count(DISTINCT hosts)" ACCUSERS_OF_SWEEP, sweep)
               < MOST_SICK_SETS)
        return;
    g_auto(GStrv) sets =
        SQL_STRINGS(store, "SELECT DISTINCT coalesce(hosts, '?')" ACCUSERS_OF_SWEEP, sweep);
    g_autofree char *hosts = g_strjoinv(", nor on ", sets);
    block_untried(store, sweep, 0, hosts, job);
    SQL_RUN(store, "UPDATE sweep SET is_halted = 1 WHERE id = ?", sweep);
    SQL_RUN(store,
            "UPDATE job SET health = 'forgiven' WHERE id IN (SELECT id" ACCUSERS_OF_SWEEP ")",
            sweep);
}

/* Those in the queue would otherwise start there one after another, as the node is always free. */
static void divert_queued_jobs(const struct pass *pass, int64_t sick_pool)
{
    struct store *store = pass->store;
    g_autoptr(GArray) submissions =
        SQL_NUMBERS(store,
                    "SELECT DISTINCT submission" JOBS_AND_POOLS
                    " WHERE job.state <> 'settled' AND job.state = 'queued'" OF_TAG_OF_POOL,
                    sick_pool);
    for (unsigned i = 0; i < submissions->len; i++) {
        const int64_t submission = id_at(submissions, i);
        const int64_t pool =
            SQL_NUMBER(store, "SELECT pool FROM submission WHERE id = ?", submission);
        g_autofree char *hosts = pool_hosts_to_avoid(store, pool);
        const struct backend *backend = pool_backend(store, pool);
        g_autofree char *folder = campaign_submission_folder(pass->campaign, submission);
        g_autofree char *path = g_build_filename(folder, "script.sh", NULL);
        g_autofree char *script = NULL;
        if (!hosts || !g_file_get_contents(path, &script, NULL, NULL))
            continue;
        g_autoptr(GPtrArray) jobs =
            jobs_load(pass, OPEN_JOBS_OF_SCHEDULER " AND job.state = 'queued'", backend->name);
        for (unsigned k = jobs->len; k-- > 0;)
            if (!g_str_equal(((const struct job *)jobs->pdata[k])->folder, folder))
                g_ptr_array_remove_index_fast(jobs, k);
        if (SQL_RUN(store, "UPDATE submission SET avoided = ?1 WHERE id = ?2 AND avoided IS NOT ?1",
                    hosts, submission))
            backend->avoid(jobs, script, hosts, NULL);
    }
}

static bool treat(const struct pass *pass, int64_t job, GError **error)
{
    struct store *store = pass->store;
    const int64_t pool = SQL_NUMBER(store, "SELECT pool" JOBS_AND_POOLS " WHERE job.id = ?", job);
    g_autoptr(json_t) allocation = movable_allocation(store, pool);
    g_autofree char *avoided = sick_hosts(store, pool);
    g_autofree char *own_hosts = SQL_STRING(store, "SELECT hosts FROM job WHERE id = ?", job);
    g_autoptr(GPtrArray) hosts =
        allocation && avoided ? partition_hosts(store, pool, allocation) : NULL;
    const bool has_elsewhere = allocation && avoided && has_other_hosts(hosts, allocation, avoided);
    const int64_t batch =
        SQL_NUMBER(store, "SELECT coalesce(home, id) FROM pool WHERE id = ? AND is_pinned", pool);

    store_begin(store);
    SQL_RUN(store, "UPDATE job SET health = ? WHERE id = ?", batch ? "forgiven" : "avoided", job);
    g_autoptr(GArray) sweeps =
        SQL_NUMBERS(store, "SELECT DISTINCT sweep FROM run WHERE witness_of = ?", job);
    for (unsigned i = 0; i < sweeps->len; i++) {
        /* A host batch speaks for itself alone. */
        if (batch)
            block_untried(store, id_at(sweeps, i), batch, own_hosts, job);
        else
            halt_if_at_fault(store, job, id_at(sweeps, i), has_elsewhere);
    }
    if (!store_commit(pass->store, error))
        return false;
    if (has_elsewhere)
        divert_queued_jobs(pass, pool);
    return true;
}

bool treat_sick_jobs(struct pass *pass, GError **error)
{
    struct store *store = pass->store;
    if (pass->has_more)
        return true;
    store_begin(store);
    SQL_RUN(
        store,
        "UPDATE job SET health = CASE WHEN (SELECT keeps_going FROM submission JOIN pool ON pool.id = pool"
        " JOIN tag ON tag.id = tag WHERE submission.id = job.submission) THEN 'forgiven' ELSE 'sick' END"
        " WHERE health = 'unproven' AND witnesses > 0 AND witnesses >= ?",
        SICK_RUNS);
    if (!store_commit(pass->store, error))
        return false;
    for (int64_t job;
         (job = SQL_NUMBER(
              store,
              "SELECT id FROM job WHERE health IN ('sick', 'avoided') AND health = 'sick'"));)
        if (!treat(pass, job, error))
            return false;
    return store_ok(store, error);
}
