#include "scheduler/control/forecast.h"

#include "scheduler/plan/duration.h"
#include "scheduler/worker/protocol.h"

#include <math.h>

static void pool_free(void *data)
{
    struct pool_forecast *pool = data;
    json_decref(pool->allocation);
    g_hash_table_unref(pool->runs_by_seconds);
    g_free(pool->allocation_text);
    g_free(pool);
}

struct forecast *forecast_new(void)
{
    struct forecast *forecast = g_new(struct forecast, 1);
    *forecast = (struct forecast){
        .pools = g_ptr_array_new_with_free_func(pool_free),
        .by_allocation = g_hash_table_new(g_str_hash, g_str_equal),
        .cohorts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    return forecast;
}

void forecast_free(struct forecast *forecast)
{
    g_hash_table_unref(forecast->by_allocation);
    g_hash_table_unref(forecast->cohorts);
    g_ptr_array_unref(forecast->pools);
    g_free(forecast);
}

static void count_limit(struct pool_forecast *pool, int64_t seconds, int change)
{
    void *limit = GSIZE_TO_POINTER((size_t)seconds);
    const int runs = GPOINTER_TO_INT(g_hash_table_lookup(pool->runs_by_seconds, limit)) + change;
    g_hash_table_insert(pool->runs_by_seconds, limit, GINT_TO_POINTER(runs));
    pool->work.runs += change;
    pool->work.seconds += change * seconds;
    pool->work.longest = MAX(pool->work.longest, seconds);
}

struct cohort_time {
    int64_t cohort;
    int64_t seconds;
};

/* A cohort counts as one run, whose limit grows with each member. */
static void count_member(struct forecast *forecast, struct pool_forecast *pool,
                         const struct planned_run *run)
{
    struct cohort_time *time = g_hash_table_lookup(forecast->cohorts, &run->cohort);
    if (time) {
        count_limit(pool, time->seconds, -1);
    } else {
        time = g_new0(struct cohort_time, 1);
        time->cohort = run->cohort;
        g_hash_table_add(forecast->cohorts, time);
    }
    count_limit(pool, time->seconds += run->settings->seconds, 1);
    if (run->cohort_seconds > pool->cohort_seconds) {
        pool->cohort_seconds = run->cohort_seconds;
        pool->paired_at = node_get(run->sweep->experiment->keys, "order")->place;
    }
}

void forecast_add(struct forecast *forecast, const struct planned_run *run, bool is_to_do)
{
    const struct settings *settings = run->settings;
    struct pool_forecast *pool =
        g_hash_table_lookup(forecast->by_allocation, settings->allocation_text);
    if (!pool) {
        pool = g_new(struct pool_forecast, 1);
        *pool = (struct pool_forecast){.allocation = json_incref(settings->allocation),
                                       .allocation_text = g_strdup(settings->allocation_text),
                                       .backend = settings->backend,
                                       .runs_by_seconds = g_hash_table_new(NULL, NULL),
                                       .max_jobs = settings->max_jobs,
                                       .poll_seconds = settings->poll_seconds};
        g_ptr_array_add(forecast->pools, pool);
        g_hash_table_insert(forecast->by_allocation, pool->allocation_text, pool);
    }
    /* Experiments that share a pool get the most cautious of their settings. */
    if (settings->max_jobs && (!pool->max_jobs || settings->max_jobs < pool->max_jobs))
        pool->max_jobs = settings->max_jobs;
    pool->poll_seconds = MAX(pool->poll_seconds, settings->poll_seconds);
    pool->work.has_hooks |= settings->has_hooks;
    if (!is_to_do)
        return;
    forecast->busy_pools += !pool->work.runs;
    if (run->cohort)
        count_member(forecast, pool, run);
    else
        count_limit(pool, settings->seconds, 1);
    if (settings->most_seconds > pool->chosen_seconds) {
        pool->chosen_seconds = settings->most_seconds;
        pool->chosen_at = node_get(run->sweep->experiment->keys, "time")->place;
    }
}

static const struct pool_forecast *find_alike(const struct forecast *forecast, unsigned count,
                                              const struct pool_forecast *pool)
{
    for (unsigned i = 0; i < count; i++) {
        const struct pool_forecast *other = forecast->pools->pdata[i];
        if (other->work.runs && other->backend == pool->backend
            && g_strcmp0(json_text_at(other->allocation, "partition"),
                         json_text_at(pool->allocation, "partition"))
                   == 0)
            return other;
    }
    return NULL;
}

static bool check_fit(const struct pool_forecast *pool, GError **error)
{
    if (!pool->partition_seconds)
        return true;
    g_autofree char *limit = duration_text(pool->partition_seconds);
    g_autofree char *needed = duration_text(pool->cohort_seconds);
    if (pool->chosen_seconds > pool->partition_seconds)
        return input_fail_at(error, pool->chosen_at,
                             "this 'time' is past the partition's limit of %s; lower it, or "
                             "choose another partition",
                             limit);
    return pool->cohort_seconds <= pool->partition_seconds
           || input_fail_at(error, pool->paired_at,
                            "runs that are to share a job may need %s, past the partition's limit "
                            "of %s; lower their 'time', or choose another partition",
                            needed, limit);
}

bool forecast_check(struct forecast *forecast, const struct forecast *earlier, GError **error)
{
    for (unsigned i = 0; i < forecast->pools->len; i++) {
        struct pool_forecast *pool = forecast->pools->pdata[i];
        if (!pool->work.runs || !pool->backend->longest_job)
            continue;
        const struct pool_forecast *alike = earlier ? find_alike(earlier, earlier->pools->len, pool)
                                                    : find_alike(forecast, i, pool);
        if (alike)
            pool->partition_seconds = alike->partition_seconds;
        else if (!backend_check_present(pool->backend, error)
                 || !pool->backend->longest_job(json_text_at(pool->allocation, "partition"),
                                                &pool->partition_seconds, error))
            return false;
        if (!check_fit(pool, error))
            return false;
    }
    return true;
}

/* Workers of that length, if runs of each limit had workers of their own. */
static int64_t workers_by_limit(const struct pool_forecast *pool, int64_t seconds)
{
    int64_t workers = 0;
    GHashTableIter limits;
    void *limit;
    void *runs;
    for (g_hash_table_iter_init(&limits, pool->runs_by_seconds);
         g_hash_table_iter_next(&limits, &limit, &runs);) {
        const int64_t each =
            MAX(1, (seconds - STOPPING_SECONDS) / (int64_t)GPOINTER_TO_SIZE(limit));
        workers += (GPOINTER_TO_INT(runs) + each - 1) / each;
    }
    return workers;
}

struct job_forecast forecast_jobs(const struct forecast *forecast, const struct pool_forecast *pool)
{
    const int64_t rivals = pool->max_jobs ? forecast->busy_pools : 0;
    const struct workload *work = &pool->work;
    const int64_t width =
        workload_width(work, pool->allocation, rivals ? MAX(1, pool->max_jobs / rivals) : 0);
    const int64_t seconds =
        pool->backend->longest_job
            ? workload_job_seconds(work, pool->allocation, width, pool->partition_seconds)
            : 0;
    const int64_t most_runs = json_integer_at(pool->allocation, "runs_per_job");
    int64_t workers = most_runs ? (work->runs + most_runs - 1) / most_runs : 1;
    if (seconds && work->seconds + STOPPING_SECONDS > seconds) {
        const int64_t fewest_runs = MAX(1, (seconds - STOPPING_SECONDS) / work->longest);
        workers = MAX(workers, MIN(workers_by_limit(pool, seconds),
                                   (work->runs + fewest_runs - 1) / fewest_runs));
    }
    const int64_t slots = allocation_slots(pool->allocation);
    return (struct job_forecast){MAX(width, (workers + slots - 1) / slots), seconds};
}

struct cost forecast_cost(const struct forecast *forecast)
{
    struct cost cost = {0};
    for (unsigned i = 0; i < forecast->pools->len; i++) {
        const struct pool_forecast *pool = forecast->pools->pdata[i];
        if (!pool->work.runs)
            continue;
        const struct job_forecast asked = forecast_jobs(forecast, pool);
        /* Where the scheduler places the ranks, each may get a node. */
        const int64_t given = json_integer_at(pool->allocation, "nodes");
        const int64_t nodes = given ? given : json_integer_at(pool->allocation, "ranks");
        cost.jobs += asked.jobs;
        cost.longest = MAX(cost.longest, asked.seconds);
        cost.node_seconds +=
            !pool->work.longest ? INFINITY
            : asked.seconds     ? (double)nodes * (double)asked.jobs * (double)asked.seconds
            : json_text_at(pool->allocation, "hosts") ? (double)nodes * (double)pool->work.seconds
                                                      : (double)pool->work.seconds;
        cost.scheduler = pool->backend->name;
    }
    return cost;
}
