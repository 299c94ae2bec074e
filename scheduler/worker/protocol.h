/*
 * The files through which the controller and the workers talk. docs/architecture.md describes them.
 *
 * In a pool's folder, for block N:
 *   N.block    "campaign-block 1\n", then fields "TAG LENGTH\nBYTES\n". It never changes.
 *   N.claim    a hard link to its owner's file, which holds the owner's name. It is never removed.
 *   N.revoked  the ids of its runs that must no longer run, one a line.
 *
 * In a submission's folder, for start S of job E:
 *   E.S.journal  JSON Lines;  E.S.out and E.S.err  all of its runs' output, end to end.
 */
#ifndef SCHEDULER_WORKER_PROTOCOL_H
#define SCHEDULER_WORKER_PROTOCOL_H

#define BLOCK_HEADER "campaign-block 1\n"
enum { JOURNAL_FORMAT = 1 };

#define BLOCK_ENDING ".block"
#define CLAIM_ENDING ".claim"
#define REVOKED_ENDING ".revoked"
#define JOURNAL_ENDING ".journal"
#define STDOUT_ENDING ".out"
#define STDERR_ENDING ".err"

/* These two hold for all the runs that follow them. */
#define FIELD_FOLDER "folder"
#define FIELD_SCRIPT "script"
/* A run's id, which begins its fields. */
#define FIELD_RUN "run"
#define FIELD_RECIPE "recipe"   /* a number, which the journal repeats */
#define FIELD_ATTEMPT "attempt" /* the number of its first attempt here */
#define FIELD_TRIES "tries"
#define FIELD_SECONDS "seconds" /* 0: no limit */
#define FIELD_ENV "env"         /* NAME=VALUE; any number of them */
#define FIELD_RUN_DIR "dir"     /* RUN_DIR is this, a dot and the attempt's number */
#define FIELD_CAPTURE "capture" /* a file to add to the stdout log; any number of them */
#define FIELD_END "end"

/* A capture that begins with this lies in the attempt's RUN_DIR. */
#define CAPTURE_IN_RUN_DIR "$RUN_DIR/"

#define EVENT_HELLO "hello"     /* format, time, hosts */
#define EVENT_CLAIM "claim"     /* block */
#define EVENT_START "start"     /* run, attempt, recipe, time, stdout, stderr (offsets) */
#define EVENT_END "end"         /* run, attempt, how, code, seconds, stdout, stderr, files, again */
#define EVENT_RELEASE "release" /* block: nothing more of it will be started */
#define EVENT_BYE "bye"         /* why */

#define HOW_EXIT "exit"
#define HOW_SIGNAL "signal"
#define HOW_TIMEOUT "timeout"
#define HOW_FLOOD "flood" /* more output than OUTPUT_LIMIT_MIB */
#define HOW_INTERRUPTED "interrupted"
#define HOW_REVOKED "revoked"

#define WHY_NO_WORK "no work"
#define WHY_FULL "full" /* its time, or its count of runs, is used up */
#define WHY_INTERRUPTED "interrupted"

enum {
    OUTPUT_LIMIT_MIB = 512,
    /* What a job keeps in hand, beyond a run's limit, to stop that run and say so. */
    STOPPING_SECONDS = 20,
};

#endif
