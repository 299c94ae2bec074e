#include "scheduler/plan/inputs.h"

#include "templates/diagnostic.h"

#include <errno.h>
#include <glob.h>

enum { MOST_INPUTS = 10000 };

GHashTable *input_digests_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static const char *digest_of(const char *path, GHashTable *digests, GError **error)
{
    char *digest = g_hash_table_lookup(digests, path);
    if (digest)
        return digest;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    FILE *file = fopen(path, "re");
    guchar chunk[65536];
    for (size_t count; file && (count = fread(chunk, 1, sizeof chunk, file));)
        g_checksum_update(sum, chunk, (gssize)count);
    if (!file || ferror(file))
        input_fail(error, "can't read the input %s: %s", path, g_strerror(errno));
    else
        g_hash_table_insert(digests, g_strdup(path), digest = g_strdup(g_checksum_get_string(sum)));
    if (file)
        fclose(file);
    return digest;
}

/* The regular files that match. A file that has this very name is not taken for a pattern. */
static GPtrArray *find_files(const char *pattern, const char *prefix)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *literal = g_strconcat(prefix, pattern, NULL);
    if (g_file_test(literal, G_FILE_TEST_IS_REGULAR)) {
        g_ptr_array_add(paths, g_steal_pointer(&literal));
        return paths;
    }
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (const char *at = prefix; *at; at++)
        g_string_append_printf(escaped, "%s%c", strchr("*?[]{}\\", *at) ? "\\" : "", *at);
    glob_t found = {0};
    glob(g_string_append(escaped, pattern)->str, GLOB_BRACE | GLOB_TILDE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (g_file_test(found.gl_pathv[i], G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_strdup(found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

bool inputs_hash(json_t *recipe, const char *pattern, const char *folder, GHashTable *digests,
                 GError **error)
{
    const bool is_relative = *pattern != '/' && !g_str_has_prefix(pattern, "~/");
    g_autofree char *prefix = is_relative ? g_strconcat(folder, "/", NULL) : g_strdup("");
    g_autoptr(GPtrArray) paths = find_files(pattern, prefix);
    g_autofree char *literal = g_strconcat(prefix, pattern, NULL);
    if (!paths->len && g_file_test(literal, G_FILE_TEST_IS_DIR))
        return input_fail(error, "the input '%s' is a folder; for its files, add /*", pattern);
    if (!paths->len)
        return input_fail(error, "no file matches the input '%s'", pattern);
    if (paths->len > MOST_INPUTS)
        return input_fail(error, "the input '%s' matches more than the limit of %d files", pattern,
                          MOST_INPUTS);
    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!g_utf8_validate(path, -1, NULL))
            return input_fail(error, "the input '%s' matches a name that is not UTF-8; rename it",
                              pattern);
        const char *digest = digest_of(path, digests, error);
        if (!digest)
            return false;
        g_autofree char *key = g_strconcat(INPUT_KEY_PREFIX, path + strlen(prefix), NULL);
        json_put_text(recipe, key, digest);
    }
    return true;
}

bool inputs_hash_again(json_t *recipe, const char *folder, GHashTable *digests, GError **error)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (recipe, next, key, value) {
        if (g_str_has_prefix(key, INPUT_KEY_PREFIX))
            json_object_del(recipe, key);
    }
    size_t index;
    json_array_foreach (json_object_get(recipe, "inputs"), index, value)
        if (!inputs_hash(recipe, json_string_value(value), folder, digests, error))
            return false;
    return true;
}
