#include "db/store/text.h"
#include "scheduler/backends/hostlist.h"
#include "scheduler/plan/batches.h"
#include "tests/unit/unit.h"

static char *joined(GPtrArray *hosts)
{
    g_ptr_array_add(hosts, NULL);
    return g_strjoinv(" ", (char **)hosts->pdata);
}

static char *from_list(const char *input, GError **error)
{
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    return hostlist_expand(input, hosts, error) ? joined(hosts) : NULL;
}

static char *from_file(const char *input, GError **error)
{
    g_autofree char *text = text_from_bytes(input, strlen(input));
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    return hostlist_read_file(text, "hosts", hosts, error) ? joined(hosts) : NULL;
}

TEST(host_lists_keep_order_padding_and_repeats)
{
    CHECK_EXAMPLES(from_list, {"n[09-10,3],b b", "n09 n10 n3 b b"},
                   {"r[1-2]x[1-2].ib", "r1x1.ib r1x2.ib r2x1.ib r2x2.ib"},
                   {"a[1-2]b[1-2]c[7]", "a1b1c7 a2b1c7 a1b2c7 a2b2c7"},
                   {"n[1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1]", "!16 [ ] at most"},
                   {"n[1[2]]", "!rising"}, {"n[1-", "!never closed"}, {"n[3-1]", "!rising"},
                   {"n[]", "!rising"}, {"n[1,]", "!rising"}, {"n1]", "!bad host 'n1]'"},
                   {"-n", "!letters and digits"});
}

TEST(host_files_lose_their_slots_and_comments)
{
    CHECK_EXAMPLES(from_file,
                   {"# rack\r\n\r\na slots=4 # new\r\nb:4\r\nc 4\r\nn[1-2]", "a b c n1 n2"},
                   {"a slots = 4 max_slots =8\nb:2 ifhn=b-ib\n\"c\",4", "a b c"},
                   {"a\n  b/c\n", "!hosts:2:3: bad host"});
}

TEST(random_host_lists_agree_with_counting)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) list = g_string_new(NULL);
        g_autoptr(GString) wanted = g_string_new(NULL);
        for (int words = g_rand_int_range(random, 1, 4); words > 0; words--) {
            g_autofree char *stem = random_text(random, "abn1", 1, 3);
            g_string_append_printf(list, "%s[", stem);
            for (int ranges = g_rand_int_range(random, 1, 4); ranges > 0; ranges--) {
                const int width = g_rand_int_range(random, 1, 5);
                const int low = g_rand_int_range(random, 0, 110);
                const int high = low + g_rand_int_range(random, 0, 12);
                g_string_append_printf(list, "%0*d-%0*d%s", width, low, width, high,
                                       ranges > 1 ? "," : "],");
                for (int number = low; number <= high; number++)
                    g_string_append_printf(wanted, " %s%0*d", stem, width, number);
            }
        }
        check_examples(from_list, &(struct example){list->str, wanted->str + 1}, 1);
    }
}

TEST(batches_leave_out_only_a_small_or_odd_remainder)
{
    static const struct {
        struct batch_rule rule;
        unsigned hosts, covered;
    } cases[] = {{{18, 2, false, false}, 36, 36}, {{18, 2, false, false}, 37, 36},
                 {{18, 2, false, false}, 39, 39}, {{18, 2, true, false}, 39, 38},
                 {{18, 4, true, false}, 21, 18},  {{18, 2, false, false}, 1, 0},
                 {{18, 2, true, false}, 5, 4},    {{1, 1, false, false}, 3, 3}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(batch_rule_covers(&cases[i].rule, cases[i].hosts), cases[i].covered);
}

static char *in_even_fours_that_overlap(const char *input, GError **error G_GNUC_UNUSED)
{
    g_autoptr(json_t) hosts = json_array();
    for (; *input; input++)
        json_array_append_new(hosts, json_stringn(input, 1));
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func(g_free);
    batch_rule_cut(&(struct batch_rule){4, 2, true, true}, hosts, batches);
    return joined(batches);
}

TEST(overlap_fills_the_last_batch_and_leaves_no_host_out)
{
    CHECK_EXAMPLES(in_even_fours_that_overlap, {"abcdefgh", "a,b,c,d e,f,g,h"},
                   {"abcde", "a,b,c,d b,c,d,e"}, {"abcdef", "a,b,c,d c,d,e,f"}, {"abc", "a,b b,c"},
                   {"ab", "a,b"}, {"a", ""});
}
