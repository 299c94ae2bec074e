#include "cmd/drive.h"

#include "cmd/background.h"
#include "cmd/stint.h"
#include "cmd/watch.h"
#include "scheduler/control/sickness.h"

#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t was_interrupted;

static void note_interrupt(int number G_GNUC_UNUSED)
{
    was_interrupted = 1;
}

/* From then on, Ctrl-C or a logout only hands the work over to the background. */
static void catch_interrupts(void)
{
    const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    struct sigaction on_hangup;
    sigaction(SIGINT, &action, NULL);
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

/* Begins with the first pass's fault, if any. Leaves the campaign locked, unless it fails. */
static bool wait_for_end(struct campaign *campaign, struct watch *watch, GError **fault)
{
    struct stint stint = {0};
    SCOPED(lookout) lookout = lookout_new();
    if (!*fault)
        lookout_post(lookout, campaign, &(struct pass_result){.has_changed = true});
    while (!was_interrupted
           && (*fault ? fault_may_pass(*fault) && !stint_has_lost_patience(&stint)
                      : watch_has_work(watch))) {
        campaign_close(campaign);
        g_autofree char *other = stint.presence ? NULL : controller_find(campaign);
        if (!other)
            stint_keep_presence(&stint, campaign);
        if (*fault || stint.trouble)
            watch_clear_bar(watch);
        stint_note_fault(&stint, *fault);
        const unsigned flags = lookout_wait(lookout, &was_interrupted);
        g_clear_error(fault);
        if (lock_and_pass(campaign, lookout, flags, fault))
            watch_look(watch, fault);
    }
    watch_clear_bar(watch);
    stint_end(&stint);
    return !*fault;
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
    catch_interrupts();
    SCOPED(watch) watch = watch_new(call, all_tags, is_from_cron);
    /* One pass shows whether jobs are accepted; a lasting controller does the rest. */
    const unsigned flags = PASS_SUBMIT | (all_tags ? PASS_POLL : 0);
    g_autoptr(GError) fault = NULL;
    if (options->once || call->submits_all
            ? controller_catch_up(campaign, flags, &fault)
            : controller_pass(campaign, flags, &(struct pass_result){0}, &fault))
        watch_look(watch, &fault);
    if (options->wait ? !wait_for_end(campaign, watch, &fault) : fault != NULL) {
        /* What was stored will be submitted as soon as it can be. */
        if (!options->once && fault_may_pass(fault))
            background_ensure(campaign, NULL);
        g_propagate_error(error, g_steal_pointer(&fault));
        return STATUS_SYSTEM_FAILED;
    }
    if (!options->once && controller_has_work(campaign->store, 0)
        && !background_ensure(campaign, error))
        return STATUS_SYSTEM_FAILED;
    return watch_conclude(watch, was_interrupted, error);
}
