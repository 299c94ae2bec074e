#include "scheduler/report/chapter.h"

#include "db/store/value.h"
#include "templates/words.h"

enum { MOST_BRIEF_CHARACTERS = 200, MOST_PROSE_CHARACTERS = 4000 };
/* "&quot;" */
enum { LONGEST_ESCAPE = 6 };

struct chapter *chapter_new(const char *id, const char *title, size_t allowance)
{
    struct chapter *chapter = g_new(struct chapter, 1);
    *chapter = (struct chapter){.id = id,
                                .title = title,
                                .html = g_string_new(NULL),
                                .allowance = allowance,
                                .limit = allowance,
                                .texts = g_string_chunk_new(4096)};
    return chapter;
}

void chapter_free(struct chapter *chapter)
{
    g_string_free(chapter->html, TRUE);
    g_string_chunk_free(chapter->texts);
    g_free(chapter);
}

void chapter_share(struct chapter *chapter, unsigned sharers)
{
    chapter_share_up_to(chapter, chapter->allowance, sharers);
}

void chapter_share_up_to(struct chapter *chapter, size_t end, unsigned sharers)
{
    chapter->limit = end;
    chapter->limit = chapter->html->len + chapter_room(chapter) / sharers;
}

size_t chapter_room(const struct chapter *chapter)
{
    return chapter->limit - MIN(chapter->limit, chapter->html->len);
}

void chapter_add(struct chapter *chapter, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *html = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(chapter->html, html);
}

bool chapter_keep(struct chapter *chapter, size_t start)
{
    if (chapter->html->len <= chapter->limit)
        return true;
    g_string_truncate(chapter->html, start);
    chapter->has_dropped = true;
    return false;
}

const char *chapter_clip(struct chapter *chapter, const char *text, size_t most_characters)
{
    g_autofree char *valid = text_disarm(g_utf8_make_valid(text, -1));
    if ((size_t)g_utf8_strlen(valid, -1) <= most_characters)
        return g_string_chunk_insert(chapter->texts, valid);
    *g_utf8_offset_to_pointer(valid, (long)most_characters) = '\0';
    g_autofree char *clipped = g_strconcat(valid, "…", NULL);
    return g_string_chunk_insert(chapter->texts, clipped);
}

const char *chapter_brief(struct chapter *chapter, const char *text)
{
    return chapter_clip(chapter, text, MOST_BRIEF_CHARACTERS);
}

static void add_paragraph(struct chapter *chapter, const char *class, const char *text)
{
    const size_t start = chapter->html->len;
    chapter_add(chapter, "<p class=\"%s\">%s</p>\n", class,
                chapter_clip(chapter, text, MOST_PROSE_CHARACTERS));
    chapter_keep(chapter, start);
}

void chapter_note(struct chapter *chapter, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_paragraph(chapter, "note", text);
}

void chapter_notes(struct chapter *chapter, const GPtrArray *notes)
{
    for (unsigned i = 0; i < notes->len; i++)
        add_paragraph(chapter, "note", notes->pdata[i]);
}

void chapter_prose(struct chapter *chapter, const char *text)
{
    g_auto(GStrv) paragraphs = g_strsplit(text ? text : "", "\n\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++)
        if (*g_strstrip(*paragraph))
            add_paragraph(chapter, "prose", *paragraph);
}

void chapter_fact(struct chapter *chapter, const char *name, const char *value)
{
    const size_t start = chapter->html->len;
    if (!value || !*value)
        return;
    chapter_add(chapter, "<dt>%s</dt><dd>%s</dd>\n", chapter_brief(chapter, name),
                chapter_clip(chapter, value, MOST_PROSE_CHARACTERS));
    chapter_keep(chapter, start);
}

void chapter_code(struct chapter *chapter, const char *text)
{
    const size_t most = chapter_room(chapter) / LONGEST_ESCAPE;
    /* A parser drops the newline that follows the tag, and would otherwise drop the text's own. */
    chapter_add(chapter, "<pre>\n%s</pre>\n", chapter_clip(chapter, text, most));
    if ((size_t)g_utf8_strlen(text, -1) > most)
        chapter_add(chapter, "<p class=\"cut\">Cut after %s.</p>\n",
                    chapter_counted(chapter, most, "character"));
}

const char *chapter_count(struct chapter *chapter, size_t count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%zu", count);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_chunk_insert(chapter->texts, text->str);
}

const char *chapter_counted(struct chapter *chapter, size_t count, const char *noun)
{
    g_autofree char *text =
        g_strconcat(chapter_count(chapter, count), " ", noun, plural((int64_t)count), NULL);
    return g_string_chunk_insert(chapter->texts, text);
}
