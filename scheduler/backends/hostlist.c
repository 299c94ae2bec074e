#include "scheduler/backends/hostlist.h"

#include "templates/diagnostic.h"
#include "templates/words.h"

#include <string.h>

enum { LONGEST_NAME = 253, MOST_DIGITS = 18, MOST_BRACKETS = 16 };

static const char NAME_CHARACTERS[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-";
static const char SEPARATORS[] = ",; \t\n";

static bool expand_pattern(const char *pattern, GPtrArray *hosts, GError **error);

static size_t number_length(const char *text)
{
    const size_t digits = strspn(text, G_CSET_DIGITS);
    return digits <= MOST_DIGITS ? digits : 0;
}

/* `open` is a '[' of the pattern. A range is padded to the width of its lower end, as in Slurm. */
static bool expand_ranges(const char *pattern, const char *open, GPtrArray *hosts, GError **error)
{
    const char *close = strchr(open, ']');
    if (!close)
        return input_fail(error, "a '[' is never closed");
    g_autoptr(GString) chosen = g_string_new_len(pattern, open - pattern);
    for (const char *low = open + 1; low <= close;) {
        const size_t width = number_length(low);
        const char *high = low[width] == '-' ? low + width + 1 : low;
        const char *end = high + number_length(high);
        const guint64 last = g_ascii_strtoull(high, NULL, 10);
        guint64 number = g_ascii_strtoull(low, NULL, 10);
        if (!width || end == high || (*end != ',' && *end != ']') || number > last)
            return input_fail(error, "[ ] takes rising numbers, as in n[01-04,09]");
        for (; number <= last; number++) {
            g_string_truncate(chosen, (size_t)(open - pattern));
            g_string_append_printf(chosen, "%0*" G_GUINT64_FORMAT "%s", (int)width, number,
                                   close + 1);
            if (!expand_pattern(chosen->str, hosts, error))
                return false;
        }
        low = end + 1;
    }
    return true;
}

static bool add_name(const char *name, GPtrArray *hosts, GError **error)
{
    if (strlen(name) > LONGEST_NAME)
        return input_fail(error, "a host's name has %d characters at most", LONGEST_NAME);
    if (name[strspn(name, NAME_CHARACTERS)] || !g_ascii_isalnum(*name))
        return input_fail(error, "a host's name is letters and digits, with . _ or - among them");
    if (hosts->len == MOST_HOSTS)
        return input_fail(error, "there are more than the limit of %d hosts", MOST_HOSTS);
    g_ptr_array_add(hosts, g_strdup(name));
    return true;
}

/* In Slurm the last bracket counts fastest, and then the others from the left. */
static bool expand_pattern(const char *pattern, GPtrArray *hosts, GError **error)
{
    const char *last = NULL, *slowest = NULL;
    unsigned brackets = 0;
    for (const char *open = strchr(pattern, '['); open; open = strchr(open + 1, '['), brackets++) {
        slowest = last ? last : open;
        last = open;
    }
    if (brackets > MOST_BRACKETS)
        return input_fail(error, "a name takes %d [ ] at most", MOST_BRACKETS);
    return slowest ? expand_ranges(pattern, slowest, hosts, error)
                   : add_name(pattern, hosts, error);
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    for (bool in_brackets = false;
         text[length] && (in_brackets || !strchr(SEPARATORS, text[length])); length++)
        in_brackets = text[length] == '[' || (in_brackets && text[length] != ']');
    return length;
}

static bool expand_word(const char *word, GPtrArray *hosts, GError **error)
{
    if (expand_pattern(word, hosts, error))
        return true;
    g_prefix_error(error, "bad host '%.80s': ", word);
    return false;
}

bool hostlist_expand(const char *list, GPtrArray *hosts, GError **error)
{
    for (; *(list += strspn(list, SEPARATORS)); list += word_length(list)) {
        g_autofree char *word = g_strndup(list, word_length(list));
        if (!expand_word(word, hosts, error))
            return false;
    }
    return true;
}

static bool read_line(const char *line, struct place place, GPtrArray *hosts, GError **error)
{
    const unsigned hosts_before = hosts->len;
    for (const char *at = line; *(at += strspn(at, SEPARATORS)); at += word_length(at)) {
        g_autofree char *word = g_strndup(at, word_length(at));
        /* `host slots=4`, `host slots = 4`, `host 4` and `host:4` all count slots. */
        const char *after = at + strlen(word);
        const bool is_setting = strchr(word, '=') || after[strspn(after, " \t")] == '=';
        if (hosts->len > hosts_before && (is_setting || is_digits(word)))
            continue;
        char *colon = strchr(word, ':');
        if (colon && g_ascii_isdigit(colon[1]))
            *colon = '\0';
        place.column = (unsigned)(at - line) + 1;
        if (!expand_word(word, hosts, error))
            return input_locate(error, place);
    }
    return true;
}

bool hostlist_read_file(const char *text, const char *file, GPtrArray *hosts, GError **error)
{
    for (unsigned number = 1; *text; number++) {
        g_autofree char *line = g_strdelimit(g_strndup(text, strcspn(text, "#\n")), "\"", ' ');
        if (!read_line(line, (struct place){file, number, 1}, hosts, error))
            return false;
        text = strchrnul(text, '\n');
        text += *text == '\n';
    }
    return true;
}

char *hostlist_union(const char *const *lists)
{
    g_autofree char *joined = g_strjoinv(",", (char **)lists);
    g_auto(GStrv) names = g_strsplit(joined, ",", -1);
    qsort(names, g_strv_length(names), sizeof *names, texts_by_bytes);
    g_autoptr(GString) all = g_string_new(NULL);
    for (char **name = names; *name; name++)
        if (g_strcmp0(name[0], name[1]) != 0)
            g_string_append_printf(all, "%s%s", all->len ? "," : "", *name);
    return all->len ? g_strdup(all->str) : NULL;
}
