/*
 * play-job POOL FIRST_BLOCK SUBMISSION ELEMENT HOSTS MOST_RUNS ROWS CODE
 *
 * Leaves the claims, the journal and the logs that a worker would, but runs and syncs nothing.
 * It takes blocks until it has had MOST_RUNS (0 for no limit). Each run ends with CODE, and prints
 * "v: N", or with ROWS above 0 a table of so many rows: size, latency and rate.
 */
#include "scheduler/worker/block.h"
#include "scheduler/worker/protocol.h"

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { POOL = 1, FIRST_BLOCK, SUBMISSION, ELEMENT, HOSTS, MOST_RUNS, ROWS, CODE, ARGUMENTS };

struct player {
    const char *pool;
    char owner[PATH_MAX];
    FILE *journal;
    FILE *out;
    long rows;
    long code;
    long runs;
    unsigned short seed[3];
};

__attribute__((format(printf, 2, 3))) static char *path_of(char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    return path;
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    return file;
}

static void close_file(FILE *file)
{
    if (ferror(file) || fclose(file) != 0)
        err(EXIT_FAILURE, "can't write");
}

static void print_output(struct player *player)
{
    if (!player->rows)
        fprintf(player->out, "v: %ld\n", 1000 + nrand48(player->seed) % 50);
    else
        fputs("# keys: size\nsize latency rate\n", player->out);
    for (long row = 1; row <= player->rows; row++)
        fprintf(player->out, "%ld %.3f %.1f\n", row, 1 + erand48(player->seed),
                1000 * erand48(player->seed));
}

static void play_run(struct player *player, const struct task *task)
{
    const long offset = ftell(player->out);
    print_output(player);
    fprintf(player->journal,
            "{\"event\":\"" EVENT_START "\",\"run\":\"%s\",\"attempt\":%ld,\"recipe\":%ld,"
            "\"time\":%ld.000,\"stdout\":%ld,\"stderr\":0}\n"
            "{\"event\":\"" EVENT_END "\",\"run\":\"%s\",\"attempt\":%ld,\"how\":\"" HOW_EXIT "\","
            "\"code\":%ld,\"seconds\":0.001,\"stdout\":%ld,\"stderr\":0,\"cpu\":0.001,"
            "\"peak_kib\":3000,\"again\":false}\n",
            task->run, task->attempt, task->recipe, (long)time(NULL), offset, task->run,
            task->attempt, player->code, ftell(player->out) - offset);
    player->runs++;
}

/* False if there is no such block. */
static bool play_block(struct player *player, long number)
{
    char path[PATH_MAX];
    char claim[PATH_MAX];
    if (access(path_of(path, "%s/%ld" BLOCK_ENDING, player->pool, number), F_OK) != 0)
        return false;
    if (link(player->owner, path_of(claim, "%s/%ld" CLAIM_ENDING, player->pool, number)) != 0) {
        if (errno != EEXIST)
            err(EXIT_FAILURE, "%s", claim);
        return true;
    }
    FILE *file = open_file(path, "r");
    char *text = NULL;
    const ssize_t length = getdelim(&text, &(size_t){0}, '\0', file);
    fclose(file);
    struct block block;
    if (length < 0 || !block_parse(text, (size_t)length, &block))
        errx(EXIT_FAILURE, "%s is no block", path);
    fprintf(player->journal, "{\"event\":\"" EVENT_CLAIM "\",\"block\":%ld}\n", number);
    for (size_t i = 0; i < block.task_count; i++)
        play_run(player, &block.tasks[i]);
    fprintf(player->journal, "{\"event\":\"" EVENT_RELEASE "\",\"block\":%ld}\n", number);
    block_clear(&block);
    free(text);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != ARGUMENTS || !strrchr(argv[SUBMISSION], '/'))
        errx(EXIT_FAILURE, "see tests/simulated/player.c for the arguments");
    char stem[PATH_MAX];
    char path[PATH_MAX];
    path_of(stem, "%s/%s.1", argv[SUBMISSION], argv[ELEMENT]);
    const char *submission = strrchr(argv[SUBMISSION], '/') + 1;
    struct player player = {.pool = argv[POOL],
                            .out = open_file(path_of(path, "%s" STDOUT_ENDING, stem), "wx"),
                            .rows = strtol(argv[ROWS], NULL, 10),
                            .code = strtol(argv[CODE], NULL, 10),
                            .seed = {0, (unsigned short)strtol(submission, NULL, 10),
                                     (unsigned short)strtol(argv[ELEMENT], NULL, 10)}};
    close_file(open_file(path_of(path, "%s" STDERR_ENDING, stem), "w"));
    /* Slurm makes the first of these, and the worker the second. */
    close_file(open_file(path_of(path, "%s/%s.log", argv[SUBMISSION], argv[ELEMENT]), "w"));
    close_file(open_file(path_of(path, "%s/%s.id", argv[SUBMISSION], argv[ELEMENT]), "w"));
    FILE *owner = open_file(path_of(player.owner, "%s.owner", stem), "w");
    fprintf(owner, "%s/%s.1", submission, argv[ELEMENT]);
    close_file(owner);

    player.journal = open_file(path_of(path, "%s" JOURNAL_ENDING, stem), "w");
    fprintf(player.journal,
            "{\"event\":\"" EVENT_HELLO "\",\"format\":%d,\"hosts\":\"%s\",\"time\":%ld.000,"
            "\"prologue\":0}\n",
            JOURNAL_FORMAT, argv[HOSTS], (long)time(NULL));
    const long given = strtol(argv[MOST_RUNS], NULL, 10);
    const long most = given ? given : LONG_MAX;
    for (long number = strtol(argv[FIRST_BLOCK], NULL, 10);
         player.runs < most && play_block(&player, number); number++) {
    }
    fprintf(player.journal, "{\"event\":\"" EVENT_BYE "\",\"why\":\"%s\"}\n",
            player.runs < most ? WHY_NO_WORK : WHY_FULL);
    unlink(player.owner);
    close_file(player.out);
    close_file(player.journal);
    return EXIT_SUCCESS;
}
