#include "db/readers/words.h"

struct words *words_new(void)
{
    enum { USUAL_LINE = 1024 };
    struct words *words = g_new(struct words, 1);
    *words = (struct words){g_array_new(FALSE, FALSE, sizeof(struct word)),
                            g_string_chunk_new(USUAL_LINE)};
    return words;
}

void words_free(struct words *words)
{
    g_array_unref(words->list);
    g_string_chunk_free(words->texts);
    g_free(words);
}

const struct word *word_at(const struct words *words, unsigned index)
{
    return &g_array_index(words->list, struct word, index);
}

static void add_word(struct words *words, const char *line, size_t start, size_t end)
{
    const struct word word = {
        g_string_chunk_insert_len(words->texts, line + start, (gssize)(end - start)), start, end};
    g_array_append_val(words->list, word);
}

void words_split(struct words *words, struct sheet *sheet, struct regex *regex, const char *line,
                 size_t from)
{
    g_array_set_size(words->list, 0);
    g_string_chunk_clear(words->texts);
    for (const size_t length = strlen(line); sheet_search(sheet, regex, line, length, &from);)
        if (regex_match_start(regex) < regex_match_end(regex))
            add_word(words, line, regex_match_start(regex), regex_match_end(regex));
    while (!regex && line[from += strspn(line + from, BLANKS)]) {
        const size_t start = from;
        from += strcspn(line + from, BLANKS);
        add_word(words, line, start, from);
    }
}

static char *numbered(struct sheet *sheet, GHashTable *counts, const char *label)
{
    const unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, label)) + 1;
    g_hash_table_insert(counts, g_strdup(label), GUINT_TO_POINTER(count));
    g_autofree char *longer = g_strdup_printf("%s %u", label, count);
    return g_strdup(count > 1 && sheet_knows(sheet, longer) ? longer : label);
}

void words_split_header(struct words *words, struct sheet *sheet, struct regex *regex,
                        const char *line, size_t from)
{
    words_split(words, sheet, regex, line, from);
    sheet_allows_labels(sheet, words->list->len);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *group = "";
    unsigned kept = 0;
    for (unsigned i = 0; i < words->list->len && !sheet->error; i++) {
        struct word word = *word_at(words, i);
        if (regex && g_str_has_suffix(word.text, ":")) {
            group = word.text;
            continue;
        }
        g_autofree char *grouped = g_strconcat(group, word.text, NULL);
        g_autofree char *label = numbered(sheet, counts, grouped);
        if (!sheet->error)
            check_column_name_length(label, &sheet->error);
        word.text = g_string_chunk_insert(words->texts, label);
        g_array_index(words->list, struct word, kept++) = word;
    }
    g_array_set_size(words->list, kept);
}
