#include "scheduler/plan/batches.h"

#include "scheduler/backends/hostlist.h"
#include "scheduler/plan/schema.h"

enum { USUAL_BATCH = 18, USUAL_MIN_BATCH = 2 };

struct builder {
    const struct batch_request *request;
    const struct node *hosts;
    struct bindings vars;
    char *partition;
};

unsigned batch_rule_covers(const struct batch_rule *rule, unsigned count)
{
    unsigned last = (unsigned)(count % rule->size);
    const unsigned whole = count - last;
    last -= rule->is_even ? last % 2 : 0;
    return whole + (last >= rule->least ? last : 0);
}

static char *join_hosts(const json_t *hosts, unsigned from, unsigned to)
{
    GString *joined = g_string_new(NULL);
    for (unsigned i = from; i < to; i++)
        g_string_append_printf(joined, "%s%s", i > from ? "," : "",
                               json_string_value(json_array_get(hosts, i)));
    return g_string_free(joined, FALSE);
}

unsigned batch_rule_cut(const struct batch_rule *rule, const json_t *hosts, GPtrArray *batches)
{
    const unsigned count = (unsigned)json_array_size(hosts);
    unsigned covered = batch_rule_covers(rule, count);
    const unsigned size = MIN((unsigned)rule->size, covered);
    if (covered && rule->overlaps)
        covered = count;
    for (unsigned from = 0; from < covered; from += size) {
        const unsigned to = MIN(covered, from + size);
        g_ptr_array_add(batches, join_hosts(hosts, rule->overlaps ? to - size : from, to));
    }
    return covered;
}

static bool read_leftover(const struct builder *builder, bool *overlaps, GError **error)
{

    const struct node *node = node_get(builder->hosts, "leftover");
    g_autofree char *text = node ? value_text(node, &builder->vars, error) : NULL;
    if (!text)
        return !node;
    *overlaps = g_str_equal(text, "overlap");
    return g_strv_contains(leftover_names, text)
           || input_unknown(error, node->place, "leftover", text, leftover_names);
}

static bool read_rule(const struct builder *builder, struct batch_rule *rule, GError **error)
{
    const struct node *hosts = builder->hosts;
    *rule = (struct batch_rule){.size = USUAL_BATCH};
    if (!value_count_at(hosts, "batch", &builder->vars, 1, &rule->size, error))
        return false;
    rule->least = MIN(USUAL_MIN_BATCH, rule->size);
    if (!value_count_at(hosts, "min_batch", &builder->vars, 1, &rule->least, error)
        || !value_flag_at(hosts, "even", &builder->vars, &rule->is_even, error)
        || !read_leftover(builder, &rule->overlaps, error))
        return false;
    if (rule->least > rule->size)
        return input_fail_at(error, node_get(hosts, "min_batch")->place,
                             "'min_batch' is %d, more than the 'batch' of %d; lower it",
                             (int)rule->least, (int)rule->size);
    const char *odd = rule->size % 2 ? "batch" : rule->least % 2 ? "min_batch" : NULL;
    return !rule->is_even || !odd
           || input_fail_at(error, node_get(hosts, odd)->place, "with 'even', '%s' must be even",
                            odd);
}

static bool add_named_hosts(const struct builder *builder, GPtrArray *names, GError **error)
{
    const struct node *file = node_get(builder->hosts, "file");
    const struct node *list = node_get(builder->hosts, "list");
    if (builder->request->source && (file || list))
        return input_fail_at(error, (file ? file : list)->place,
                             "with 'good', the hosts come from another experiment; remove this");
    if (file && list)
        return input_fail_at(error, list->place, "'hosts' takes 'file' or 'list', not both");
    const struct node *node;
    for (unsigned i = 0; (node = node_each(file ? file : list, i)); i++) {
        g_autofree char *text = value_text(node, &builder->vars, error);
        if (!text || (list && !hostlist_expand(text, names, error)))
            return text && input_locate(error, node->place);
        g_autofree char *lines =
            file ? spec_read_file(builder->request->spec, node, text, error) : NULL;
        if (file && (!lines || !hostlist_read_file(lines, text, names, error)))
            return false;
    }
    return names->len || (!file && !list)
           || input_fail_at(error, (file ? file : list)->place, "this names no host; add some");
}

static bool read_partition(struct builder *builder, GError **error)
{
    const struct node *node = node_get(builder->hosts, "partition");
    if (!node)
        node = node_get(node_get(builder->request->experiment->keys, "job"), "partition");
    return !node || (builder->partition = value_text(node, &builder->vars, error));
}

static void keep_host(json_t *frozen, GHashTable *seen, const struct host *host)
{
    if (!g_hash_table_add(seen, g_ascii_strdown(host->name, -1)))
        return;
    if (host->trouble)
        json_put_text(json_object_get(frozen, "down"), host->name, host->trouble);
    else
        json_array_append_new(json_object_get(frozen, "hosts"), json_string(host->name));
}

