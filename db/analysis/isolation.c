#include "db/analysis/isolation.h"

enum {
    /* Three parts take fewer rounds than two, and no more runs. */
    MOST_PARTS = 3,
    /* Beside those of splitting: for the search for a first good host, strikes and bad luck. */
    SPARE_ROUNDS = 7,
    /* While no host has passed, the command may be at fault, so little is spent on it. */
    MOST_PROBES = 16,
    MOST_PROBE_ROUNDS = 2,
    /* A batch that never starts is split too, to free the others from a host that is never idle. */
    MOST_VOID_TRIALS = 4,
    /* In a smaller batch, a host has too few pairs to stand out by. */
    FEWEST_FOR_PAIRS = 4,
};

#define SINGLED_CELL G_MAXUINT

/* A host in a queue. Suspects with the same key, their last setback, are a cell. */
struct ranked {
    unsigned key;
    unsigned host;
};

struct planner {
    const struct trials *trials;
    const struct verdicts *verdicts;
    GArray *suspects;
    GArray *fillers;
    bool *is_taken; /* or away */
    unsigned next_filler;
    unsigned supply; /* of fillers not yet taken */
    unsigned size;
    GPtrArray *batches;
};

GArray *isolation_sizes(unsigned largest, unsigned least, bool is_even)
{
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned size = largest; size > least;) {
        g_array_append_val(sizes, size);
        size = (size + 1) / 2;
        size += is_even ? size % 2 : 0;
    }
    return g_array_append_val(sizes, least);
}

unsigned isolation_most_rounds(unsigned largest)
{
    unsigned rounds = SPARE_ROUNDS;
    for (; largest > 1; largest = (largest - 1) / MOST_PARTS + 1)
        rounds++;
    return rounds;
}

static int compare_ranked(const void *left_data, const void *right_data)
{
    const struct ranked *left = left_data;
    const struct ranked *right = right_data;
    RETURN_IF_UNEQUAL(left->key, right->key);
    RETURN_IF_UNEQUAL(left->host, right->host);
    return 0;
}

static int compare_hosts(const void *left, const void *right)
{
    RETURN_IF_UNEQUAL(*(const unsigned *)left, *(const unsigned *)right);
    return 0;
}

static const struct ranked *ranked_at(const GArray *queue, unsigned index)
{
    return &g_array_index(queue, struct ranked, index);
}

/* Whether its own pairs say if it is slow, so that it need not be parted from other suspects. */
static bool stands_alone(const struct planner *planner, const struct host_verdict *host)
{
    return host->was_singled
           || (!trials_have_judge(planner->trials, false) && host->slow && !host->failed
               && !host->not_run);
}

/* Fillers take turns, so that no suspect meets the same ones each time. */
static void line_up(struct planner *planner)
{
    enum { PER_SETBACK = 1 << 10, FOR_LINK = 1 << 20 };
    const struct verdicts *verdicts = planner->verdicts;
    g_autofree bool *has_open_link = g_new0(bool, planner->trials->host_count);
    for (unsigned i = 0; i < verdicts->links->len; i++) {
        const struct link_verdict *link = &g_array_index(verdicts->links, struct link_verdict, i);
        if (link->standing == STANDING_UNSURE)
            has_open_link[link->a] = has_open_link[link->b] = true;
    }
    for (unsigned i = 0; i < planner->trials->host_count; i++) {
        const struct host_verdict *host = &verdicts->hosts[i];
        const unsigned setbacks = host->failed + host->slow + host->not_run + host->unmeasured;
        if (planner->is_taken[i] || (host->standing == STANDING_BAD && !host->is_close_call))
            continue;
        if (host->standing == STANDING_GOOD) {
            const struct ranked filler = {
                has_open_link[i] * FOR_LINK + setbacks * PER_SETBACK + host->passed, i};
            g_array_append_val(planner->fillers, filler);
        } else if (setbacks && host->not_run + host->unmeasured < MOST_VOID_TRIALS) {
            const struct ranked suspect = {
                stands_alone(planner, host) ? SINGLED_CELL : host->last_setback, i};
            g_array_append_val(planner->suspects, suspect);
        }
    }
    g_array_sort(planner->suspects, compare_ranked);
    g_array_sort(planner->fillers, compare_ranked);
    planner->supply = planner->fillers->len;
}

static GArray *open_batch(const struct planner *planner)
{
    GArray *batch = g_array_new(FALSE, FALSE, sizeof(unsigned));
    g_ptr_array_add(planner->batches, batch);
    return batch;
}

static void take(struct planner *planner, GArray *batch, unsigned host)
{
    planner->is_taken[host] = true;
    planner->supply -= planner->verdicts->hosts[host].standing == STANDING_GOOD;
    g_array_append_val(batch, host);
}

static void fill_up(struct planner *planner, GArray *batch)
{
    while (batch->len < planner->size) {
        const unsigned host = ranked_at(planner->fillers, planner->next_filler++)->host;
        if (!planner->is_taken[host])
            take(planner, batch, host);
    }
}

