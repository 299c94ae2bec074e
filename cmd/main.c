/* Dispatches to a command, and turns its error into a message and an exit status. */
#include "cmd/complete.h"

const struct subcommand *const subcommands[] = {
    &init_command,    &plan_command,
    &submit_command,  &resume_command,
    &status_command,  &show_command,
    &logs_command,    &retry_command,
    &cancel_command,  &export_command,
    &query_command,   &summary_command,
    &compare_command, &plot_command,
    &report_command,  &hosts_command,
    &batch_command,   &doctor_command,
    &parse_command,   &import_command,
    &schema_command,  NULL,
};

static void print_usage(FILE *file)
{
    fputs("Usage: campaign COMMAND [SPEC] [OPTION...]\n\n"
          "Runs a grid of experiments as batch jobs, and collects their results.\n\nCommands:\n",
          file);
    for (size_t i = 0; subcommands[i]; i++)
        fprintf(file, "  %-8s %s\n", subcommands[i]->name, subcommands[i]->summary);
    fputs("\nExamples:\n"
          "  campaign init load\n"
          "  campaign submit load.yaml --profile quick --wait\n"
          "  campaign export -o load.csv\n\n"
          "'campaign COMMAND --help' describes a command; --version prints the version.\n"
          "Exit status: 0 fine, 1 runs failed, 2 a wrong command line or spec,\n"
          "3 the scheduler, disk or store failed, 130 a wait was interrupted.\n",
          file);
}

static const struct subcommand *find_command(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(subcommands)] = {NULL};
    for (size_t i = 0; subcommands[i]; i++) {
        if (g_str_equal(name, subcommands[i]->name))
            return subcommands[i];
        names[i] = subcommands[i]->name;
    }
    input_unknown(error, (struct place){0}, "command", name, names);
    return NULL;
}

static enum status run_command(char **argv, GError **error)
{
    const struct subcommand *command = find_command(argv[0], error);
    struct invocation call = {0};
    enum status status = STATUS_OK;
    if (command && options_parse(command, argv, &call.options, error) && !call.options.help
        && invocation_locate(command, &call, error))
        status = command->run(&call, error);
    if (call.spec)
        spec_free(call.spec);
    if (call.campaign)
        campaign_free(call.campaign);
    options_clear(&call.options);
    return status;
}

static enum status dispatch(int argc, char **argv, GError **error)
{
    if (argc > 1 && g_str_equal(argv[1], "--complete")) {
        complete(argv + 2);
        return STATUS_OK;
    }
    for (int i = 1; i < argc; i++)
        if (!g_utf8_validate(argv[i], -1, NULL)
            && !input_fail(error, "argument %d is not UTF-8", i))
            return STATUS_BAD_INPUT;
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    if (g_str_equal(argv[1], "help") && argc > 2)
        return run_command((char *[]){argv[2], (char *)"--help", NULL}, error);
    if (g_strv_contains((const char *const[]){"help", "--help", "-h", NULL}, argv[1]))
        print_usage(stdout);
    else if (g_str_equal(argv[1], "--version"))
        puts("campaign " CAMPAIGN_VERSION);
    else
        return run_command(argv + 1, error);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    json_set_alloc_funcs(g_malloc, g_free);
    /* Its statistics take a lock for each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    g_autoptr(GError) error = NULL;
    const enum status status = dispatch(argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error)
        system_fail(&error, "can't write the output");
    if (!error)
        return (int)status;
    say("%s", error->message);
    return error->domain == INPUT_ERROR ? STATUS_BAD_INPUT : STATUS_SYSTEM_FAILED;
}
