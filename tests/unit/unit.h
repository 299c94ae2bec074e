/* What the unit tests share. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include "db/readers/finding.h"
#include "scheduler/plan/document.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

/* Defines a test, which adds itself to those that main.c runs. Those of a file are one group. */
#define TEST(name)                                                                                 \
    static void name(void **state);                                                                \
    __attribute__((constructor)) static void name##_enrol(void)                                    \
    {                                                                                              \
        enrol_test(__FILE__, (struct CMUnitTest)cmocka_unit_test(name));                           \
    }                                                                                              \
    static void name(void **state G_GNUC_UNUSED)
void enrol_test(const char *file, struct CMUnitTest test);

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

const char *verdict_name(enum verdict verdict);

/* Read as the file t.yaml. */
const struct node *parse_yaml(struct forest *forest, const char *text, GError **error);

/* From `least` to `most` characters of an ASCII alphabet. */
char *random_text(GRand *random, const char *alphabet, int least, int most);

#endif
