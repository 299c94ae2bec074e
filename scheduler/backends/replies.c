#include "scheduler/backends/replies.h"

#include <string.h>

bool command_fail(const char *command, const char *words, GError **error)
{
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "%s failed: %s", command, words);
    return false;
}

char *reply_words(const struct reply *reply)
{
    return g_strchomp(g_strdup(*reply->err ? reply->err : reply->out));
}

bool mentions_any(const char *text, const char *const *phrases)
{
    for (; *phrases; phrases++)
        if (strstr(text, *phrases))
            return true;
    return false;
}

bool each_line_mentions(const char *text, const char *const *phrases)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (!mentions_any(*line, phrases))
            return false;
    return *lines != NULL;
}

char *sole_job_id(const char *lines, char *(*read_id)(const char *line))
{
    g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
    g_autofree char *id = NULL;
    for (char **line = split; *line; line++) {
        g_autofree char *found = read_id(g_strstrip(*line));
        if (found && id && !g_str_equal(id, found))
            return NULL;
        if (!id)
            id = g_steal_pointer(&found);
    }
    return g_steal_pointer(&id);
}

int64_t clock_seconds(const char *text)
{
    static const int64_t unit_seconds[] = {1, 60, 3600, 86400};
    g_auto(GStrv) parts = g_strsplit_set(text, "-:", G_N_ELEMENTS(unit_seconds));
    const unsigned count = g_strv_length(parts);
    int64_t seconds = 0;
    for (unsigned i = 0; i < count; i++)
        seconds +=
            CLAMP(g_ascii_strtoll(parts[i], NULL, 10), 0, G_MAXINT32) * unit_seconds[count - 1 - i];
    return seconds;
}

static void record_put(GHashTable *record, const char *key, const char *value)
{
    if (!g_hash_table_contains(record, key))
        g_hash_table_insert(record, g_strdup(key), g_strstrip(g_strdup(value)));
}

GPtrArray *records_read(const char *lines, const char *heading, char separator)
{
    GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
    for (char **line = split; *line; line++) {
        char *value = strchr(*line, separator);
        if (**line == ' ' && value && records->len) {
            *value++ = '\0';
            record_put(records->pdata[records->len - 1], g_strstrip(*line), value);
        } else if (g_ascii_isgraph(**line) && g_str_has_prefix(*line, heading)) {
            GHashTable *record = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
            record_put(record, "", *line + strlen(heading));
            g_ptr_array_add(records, record);
        }
    }
    return records;
}

const char *record_name(GHashTable *record)
{
    return record_at(record, "");
}

const char *record_at(GHashTable *record, const char *key)
{
    const char *value = g_hash_table_lookup(record, key);
    return value ? value : "";
}

GHashTable *records_find(const GPtrArray *records, const char *name)
{
    for (unsigned i = 0; i < records->len; i++)
        if (g_str_equal(record_name(records->pdata[i]), name))
            return records->pdata[i];
    return NULL;
}
