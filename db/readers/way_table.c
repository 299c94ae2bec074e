/* A format file's `table`: rows of cells, named by the header above them. */
#include "db/readers/walk.h"
#include "db/readers/ways.h"
#include "db/readers/words.h"

static const char NUMBER_LABEL[] = "table number";

struct table {
    struct sheet *sheet;
    struct walk *walk;
    const json_t *settings;
    struct regex *lead;
    struct words *names;
    struct words *cells;
    GString *header;
    unsigned header_line;   /* 0 before the first header */
    bool is_open;           /* no `until` has come since */
    bool lacks_rows;        /* nor any row */
    GHashTable *early_rows; /* width -> the first line of that width that no header stood above */
    unsigned number;        /* of the last table that has rows of its own */
    bool is_summary;
    bool is_summary_next;
    unsigned section;     /* the walk's, when `unsummed` was last emptied */
    GHashTable *unsummed; /* a value of `join` -> a queue of struct place_of_row */
};

struct place_of_row {
    unsigned row;
    unsigned table;
};

static struct regex *regex_at(const struct table *table, const char *key)
{
    return sheet_regex(table->sheet, table->settings, key);
}

static void close_table(struct table *table)
{
    if (table->lacks_rows && !table->sheet->error) {
        table->sheet->line = table->header_line;
        sheet_fail(table->sheet, "no row follows this header");
    }
    table->is_open = false;
}

static void take_header(struct table *table, const char *line, size_t from)
{
    struct sheet *sheet = table->sheet;
    walk_need_short_line(table->walk);
    /* Several ranks may each print the header before any prints a row. */
    if (!g_str_equal(line, table->header->str))
        close_table(table);
    g_string_assign(table->header, line);
    words_split_header(table->names, sheet, regex_at(table, "label"), line,
                       from + strspn(line + from, "#"));
    const unsigned early_row = GPOINTER_TO_UINT(
        g_hash_table_lookup(table->early_rows, GUINT_TO_POINTER(table->names->list->len)));
    if (early_row)
        sheet_fail(sheet, "this header comes after a row of its table, on line %u", early_row);
    table->header_line = sheet->line;
    table->is_open = table->lacks_rows = true;
    table->is_summary = table->is_summary_next;
    table->is_summary_next = false;
    sheet->table_start = sheet->rows->count;
}

static bool is_left_blank(struct table *table, const struct word *name, const char *line)
{
    return sheet_allows_blank(table->sheet, name->text) && table->walk->line->len > name->end
           && strspn(line + name->start, " ") >= name->end - name->start;
}

static void put_cells(struct table *table, const char *line, size_t from)
{
    words_split(table->cells, table->sheet, regex_at(table, "cell"), line, from);
    const unsigned width = table->names->list->len;
    unsigned given = table->cells->list->len;
    const bool is_short = given < width;
    for (unsigned i = 0; is_short && i < width; i++)
        given += is_left_blank(table, word_at(table->names, i), line);
    if (given != width) {
        sheet_fail(table->sheet, "the row has %u fields, but the header on line %u has %u", given,
                   table->header_line, width);
        return;
    }
    for (unsigned i = 0, next = 0; i < width; i++) {
        const struct word *name = word_at(table->names, i);
        const bool is_blank = is_short && is_left_blank(table, name, line);
        sheet_put(table->sheet, name->text, is_blank ? "" : word_at(table->cells, next++)->text);
    }
}

static void free_queue(void *queue)
{
    g_queue_free_full(queue, g_free);
}

/* Summaries come in the order of their tables, so each is for the first that has had none. */
static void sum_up(struct table *table, GQueue *places)
{
    const struct place_of_row *place = g_queue_peek_head(places);
    for (const unsigned first = place ? place->table : 0;
         (place = g_queue_peek_head(places)) && place->table == first;
         g_free(g_queue_pop_head(places)))
        sheet_amend_row(table->sheet, place->row);
    sheet_drop_row(table->sheet);
}

