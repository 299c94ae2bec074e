/* A back end is this table and a template. Nothing outside this folder knows a scheduler's name. */
#ifndef SCHEDULER_BACKENDS_BACKEND_H
#define SCHEDULER_BACKENDS_BACKEND_H

#include "scheduler/backends/diagnosis.h"
#include "scheduler/backends/objection.h"
#include "templates/render.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* sbatch itself retries a full queue for two minutes. */
enum { LONGEST_SUBMIT_SECONDS = 240, LONGEST_QUERY_SECONDS = 120 };

/* In a submission's folder, until its job is over: bash that gives a bare job its environment. */
#define ENVIRONMENT_FILE "environment.sh"

/* How to reach the scheduler, and what a job inherits. See environment.h. */
struct site {
    GPtrArray *environment; /* ends with NULL; or is NULL, for this process's */
    char *cluster;          /* "" for the usual one; NULL for whichever the environment names */
};

/* One batch script, for `count` identical jobs. Job N writes its own output to folder/N.log. */
struct submission {
    const struct site *site;
    const char *folder;
    const char *script_path;
    const char *script;
    const char *name; /* unique, and the way to find its jobs again */
    const char *start_folder;
    const char *partition; /* these two as in the script; or NULL and 0 */
    int64_t seconds;
    const char *avoid; /* hosts, joined by commas, beside any that the script excludes; or NULL */
    unsigned count;
};

enum submit_outcome {
    SUBMIT_ACCEPTED,
    SUBMIT_REFUSED,  /* and always will be */
    SUBMIT_TOO_MANY, /* fewer at once, or later, may pass */
    SUBMIT_DEFERRED, /* the scheduler is away; no job exists */
    SUBMIT_HINDERED, /* by something that may clear, or may be a mistake; no job exists */
    SUBMIT_UNKNOWN,  /* the jobs may exist */
};

struct receipt {
    GPtrArray *ids;  /* of the jobs, if they were accepted */
    char *cluster;   /* that took them, if the scheduler says */
    char *words;     /* if they were not */
    int64_t seconds; /* that were asked for in place of the script's; or 0 */
};

enum job_news {
    NEWS_UNLISTED, /* the scheduler has no record of it */
    NEWS_NONE,     /* it can't be seen from here */
    NEWS_QUEUED,
    NEWS_QUEUED_FOR_HOST, /* one that it must have is not available */
    NEWS_NEVER_STARTS,
    NEWS_STRANDED, /* held for good after a fault, though a new job may well run */
    NEWS_RUNNING,
    NEWS_COMPLETED,
    NEWS_FAILED,
    NEWS_OUT_OF_MEMORY,
    NEWS_CANCELLED, /* by its owner */
};

struct job {
    int64_t id;
    int64_t pool;
    char *folder; /* these three are its submission's */
    char *name;
    char *start_folder;
    char *batch_hosts; /* joined by commas; NULL unless it is a host batch */
    bool has_reservation;
    bool is_settled;
    unsigned element;
    double submitted;
    struct site site;
    bool is_dismissed;  /* so it is of no interest who cancelled it */
    char *scheduler_id; /* NULL until known; a poll fills it in */
    enum job_news news;
    bool is_provisional;    /* it is unlisted or cancelled, and a later poll may know better */
    int64_t expected_start; /* 0 if the scheduler gives none */
    char *reason;           /* in the scheduler's words */
    char *hosts;            /* joined by commas; NULL unless the poll tells where it runs or ran */
};

enum host_use {
    HOST_FREE,
    HOST_BUSY,     /* with other jobs */
    HOST_RESERVED, /* for maintenance, so only a job under that reservation can start */
    HOST_AWAY,     /* silent, which passes or turns into the next */
    HOST_OUT,      /* until an administrator brings it back */
};

struct host {
    char *name;
    char *trouble; /* its state, if no job can start on it */
    enum host_use use;
};

enum complaint {
    NO_COMPLAINT,
    OF_MEMORY,     /* it killed a rank for that */
    OF_SPENT_JOB,  /* which may launch nothing more */
    OF_LOST_RANKS, /* a node died under them, which the launcher's exit status need not show */
    OF_OUTAGE,     /* ranks were lost or not started as the scheduler, or a node, was away */
};

/* Of the ranks that an attempt launched, on all of its nodes. */
struct rank_usage {
    double cpu_seconds;
    int64_t peak_kib; /* of the largest rank */
};

