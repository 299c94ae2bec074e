#include "scheduler/plan/judging.h"

#include "db/analysis/isolation.h"
#include "scheduler/plan/column_keys.h"
#include "scheduler/plan/columns.h"
#include "scheduler/plan/schema.h"
#include "scheduler/plan/values.h"

enum { USUAL_TOLERANCE_PERCENT = 20, MOST_JUDGES = 100 };

struct judge_context {
    struct bindings vars;
    const struct batch_rule *rule;
    const struct known_columns *columns;
};

static const struct node *good_of(const struct experiment *experiment)
{
    return node_get(node_get(experiment->keys, "hosts"), "good");
}

static const struct experiment *find_source(const struct spec *spec, const struct node *good,
                                            GError **error)
{
    const struct bindings vars = bindings_of(NULL, NULL, spec->vars);
    g_autofree char *name = value_text(good, &vars, error);
    return name ? spec_require_experiment(spec, name, good->place, error) : NULL;
}

const struct experiment *judging_source(const struct spec *spec,
                                        const struct experiment *experiment)
{
    return good_of(experiment) ? find_source(spec, good_of(experiment), NULL) : NULL;
}

static bool check_source(const struct spec *spec, const struct experiment *experiment,
                         GError **error)
{
    const struct node *good = good_of(experiment);
    const struct experiment *source = find_source(spec, good, error);
    if (!source)
        return false;
    if (!node_get(source->keys, "hosts"))
        return input_fail_at(error, good->place,
                             "'%s' has no 'hosts', so it clears none; name one that has",
                             source->name);
    for (unsigned i = 0; source && i < spec->experiments->len; i++) {
        if (source == experiment)
            return input_fail_at(error, good->place,
                                 "'%s' would wait for its own good hosts; name another experiment",
                                 experiment->name);
        source = judging_source(spec, source);
    }
    return true;
}

bool judging_check_sources(const struct spec *spec, GError **error)
{
    for (unsigned i = 0; i < spec->experiments->len; i++) {
        const struct experiment *experiment = spec->experiments->pdata[i];
        if (good_of(experiment) && !check_source(spec, experiment, error))
            return false;
        const char *name;
        json_t *unused;
        json_object_foreach (experiment->needs, name, unused)
            if (good_of(spec_find_experiment(spec, name)))
                return input_fail_at(
                    error, node_get(experiment->keys, "needs")->place,
                    "'%s' has no runs until its hosts are cleared, so it can't be needed; "
                    "wait for it with hosts: {good: %s}",
                    name, name);
    }
    return true;
}

static bool put_metric(const struct judge_context *context, const struct node *node, json_t *judge,
                       GError **error)
{
    const struct node *metric = node_get(node, "metric");
    if (!metric)
        return input_fail_at(error, node->place, "this judge has no 'metric'; name a column");
    g_autofree char *name = value_text(metric, &context->vars, error);
    if (!name || !known_columns_check(context->columns, name, metric->place, error))
        return false;
    const struct column *column = rows_find_column(context->columns->declared, name);
    json_put_text(judge, "metric", name);
    json_put_text(judge, "better",
                  g_str_equal(name, "run_seconds") ? "lower"
                  : column                         ? column->better
                                                   : NULL);
    if (!put_direction(node, judge, error))
        return false;
    return json_object_get(judge, "better")
           || (context->columns->is_open && (!column || column->role == ROLE_PARSED))
           || input_fail_at(
               error, metric->place,
               "nothing says whether more '%s' is better; add better: higher or better: lower",
               name);
}

static bool put_tolerance(const struct judge_context *context, const struct node *node,
                          json_t *judge, GError **error)
{
    double share = USUAL_TOLERANCE_PERCENT / 100.0;
    if (!value_share_at(node, "tolerance", &context->vars, &share, error))
        return false;
    if (share >= 1 && g_strcmp0(json_text_at(judge, "better"), "higher") == 0)
        return input_fail_at(error, node_get(node, "tolerance")->place,
                             "nothing falls %g%% under the median; give less than 100%%",
                             100 * share);
    json_object_set_new(judge, "tolerance", json_real(share));
    return true;
}

static bool put_pair(const struct judge_context *context, const struct node *node, json_t *judge,
                     GError **error)
{
    if (!node)
        return true;
    if (node_size(node) != 2 || g_str_equal(node_item(node, 0)->text, node_item(node, 1)->text))
        return input_fail_at(
            error, node->place,
            "'between' takes the two columns that name a pair's hosts, as in [host_a, host_b]");
    if (context->rule->size < 2)
        return input_fail_at(error, node->place, "a batch of one host has no pairs; raise 'batch'");
    for (unsigned i = 0; i < 2; i++)
        if (!known_columns_check(context->columns, node_item(node, i)->text,
                                 node_item(node, i)->place, error))
            return false;
    json_object_set_new(judge, "between", texts_from_node(node));
    return true;
}

static bool add_judges(const struct spec *spec, const struct experiment *experiment,
                       const struct batch_rule *rule, json_t *judges, GError **error)
{
    const struct node *all = node_get(node_get(experiment->keys, "hosts"), "judge");
    if (!all)
        return true;
    if (all->kind == NODE_LIST && node_size(all) > MOST_JUDGES)
        return input_fail_at(error, all->place, "more than the limit of %d judges", MOST_JUDGES);
    SCOPED(known_columns) columns = known_columns_new(experiment, error);
    if (!columns)
        return false;
    const struct judge_context context = {bindings_of(NULL, NULL, spec->vars), rule, columns};
    const struct node *node;
    for (unsigned i = 0; (node = node_each(all, i)); i++) {
        json_t *judge = json_object();
        json_array_append_new(judges, judge);
        if (!schema_check_judge(node, error) || !put_metric(&context, node, judge, error)
            || !put_tolerance(&context, node, judge, error)
            || !put_pair(&context, node_get(node, "between"), judge, error))
            return false;
    }
    return true;
}

json_t *judging_read(const struct spec *spec, const struct experiment *experiment,
                     const struct batch_rule *rule, GError **error)
{
    const struct bindings vars = bindings_of(NULL, NULL, spec->vars);
    g_autoptr(json_t) judges = json_array();
    bool isolates = false;
    if (!value_flag_at(node_get(experiment->keys, "hosts"), "isolate", &vars, &isolates, error)
        || !add_judges(spec, experiment, rule, judges, error))
        return NULL;
    bool is_source = false;
    for (unsigned i = 0; i < spec->experiments->len; i++)
        is_source |= judging_source(spec, spec->experiments->pdata[i]) == experiment;
    return json_pack("{sOsbsbsIsIsbsb}", "judges", judges, "isolate", isolates, "is_source",
                     is_source, "size", (json_int_t)rule->size, "least", (json_int_t)rule->least,
                     "even", rule->is_even, "overlaps", rule->overlaps);
}

bool judging_flag(const json_t *judging, const char *name)
{
    return json_is_true(json_object_get(judging, name));
}

struct batch_rule judging_rule(const json_t *judging)
{
    return (struct batch_rule){json_integer_at(judging, "size"), json_integer_at(judging, "least"),
                               judging_flag(judging, "even"), judging_flag(judging, "overlaps")};
}

GArray *judging_retest_sizes(const json_t *judging, unsigned largest)
{
    const struct batch_rule rule = judging_rule(judging);
    const json_t *judges = json_object_get(judging, "judges");
    unsigned least = (unsigned)rule.least;
    for (size_t i = 0; i < json_array_size(judges); i++)
        if (json_object_get(json_array_get(judges, i), "between"))
            least = MAX(least, 2);
    return isolation_sizes(largest, least, rule.is_even);
}
