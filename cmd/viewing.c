#include "cmd/viewing.h"

#include "cmd/cli.h"
#include "scheduler/control/controller.h"
#include "scheduler/control/progress.h"

#include <sys/statvfs.h>
#include <unistd.h>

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

bool warn_if_partial(struct store *store, const struct selection *selection, bool names_tag,
                     GError **error)
{
    SCOPED(progress_report) report = progress_report_whole(store, selection, error);
    if (report && report->all.at[STAGE_DONE] < report->all.total) {
        g_autofree char *stages = tally_text(&report->all);
        say("not every run is done (%s); see 'campaign status%s%s'", stages,
            names_tag ? " --tag " : "", names_tag ? selection->tag_name : "");
    }
    return report != NULL;
}
