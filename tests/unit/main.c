/* Runs every TEST that is linked in, file by file. */
#include "tests/unit/unit.h"

static GHashTable *groups; /* a file -> an array of its tests */

void enrol_test(const char *file, struct CMUnitTest test)
{
    if (!groups)
        groups = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *tests = g_hash_table_lookup(groups, file);
    if (!tests)
        g_hash_table_insert(groups, (char *)file, tests = g_array_new(FALSE, FALSE, sizeof test));
    g_array_append_val(tests, test);
}

int main(void)
{
    /* GLib only warns of misuse, such as an error that is set twice. */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autoptr(GList) files = g_list_sort(g_hash_table_get_keys(groups), (GCompareFunc)strcmp);
    bool has_failed = false;
    for (const GList *file = files; file; file = file->next) {
        const GArray *tests = g_hash_table_lookup(groups, file->data);
        /* The macro over this call takes only an array whose length the compiler knows. */
        has_failed |=
            _cmocka_run_group_tests(file->data, &g_array_index(tests, struct CMUnitTest, 0),
                                    tests->len, NULL, NULL)
            != 0;
    }
    return has_failed;
}