static unsigned cell_length(const GArray *suspects, unsigned from)
{
    unsigned to = from;
    while (to < suspects->len && ranked_at(suspects, to)->key == ranked_at(suspects, from)->key)
        to++;
    return to - from;
}

static unsigned count_parts(const struct planner *planner, unsigned from, unsigned length,
                            unsigned ways)
{
    const struct host_verdict *host =
        &planner->verdicts->hosts[ranked_at(planner->suspects, from)->host];
    /* Pairs tell suspects apart within a batch, as long as most of it is good. */
    const unsigned room = stands_alone(planner, host) ? MAX(1, planner->size / 3) : planner->size;
    const bool must_split =
        !stands_alone(planner, host) && (host->failed || host->slow || host->not_run > 1);
    return MAX((length - 1) / room + 1, must_split ? MIN(length, ways) : 1);
}

static bool has_enough_fillers(const struct planner *planner, unsigned ways)
{
    guint64 seats = 0;
    for (unsigned from = 0, length; from < planner->suspects->len; from += length) {
        length = cell_length(planner->suspects, from);
        seats += (guint64)count_parts(planner, from, length, ways) * planner->size;
    }
    return MAX(seats, planner->size) <= planner->suspects->len + planner->supply;
}

/*
 * Sets the largest size that there are fillers for, and returns into how many parts a cell goes.
 * A batch's metric has a median to be judged by only at a size that has passed before.
 */
static unsigned choose_size(struct planner *planner, const GArray *sizes)
{
    const unsigned *passed_until = planner->verdicts->passed_until;
    unsigned largest = planner->trials->host_count;
    while (largest && !passed_until[largest])
        largest--;
    for (unsigned i = 0; i < sizes->len; i++) {
        const unsigned size = g_array_index(sizes, unsigned, i);
        if (size > largest || (!passed_until[size] && trials_have_judge(planner->trials, false)))
            continue;
        planner->size = size;
        for (unsigned ways = MOST_PARTS; ways > 1; ways--)
            if (has_enough_fillers(planner, ways))
                return ways;
        /* Smaller batches would only have fewer pairs to go by. */
        if (size >= FEWEST_FOR_PAIRS && planner->suspects->len
            && planner->suspects->len + planner->supply >= size
            && ranked_at(planner->suspects, 0)->key == SINGLED_CELL)
            return 2;
    }
    return 2;
}

/* Short of fillers, parts grow, and those who find no place wait for the next round. */
static void add_suspects(struct planner *planner, unsigned ways)
{
    unsigned unpromised = planner->supply;
    for (unsigned from = 0, length; from < planner->suspects->len; from += length) {
        length = cell_length(planner->suspects, from);
        unsigned left = length;
        for (unsigned parts = count_parts(planner, from, length, ways); parts && left; parts--) {
            const unsigned least = planner->size - MIN(planner->size, unpromised);
            const unsigned part = MAX(least, (left - 1) / parts + 1);
            const bool splits_nothing = part == length && parts > 1;
            if (part > left || (splits_nothing && planner->batches->len))
                break;
            GArray *batch = open_batch(planner);
            while (batch->len < part)
                take(planner, batch, ranked_at(planner->suspects, from + length - left--)->host);
            unpromised -= planner->size - part;
        }
    }
    /* Where each round takes all fillers, their order stays, so that of the batches must turn. */
    const GPtrArray *batches = planner->batches;
    for (unsigned i = 0; i < batches->len; i++)
        fill_up(planner, batches->pdata[(i + planner->trials->rounds) % batches->len]);
}

static bool holds(const GArray *batch, unsigned host)
{
    for (unsigned i = 0; i < batch->len; i++)
        if (g_array_index(batch, unsigned, i) == host)
            return true;
    return false;
}

/* Adds the ends of as many unsure links as fit, and returns whether there were any. */
static bool gather_links(struct planner *planner, GArray *batch)
{
    const GArray *links = planner->verdicts->links;
    for (unsigned i = 0; i < links->len && batch->len < planner->size; i++) {
        const struct link_verdict *link = &g_array_index(links, struct link_verdict, i);
        const unsigned ends[] = {link->a, link->b};
        unsigned seats = batch->len;
        bool is_open = link->standing == STANDING_UNSURE;
        for (unsigned k = 0; k < 2; k++) {
            seats += !planner->is_taken[ends[k]];
            is_open &= !planner->is_taken[ends[k]] || holds(batch, ends[k]);
        }
        for (unsigned k = 0; is_open && seats <= planner->size && k < 2; k++)
            if (!planner->is_taken[ends[k]])
                take(planner, batch, ends[k]);
    }
    return batch->len;
}

