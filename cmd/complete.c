/* Works out what may stand at the cursor, and answers the shell. */
#include "cmd/complete.h"

#include "cmd/typed.h"

/* A command line, with the word at the cursor. */
struct line {
    struct context context;
    GPtrArray *options;                /* of the command */
    const struct option_row *awaiting; /* the option whose value the word is */
    unsigned operands;                 /* before the word, without the spec */
    bool follows_spec, follows_options;
    bool compares_values; /* and not tags */
};

struct answer {
    const char *start;
    const char *bash_head; /* what stays of the word; NULL for zsh */
    bool is_in_quotes;
    GString *lines;
    GHashTable *given;
    const char *fallback;
};

static bool has_control_character(const char *text)
{
    for (; *text; text = g_utf8_next_char(text))
        if (g_unichar_iscntrl(g_utf8_get_char(text)))
            return true;
    return false;
}

/* `lead` is the part of the word before the name, such as "--tag=". */
static void give(struct answer *answer, const char *lead, const char *name, const char *description)
{
    g_autofree char *word = g_strconcat(lead, name, NULL);
    if (!*name || !g_str_has_prefix(word, answer->start) || !g_utf8_validate(name, -1, NULL)
        || has_control_character(name) || !g_hash_table_add(answer->given, g_strdup(name)))
        return;
    if (!answer->bash_head) {
        g_string_append_printf(answer->lines, "%s%s%s\n", name, description ? "\t" : "",
                               description ? description : "");
        return;
    }
    g_autofree char *text = typed_spelling(word + strlen(answer->bash_head), answer->is_in_quotes);
    if (text)
        g_string_append_printf(answer->lines, "%s\n", text);
}

static void give_offer(struct answer *answer, const struct line *line, enum offer offer)
{
    const char *start = line->context.start;
    g_autofree char *lead = g_strndup(answer->start, strlen(answer->start) - strlen(start));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    complete_add_names(&line->context, offer, names);
    for (unsigned i = 0; i < names->len; i++)
        give(answer, lead, names->pdata[i], NULL);
    if (offer == OFFER_FILES || offer == OFFER_SPECS || offer == OFFER_INPUT_FORMATS)
        answer->fallback = "files";
    else if (offer == OFFER_FOLDERS)
        answer->fallback = "folders";
}

static void give_commands(struct answer *answer)
{
    for (const struct subcommand *const *command = subcommands; *command; command++)
        give(answer, "", (*command)->name, (*command)->summary);
}

static void give_options(struct answer *answer, const struct line *line)
{
    for (unsigned i = 0; i < line->options->len; i++) {
        const struct option_row *option = line->options->pdata[i];
        g_autofree char *name = g_strconcat("--", option->name, NULL);
        if (option->help)
            give(answer, "", name, option->help);
    }
}

/* `value` is set if it follows an equals sign. */
static const struct option_row *find_option(const struct line *line, const char *word,
                                            const char **value)
{
    const char *equals = strchr(word, '=');
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    *value = equals ? equals + 1 : NULL;
    for (unsigned i = 0; *word == '-' && word[1] && i < line->options->len; i++) {
        const struct option_row *option = line->options->pdata[i];
        if (word[1] == '-' ? g_str_equal(name + 2, option->name)
                           : word[1] == option->letter && !word[2])
            return option;
    }
    return NULL;
}

static void note_value(struct line *line, const struct option_row *option, const char *value)
{
    if (g_str_equal(option->name, "dir"))
        line->context.dir = value;
    else if (g_str_equal(option->name, "tag"))
        line->context.tag = value;
    else if (g_str_equal(option->name, "profile"))
        line->context.profile = value;
    line->compares_values |= g_str_equal(option->name, "by");
}

static bool takes_spec(const struct subcommand *command)
{
    return g_str_has_prefix(command->arguments, "[SPEC]");
}

static void note_operand(struct line *line, const char *word, bool is_before_cursor)
{
    const struct subcommand *command = line->context.command;
    if (takes_spec(command) && !line->context.spec && !line->operands
        && (command->operand == NO_OPERAND || complete_is_spec(word))) {
        line->context.spec = word;
        line->follows_spec = is_before_cursor;
    } else if (is_before_cursor) {
        line->operands++;
        line->follows_options |= command->operand == HAS_COMMAND;
    }
}

static void read_words(struct line *line, char *const *words, unsigned count,
                       bool are_before_cursor)
{
    for (unsigned i = 0; i < count; i++) {
        const char *value;
        const struct option_row *option = find_option(line, words[i], &value);
        if (line->follows_options || *words[i] != '-' || !words[i][1]) {
            if (*words[i])
                note_operand(line, words[i], are_before_cursor);
        } else if (g_str_equal(words[i], "--")) {
            line->follows_options = are_before_cursor;
        } else if (option && option->value && (value || i + 1 < count)) {
            note_value(line, option, value ? value : words[++i]);
        } else if (option && option->value && are_before_cursor) {
            line->awaiting = option;
        }
    }
}

