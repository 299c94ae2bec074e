/*
 * The files through which the controller and the workers talk. docs/architecture.md describes them.
 *
 * In a pool's folder, for block N:
 *   N.block    "campaign-block 1\n", then fields "TAG LENGTH\nBYTES\n". It never changes.
 *   N.claim    a hard link to its owner's file, which holds the owner's name. It is never removed.
 *   N.revoked  the ids of its runs that must no longer run, one a line.
 *   bookmark   a symbolic link to a recent N.claim. No earlier block is free.
 *   more       is there while more blocks may come, after `needs` or with adaptive repeats.
 *
 * In a submission's folder, for start S of job E (and, as E.S.K, for its slots K from 2):
 *   E.id         the id of the one job that may be E.
 *   E.S.journal  JSON Lines;  E.S.out and E.S.err  all of its runs' output, end to end.
 */
#ifndef SCHEDULER_WORKER_PROTOCOL_H
#define SCHEDULER_WORKER_PROTOCOL_H

#define BLOCK_HEADER "campaign-block 1\n"
enum { JOURNAL_FORMAT = 1 };

#define BLOCK_ENDING ".block"
#define CLAIM_ENDING ".claim"
#define REVOKED_ENDING ".revoked"
#define BOOKMARK_FILE "bookmark"
#define MORE_FILE "more"
#define JOURNAL_ENDING ".journal"
#define STDOUT_ENDING ".out"
#define STDERR_ENDING ".err"

/* These hold for all the runs that follow them. An empty hook or monitor is none. */
#define FIELD_FOLDER "folder"
#define FIELD_SCRIPT "script"
#define FIELD_BEFORE "before"
#define FIELD_AFTER "after"
#define FIELD_MONITOR "monitor"
#define FIELD_DELAY "delay" /* the monitor's, in seconds */
/* A run's id, which begins its fields. */
#define FIELD_RUN "run"
#define FIELD_RECIPE "recipe"   /* a number, which the journal repeats */
#define FIELD_ATTEMPT "attempt" /* the number of its first attempt here */
#define FIELD_TRIES "tries"
#define FIELD_SECONDS "seconds" /* 0: no limit */
#define FIELD_ENV "env"         /* NAME=VALUE; any number of them */
#define FIELD_RUN_DIR "dir"     /* RUN_DIR is this, a dot and the attempt's number */
#define FIELD_CAPTURE "capture" /* a file to add to the stdout log; any number of them */
#define FIELD_FILE "file"       /* NAME, a line end and the text, for RUN_DIR; any number of them */
#define FIELD_INPUT "input"     /* a SHA-256 in hex, a space and a path; any number of them */
#define FIELD_YIELD "yield"     /* a HOW_* after which the run goes back to get more; any number */
#define FIELD_WITNESS "witness" /* empty: its failure would speak against the job's hosts */
#define FIELD_PARTNER "partner" /* empty: it is of one cohort with the run before it */
#define FIELD_END "end"

/* A capture that begins with this lies in the attempt's RUN_DIR. */
#define CAPTURE_IN_RUN_DIR "$RUN_DIR/"

#define EVENT_HELLO "hello"     /* format, time, hosts, prologue, provenance */
#define EVENT_CLAIM "claim"     /* block */
#define EVENT_START "start"     /* run, attempt, recipe, time, stdout, stderr (offsets) */
#define EVENT_END "end"         /* run, attempt, how, code, seconds, and more: see attempt.c */
#define EVENT_STALE "stale"     /* run, recipe, input: it was skipped, as that file has changed */
#define EVENT_RELEASE "release" /* block: nothing more of it will be started */
#define EVENT_BYE "bye"         /* why */

/* What an attempt printed beside the run. The first three also name the stages that can fail. */
#define PART_BEFORE "before"
#define PART_MONITOR "monitor"
#define PART_AFTER "after"
#define PART_MONITOR_ERRORS "monitor (stderr)"

#define HOW_EXIT "exit"
#define HOW_SIGNAL "signal"
#define HOW_TIMEOUT "timeout"
#define HOW_FLOOD "flood"   /* more output than its limit */
#define HOW_MEMORY "memory" /* the kernel killed one of its processes for lack of that */
#define HOW_INTERRUPTED "interrupted"
#define HOW_REVOKED "revoked"

#define WHY_NO_WORK "no work"
#define WHY_FULL "full" /* its time, or its count of runs, is used up */
#define WHY_SICK "sick" /* SICK_RUNS witnesses have failed, and no run has passed */
#define WHY_INTERRUPTED "interrupted"

enum {
    SICK_RUNS = 10,
    OUTPUT_LIMIT_MIB = 512,
    /* For a hook or a monitor, whose output waits in memory until the attempt is over. */
    SIDE_OUTPUT_LIMIT_MIB = 64,
    /* A hook may take as long as the run, or this long if that is more. */
    HOOK_SECONDS = 240,
    /* What a job keeps in hand, beyond a run's limit, to stop that run and say so. */
    STOPPING_SECONDS = 20,
};

#endif
