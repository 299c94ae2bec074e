/*
 * Completion, for the shell code in share/. It only reads, takes no lock, starts no process, and
 * has nothing to offer where it meets a fault.
 */
#ifndef CMD_COMPLETE_H
#define CMD_COMPLETE_H

#include "cmd/options.h"

/*
 * campaign --complete BEFORE AFTER [REPLACED]
 *
 * BEFORE and AFTER are the command line as typed, on each side of the cursor. The first line of the
 * answer is what the shell should offer if no name suits: `files`, `folders` or `nothing`. A name
 * follows on each line, perhaps with a tab and a description. For bash, REPLACED is the end of
 * BEFORE that readline will replace, and each line is the text to put there, quoted.
 */
void complete(char *const *arguments);

/* What the rest of the line says. All but the first two may be NULL. */
struct context {
    const struct subcommand *command;
    const char *start; /* of the name that is being typed */
    const char *spec, *dir, *tag, *profile;
};

/* Adds names in no order, of which some may not begin with `start`. */
void complete_add_names(const struct context *context, enum offer offer, GPtrArray *names);
bool complete_is_spec(const char *word);

#endif
