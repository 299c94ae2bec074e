/* What `--tag`, `-e` and `--where` pick out of the store. */
#ifndef DB_STORE_SELECTION_H
#define DB_STORE_SELECTION_H

#include "db/store/expression.h"
#include "db/store/store.h"

/* As typed. Each may be NULL. */
struct selector {
    char *tag;
    char **experiments;
    char *where;
    bool with_dropped; /* also the experiments that the spec no longer has */
};

struct selection {
    int64_t tag;
    char *tag_name;
    json_t *vars;
    GArray *sweeps; /* in the spec's order; without those that lack a name in `where` */
    struct expression *where;
};

/* Without a tag, it is the one submitted last. */
struct selection *selection_new(struct store *store, const struct selector *selector,
                                GError **error);
void selection_free(struct selection *selection);
SCOPED_TYPE(selection)

/* Sets `holds` to whether a row or a run meets `where`. Without one, all do. */
bool selection_test(const struct selection *selection, const struct scope *scope, bool *holds,
                    GError **error);

/*
 * The ids of the selected runs that the spec names, in grid order. Where `where` uses results,
 * these are the runs with a row that meets it.
 */
GArray *selection_runs(struct store *store, const struct selection *selection, GError **error);

char *selection_experiment_name(struct store *store, int64_t sweep);

/* The one run, of any tag, whose name begins with `prefix`; else 0 with an error. */
int64_t selection_find_run(struct store *store, const char *prefix, GError **error);

#endif
