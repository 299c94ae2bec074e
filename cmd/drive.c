#include "cmd/drive.h"

#include "scheduler/backends/process.h"
#include "scheduler/control/controller.h"
#include "scheduler/control/lookout.h"
#include "scheduler/control/sickness.h"
#include "scheduler/plan/duration.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    /* A day of a full disk or a locked store; after that, `resume` carries on. */
    LONGEST_TROUBLE_SECONDS = 86400,
    START_WAIT_MS = 2000,
    BAR_WIDTH = 24,
};

static volatile sig_atomic_t was_interrupted;

static void note_interrupt(int number G_GNUC_UNUSED)
{
    was_interrupted = 1;
}

/* What a lasting controller keeps from pass to pass. */
struct stint {
    struct lease *presence; /* NULL while another has it */
    char *trouble;          /* why the last pass failed */
    int64_t trouble_since;
};

static void end_stint(struct stint *stint)
{
    if (stint->presence)
        lease_release(g_steal_pointer(&stint->presence));
    g_clear_pointer(&stint->trouble, g_free);
}

/* Tells of each new fault, and of their end, here and through `status`. */
static void note_fault(struct stint *stint, const GError *fault)
{
    if (g_strcmp0(stint->trouble, fault ? fault->message : NULL) == 0)
        return;
    if (!stint->trouble)
        stint->trouble_since = g_get_monotonic_time();
    g_free(stint->trouble);
    stint->trouble = fault ? g_strdup(fault->message) : NULL;
    if (stint->presence)
        lease_set_note(stint->presence, fault ? fault->message : "");
    say("%s%s", fault ? "held up: " : "no longer held up", fault ? fault->message : "");
}

static bool has_lost_patience(const struct stint *stint)
{
    return stint->trouble
           && (g_get_monotonic_time() - stint->trouble_since) / G_USEC_PER_SEC
                  > LONGEST_TROUBLE_SECONDS;
}

/* A full disk, or a lock that another has. */
static bool may_pass(const GError *fault)
{
    return g_error_matches(fault, STORE_ERROR, SQLITE_BUSY)
           || g_error_matches(fault, STORE_ERROR, SQLITE_FULL)
           || g_error_matches(fault, G_FILE_ERROR, G_FILE_ERROR_NOSPC)
           || g_error_matches(fault, G_FILE_ERROR, G_FILE_ERROR_AGAIN);
}

/* Takes the controller's lease if it lacks or has lost it. False if another controller has it. */
static bool keep_presence(struct stint *stint, const struct campaign *campaign)
{
    struct fence *fence = stint->presence ? lease_fence(stint->presence) : NULL;
    if (fence && fence->holds(fence, NULL))
        return true;
    if (fence)
        lease_release(stint->presence);
    g_autoptr(GError) fault = NULL;
    if ((stint->presence = controller_take_lease(campaign, &fault)) && stint->trouble)
        lease_set_note(stint->presence, stint->trouble);
    return !g_error_matches(fault, G_FILE_ERROR, G_FILE_ERROR_AGAIN);
}

/* Leaves the campaign locked, if it could be. */
static bool make_pass(struct campaign *campaign, struct lookout *lookout, unsigned flags,
                      GError **error)
{
    struct pass_result result;
    if (!campaign_lock(campaign, error)
        || !controller_pass(campaign, PASS_SUBMIT | flags, &result, error))
        return false;
    lookout_post(lookout, campaign, &result);
    return true;
}

bool drive_in_background(struct campaign *campaign, GError **error)
{
    SCOPED(lookout) lookout = lookout_new();
    struct stint stint = {0};
    for (unsigned flags = 0; keep_presence(&stint, campaign);) {
        g_autoptr(GError) fault = NULL;
        const bool has_passed = make_pass(campaign, lookout, flags, &fault);
        const bool is_finished = has_passed && !controller_has_work(campaign->store, 0)
                                 && store_ok(campaign->store, &fault);
        const bool gives_up = fault && (has_lost_patience(&stint) || !campaign_exists(campaign));
        /* Under the lock, so that a submit either has its work seen or finds no controller. */
        if (is_finished || gives_up)
            end_stint(&stint);
        campaign_close(campaign);
        if (gives_up)
            g_propagate_error(error, g_steal_pointer(&fault));
        if (is_finished || gives_up)
            return is_finished;
        note_fault(&stint, fault);
        flags = lookout_wait(lookout, &was_interrupted);
    }
    end_stint(&stint);
    return true;
}

/* One on another host may have died a moment ago; the new one leaves if it proves alive. */
static bool ensure_background(const struct campaign *campaign, GError **error)
{
    if (controller_is_here(campaign))
        return true;
    g_autofree char *program = own_path(error);
    g_autofree char *log = campaign_path(campaign, "controller.log");
    const char *const argv[] = {program, "resume", "--serve", "--dir", campaign->folder, NULL};
    GPid pid;
    if (!program || !process_detach(&(struct command){argv, NULL, "/"}, log, &pid, error))
        return false;
    /* So that a status straight afterwards finds it. */
    g_autofree char *holder = NULL;
    for (int waited = 0; waited < START_WAIT_MS && kill(pid, 0) == 0 && !holder; waited += 5) {
        g_usleep(5000);
        holder = controller_find(campaign);
    }
    return true;
}