static void end_row(struct table *table)
{
    struct sheet *sheet = table->sheet;
    if (table->section != table->walk->section)
        g_hash_table_remove_all(table->unsummed);
    table->section = table->walk->section;
    const char *join = json_text_at(table->settings, "join");
    const char *value = join ? sheet_cell(sheet, join) : NULL;
    GQueue *places = value ? g_hash_table_lookup(table->unsummed, value) : NULL;
    if (places && table->is_summary) {
        sum_up(table, places);
        return;
    }
    table->number += sheet->rows->count == sheet->table_start;
    if (value && !table->is_summary) {
        if (!places)
            g_hash_table_insert(table->unsummed, g_strdup(value), places = g_queue_new());
        struct place_of_row *place = g_new(struct place_of_row, 1);
        *place = (struct place_of_row){sheet->rows->count, table->number};
        g_queue_push_tail(places, place);
    }
    if (sheet_knows(sheet, NUMBER_LABEL)) {
        g_autofree char *number = g_strdup_printf("%u", table->number);
        sheet_put(sheet, NUMBER_LABEL, number);
    }
    sheet_end_row(sheet);
}

static void take_row(struct table *table, const char *line, size_t from)
{
    walk_need_short_line(table->walk);
    if (table->lead)
        sheet_put_groups(table->sheet, table->lead, line);
    if (!put_form(table->sheet, table->settings, line + from))
        put_cells(table, line, from);
    end_row(table);
    table->lacks_rows = false;
}

static void note_early_row(struct table *table, const char *line, size_t from)
{
    words_split(table->cells, table->sheet, regex_at(table, "cell"), line, from);
    const unsigned width = table->cells->list->len;
    if (!g_hash_table_contains(table->early_rows, GUINT_TO_POINTER(width)))
        g_hash_table_insert(table->early_rows, GUINT_TO_POINTER(width),
                            GUINT_TO_POINTER(table->sheet->line));
}

static void take_line(struct table *table, const char *line, bool is_ended)
{
    struct sheet *sheet = table->sheet;
    /* The last digits of a row may be missing, or so much that it no longer looks like one. */
    if (!is_ended && table->is_open && g_ascii_isdigit(line[strspn(line, BLANKS)]))
        sheet_fail(sheet, "the line is cut short");
    if (table->lead && !sheet_matches(sheet, table->lead, line))
        return;
    size_t from = table->lead ? regex_match_end(table->lead) : 0;
    from += strspn(line + from, BLANKS);
    table->is_summary_next |= sheet_matches(sheet, regex_at(table, "summary"), line + from);
    if (sheet_matches(sheet, regex_at(table, "header"), line + from)) {
        take_header(table, line, from);
    } else if (sheet_matches(sheet, regex_at(table, "until"), line + from)) {
        close_table(table);
        table->header_line = sheet->line;
    } else if (sheet_matches(sheet, regex_at(table, "row"), line + from)) {
        if (!table->header_line)
            note_early_row(table, line, from);
        else if (table->is_open && !is_ended)
            sheet_fail(sheet, "the line is cut short");
        else if (table->is_open)
            take_row(table, line, from);
    }
}

void read_headed_table(struct sheet *sheet, json_t *settings, const char *text)
{
    SCOPED(walk) walk = walk_new(sheet, text);
    SCOPED(words) names = words_new();
    SCOPED(words) cells = words_new();
    g_autoptr(GString) header = g_string_new(NULL);
    g_autoptr(GHashTable) early_rows = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) unsummed =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_queue);
    struct table table = {.sheet = sheet,
                          .walk = walk,
                          .settings = settings,
                          .lead = sheet_regex(sheet, settings, "lead"),
                          .names = names,
                          .cells = cells,
                          .header = header,
                          .early_rows = early_rows,
                          .unsummed = unsummed};
    while (walk_on(walk))
        take_line(&table, walk->line->str, walk->is_ended);
    close_table(&table);
}
