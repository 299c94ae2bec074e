/* A spec file, laid under its profile and command line and over the config files. */
#ifndef SCHEDULER_PLAN_SPEC_H
#define SCHEDULER_PLAN_SPEC_H

#include "scheduler/plan/grid.h"

/* A spec's state folder has its stem, and this. */
#define STATE_ENDING ".campaign"

/* As typed. All but the path may be NULL. */
struct spec_request {
    char *path;
    const char *text; /* in place of the file's */
    char *profile;
    char **assignments; /* NAME=VALUE */
    char *scheduler;
    char *max_jobs;
    json_t *logs_parameters; /* if it only says how to read logs: the names that those have */
};

/* What adaptive repeats aim at. */
struct goal {
    char *metric;   /* NULL where `repeats` is a count */
    double within;  /* a share of the mean */
    int64_t digest; /* of these two and the reading */
};

struct experiment {
    char *name;
    const struct node *keys; /* with every default filled in */
    GPtrArray *prologues;    /* nodes: the site's, the user's, the spec's */
    struct grid *grid;
    GPtrArray *lets; /* expressions, in the order of the key `let` */
    struct expression *where;
    json_t *parameters; /* its keys are the grid's, then the lets */
    json_t *reading;    /* see db/readers/reader.h */
    json_t *columns;    /* its results' names, as keys; NULL where the output will name them */
    json_t *plots;      /* see db/plot/plot.h; NULL without the key */
    json_t *needs;      /* experiment -> the names of the parameters that the two share */
    unsigned depth;     /* of the longest chain of needs below it */
    bool has_own_needs; /* and not the top level's */
    struct goal goal;
    bool is_shuffled;
    char *paired;     /* the axis that `order` pairs; or NULL */
    json_t *kin_axes; /* the names of the axes on which its partners agree */
};

struct spec {
    struct forest *forest;
    char *folder; /* absolute; where runs start */
    json_t *vars; /* as text */
    const struct node *var_nodes;
    GPtrArray *experiments;
    json_t *snapshot; /* the files and the command line that it was made from */
};

/* Checks all that can be checked without expanding the grid. */
struct spec *spec_load(const struct spec_request *request, GError **error);
void spec_free(struct spec *spec);
SCOPED_TYPE(spec)

/* For a key that takes a list: the var's own list where `node` is just `$name` of such a var. */
const struct node *spec_follow_list(const struct spec *spec, const json_t *parameters,
                                    const struct node *node);

/* NULL if it has none of that name. */
struct experiment *spec_find_experiment(const struct spec *spec, const char *name);
/* The same for a name that the user wrote at `place`, with an error that lists the others. */
struct experiment *spec_require_experiment(const struct spec *spec, const char *name,
                                           struct place place, GError **error);

bool spec_check_experiment_name(const char *name, struct place place, GError **error);

/* The text of a file that the spec names at `node`, where a relative path starts at its folder. */
char *spec_read_file(const struct spec *spec, const struct node *node, const char *path,
                     GError **error);

/* A spec file's name without folder and ending. */
char *spec_stem(const char *path);

#endif