/* By its name in the command's usage; NULL past the last. */
static const enum offer *operand_offer(const struct line *line)
{
    static const struct {
        const char *name;
        enum offer offer;
    } operands[] = {
        {"NAME", OFFER_BUNDLED_CAMPAIGNS},
        {"RUN", OFFER_RUNS},
        {"A", OFFER_TAGS},
        {"B", OFFER_TAGS},
        {"SQL", OFFER_NOTHING},
        {"FORMAT", OFFER_INPUT_FORMATS},
        {"FILE", OFFER_FILES},
        {"SCRIPT", OFFER_FILES},
        {"FOLDER", OFFER_FOLDERS},
    };
    g_auto(GStrv) usage = g_strsplit_set(line->context.command->arguments, "[ ]", -1);
    unsigned seen = 0;
    for (char **name = usage; *name; name++)
        for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
            if (g_str_equal(*name, operands[i].name) && seen++ == line->operands)
                return &operands[i].offer;
    return NULL;
}

static void give_operand(struct answer *answer, const struct line *line)
{
    const struct subcommand *command = line->context.command;
    const enum offer *offer = operand_offer(line);
    const bool may_be_spec = takes_spec(command) && !line->follows_spec && !line->operands;
    if (offer && !(*offer == OFFER_TAGS && line->compares_values))
        give_offer(answer, line, *offer);
    /* Tags or runs show that the spec can be left out, and it would only be in their way. */
    if (may_be_spec && !answer->lines->len && (!offer || *offer != OFFER_FOLDERS || *answer->start))
        give_offer(answer, line, OFFER_SPECS);
    if (!offer && command->operand == HAS_COMMAND)
        give_offer(answer, line, OFFER_FILES);
    else if (!offer && !may_be_spec && !line->follows_options)
        give_options(answer, line);
}

static void give_for_command(struct answer *answer, const struct subcommand *command,
                             const GPtrArray *before, const GPtrArray *after)
{
    g_autoptr(GPtrArray) options = options_of(command);
    struct line line = {.context = {.command = command, .start = answer->start},
                        .options = options};
    read_words(&line, (char **)before->pdata + 2, before->len - 3, true);
    read_words(&line, (char **)after->pdata + 1, after->len - 1, false);
    const char *value;
    const struct option_row *option = find_option(&line, answer->start, &value);
    if (line.awaiting) {
        give_offer(answer, &line, line.awaiting->offer);
    } else if (line.follows_options || *answer->start != '-') {
        give_operand(answer, &line);
    } else if (option && value) {
        line.context.start = value;
        give_offer(answer, &line, option->offer);
    } else {
        give_options(answer, &line);
    }
}

static void give_all(struct answer *answer, const GPtrArray *before, const GPtrArray *after)
{
    if (before->len == 2 && *answer->start == '-') {
        give(answer, "", "--help", "Print the commands");
        give(answer, "", "--version", "Print the version");
    } else if (before->len == 2) {
        give_commands(answer);
        give(answer, "", "help", "Describe a command");
    } else if (before->len == 3 && g_str_equal(before->pdata[1], "help")) {
        give_commands(answer);
    }
    for (const struct subcommand *const *command = subcommands; before->len > 2 && *command;
         command++)
        if (g_str_equal(before->pdata[1], (*command)->name))
            give_for_command(answer, *command, before, after);
}

void complete(char *const *arguments)
{
    if (!arguments[0] || !arguments[1]
        || (arguments[2] && !g_str_has_suffix(arguments[0], arguments[2])))
        return;
    /* The x stands for the word at the cursor, whose end is no word of its own. */
    g_autofree char *rest = g_strconcat("x", arguments[1], NULL);
    struct typed_end end;
    g_autoptr(GPtrArray) before = typed_words(arguments[0], &end);
    if (end.is_in_redirection) {
        puts("files");
        return;
    }
    g_autoptr(GPtrArray) after = typed_words(rest, NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct answer answer = {.start = before->pdata[before->len - 1],
                            .lines = lines,
                            .given = given,
                            .fallback = "nothing"};
    g_autoptr(GPtrArray) kept = NULL;
    if (arguments[2]) {
        g_autofree char *text =
            g_strndup(arguments[0], strlen(arguments[0]) - strlen(arguments[2]));
        kept = typed_words(text, &end);
        answer.is_in_quotes = end.is_in_quotes;
        answer.bash_head = kept->pdata[kept->len - 1];
        if (!g_str_has_prefix(answer.start, answer.bash_head))
            return;
    }
    give_all(&answer, before, after);
    printf("%s\n%s", answer.fallback, lines->str);
}
