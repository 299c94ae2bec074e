#include "tests/fuzz/fuzz.h"

#include "db/store/text.h"
#include "scheduler/plan/document.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

/* So that a spec reaches its limit in milliseconds. */
enum { SPEC_WEIGHT = 1024 };

char **fuzz_parts(const uint8_t *data, size_t size, unsigned count)
{
    g_autofree char *text = text_from_bytes((const char *)data, size);
    char **parts = g_new0(char *, count + 1);
    const char *at = text;
    for (unsigned i = 0; i < count; i++) {
        const char *end = strchrnul(at, i + 1 < count ? '\f' : '\0');
        parts[i] = g_strndup(at, (size_t)(end - at));
        at = end + (*end == '\f');
    }
    return parts;
}

bool fuzz_outcome(bool is_read, const GError *error)
{
    g_assert(is_read == !error);
    g_assert(is_read || (error->domain == INPUT_ERROR && *error->message));
    return is_read;
}

static GBytes *served_spec;
static const char *served_other;

void fuzz_serve_files(GBytes *spec, const char *other)
{
    served_spec = spec;
    served_other = other;
}

/* The Makefile has the linker put these in the place of the product's own. */
GBytes *read_served(const char *path, GError **error) __asm__("__wrap_input_file_read");
bool count_heavily(struct forest *forest, size_t bytes, struct place place,
                   GError **error) __asm__("__wrap_forest_count");
bool count_truly(struct forest *forest, size_t bytes, struct place place,
                 GError **error) __asm__("__real_forest_count");

GBytes *read_served(const char *path, GError **error G_GNUC_UNUSED)
{
    if (g_str_equal(path, FUZZ_SPEC_PATH))
        return g_bytes_ref(served_spec);
    const char *text = g_str_has_suffix(path, "config.yaml") ? "" : served_other;
    return g_bytes_new(text, strlen(text));
}

bool count_heavily(struct forest *forest, size_t bytes, struct place place, GError **error)
{
    return count_truly(forest, bytes * SPEC_WEIGHT, place, error);
}

static char *scratch;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *fuzz_scratch_path(const char *name)
{
    if (!scratch) {
        scratch = g_dir_make_tmp("campaign-fuzz.XXXXXX", NULL);
        g_assert_nonnull(scratch);
        atexit(remove_scratch);
    }
    return g_build_filename(scratch, name, NULL);
}

void fuzz_write(const char *path, const void *bytes, size_t length)
{
    FILE *file = fopen(path, "we");
    g_assert_true(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
}
