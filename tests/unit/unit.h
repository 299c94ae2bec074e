/* What the unit tests share. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include "db/store/rows.h"
#include "scheduler/plan/document.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

enum { SEED = 1998 };

/* An outcome that begins with '!' is an error, and the rest of it is a part of the message. */
struct example {
    const char *input;
    const char *outcome;
};

/* Gives its result as a new string, or NULL with an error. */
typedef char *subject(const char *input, GError **error);

/* Reports each example that goes wrong before it fails the test. */
void check_examples(subject *run, const struct example *examples, size_t count);
#define CHECK_EXAMPLES(run, ...)                                                                   \
    do {                                                                                           \
        static const struct example examples[] = {__VA_ARGS__};                                    \
        check_examples(run, examples, G_N_ELEMENTS(examples));                                     \
    } while (0)

/* "a|b / 1|2 / 3|4": the names, then each row. */
char *rows_text(const struct rows *rows);

/* Read as the file t.yaml. */
const struct node *parse_yaml(struct forest *forest, const char *text, GError **error);

/* From `least` to `most` characters of an ASCII alphabet. */
char *random_text(GRand *random, const char *alphabet, int least, int most);

int run_benchmark_tests(void);
int run_block_tests(void);
int run_change_tests(void);
int run_document_tests(void);
int run_expression_tests(void);
int run_format_tests(void);
int run_glance_tests(void);
int run_grid_tests(void);
int run_host_tests(void);
int run_isolation_tests(void);
int run_lease_tests(void);
int run_reader_tests(void);
int run_regex_tests(void);
int run_script_tests(void);
int run_sink_tests(void);
int run_slurm_tests(void);
int run_statistics_tests(void);
int run_stopping_tests(void);
int run_table_tests(void);
int run_tally_tests(void);
int run_taper_tests(void);
int run_template_tests(void);
int run_value_tests(void);

#endif