static void add_links(struct planner *planner)
{
    while (planner->supply >= planner->size) {
        g_autoptr(GArray) batch = g_array_new(FALSE, FALSE, sizeof(unsigned));
        if (!gather_links(planner, batch))
            return;
        fill_up(planner, batch);
        g_ptr_array_add(planner->batches, g_array_ref(batch));
    }
}

/* Cleared hosts alone, which show whether the command still works. */
static void add_control(struct planner *planner)
{
    if (planner->supply >= planner->size)
        fill_up(planner, open_batch(planner));
}

/* Whether only a control is lacking, as in a fleet too small to have one beside its suspects. */
static bool add_lone_control(struct planner *planner)
{
    for (unsigned i = 0; i < planner->suspects->len; i++)
        if (!planner->verdicts->hosts[ranked_at(planner->suspects, i)->host].awaits_control)
            return false;
    const struct trial *last = trial_at(planner->trials, planner->trials->all->len - 1);
    if (!planner->suspects->len || planner->verdicts->passed_until[last->size] > last->round)
        return false;
    planner->size = last->size;
    add_control(planner);
    return planner->batches->len;
}

static void add_retests(struct planner *planner, const GArray *sizes)
{
    if (add_lone_control(planner))
        return;
    const unsigned ways = choose_size(planner, sizes);
    if (!planner->size)
        return;
    add_suspects(planner, ways);
    add_links(planner);
    if (planner->batches->len)
        add_control(planner);
}

/*
 * With no host cleared, small batches have the best chance to miss the bad ones. In case they can't
 * be smaller, each round also joins their halves in another way.
 */
static void add_probes(struct planner *planner, unsigned size)
{
    const unsigned count = planner->suspects->len;
    const unsigned half = (size + 1) / 2;
    const bool is_first = planner->trials->rounds == 1;
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(struct ranked));
    for (unsigned i = 0; i < count; i++) {
        const struct ranked place = {is_first ? i / half % 2 : (i + half) % count,
                                     ranked_at(planner->suspects, i)->host};
        g_array_append_val(order, place);
    }
    g_array_sort(order, compare_ranked);
    const unsigned possible = count / size;
    const unsigned probes = MIN(possible, MOST_PROBES);
    for (unsigned i = 0; i < probes; i++) {
        GArray *batch = open_batch(planner);
        while (batch->len < size)
            take(planner, batch, ranked_at(order, i * possible / probes * size + batch->len)->host);
    }
}

/* Nothing has failed, but nothing could be judged: a host was away, or there was one batch. */
static void add_fresh_start(struct planner *planner, const GArray *sizes)
{
    const unsigned count = planner->suspects->len;
    const unsigned fewest_batches = trials_have_judge(planner->trials, false) ? 2 : 1;
    for (unsigned i = 0; i < sizes->len && !planner->batches->len; i++) {
        const unsigned size = g_array_index(sizes, unsigned, i);
        for (unsigned next = 0; count / size >= fewest_batches && next + size <= count;)
            for (GArray *batch = open_batch(planner); batch->len < size;)
                take(planner, batch, ranked_at(planner->suspects, next++)->host);
    }
}

static void add_search(struct planner *planner, const GArray *sizes)
{
    bool has_setback = false;
    bool has_run = false;
    bool has_lost_host = false;
    for (unsigned i = 0; i < planner->trials->host_count; i++) {
        const struct host_verdict *host = &planner->verdicts->hosts[i];
        has_setback |= host->failed || host->slow;
        has_run |= host->standing != STANDING_UNTESTED;
        has_lost_host |= host->not_run && planner->is_taken[i];
    }
    if (has_setback)
        add_probes(planner, g_array_index(sizes, unsigned, sizes->len - 1));
    else if (has_run || has_lost_host)
        add_fresh_start(planner, sizes);
}

GPtrArray *isolation_next_round(const struct trials *trials, const struct verdicts *verdicts,
                                const GArray *sizes, const bool *is_away)
{
    GPtrArray *batches = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    if (!sizes->len || !trials->rounds || verdicts->has_broken_down
        || trials->rounds > isolation_most_rounds(g_array_index(sizes, unsigned, 0)))
        return batches;
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(struct ranked));
    g_autoptr(GArray) fillers = g_array_new(FALSE, FALSE, sizeof(struct ranked));
    g_autofree bool *is_taken = g_new0(bool, trials->host_count);
    bool has_pass = false;
    for (unsigned i = 0; i < trials->host_count; i++) {
        is_taken[i] = is_away && is_away[i];
        has_pass |= verdicts->hosts[i].passed > 0;
    }
    struct planner planner = {trials, verdicts, suspects, fillers, is_taken, .batches = batches};
    line_up(&planner);
    if (has_pass)
        add_retests(&planner, sizes);
    else if (trials->rounds <= MOST_PROBE_ROUNDS)
        add_search(&planner, sizes);
    for (unsigned i = 0; i < batches->len; i++)
        g_array_sort(batches->pdata[i], compare_hosts);
    return batches;
}