static bool freeze(const struct builder *builder, const GPtrArray *named, json_t *frozen,
                   GError **error)
{
    const struct batch_request *request = builder->request;
    const struct backend *backend = request->backend;
    if (!named->len && !backend->list_hosts)
        return input_fail_at(error, builder->hosts->place,
                             "without a scheduler there is no partition; give 'file' or 'list'");
    g_autoptr(GPtrArray) known = NULL;
    if (backend->list_hosts && (request->will_submit || !named->len)
        && !(backend_check_present(backend, error)
             && (known = backend->list_hosts(NULL, named->len ? NULL : builder->partition,
                                             named->len, error))))
        return false;
    if (node_get(node_get(request->experiment->keys, "job"), "reservation"))
        host_list_admit_reserved(known);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) index = known ? host_index_new(known) : NULL;
    for (unsigned i = 0; i < named->len; i++) {
        const struct host as_named = {.name = named->pdata[i]};
        const struct host *host = index ? host_index_find(index, as_named.name) : &as_named;
        if (!host)
            return input_fail_at(error, builder->hosts->place,
                                 "%s has no host '%s'; correct it, or take it off the list",
                                 backend->name, as_named.name);
        keep_host(frozen, seen, host);
    }
    for (unsigned i = 0; known && !named->len && i < known->len; i++)
        keep_host(frozen, seen, known->pdata[i]);
    return g_hash_table_size(seen)
           || input_fail_at(error, builder->hosts->place, "%s lists no host in the partition '%s'",
                            backend->name, builder->partition ? builder->partition : "(default)");
}

static void G_GNUC_PRINTF(2, 3) note(const struct builder *builder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(builder->request->notes,
                    g_strdup_printf("%s: %s", builder->request->experiment->name, text));
}

static bool cut(const struct builder *builder, const struct batch_rule *rule, json_t *frozen,
                GPtrArray *batches, GError **error)
{
    const char *name;
    json_t *state;
    json_object_foreach (json_object_get(frozen, "down"), name, state)
        note(builder, "left out %s, which was %s", name, json_string_value(state));
    const json_t *hosts = json_object_get(frozen, "hosts");
    const unsigned count = (unsigned)json_array_size(hosts);
    const unsigned covered = batch_rule_cut(rule, hosts, batches);
    if (!covered)
        return input_fail_at(error, builder->hosts->place,
                             "a batch needs at least %d usable hosts, not %u; add hosts, or lower "
                             "'min_batch'",
                             (int)rule->least, count);
    g_autofree char *left_out = join_hosts(hosts, covered, count);
    if (covered < count && covered % rule->size)
        note(builder, "left out %s, to keep the last batch even", left_out);
    else if (covered < count)
        note(builder, "left out %s: too few for a batch of at least %d", left_out,
             (int)rule->least);
    return true;
}

static json_t *choose_hosts(const struct builder *builder, const GPtrArray *named, GError **error)
{
    const struct batch_request *request = builder->request;
    json_t *source = json_pack("[s]", named->len || !builder->partition ? "" : builder->partition);
    for (unsigned i = 0; i < named->len; i++)
        json_array_append_new(source, json_string(named->pdata[i]));
    if (request->source)
        json_array_set_new(source, 0, json_pack("{ss}", "good", request->source->name));
    g_autoptr(json_t) fresh = json_pack("{sos[]s{}}", "source", source, "hosts", "down");
    const bool is_same = json_equal(source, json_object_get(request->frozen, "source"));
    if (request->frozen && !is_same && !request->may_refreeze)
        note(builder, "keeping the hosts that this tag was first submitted with; for the new ones, "
                      "give a new --tag");
    if (request->frozen && (is_same || !request->may_refreeze))
        return json_incref(request->frozen);
    return request->source || freeze(builder, named, fresh, error) ? json_incref(fresh) : NULL;
}

json_t *batches_make(const struct batch_request *request, struct batch_rule *rule,
                     GPtrArray *batches, GError **error)
{
    struct builder builder = {request, node_get(request->experiment->keys, "hosts"),
                              bindings_of(NULL, NULL, request->spec->vars), NULL};
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free);
    if (!read_rule(&builder, rule, error) || !add_named_hosts(&builder, named, error)
        || (!named->len && !read_partition(&builder, error)))
        return NULL;
    g_autofree char *partition = builder.partition;
    g_autoptr(GError) fault = NULL;
    g_autoptr(json_t) frozen = choose_hosts(&builder, named, &fault);
    if (frozen && request->source && !json_array_size(json_object_get(frozen, "hosts"))) {
        note(&builder, "its runs are added once '%s' has cleared their hosts",
             request->source->name);
        return json_incref(frozen);
    }
    if (frozen)
        return cut(&builder, rule, frozen, batches, error) ? json_incref(frozen) : NULL;
    if (request->will_submit || fault->domain == INPUT_ERROR) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    note(&builder, "not counted, as the hosts of %s can't be listed here: %s",
         partition ? partition : "the default partition", fault->message);
    return json_object();
}
