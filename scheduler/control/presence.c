/* The lease by which a lasting controller shows that it is there, and what holds it up. */
#include "scheduler/control/controller.h"

/* Two controllers do no harm, so one that has gone quiet is soon replaced. */
static const struct lease_terms PRESENCE_TERMS = {.wait_seconds = 0, .stale_seconds = 60};

static char *lease_path(const struct campaign *campaign)
{
    return campaign_path(campaign, "controller");
}

struct lease *controller_take_lease(const struct campaign *campaign, GError **error)
{
    g_autofree char *path = lease_path(campaign);
    struct lease *lease = lease_take(path, &PRESENCE_TERMS, error);
    /* While there is room, so that it can later tell of a full disk. */
    if (lease)
        lease_set_note(lease, "");
    return lease;
}

bool controller_is_here(const struct campaign *campaign)
{
    g_autofree char *path = lease_path(campaign);
    return lease_is_held_here(path);
}

char *controller_trouble(const struct campaign *campaign)
{
    g_autofree char *path = lease_path(campaign);
    g_autofree char *holder = controller_find(campaign);
    return holder ? lease_note(path) : NULL;
}

char *controller_find(const struct campaign *campaign)
{
    g_autofree char *path = lease_path(campaign);
    return lease_holder(path, &PRESENCE_TERMS);
}
