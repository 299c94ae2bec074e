/* One text as a host list and as a host file. */
#include "scheduler/backends/hostlist.h"
#include "db/store/text.h"
#include "tests/fuzz/fuzz.h"

/* The array starts so near its limit that no input is slow, and many reach it. */
enum { ROOM = 200, TAKEN = MOST_HOSTS - ROOM };

/* The names joined by commas, or NULL. */
static char *read_hosts(const char *text, bool is_file)
{
    static GPtrArray *hosts;
    if (!hosts) {
        hosts = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_set_size(hosts, TAKEN);
    }
    g_autoptr(GError) error = NULL;
    const bool is_read = is_file ? hostlist_read_file(text, "hosts", hosts, &error)
                                 : hostlist_expand(text, hosts, &error);
    g_assert(is_read || !is_file || g_str_has_prefix(error->message, "hosts:"));
    g_assert_cmpuint(hosts->len, <=, MOST_HOSTS);
    /* Names go into directives and onto command lines. */
    for (unsigned i = TAKEN; i < hosts->len; i++) {
        const char *name = hosts->pdata[i];
        g_assert(g_ascii_isalnum(*name) && strlen(name) <= 253);
        g_assert(!name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-")]);
    }
    g_ptr_array_add(hosts, NULL);
    char *joined =
        fuzz_outcome(is_read, error) ? g_strjoinv(",", (char **)hosts->pdata + TAKEN) : NULL;
    g_ptr_array_set_size(hosts, TAKEN);
    return joined;
}

static void check_reads_as(const char *text, bool is_file, const char *wanted)
{
    g_autofree char *joined = read_hosts(text, is_file);
    g_assert_cmpstr(joined, ==, wanted);
}

static void check_hosts(const char *text, bool is_file)
{
    g_autofree char *joined = read_hosts(text, is_file);
    if (!joined)
        return;
    check_reads_as(joined, false, joined);
    g_autofree char *lines = g_strdelimit(g_strdup(joined), ",", '\n');
    check_reads_as(lines, true, joined);
    /* What stands on one line says nothing of the next. */
    g_autofree char *twice = g_strconcat(text, "\n", text, NULL);
    g_autofree char *both = g_strconcat(joined, *joined ? "," : "", joined, NULL);
    unsigned count = 1;
    for (const char *at = both; *at; at++)
        count += *at == ',';
    check_reads_as(twice, is_file, count <= ROOM ? both : NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_from_bytes((const char *)data, size);
    check_hosts(text, false);
    check_hosts(text, true);
    return 0;
}
