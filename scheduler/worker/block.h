/* A block's text, read in place. */
#ifndef SCHEDULER_WORKER_BLOCK_H
#define SCHEDULER_WORKER_BLOCK_H

#include <stdbool.h>
#include <stddef.h>

struct field {
    const char *tag;
    char *value;
};

/* A run of a block. Its strings point into the block's text. */
struct task {
    const char *folder;
    const char *script;
    const char *run;
    const char *run_dir; /* NULL if it needs none */
    long recipe;
    long attempt;
    long tries;
    long seconds;
    const struct field *fields; /* its own, where `env` and `capture` are found */
    size_t field_count;
};

struct block {
    struct field *fields;
    struct task *tasks;
    size_t task_count;
};

/* False for a text that is cut short, damaged or of another format. `text` is changed. */
bool block_parse(char *text, size_t length, struct block *block);
void block_clear(struct block *block);

#endif
