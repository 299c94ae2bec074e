/* The rows of squeue and sacct, and which job each speaks of. */
#include "scheduler/backends/hostlist.h"
#include "scheduler/backends/slurm_reasons.h"
#include "scheduler/backends/slurm_replies.h"

#include <string.h>
#include <unistd.h>

/* The last is the name and, from squeue, the script's path. Either may hold a bar. */
enum { ID, STATE, HOSTS, START, PARTITION, REASON, REST, FIELDS };

/* A state that this doesn't know counts as live: waiting is safer than running twice. */
static enum job_news news_of(char *const *row)
{
    static const char *const queued[] = {
        "PENDING",       "REQUEUED",     "REQUEUE_FED", "REQUEUE_HOLD",
        "RESV_DEL_HOLD", "SPECIAL_EXIT", "EXPEDITING",  NULL};
    static const char *const failed[] = {"FAILED",   "TIMEOUT",   "NODE_FAIL", "BOOT_FAIL",
                                         "DEADLINE", "PREEMPTED", NULL};
    static const char cancelled_by[] = "CANCELLED by ";
    const char *state = row[STATE];
    if (g_str_has_prefix(state, cancelled_by))
        return g_ascii_strtoull(state + strlen(cancelled_by), NULL, 10) == getuid() ? NEWS_CANCELLED
                                                                                    : NEWS_FAILED;
    if (g_str_equal(state, "CANCELLED"))
        return NEWS_CANCELLED;
    if (g_str_equal(state, "COMPLETED"))
        return NEWS_COMPLETED;
    if (g_str_equal(state, "OUT_OF_MEMORY"))
        return NEWS_OUT_OF_MEMORY;
    if (!g_strv_contains(queued, state))
        return g_strv_contains(failed, state) ? NEWS_FAILED : NEWS_RUNNING;
    const enum job_news news = slurm_news_of_reason(row[REASON]);
    /* With several partitions, the reason speaks of just one of them. */
    return news == NEWS_NEVER_STARTS && strchr(row[PARTITION], ',') ? NEWS_QUEUED : news;
}

/* NULL for what names no hosts, such as sacct's "None assigned". */
static char *expand_hosts(const char *list)
{
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    if (strchr(list, ' ') || !hostlist_expand(list, hosts, NULL) || !hosts->len)
        return NULL;
    g_ptr_array_add(hosts, NULL);
    return g_strjoinv(",", (char **)hosts->pdata);
}

static void apply_row(char *const *row, struct job *job)
{
    const enum job_news news = news_of(row);
    const bool is_queued = news < NEWS_RUNNING;
    job_tell(job, news, is_queued ? row[REASON] : row[STATE]);
    job->expected_start =
        is_queued ? CLAMP(g_ascii_strtoll(row[START], NULL, 10), 0, G_MAXUINT32) : 0;
    /* The field is a time in seconds, unless a site's wrapper has chosen another form. */
    if (row[START][strspn(row[START], G_CSET_DIGITS)])
        job->expected_start = 0;
    if (!is_queued && !job->hosts)
        job->hosts = expand_hosts(row[HOSTS]);
    if (job->scheduler_id)
        return;
    const int length = (int)strcspn(row[ID], "_");
    job->scheduler_id = row[ID][length] || job->element
                            ? g_strdup_printf("%.*s_%u", length, row[ID], job->element)
                            : g_strdup(row[ID]);
}

/* "1,3,7-9,20-40:4%2]". Where the list was cut, with "...", all that is beyond it may be in it. */
static bool list_has(const char *list, unsigned element)
{
    const char *cut = strstr(list, "...");
    for (guint64 whole = 0; g_ascii_isdigit(*list);) {
        char *end;
        const guint64 first = g_ascii_strtoull(list, &end, 10);
        const guint64 last = *end == '-' ? g_ascii_strtoull(end + 1, &end, 10) : first;
        const guint64 stride = *end == ':' ? g_ascii_strtoull(end + 1, &end, 10) : 1;
        if (cut && (end == cut || (*end == ',' && end + 1 == cut)) && element > whole
            && (end == cut || element > last))
            return true;
        if (element >= first && element <= last && stride && (element - first) % stride == 0)
            return true;
        whole = last;
        list = end + (*end == ',');
    }
    return false;
}

enum closeness { NOT_OF_JOB, OF_WHOLE_ARRAY, AMONG_ELEMENTS, OF_JOB_ALONE };

static enum closeness closeness_of(const char *id, const struct job *job)
{
    const char *elements = strchr(id, '_');
    if (!elements)
        return OF_WHOLE_ARRAY;
    if (elements[1] == '[')
        return list_has(elements + 2, job->element) ? AMONG_ELEMENTS : NOT_OF_JOB;
    return list_has(elements + 1, job->element) ? OF_JOB_ALONE : NOT_OF_JOB;
}