struct backend {
    const char *name;           /* also of its template, templates/jobs/NAME.sh */
    const char *command;        /* on PATH where this scheduler is; NULL if it is no scheduler */
    bool (*owns_command)(void); /* NULL unless other schedulers have a command of that name */
    unsigned usual_max_jobs;
    unsigned largest_array; /* of jobs in one submission */
    int64_t shortest_job;   /* in seconds */
    /* Its jobs get no environment, folder or log from it, so their script needs {{setup}}. */
    bool starts_bare;
    const char *hosts_hole; /* by which a template pins a host batch; NULL if it need not */
    /* Shell words, expanded inside the job. */
    const char *element_word;
    const char *hosts_word;
    const char *version_word; /* these two are NULL without a scheduler */
    const char *id_word;      /* the same when the job is requeued */
    /* What `launch` stands for outside a job, and what a host batch adds to that. */
    const char *launch_by_hand;
    const char *hosts_by_hand;

    enum submit_outcome (*submit)(const struct submission *submission, struct receipt *receipt);
    /* Sets the news of each job. A failure says nothing about any of them. */
    bool (*poll)(GPtrArray *jobs, GError **error);
    bool (*cancel)(GPtrArray *jobs, GError **error);

    /* These are NULL without a scheduler. A NULL partition is the default one, and a NULL site this
     * process's. */
    GPtrArray *(*list_hosts)(const struct site *site, const char *partition, bool all_partitions,
                             GError **error);
    bool (*longest_job)(const char *partition, int64_t *seconds /* 0: no limit */, GError **error);
    /* For `doctor`: both add diagnoses, and make no job. False if there is no answer. */
    bool (*examine)(GArray *found);
    void (*rehearse)(const struct submission *submission, GArray *found);
    /* The reason of a queued job in plain words; or NULL. */
    const char *(*explain)(const char *reason);

    /* Each of these is NULL where it is not needed, or can't be done. */
    /* A value as it must be written in a directive. */
    char *(*quote)(const char *value);
    /* Whether the allocation asks for what its directives can't say. */
    bool (*objects)(const json_t *allocation, struct objection *objection);
    /* The names that only its own template has. */
    void (*add_holes)(const json_t *allocation, struct holes *holes);
    /* The clusters that it may go to; NULL for the usual one. */
    char *(*cluster_of)(const struct submission *submission);
    /* Sends SIGUSR1 to the workers alone. */
    void (*nudge)(GPtrArray *jobs);
    /* Keeps the queued jobs of one script off those hosts, and off any that the script excludes. */
    bool (*avoid)(GPtrArray *jobs, const char *script, const char *hosts, GError **error);
    /* What the scheduler says in a run's stderr. */
    enum complaint (*read_complaint)(const char *errors);
    /* For ranks that are no children of the run. False if the scheduler has no record of them. */
    bool (*rank_usage)(const struct site *site, const char *job, const char *step_name,
                       struct rank_usage *usage);
};

extern const struct backend slurm_backend;
extern const struct backend pbs_backend;
extern const struct backend cobalt_backend;
extern const struct backend local_backend;

/* Ends with NULL. */
const char *const *backend_names(void);

const struct backend *backend_find(const char *name, GError **error);

/* The one whose command is on PATH, else the local one. */
const struct backend *backend_detect(GError **error);

bool backend_check_present(const struct backend *backend, GError **error);

/* Borrowed. A NULL site has this process's too. */
char **site_environment(const struct site *site);

/* Empty arrays that own their elements. */
GPtrArray *job_list_new(void);
GPtrArray *host_list_new(void);

/* Sets its news, and a copy of the reason. */
void job_tell(struct job *job, enum job_news news, const char *reason);
/* Only its owner's deletion counts as a cancel. */
void job_tell_of_deletion(struct job *job, const char *by, const char *owner);

/* The number with which an id begins. */
size_t job_number(const char *id);

/* Calls `act` with the jobs of each installation of that command and each cluster, until it fails.
 */
bool for_each_site(const GPtrArray *jobs, const char *command,
                   bool (*act)(GPtrArray *jobs, GError **error), GError **error);
/* Of such a group. */
const struct site *site_of(const GPtrArray *jobs);

/* `state` is the scheduler's word for that use. */
struct host *host_list_add(GPtrArray *hosts, const char *name, const char *state,
                           enum host_use use);
void host_set_use(struct host *host, const char *state, enum host_use use);

/* For jobs that name a reservation: maintenance is no trouble, as it may be the one they name. */
void host_list_admit_reserved(GPtrArray *hosts);

/* The host of that name, whatever its case or domain; `index` comes from host_index_new(). */
GHashTable *host_index_new(const GPtrArray *hosts);
const struct host *host_index_find(GHashTable *index, const char *name);

#endif
