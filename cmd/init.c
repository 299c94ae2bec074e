#include "cmd/cli.h"
#include "templates/builtin.h"

#include <errno.h>

static const char CAMPAIGNS[] = "templates/campaigns/";
static const char JOBS[] = "templates/jobs/";
static const char STARTER[] = "starter";

static bool write_builtin(const char *folder, const char *kind, const char *name,
                          const char *ending, GError **error)
{
    g_autofree char *file_name = g_strconcat(name, ending, NULL);
    g_autofree char *path = g_strconcat(folder, file_name, NULL);
    const char *text = builtin_text(path);
    g_auto(GStrv) names = builtin_names(folder, ending);
    if (!text)
        return input_unknown(error, (struct place){0}, kind, name, (const char *const *)names);
    FILE *file = fopen(file_name, "wxe");
    if (!file && errno == EEXIST)
        return input_fail(error, "%s is already there; move it away to get a fresh one", file_name);
    const bool is_written = file && fputs(text, file) >= 0;
    return (file && fclose(file) == 0 && is_written)
           || system_fail(error, "can't write %s", file_name);
}

static enum status run_init(struct invocation *call, GError **error)
{
    const char *template = call->options.template;
    g_autofree char *name = spec_stem(call->operand ? call->operand : STARTER);
    if (call->options.list)
        print_builtins(CAMPAIGNS);
    else if (template && write_builtin(JOBS, "scheduler", template, ".sh", error))
        say("wrote %s.sh; to use it, put 'template: %s.sh' under 'job'", template, template);
    else if (!template && write_builtin(CAMPAIGNS, "bundled campaign", name, ".yaml", error))
        say("wrote %s.yaml; 'campaign plan %s.yaml' shows what it would run", name, name);
    return STATUS_OK;
}

const struct subcommand init_command = {
    "init",
    run_init,
    NEEDS_NOTHING,
    MAY_HAVE_OPERAND,
    OF_INIT,
    "[NAME]",
    "Write a starter spec, or the bundled campaign NAME",
    "  campaign init\n"
    "  campaign init --list\n"
    "  campaign init load\n"
    "  campaign init --template slurm\n",
};
