/* Which spec and which state folder a command line means. */
#include "cmd/cli.h"
#include "templates/words.h"

static const char *const spec_endings[] = {".yaml", ".yml", ".json", NULL};
static const char *const state_endings[] = {STATE_ENDING, NULL};

char *own_path(GError **error)
{
    char *path = g_file_read_link("/proc/self/exe", error);
    /* An upgrade may have replaced the program since it started. */
    if (path && g_str_has_suffix(path, " (deleted)"))
        path[strlen(path) - strlen(" (deleted)")] = '\0';
    return path;
}

static char *worker_path(GError **error)
{
    g_autofree char *program = own_path(error);
    g_autofree char *bin = program ? g_path_get_dirname(program) : NULL;
    g_autofree char *prefix = bin ? g_path_get_dirname(bin) : NULL;
    return prefix ? g_build_filename(prefix, "libexec", "campaign", "campaign-worker", NULL) : NULL;
}

static bool ends_with_any(const char *name, const char *const *endings)
{
    for (; *endings; endings++)
        if (g_str_has_suffix(name, *endings))
            return true;
    return false;
}

static char *only_one_here(const char *const *endings, GError **error)
{
    g_autoptr(GDir) here = g_dir_open(".", 0, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; here && (name = g_dir_read_name(here));)
        if (*name != '.' && ends_with_any(name, endings))
            g_ptr_array_add(found, g_strdup(name));
    g_ptr_array_sort(found, texts_by_bytes);
    /* Beside YAML, a JSON file is far more likely an export than a spec. */
    bool has_yaml = false;
    for (unsigned i = 0; i < found->len; i++)
        has_yaml |= !g_str_has_suffix(found->pdata[i], ".json");
    for (unsigned i = found->len; has_yaml && i-- > 0;)
        if (g_str_has_suffix(found->pdata[i], ".json"))
            g_ptr_array_remove_index(found, i);
    if (found->len == 1)
        return g_strdup(found->pdata[0]);
    g_ptr_array_add(found, NULL);
    g_autofree char *names = g_strjoinv(", ", (char **)found->pdata);
    if (*names)
        input_fail(error, "this folder holds several campaigns; name one of %s", names);
    else if (endings == spec_endings)
        input_fail(error, "there is no spec in this folder; name one, or run 'campaign init'");
    else
        input_fail(error, "nothing was submitted from this folder; name a spec or give --dir, or "
                          "start with 'campaign submit'");
    return NULL;
}

