#include "cmd/background.h"
#include "cmd/drive.h"

static enum status run_resume(struct invocation *call, GError **error)
{
    if (call->options.serve)
        return background_serve(call->campaign, error) ? STATUS_OK : STATUS_SYSTEM_FAILED;
    return campaign_lock(call->campaign, error) ? drive(call, true, error) : STATUS_SYSTEM_FAILED;
}

const struct subcommand resume_command = {
    "resume",
    run_resume,
    NEEDS_STORE,
    NO_OPERAND,
    OF_RESUME | TAKES_DRIVE | TAKES_DIR,
    "[SPEC]",
    "Carry on every unfinished tag, as it was submitted",
    "  campaign resume\n"
    "  campaign resume sweep.yaml --wait\n"
    "  campaign resume --dir sweep.campaign --once\n",
};