/* Jobs feel it even while the controller has nothing to write. */
static bool has_full_disk(const struct campaign *campaign)
{
    struct statvfs status;
    return statvfs(campaign->folder, &status) == 0
           && ((status.f_blocks && !status.f_bavail) || (status.f_files && !status.f_favail));
}

bool open_up_to_date(struct campaign *campaign, bool must_poll, GError **error)
{
    if (!campaign_open_for_reading(campaign, error))
        return false;
    g_autofree char *holder = controller_find(campaign);
    g_autofree char *trouble = controller_trouble(campaign);
    g_autofree char *writer = campaign_lock_holder(campaign);
    if (trouble)
        say("this may be out of date, as the controller is held up: %s", trouble);
    else if (has_full_disk(campaign) && controller_has_work(campaign->store, 0))
        say("the disk of %s is full; the work goes on once you make room", campaign->folder);
    if (holder || writer || access(campaign->folder, W_OK) != 0 || !campaign_is_own(campaign)
        || !controller_has_work(campaign->store, 0))
        return true;
    g_autoptr(GError) fault = NULL;
    if (!campaign_lock(campaign, &fault)
        || !controller_catch_up(campaign, must_poll ? PASS_POLL : 0, &fault))
        say("this may be out of date: %s", fault->message);
    return campaign_open_for_reading(campaign, error);
}

/* What the user waits for. */
struct watch {
    struct invocation *call;
    char **tags;
    struct tally all;
    bool has_work;
    bool has_stopped_pool;
    bool has_alarm;
    GHashTable *said;
    bool has_bar;
    bool is_from_cron; /* so whatever it prints is mailed */
};

static void clear_bar(struct watch *watch)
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
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    fprintf(stderr, "\r%.*s\033[K", size.ws_col ? size.ws_col - 1 : 79, line);
    watch->has_bar = true;
}

static void say_once(struct watch *watch, const char *line)
{
    if (!g_hash_table_add(watch->said, g_strdup(line)))
        return;
    clear_bar(watch);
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
    const bool shows_bar = watch->call->options.wait && !tells_setbacks && isatty(STDERR_FILENO)
                           && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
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

/* Begins with the first pass's fault, if any. Leaves the campaign locked, unless it fails. */
static bool wait_for_end(struct watch *watch, GError **fault)
{
    struct campaign *campaign = watch->call->campaign;
    struct stint stint = {0};
    SCOPED(lookout) lookout = lookout_new();
    if (!*fault)
        lookout_post(lookout, campaign, &(struct pass_result){.has_changed = true});
    while (!was_interrupted
           && (*fault ? may_pass(*fault) && !has_lost_patience(&stint) : watch->has_work)) {
        campaign_close(campaign);
        g_autofree char *other = stint.presence ? NULL : controller_find(campaign);
        if (!other)
            keep_presence(&stint, campaign);
        if (*fault || stint.trouble)
            clear_bar(watch);
        note_fault(&stint, *fault);
        const unsigned flags = lookout_wait(lookout, &was_interrupted);
        g_clear_error(fault);
        if (make_pass(campaign, lookout, flags, fault))
            look(watch, false, fault);
    }
    clear_bar(watch);
    end_stint(&stint);
    return !*fault;
}

static enum status conclude(struct watch *watch, GError **error)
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

enum status drive(struct invocation *call, bool all_tags, GError **error)
{
    struct campaign *campaign = call->campaign;
    const struct options *options = &call->options;
    if (access(campaign->worker, X_OK) != 0) {
        system_fail(error, "campaign is not fully installed: can't run %s", campaign->worker);
        return STATUS_SYSTEM_FAILED;
    }
    if (options->keep_going
        && !sickness_keep_going(campaign, options->selector.tag, all_tags, error))
        return STATUS_SYSTEM_FAILED;
    const bool is_round = options->once && all_tags;
    const bool is_from_cron = is_round && !isatty(STDERR_FILENO);
    /* The pass that saw the end has told of it. */
    if (is_round && !controller_has_work(campaign->store, 0)) {
        if (!is_from_cron)
            say("no tag has unfinished work");
        return store_ok(campaign->store, error) ? STATUS_OK : STATUS_SYSTEM_FAILED;
    }
    /* From here on, Ctrl-C or a logout only hands the work over to the background. */
    const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    struct sigaction on_hangup;
    sigaction(SIGINT, &action, NULL);
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);

    g_auto(GStrv) tags = tags_to_watch(call, all_tags);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct watch watch = {.call = call, .tags = tags, .said = said, .is_from_cron = is_from_cron};
    /* One pass shows whether jobs are accepted; a lasting controller does the rest. */
    const unsigned flags = PASS_SUBMIT | (all_tags ? PASS_POLL : 0);
    g_autoptr(GError) fault = NULL;
    if (options->once || call->submits_all
            ? controller_catch_up(campaign, flags, &fault)
            : controller_pass(campaign, flags, &(struct pass_result){0}, &fault))
        look(&watch, false, &fault);
    if (options->wait ? !wait_for_end(&watch, &fault) : fault != NULL) {
        /* What was stored will be submitted as soon as it can be. */
        if (!options->once && may_pass(fault))
            ensure_background(campaign, NULL);
        g_propagate_error(error, g_steal_pointer(&fault));
        return STATUS_SYSTEM_FAILED;
    }
    if (!options->once && controller_has_work(campaign->store, 0)
        && !ensure_background(campaign, error))
        return STATUS_SYSTEM_FAILED;
    return conclude(&watch, error);
}
