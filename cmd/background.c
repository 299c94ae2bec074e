#include "cmd/background.h"

#include "cmd/cli.h"
#include "cmd/stint.h"
#include "scheduler/backends/process.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_WAIT_MS = 2000 };

#define SERVE_WORDS(program, folder)                                                               \
    {                                                                                              \
        program, "resume", "--serve", "--dir", folder, NULL                                        \
    }

static bool is_replaced(const char *program, const struct stat *first)
{
    struct stat now;
    return stat(program, &now) == 0
           && (now.st_ino != first->st_ino || now.st_mtime != first->st_mtime)
           && access(program, X_OK) == 0;
}

/* A later version may migrate the store, and its worker may write what this one can't read. */
static void give_way_to(const char *program, const struct campaign *campaign, struct stint *stint)
{
    const char *const argv[] = SERVE_WORDS(program, campaign->folder);
    stint_end(stint);
    execv(program, (char *const *)argv);
}

bool background_serve(struct campaign *campaign, GError **error)
{
    g_autofree char *program = own_path(error);
    if (!program)
        return false;
    struct stat first = {0};
    stat(program, &first);
    SCOPED(lookout) lookout = lookout_new();
    struct stint stint = {0};
    const sig_atomic_t never = 0;
    for (unsigned flags = 0; stint_keep_presence(&stint, campaign);) {
        g_autoptr(GError) fault = NULL;
        const bool has_passed = lock_and_pass(campaign, lookout, flags, &fault);
        const bool is_finished = has_passed && !controller_has_work(campaign->store, 0)
                                 && store_ok(campaign->store, &fault);
        const bool gives_up =
            fault && (stint_has_lost_patience(&stint) || !campaign_exists(campaign));
        /* Under the lock, so that a submit either has its work seen or finds no controller. */
        if (is_finished || gives_up)
            stint_end(&stint);
        campaign_close(campaign);
        if (gives_up)
            g_propagate_error(error, g_steal_pointer(&fault));
        if (is_finished || gives_up)
            return is_finished;
        stint_note_fault(&stint, fault);
        flags = lookout_wait(lookout, &never);
        if (is_replaced(program, &first))
            give_way_to(program, campaign, &stint);
    }
    stint_end(&stint);
    return true;
}

/* One on another host may have died a moment ago; the new one leaves if it proves alive. */
bool background_ensure(const struct campaign *campaign, GError **error)
{
    if (controller_is_here(campaign))
        return true;
    g_autofree char *program = own_path(error);
    g_autofree char *log = campaign_path(campaign, "controller.log");
    const char *const argv[] = SERVE_WORDS(program, campaign->folder);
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
