#include "cmd/cli.h"
#include "cmd/viewing.h"
#include "scheduler/control/inquiry_listing.h"
#include "scheduler/control/inquiry_words.h"

static void print_inquiry(const struct inquiry *inquiry, bool only_links)
{
    for (int of_links = only_links; of_links <= 1; of_links++) {
        SCOPED(listing) listing = listing_new(of_links);
        if (!listing_add_all(listing, inquiry))
            continue;
        SCOPED(aligned) table = listing_for_people(listing);
        aligned_write(table, stdout, colour(stdout, "\033[1m"));
        putchar('\n');
    }
    g_autofree char *summary = inquiry_summary(inquiry);
    printf("%s: %s\n", inquiry->experiment, summary);
}

/* Over all experiments: bad in any, or else good in some and in doubt in none. */
static GPtrArray *names_with(const GPtrArray *inquiries, enum standing wanted)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) passed_over = g_hash_table_new(g_str_hash, g_str_equal);
    for (int is_listing = wanted == STANDING_BAD; is_listing <= 1; is_listing++) {
        for (unsigned i = 0; i < inquiries->len; i++) {
            const struct inquiry *inquiry = inquiries->pdata[i];
            for (unsigned k = 0; k < inquiry->hosts->len; k++) {
                const enum standing standing = inquiry->verdicts->hosts[k].standing;
                char *name = inquiry_host(inquiry, k)->name;
                if (!is_listing && (standing == STANDING_BAD || standing == STANDING_UNSURE))
                    g_hash_table_add(passed_over, name);
                else if (is_listing && standing == wanted && g_hash_table_add(passed_over, name))
                    g_ptr_array_add(names, name);
            }
        }
    }
    g_ptr_array_add(names, NULL);
    return names;
}

static bool write_data(const struct options *options, const GPtrArray *inquiries, GError **error)
{
    struct destination destination;
    if (!destination_open(&destination, options, options->output, error))
        return false;
    if (options->bad || options->good) {
        g_autoptr(GPtrArray) names =
            names_with(inquiries, options->bad ? STANDING_BAD : STANDING_GOOD);
        for (char **name = (char **)names->pdata; *name; name++)
            fprintf(destination.sink.file, "%s\n", *name);
    } else {
        SCOPED(listing) listing = listing_new(options->links);
        for (unsigned i = 0; i < inquiries->len; i++)
            listing_add_all(listing, inquiries->pdata[i]);
        listing_write(listing, &destination.sink);
    }
    return destination_close(&destination, true, error);
}

static bool add_inquiries(struct store *store, const struct selector *selector,
                          GPtrArray *inquiries, GError **error)
{
    if (selector->where)
        return input_fail(error, "a verdict rests on all of an experiment's runs; remove --where");
    SCOPED(selection) selection = selection_new(store, selector, error);
    if (!selection)
        return false;
    for (unsigned i = 0; i < selection->sweeps->len; i++) {
        struct inquiry *inquiry = inquiry_load(store, id_at(selection->sweeps, i));
        if (!inquiry)
            continue;
        g_ptr_array_add(inquiries, inquiry);
        if (inquiry->flaw)
            return input_fail(error, "%s: %s", inquiry->experiment, inquiry->flaw);
    }
    if (!store_ok(store, error))
        return false;
    return inquiries->len
           || input_fail(error,
                         "no %sexperiment of the tag '%s' runs in host batches; that takes "
                         "the key 'hosts'",
                         selector->experiments ? "chosen " : "", selection->tag_name);
}

static enum status run_hosts(struct invocation *call, GError **error)
{
    const struct options *options = &call->options;
    if (!open_up_to_date(call->campaign, false, error))
        return STATUS_SYSTEM_FAILED;
    g_autoptr(GPtrArray) inquiries = g_ptr_array_new_with_free_func(inquiry_destroy);
    const bool is_for_people =
        !options->bad && !options->good && !options->format && !options->output;
    if (!add_inquiries(call->campaign->store, &options->selector, inquiries, error)
        || (!is_for_people && !write_data(options, inquiries, error)))
        return STATUS_BAD_INPUT;
    bool is_alarming = false;
    for (unsigned i = 0; i < inquiries->len; i++) {
        const struct inquiry *inquiry = inquiries->pdata[i];
        g_autofree char *summary = inquiry_summary(inquiry);
        fputs(is_for_people && i ? "\n" : "", stdout);
        if (is_for_people)
            print_inquiry(inquiry, options->links);
        else
            say("%s: %s", inquiry->experiment, summary);
        g_autoptr(GPtrArray) caveats = inquiry_caveats(inquiry);
        say_each(caveats);
        is_alarming |= inquiry_is_alarming(inquiry);
    }
    g_autoptr(GPtrArray) bad = names_with(inquiries, STANDING_BAD);
    g_autofree char *list = g_strjoinv(",", (char **)bad->pdata);
    if (is_for_people && *list)
        printf("To keep jobs off the bad hosts: --exclude=%s\n", list);
    return is_alarming ? STATUS_RUNS_FAILED : STATUS_OK;
}

const struct subcommand hosts_command = {
    "hosts",
    run_hosts,
    NEEDS_STORE,
    NO_OPERAND,
    OF_HOSTS | TAKES_FORMAT | TAKES_SELECTOR | TAKES_DIR,
    "[SPEC]",
    "Say which hosts and links of host batches are good or bad, and why",
    "  campaign hosts\n"
    "  campaign hosts --good >mpi_hosts\n"
    "  campaign hosts --links --format csv\n",
};
