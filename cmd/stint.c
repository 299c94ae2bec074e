#include "cmd/stint.h"

#include "cmd/cli.h"

/* A day of a full disk or a locked store; after that, `resume` carries on. */
enum { LONGEST_TROUBLE_SECONDS = 86400 };

void stint_end(struct stint *stint)
{
    if (stint->presence)
        lease_release(g_steal_pointer(&stint->presence));
    g_clear_pointer(&stint->trouble, g_free);
}

void stint_note_fault(struct stint *stint, const GError *fault)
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

bool stint_has_lost_patience(const struct stint *stint)
{
    return stint->trouble
           && (g_get_monotonic_time() - stint->trouble_since) / G_USEC_PER_SEC
                  > LONGEST_TROUBLE_SECONDS;
}

bool fault_may_pass(const GError *fault)
{
    return g_error_matches(fault, STORE_ERROR, SQLITE_BUSY)
           || g_error_matches(fault, STORE_ERROR, SQLITE_FULL)
           || g_error_matches(fault, G_FILE_ERROR, G_FILE_ERROR_NOSPC)
           || g_error_matches(fault, G_FILE_ERROR, G_FILE_ERROR_AGAIN);
}

bool stint_keep_presence(struct stint *stint, const struct campaign *campaign)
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

bool lock_and_pass(struct campaign *campaign, struct lookout *lookout, unsigned flags,
                   GError **error)
{
    struct pass_result result;
    if (!campaign_lock(campaign, error)
        || !controller_pass(campaign, PASS_SUBMIT | flags, &result, error))
        return false;
    lookout_post(lookout, campaign, &result);
    return true;
}