/* `sweep` may stand for sweep.yaml. */
static char *complete_spec(const char *given)
{
    for (const char *const *ending = spec_endings;
         *ending && !g_file_test(given, G_FILE_TEST_IS_REGULAR); ending++) {
        g_autofree char *path = g_strconcat(given, *ending, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return g_strdup(given);
}

static char *state_folder_of(const char *given)
{
    g_autofree char *name = g_path_get_basename(given);
    if (ends_with_any(name, state_endings))
        return g_strdup(given);
    g_autofree char *spec = complete_spec(given);
    g_autofree char *folder = g_path_get_dirname(spec);
    g_autofree char *stem = spec_stem(spec);
    return g_strconcat(folder, "/", stem, STATE_ENDING, NULL);
}

static bool names_campaign(const char *argument)
{
    g_autofree char *folder = state_folder_of(argument);
    return ends_with_any(argument, spec_endings) || g_file_test(folder, G_FILE_TEST_IS_DIR);
}

static bool names_one_tag(char **arguments, unsigned count)
{
    if (count == 1)
        return !names_campaign(arguments[0]);
    return count == 2
           && (ends_with_any(arguments[0], spec_endings)
               || ends_with_any(arguments[0], state_endings));
}

static bool split_arguments(const struct subcommand *command, struct invocation *call,
                            const char **spec, GError **error)
{
    if (command->operand == OWN_OPERANDS)
        return true;
    char **arguments = call->options.arguments;
    unsigned count = arguments ? g_strv_length(arguments) : 0;
    const bool takes_spec = command->needs != NEEDS_NOTHING;
    const bool may_have_two = command->operand == MAY_HAVE_TWO_OPERANDS;
    if (may_have_two && !call->options.by && names_one_tag(arguments, count))
        return input_fail(
            error,
            "'%s' is no campaign here; for one tag write --tag %s, or name two to compare them",
            arguments[count - 1], arguments[count - 1]);
    const unsigned least = command->operand == HAS_TWO_OPERANDS || (may_have_two && count >= 2)
                               ? 2
                               : command->operand == HAS_OPERAND;
    const unsigned most = command->operand == MAY_HAVE_OPERAND ? 1 : least;
    if (count && takes_spec
        && (count > most
            || (command->operand == MAY_HAVE_OPERAND && names_campaign(arguments[0])))) {
        *spec = *arguments++;
        count--;
    }
    if (count > most || count < least)
        return input_fail(error, "too %s arguments; write: campaign %s %s",
                          count > most ? "many" : "few", command->name, command->arguments);
    call->operand = count ? arguments[0] : NULL;
    call->second_operand = count > 1 ? arguments[1] : NULL;
    return true;
}

static bool find_spec(struct options *options, const char *given, GError **error)
{
    options->spec.path = given ? complete_spec(given) : only_one_here(spec_endings, error);
    if (!options->selector.tag)
        options->selector.tag = g_strdup(options->spec.profile ? options->spec.profile : "default");
    return options->spec.path != NULL;
}

static bool load_spec(struct invocation *call, const char *given, GError **error)
{
    return find_spec(&call->options, given, error)
           && (call->spec = spec_load(&call->options.spec, error));
}

/* With nothing here, the state folder is that of a spec yet to be written. */
static char *folder_of_what_is_there(struct options *options, const char *given)
{
    if (given ? !ends_with_any(given, state_endings) : !options->dir)
        find_spec(options, given, NULL);
    if (options->dir || given)
        return options->dir ? g_strdup(options->dir) : state_folder_of(given);
    char *only = options->spec.path ? NULL : only_one_here(state_endings, NULL);
    return only ? only : state_folder_of(options->spec.path ? options->spec.path : "starter");
}

static bool open_folder(struct invocation *call, const char *folder, GError **error)
{
    g_autofree char *worker = worker_path(error);
    return worker && (call->campaign = campaign_new(folder, worker));
}

/* Its state folder is named after the command, as if that were a spec. */
static bool locate_without_spec(const struct subcommand *command, struct invocation *call,
                                GError **error)
{
    if (!call->options.arguments)
        return input_fail(error, "too few arguments; write: campaign %s %s", command->name,
                          command->arguments);
    g_autofree char *namesake = complete_spec(command->name);
    g_autofree char *folder = state_folder_of(command->name);
    if (!call->options.dir && ends_with_any(namesake, spec_endings))
        return input_fail(error, "%s is the state folder of %s; give another with --dir", folder,
                          namesake);
    return open_folder(call, call->options.dir ? call->options.dir : folder, error);
}

bool invocation_locate(const struct subcommand *command, struct invocation *call, GError **error)
{
    if (command->operand == HAS_COMMAND)
        return locate_without_spec(command, call, error);
    const char *spec = NULL;
    if (!split_arguments(command, call, &spec, error))
        return false;
    if (command->needs == NEEDS_NOTHING)
        return true;
    if (command->needs == NEEDS_SPEC && !load_spec(call, spec, error))
        return false;
    spec = call->spec ? call->options.spec.path : spec;
    if (command->needs == NEEDS_DESTINATION && !spec)
        spec = "imported" STATE_ENDING;
    else if (command->needs == NEEDS_DESTINATION && !ends_with_any(spec, state_endings))
        call->options.spec.path = complete_spec(spec);
    g_autofree char *folder = command->needs == NEEDS_WHAT_IS_THERE
                                  ? folder_of_what_is_there(&call->options, spec)
                              : call->options.dir ? g_strdup(call->options.dir)
                              : spec              ? state_folder_of(spec)
                                                  : only_one_here(state_endings, error);
    if (!folder || !open_folder(call, folder, error))
        return false;
    return command->needs != NEEDS_STORE || campaign_exists(call->campaign)
           || input_fail(error, "there is no campaign in %s; start with 'campaign submit'", folder);
}
