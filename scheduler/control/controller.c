#include "scheduler/control/controller.h"

#include "scheduler/control/pass.h"

#include <linux/magic.h>
#include <sys/vfs.h>

/* NFS can hide a file that a job wrote for about a minute after the job has left the queue. */
enum { NETWORK_GRACE_SECONDS = 90 };

static double grace_seconds(const struct campaign *campaign)
{
    /* Older kernel headers lack some of these names. */
    enum { XFS = 0x58465342, ZFS = 0x2fc12fc1, OVERLAY = 0x794c7630 };
    static const uint32_t without_cache[] = {
        EXT4_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC, XFS, ZFS, OVERLAY};
    struct statfs status;
    const bool is_known = statfs(campaign->folder, &status) == 0;
    for (size_t i = 0; is_known && i < G_N_ELEMENTS(without_cache); i++)
        if ((uint32_t)status.f_type == without_cache[i])
            return 0;
    return NETWORK_GRACE_SECONDS;
}

/* A tag whose last job has just been settled lacks only that job's review, which needs no pause. */
static bool poll_after_settling(struct pass *pass, GError **error)
{
    pass->now = wall_clock();
    pass->must_poll = false;
    return !pass->has_settled_job || poll_jobs(pass, error);
}

bool controller_pass(struct campaign *campaign, unsigned flags, struct pass_result *result,
                     GError **error)
{
    struct pass pass = {.campaign = campaign,
                        .store = campaign->store,
                        .now = wall_clock(),
                        .grace_seconds = grace_seconds(campaign),
                        .must_poll = flags & PASS_POLL,
                        .expects_no_news = flags & PASS_NO_NEWS};
    /* The poll comes first: only a journal read after its job's end is known to be whole. */
    if (!poll_jobs(&pass, error))
        return false;
    const int changes = sqlite3_total_changes(store_connection(pass.store));
    const bool has_passed = ingest_journals(&pass, error) && adopt_claims(&pass, error)
                            && settle_jobs(&pass, error) && treat_sick_jobs(&pass, error)
                            && extend_series(&pass, error) && pursue_inquiries(&pass, error)
                            && set_gates(&pass, error) && withdraw_runs(&pass, error)
                            && place_runs(&pass, error) && signal_jobs(&pass, error)
                            && (!(flags & PASS_SUBMIT) || submit_pools(&pass, error))
                            && poll_after_settling(&pass, error);
    *result = (struct pass_result){sqlite3_total_changes(store_connection(pass.store)) != changes,
                                   pass.has_more};
    return has_passed;
}

bool controller_catch_up(struct campaign *campaign, unsigned flags, GError **error)
{
    for (struct pass_result result = {.has_more = true}; result.has_more;
         flags &= ~(unsigned)PASS_POLL)
        if (!controller_pass(campaign, flags, &result, error))
            return false;
    return true;
}

bool controller_has_work(struct store *store, int64_t tag)
{
    return SQL_NUMBER(
        store,
        "SELECT 1 FROM gate CROSS JOIN sweep ON sweep.id = sweep WHERE is_stale AND ?1 IN (0, tag)"
        " UNION ALL SELECT 1 FROM series CROSS JOIN sweep ON sweep.id = sweep WHERE is_stale AND ?1 IN (0, tag)"
        " UNION ALL SELECT 1 FROM inquiry CROSS JOIN sweep ON sweep.id = sweep WHERE is_open AND ?1 IN (0, tag)"
        " UNION ALL SELECT 1 FROM pool WHERE ?1 IN (0, tag) AND (EXISTS (SELECT 1 FROM run"
        "  WHERE pool = pool.id AND state IN ('waiting', 'running'))"
        " OR id IN (SELECT pool FROM job CROSS JOIN submission"
        "  ON submission.id = submission WHERE job.state <> 'settled')"
        " OR id IN (SELECT pool FROM job CROSS JOIN submission ON submission.id = submission WHERE awaits_review))",
        tag);
}