/*
 * The rows, under their names and under their scripts' folders, which outlast a change of name.
 * The row of a single element has that in its key too, or each job would search its whole array.
 */
struct listing {
    GPtrArray *rows;
    GHashTable *by_key;
};

static void listing_free(struct listing *listing)
{
    g_hash_table_unref(listing->by_key);
    g_ptr_array_unref(listing->rows);
    g_free(listing);
}
SCOPED_TYPE(listing)

static char *element_key(const char *key, guint64 element)
{
    return g_strdup_printf("%s\n%" G_GUINT64_FORMAT, key, element);
}

static void file_row(struct listing *listing, const char *whole_key, char **row)
{
    const char *elements = strchr(row[ID], '_');
    guint64 element;
    char *key =
        elements && g_ascii_string_to_unsigned(elements + 1, 10, 0, G_MAXUINT, &element, NULL)
            ? element_key(whole_key, element)
            : g_strdup(whole_key);
    GPtrArray *rows = g_hash_table_lookup(listing->by_key, key);
    if (rows)
        g_free(key);
    else
        g_hash_table_insert(listing->by_key, key, rows = g_ptr_array_new());
    g_ptr_array_add(rows, row);
}

/* "7", "7+1" for a part of a job, or "7_" and an array's elements. Its start goes to scancel. */
static bool is_job_id(const char *text)
{
    return g_ascii_isdigit(*text) && strspn(text, G_CSET_DIGITS "+") == strcspn(text, "_");
}

/* NULL if the lines list jobs in another form. */
static struct listing *listing_read(const char *lines)
{
    SCOPED(listing) listing = g_new(struct listing, 1);
    *listing = (struct listing){
        g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};
    g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
    bool has_stray = false;
    for (char **line = split; *line; line++) {
        g_auto(GStrv) row = g_strsplit(g_strstrip(*line), "|", FIELDS);
        if (g_strv_length(row) != FIELDS || !is_job_id(row[ID])) {
            has_stray |= g_ascii_isdigit(**line);
            continue;
        }
        const char *script = strstr(row[REST], "|/");
        g_autofree char *name = g_strndup(row[REST], strcspn(row[REST], "|"));
        g_autofree char *folder = script ? g_path_get_dirname(script + 1) : NULL;
        file_row(listing, name, row);
        if (folder)
            file_row(listing, folder, row);
        g_ptr_array_add(listing->rows, g_steal_pointer(&row));
    }
    return has_stray && !listing->rows->len ? NULL : g_steal_pointer(&listing);
}

/* Of a job that was submitted twice, as by a site's wrapper, the copy that lives counts. */
static char **closest_row(const GPtrArray *rows, const struct job *job, bool must_have_id)
{
    char **best = NULL;
    enum closeness best_closeness = NOT_OF_JOB;
    for (unsigned i = 0; rows && i < rows->len; i++) {
        char **row = rows->pdata[i];
        const enum closeness closeness = closeness_of(row[ID], job);
        if (closeness == NOT_OF_JOB
            || (must_have_id && job_number(row[ID]) != job_number(job->scheduler_id)))
            continue;
        if (closeness > best_closeness
            || (closeness == best_closeness && news_of(row) < NEWS_COMPLETED)) {
            best = row;
            best_closeness = closeness;
        }
    }
    return best;
}

static char **row_under(const struct listing *listing, const char *key, const struct job *job,
                        bool must_have_id)
{
    g_autofree char *own_key = element_key(key, job->element);
    char **row = closest_row(g_hash_table_lookup(listing->by_key, own_key), job, must_have_id);
    return row ? row : closest_row(g_hash_table_lookup(listing->by_key, key), job, must_have_id);
}

/* Never by the id alone, which a later job may have been given. */
static char **row_of(const struct listing *listing, const struct job *job)
{
    char **row = row_under(listing, job->name, job, false);
    return row || !job->folder || !job->scheduler_id ? row
                                                     : row_under(listing, job->folder, job, true);
}

bool slurm_read_jobs(const char *lines, GPtrArray *jobs)
{
    SCOPED(listing) listing = listing_read(lines);
    for (unsigned i = 0; listing && i < jobs->len; i++) {
        char **row = row_of(listing, jobs->pdata[i]);
        if (row)
            apply_row(row, jobs->pdata[i]);
    }
    return listing != NULL;
}

void slurm_read_accounts(const struct reply *reply, GPtrArray *jobs)
{
    if (slurm_lacks_accounting(reply))
        return;
    SCOPED(listing) listing = reply->status == 0 ? listing_read(reply->out) : NULL;
    for (unsigned i = 0; i < jobs->len; i++) {
        struct job *job = jobs->pdata[i];
        /* For its first seconds a record has the name "allocation", and its end may come late. */
        char **row = listing ? row_of(listing, job) : NULL;
        job->is_provisional = !row || news_of(row) < NEWS_COMPLETED;
        if (!job->is_provisional)
            apply_row(row, job);
    }
}
