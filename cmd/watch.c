#include "cmd/watch.h"

#include "cmd/setbacks.h"
#include "cmd/terminal.h"
#include "scheduler/control/controller.h"
#include "scheduler/plan/duration.h"

#include <inttypes.h>

enum { BAR_WIDTH = 24 };

struct watch {
    struct invocation *call;
    char **tags;
    struct tally all;
    bool has_work;
    bool has_stopped_pool;
    bool has_alarm;
    GHashTable *said;
    bool has_bar;
    bool is_from_cron;
};

void watch_clear_bar(struct watch *watch)
{
    if (watch->has_bar)
        fputs("\r\033[K", stderr);
    watch->has_bar = false;
}

static void draw_bar(struct watch *watch, double seconds_left)
{
    const struct tally *all = &watch->all;
    if (!all->total)
        return;
    const int64_t finished = all->total - tally_unfinished(all);
    g_autofree char *filled = g_strnfill((size_t)(finished * BAR_WIDTH / all->total), '#');
    g_autofree char *stages = tally_text(all);
    g_autofree char *left = seconds_left >= 1 ? duration_text((int64_t)seconds_left) : NULL;
    g_autofree char *line = g_strdup_printf(
        "[%-*s] %" PRId64 "/%" PRId64 "  %s%s%s%s", BAR_WIDTH, filled, finished, all->total, stages,
        left ? "; about " : "", left ? left : "", left ? " left" : "");

    fprintf(stderr, "\r%.*s\033[K", (int)terminal_columns(stderr) - 1, line);
    watch->has_bar = true;
}

static void say_once(struct watch *watch, const char *line)
{
    if (!g_hash_table_add(watch->said, g_strdup(line)))
        return;
    watch_clear_bar(watch);
    say("%s", line);
}

static void say_delays(struct watch *watch, int64_t tag)
{
    g_auto(GStrv) delays = progress_delays(watch->call->campaign->store, tag);
    for (char **delay = delays; *delay; delay++)
        say_once(watch, *delay);
}

static bool look(struct watch *watch, bool tells_setbacks, GError **error)
{
    struct store *store = watch->call->campaign->store;
    watch->all = (struct tally){0};
    watch->has_work = watch->has_stopped_pool = watch->has_alarm = false;
    const bool shows_bar =
        watch->call->options.wait && !tells_setbacks && is_smart_terminal(stderr);
    double seconds_left = 0;
    for (char **tag = watch->tags; *tag; tag++) {
        struct selector selector = watch->call->options.selector;
        selector.tag = *tag;
        SCOPED(selection) selection = selection_new(store, &selector, error);
        SCOPED(progress_report)
        report = selection ? progress_report_new(store, selection, error) : NULL;
        if (!report)
            return false;
        watch->all.total += report->all.total;
        watch->all.may_grow |= report->all.may_grow;
        watch->has_alarm |= report->has_alarm;
        for (enum stage stage = 0; stage < STAGES; stage++)
            watch->all.at[stage] += report->all.at[stage];
        watch->has_work |= selector.experiments || selector.where
                               ? !tally_is_over(&report->all)
                               : controller_has_work(store, selection->tag);
        watch->has_stopped_pool |= SQL_NUMBER(
            store, "SELECT 1 FROM pool WHERE tag = ? AND stopped IS NOT NULL", selection->tag);
        if (shows_bar)
            seconds_left = MAX(seconds_left, progress_seconds_left(store, selection->tag));
        say_delays(watch, selection->tag);
        if (tells_setbacks)
            print_setbacks(stderr, stderr, watch->call->campaign, report);
        /* The verdicts come last, after the failures that led to them. */
        const bool tells_findings = report->all.may_grow ? !watch->is_from_cron : tells_setbacks;
        for (unsigned i = 0; tells_findings && i < report->findings->len; i++)
            say_once(watch, report->findings->pdata[i]);
        for (unsigned i = 0; tells_setbacks && i < report->caveats->len; i++)
            say_once(watch, report->caveats->pdata[i]);
    }
    if (shows_bar)
        draw_bar(watch, seconds_left);
    return store_ok(store, error);
}

bool watch_look(struct watch *watch, GError **error)
{
    return look(watch, false, error);
}

enum status watch_conclude(struct watch *watch, bool was_interrupted, GError **error)
{
    const struct options *options = &watch->call->options;
    const struct tally *all = &watch->all;
    const bool is_over = tally_is_over(all);
    if ((is_over || all->at[STAGE_BLOCKED]) && !look(watch, true, error))
        return STATUS_SYSTEM_FAILED;
    g_autofree char *stages = tally_text(all);
    if (!watch->is_from_cron || all->at[STAGE_BLOCKED]
        || (is_over && all->at[STAGE_DONE] < all->total))
        say("%s%s", stages,
            is_over           ? ""
            : was_interrupted ? "; the jobs go on, and 'campaign cancel' stops them"
            : options->once   ? "; 'campaign resume' carries on"
                              : "; you can log out, and 'campaign status' shows the progress");
    if (all->at[STAGE_BLOCKED] && watch->has_stopped_pool)
        return STATUS_SYSTEM_FAILED;
    if (!is_over)
        return was_interrupted ? STATUS_INTERRUPTED : STATUS_OK;
    return all->at[STAGE_DONE] < all->total || watch->has_alarm ? STATUS_RUNS_FAILED : STATUS_OK;
}

static char **tags_to_watch(struct invocation *call, bool all_tags)
{
    struct store *store = call->campaign->store;
    g_autoptr(GPtrArray) tags = g_ptr_array_new();
    SQL_EACH (tag, store, "SELECT id, name FROM tag WHERE ?", all_tags)
        if (controller_has_work(store, cursor_integer(&tag, 0)))
            g_ptr_array_add(tags, g_strdup(cursor_text(&tag, 1)));
    if (!tags->len)
        g_ptr_array_add(
            tags, SQL_STRING(store, "SELECT coalesce(?, name) FROM tag ORDER BY submitted DESC",
                             call->options.selector.tag));
    g_ptr_array_add(tags, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&tags), FALSE);
}

struct watch *watch_new(struct invocation *call, bool all_tags, bool is_from_cron)
{
    struct watch *watch = g_new(struct watch, 1);
    *watch = (struct watch){.call = call,
                            .tags = tags_to_watch(call, all_tags),
                            .said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            .is_from_cron = is_from_cron};
    return watch;
}

void watch_free(struct watch *watch)
{
    g_strfreev(watch->tags);
    g_hash_table_unref(watch->said);
    g_free(watch);
}

bool watch_has_work(const struct watch *watch)
{
    return watch->has_work;
}
