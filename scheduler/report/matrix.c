#include "scheduler/report/matrix.h"

#include "db/analysis/verdict_losses.h"
#include "scheduler/control/inquiry_words.h"

#include <math.h>

/* So many fit across a printed page. */
enum { MOST_HOSTS_ACROSS = 32 };

struct matrix {
    unsigned size;
    unsigned hosts[MOST_HOSTS_ACROSS];
    const struct loss *cells[MOST_HOSTS_ACROSS][MOST_HOSTS_ACROSS];
};

static int by_link(const void *left_data, const void *right_data)
{
    const struct loss *left = left_data;
    const struct loss *right = right_data;
    RETURN_IF_UNEQUAL(left->a, right->a);
    RETURN_IF_UNEQUAL(left->b, right->b);
    RETURN_IF_UNEQUAL(left->amount, right->amount);
    return 0;
}

static int worst_first(const void *left, const void *right)
{
    RETURN_IF_UNEQUAL(((const struct loss *)right)->amount, ((const struct loss *)left)->amount);
    return 0;
}

static int rising(const void *left, const void *right)
{
    RETURN_IF_UNEQUAL(*(const unsigned *)left, *(const unsigned *)right);
    return 0;
}

/* Each link's median loss, with the worst link first. */
static GArray *links_of_judge(const GArray *losses, unsigned judge)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(struct loss));
    for (unsigned i = 0; i < losses->len; i++)
        if (g_array_index(losses, struct loss, i).judge == judge)
            g_array_append_val(links, g_array_index(losses, struct loss, i));
    g_array_sort(links, by_link);
    struct loss *all = (struct loss *)(void *)links->data;
    unsigned kept = 0;
    for (unsigned from = 0, to = 0; from < links->len; from = to) {
        while (to < links->len && all[to].a == all[from].a && all[to].b == all[from].b)
            to++;
        all[kept++] = all[(from + to - 1) / 2];
    }
    g_array_sort(g_array_set_size(links, kept), worst_first);
    return links;
}

/* The matrix's size if it lacks the host. */
static unsigned find_host(const struct matrix *matrix, unsigned host)
{
    unsigned at = 0;
    while (at < matrix->size && matrix->hosts[at] != host)
        at++;
    return at;
}

static void take_ends(struct matrix *matrix, const struct loss *link)
{
    const unsigned ends[] = {link->a, link->b};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        if (matrix->size < MOST_HOSTS_ACROSS && find_host(matrix, ends[i]) == matrix->size)
            matrix->hosts[matrix->size++] = ends[i];
}

/* A slow link's neighbours show whether it or a host is to blame. Returns the links it holds. */
static unsigned fill(struct matrix *matrix, const GArray *links)
{
    for (unsigned i = 0; i < links->len && matrix->size < MOST_HOSTS_ACROSS; i++) {
        const struct loss *worst = &g_array_index(links, struct loss, i);
        const unsigned size = matrix->size;
        take_ends(matrix, worst);
        for (unsigned k = i; matrix->size > size && k < links->len; k++) {
            const struct loss *link = &g_array_index(links, struct loss, k);
            if (link->a == worst->a || link->a == worst->b || link->b == worst->a
                || link->b == worst->b)
                take_ends(matrix, link);
        }
    }
    qsort(matrix->hosts, matrix->size, sizeof *matrix->hosts, rising);
    unsigned held = 0;
    for (unsigned i = 0; i < links->len; i++) {
        const struct loss *link = &g_array_index(links, struct loss, i);
        const unsigned a = find_host(matrix, link->a);
        const unsigned b = find_host(matrix, link->b);
        if (a == matrix->size || b == matrix->size)
            continue;
        matrix->cells[a][b] = matrix->cells[b][a] = link;
        held++;
    }
    return held;
}

static void add_cell(struct chapter *chapter, const struct judge *judge, const struct loss *link)
{
    if (!link) {
        chapter_add(chapter, "<td>");
        return;
    }
    const double severity = link->amount / loss_tolerated(judge);
    const char *class = severity > 1 ? "slow" : severity > 0.5 ? "near" : "fine";
    const double percent = round(100 * loss_as_deviation(judge, link->amount));
    if (percent > 999)
        chapter_add(chapter, "<td class=%s>&gt;999", class);
    else
        chapter_add(chapter, percent == 0 ? "<td class=%s>%.0f" : "<td class=%s>%+.0f", class,
                    percent + 0.0);
}

static void add_heading(struct chapter *chapter, const struct inquiry *inquiry, unsigned host)
{
    chapter_add(chapter, "<th class=\"%s\"><span>%s</span>",
                standing_names[inquiry->verdicts->hosts[host].standing],
                chapter_brief(chapter, inquiry_host(inquiry, host)->name));
}

static void add_matrix(struct chapter *chapter, const struct inquiry *inquiry, unsigned judge,
                       const GArray *links)
{
    const struct judge *rule = judge_at(inquiry->trials, judge);
    struct matrix matrix = {0};
    const unsigned held = fill(&matrix, links);
    const size_t start = chapter->html->len;
    chapter_add(chapter,
                "<h4>Links: %s, in percent from the fleet's median</h4>\n"
                "<div class=\"matrix\" tabindex=\"0\"><table><thead><tr><td>",
                chapter_brief(chapter, judge_metric(inquiry, judge)));
    for (unsigned i = 0; i < matrix.size; i++)
        add_heading(chapter, inquiry, matrix.hosts[i]);
    chapter_add(chapter, "<tbody>");
    for (unsigned row = 0; row < matrix.size; row++) {
        chapter_add(chapter, "\n<tr>");
        add_heading(chapter, inquiry, matrix.hosts[row]);
        for (unsigned column = 0; column < matrix.size; column++)
            add_cell(chapter, rule, matrix.cells[row][column]);
    }
    chapter_add(
        chapter,
        "\n</table></div>\n<p class=\"legend\"><span class=\"slow\">more than %g%% %s</span> "
        "<span class=\"near\">half way there</span> <span class=\"fine\">fine</span><br>"
        "Each is the median of the link's batches. An empty cell was not measured.</p>\n",
        100 * rule->tolerance, rule->is_higher_better ? "under" : "over");
    if (held < links->len)
        chapter_add(chapter,
                    "<p class=\"cut\">Only %u hosts around the worst links are shown, with %s of "
                    "%s; <code>campaign export</code> gives all.</p>\n",
                    matrix.size, chapter_count(chapter, held),
                    chapter_counted(chapter, links->len, "link"));
    chapter_keep(chapter, start);
}

void matrices_add(struct chapter *chapter, const struct inquiry *inquiry)
{
    if (!trials_have_judge(inquiry->trials, true))
        return;
    g_autoptr(GArray) losses = losses_find(inquiry->trials);
    for (unsigned judge = 0; judge < inquiry->trials->judges->len; judge++) {
        g_autoptr(GArray) links = links_of_judge(losses, judge);
        if (judge_at(inquiry->trials, judge)->is_of_pairs && links->len)
            add_matrix(chapter, inquiry, judge, links);
    }
}
