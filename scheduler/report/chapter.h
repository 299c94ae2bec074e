/*
 * A part of the page, which holds no more than its allowance of bytes. Every text that is passed in
 * stays text: markup comes only from formats.
 */
#ifndef SCHEDULER_REPORT_CHAPTER_H
#define SCHEDULER_REPORT_CHAPTER_H

#include "db/export/aligned.h"

struct chapter {
    const char *id, *title;
    GString *html;
    size_t allowance;
    size_t limit; /* for what is being added now */
    bool has_dropped;
    GStringChunk *texts;
};

struct chapter *chapter_new(const char *id, const char *title, size_t allowance);
void chapter_free(struct chapter *chapter);
SCOPED_TYPE(chapter)

/* What follows may use its share of the room that is left, where so many are yet to be added. */
void chapter_share(struct chapter *chapter, unsigned sharers);
/* The same, of the room up to a length of `end`. */
void chapter_share_up_to(struct chapter *chapter, size_t end, unsigned sharers);
size_t chapter_room(const struct chapter *chapter);

/* Escapes the arguments. This is for tags and short texts, so it is never left out. */
void chapter_add(struct chapter *chapter, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Leaves out all that was added since the length was `start`, unless that fits. */
bool chapter_keep(struct chapter *chapter, size_t start);

/* Valid text that ends in "…" if it was too long. The chapter owns it. */
const char *chapter_clip(struct chapter *chapter, const char *text, size_t most_characters);
/* The same, short enough for a cell or a heading. */
const char *chapter_brief(struct chapter *chapter, const char *text);

/* Each of these is left out if it does not fit. */
void chapter_note(struct chapter *chapter, const char *format, ...) G_GNUC_PRINTF(2, 3);
void chapter_notes(struct chapter *chapter, const GPtrArray *notes);
void chapter_prose(struct chapter *chapter, const char *text);
/* A <dt> and its <dd>; nothing without a value. */
void chapter_fact(struct chapter *chapter, const char *name, const char *value);

/* Keeps its lines, as many as fit. */
void chapter_code(struct chapter *chapter, const char *text);

/* More rows than these are of no use on a page. */
enum { MOST_TABLE_ROWS = 500 };

struct table_view {
    const char *caption; /* may be NULL, unless it is folded */
    enum { UNFOLDED, FOLDED_ON_SCREEN, FOLDED } folding;
    size_t rows_in_all;  /* where the table holds only the first */
    const char *source;  /* the command that gives them all */
    bool has_verdicts;   /* in the first of `leading` */
    unsigned leading[3]; /* the columns that come first, so that a phone shows them */
    unsigned leading_count;
};
void chapter_table(struct chapter *chapter, const struct aligned *table, struct table_view view);

/* "1,000,000"; the chapter owns it. */
const char *chapter_count(struct chapter *chapter, size_t count);
/* "1 run", "2 runs" */
const char *chapter_counted(struct chapter *chapter, size_t count, const char *noun);

#endif
