#include "scheduler/backends/pbs_script.h"

#include <inttypes.h>
#include <string.h>

#define UNFOLLOWED "such a job can't be followed; remove it"

static const struct lack lacks[] = {
    {"qos", "qos", "remove that, and name a queue as 'partition'"},
    {"reservation", "reservation", "name the reservation's queue, such as R123, as 'partition'"},
    {0},
};

/* Of two directives for one resource, qsub keeps the first without a word. */
static const struct barred_option barred[] = {
    {"*\\\\", "its last backslash would swallow the next line; remove that"},
    {"* -[NoejC]*", SET_BY_CAMPAIGN},
    {"* -[JIz]*", UNFOLLOWED},
    {"*[ ,W]block=*", UNFOLLOWED},
    {"*[ ,l\"']select=*", "the run's resources make that; add to each chunk with 'constraint'"},
    {"*[ ,l\"']walltime=*", "the runs' 'time' makes that; cap it with 'time' under 'job'"},
    {"*[ ,l\"']place=*", "'nodes' and 'exclusive' make that; change it in a 'template'"},
    {0},
};

/* qsub reads single quotes, and a backslash outside them, as the shell does. */
char *pbs_quote(const char *value)
{
    return strpbrk(value, " \t\v\f\"'\\") ? g_shell_quote(value) : g_strdup(value);
}

/* A plus would begin another chunk, and a comma another resource. */
static bool object_to_constraint(const json_t *allocation, struct objection *objection)
{
    const char *constraint = json_text_at(allocation, "constraint");
    g_auto(GStrv) pairs = g_strsplit(constraint ? constraint : "", ":", -1);
    for (char **pair = pairs; *pair; pair++)
        if (!g_pattern_match_simple("?*=?*", *pair) || strpbrk(*pair, "+, \t\v\f\"'\\"))
            return object_to(objection, "constraint",
                             "for pbs, 'constraint' is resources for each chunk, as in "
                             "model=rome or model=rome:ssd=true");
    return false;
}

/* A chunk is then a rank, and a node may get any number of them. */
static bool object_to_loose_ranks(const json_t *allocation, struct objection *objection)
{
    static const struct lack per_node[] = {
        {"memory", "memory_mib", "it is for each node, so give 'nodes' or 'ranks_per_node' too"},
        {"gpus_per_node", "gpus_per_node", "give 'nodes' or 'ranks_per_node' too"},
        {"nodelist", "nodelist", "give 'nodes' or 'ranks_per_node' too"},
        {0}};
    return !json_integer_at(allocation, "nodes") && json_integer_at(allocation, "ranks") > 1
           && object_to_lacks(allocation, per_node, objection);
}

bool pbs_objects(const json_t *allocation, struct objection *objection)
{
    return object_to_lacks(allocation, lacks, objection)
           || object_to_options(allocation, barred, objection)
           || object_to_constraint(allocation, objection)
           || object_to_loose_ranks(allocation, objection)
           || object_to_nodelist(allocation, MAX(1, json_integer_at(allocation, "nodes")),
                                 objection);
}

static void add_resource(GString *select, const char *name, int64_t amount, const char *unit)
{
    if (amount)
        g_string_append_printf(select, ":%s=%" PRId64 "%s", name, amount, unit);
}

static void add_chunks(GString *select, const json_t *allocation, int64_t count, int64_t ranks,
                       const char *host)
{
    const int64_t slots = MAX(1, json_integer_at(allocation, "slots"));
    const int64_t cpus = json_integer_at(allocation, "cpus_per_rank");
    const char *constraint = json_text_at(allocation, "constraint");
    if (!count)
        return;
    g_string_append_printf(select, "%s%" PRId64, select->len ? "+" : "", count);
    add_resource(select, "ncpus", slots * ranks * MAX(1, cpus), "");
    add_resource(select, "mpiprocs", slots * ranks, "");
    /* Or OMP_NUM_THREADS would give each rank all the cores of its chunk. */
    add_resource(select, "ompthreads", slots * ranks > 1 ? MAX(1, cpus) : 0, "");
    add_resource(select, "ngpus", slots * json_integer_at(allocation, "gpus_per_node"), "");
    add_resource(select, "mem", slots * json_integer_at(allocation, "memory_mib"), "mb");
    if (host)
        g_string_append_printf(select, ":host=%s", host);
    if (constraint)
        g_string_append_printf(select, ":%s", constraint);
}

/* A chunk for each node, or else for each rank. Where ranks don't divide, the first get one more.
 */
void pbs_add_holes(const json_t *allocation, struct holes *holes)
{
    const int64_t ranks = json_integer_at(allocation, "ranks");
    const int64_t nodes = json_integer_at(allocation, "nodes");
    const int64_t chunks = nodes ? nodes : ranks;
    const int64_t fuller = ranks % chunks;
    g_autoptr(GPtrArray) hosts = allocation_hosts(allocation);
    g_autoptr(GString) select = g_string_new(NULL);
    for (unsigned i = 0; i < hosts->len; i++)
        add_chunks(select, allocation, 1, ranks / chunks + (i < fuller), hosts->pdata[i]);
    if (!hosts->len) {
        add_chunks(select, allocation, fuller, ranks / chunks + 1, NULL);
        add_chunks(select, allocation, chunks - fuller, ranks / chunks, NULL);
    }
    holes_add(holes, "select", select->str);
    g_autofree char *place =
        g_strconcat(nodes ? "scatter" : "free",
                    json_integer_at(allocation, "exclusive") ? ":exclhost" : "", NULL);
    holes_add(holes, "place", place);
}
