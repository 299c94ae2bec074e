#include "db/store/redo.h"

#include "db/store/durable.h"
#include "db/store/redo_lines.h"
#include "templates/diagnostic.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER_START "campaign-journal "
static const char UNSEALED[] = "-"; /* in place of the digest */

enum {
    REDO_FORMAT = 1,
    LENGTH_DIGITS = 15,
    /* After the start: the format's digit, then the campaign, the body's length and the digest. */
    ID_AT = sizeof HEADER_START + 1,
    LENGTH_AT = ID_AT + REDO_ID_DIGITS + 1,
    DIGEST_AT = LENGTH_AT + LENGTH_DIGITS + 1,
    HEADER_BYTES = DIGEST_AT + REDO_DIGEST_DIGITS + 1,
    CHUNK_BYTES = 1 << 16,
};

struct redo {
    char *path;
    struct fence *fence;
    FILE *file; /* NULL while there is none. Read through the stream, and written beneath it. */
    int64_t size;
    struct redo_mark mark;
    struct redo_lines *lines;
    GChecksum *checksum;

    char *line;
    size_t room;
    int64_t unread; /* of the transaction that was found */

    bool is_open;
    GString *unwritten;
    int64_t written; /* of the open transaction's body */
};

struct redo *redo_open(const char *path, struct fence *fence, GError **error)
{
    FILE *file = fopen(path, fence ? "r+e" : "re");
    struct stat status = {0};
    if (file ? fstat(fileno(file), &status) != 0 : errno != ENOENT) {
        system_fail(error, "can't open %s", path);
        if (file)
            fclose(file);
        return NULL;
    }
    struct redo *redo = g_new(struct redo, 1);
    *redo = (struct redo){.path = g_strdup(path),
                          .fence = fence,
                          .file = file,
                          .size = status.st_size,
                          .lines = redo_lines_new(),
                          .checksum = g_checksum_new(G_CHECKSUM_MD5),
                          .unwritten = g_string_new(NULL)};
    return redo;
}

void redo_free(struct redo *redo)
{
    if (redo->is_open)
        redo_cut(redo, &redo->mark, NULL);
    if (redo->file)
        fclose(redo->file);
    redo_lines_free(redo->lines);
    g_checksum_free(redo->checksum);
    g_string_free(redo->unwritten, TRUE);
    free(redo->line);
    g_free(redo->path);
    g_free(redo);
}

const struct redo_mark *redo_mark(const struct redo *redo)
{
    return &redo->mark;
}

bool redo_has_more(const struct redo *redo)
{
    return redo->size > redo->mark.end;
}

/* Each digest covers the one before, so a mark stands for the whole history. */
static void begin_transaction(struct redo *redo)
{
    g_checksum_reset(redo->checksum);
    g_checksum_update(redo->checksum, (const guchar *)redo->mark.digest, -1);
    redo_lines_forget(redo->lines);
}

/* Its format, or 0 if there is no header there. The stream is left at the body. */
static int read_header(struct redo *redo, int64_t offset, struct redo_mark *mark)
{
    char text[HEADER_BYTES + 1] = "";
    if (!redo->file || fseeko(redo->file, offset, SEEK_SET) != 0
        || fread(text, 1, HEADER_BYTES, redo->file) != HEADER_BYTES
        || !g_str_has_prefix(text, HEADER_START) || !g_ascii_isdigit(text[ID_AT - 2]))
        return 0;
    const int format = text[ID_AT - 2] - '0';
    if (format == REDO_FORMAT && strspn(text + LENGTH_AT, G_CSET_DIGITS) != LENGTH_DIGITS)
        return 0;
    *mark = (struct redo_mark){.start = offset, .end = offset + HEADER_BYTES};
    mark->end += format == REDO_FORMAT ? g_ascii_strtoll(text + LENGTH_AT, NULL, 10) : 0;
    memcpy(mark->campaign, text + ID_AT, REDO_ID_DIGITS);
    memcpy(mark->digest, text + DIGEST_AT, REDO_DIGEST_DIGITS);
    return format;
}

static bool is_sealed(const struct redo_mark *mark)
{
    return *mark->digest != *UNSEALED;
}

enum redo_match redo_seek(struct redo *redo, const struct redo_mark *mark)
{
    struct redo_mark found;
    if (mark->end && read_header(redo, 0, &found) && is_sealed(&found)
        && !g_str_equal(found.campaign, mark->campaign))
        return REDO_IS_ANOTHERS;
    if (mark->end
        && (mark->end > redo->size || !read_header(redo, mark->start, &found)
            || !is_sealed(&found)))
        return REDO_LACKS_IT;
    /* A copy of the state folder that has gone its own way. */
    if (mark->end && !g_str_equal(found.digest, mark->digest))
        return REDO_IS_ANOTHERS;
    redo->mark = *mark;
    return REDO_MATCHES;
}

static bool fail_damaged(const struct redo *redo, int64_t offset, GError **error)
{
    g_set_error(error, STORE_ERROR, SQLITE_CORRUPT, "%s is damaged after byte %" PRId64, redo->path,
                offset);
    return false;
}

static bool has_its_digest(struct redo *redo, const struct redo_mark *mark)
{
    begin_transaction(redo);
    guchar chunk[BUFSIZ];
    size_t count = 1;
    for (int64_t left = mark->end - mark->start - HEADER_BYTES; left && count;
         left -= (int64_t)count) {
        count = fread(chunk, 1, (size_t)MIN(left, BUFSIZ), redo->file);
        g_checksum_update(redo->checksum, chunk, (gssize)count);
    }
    return g_str_equal(g_checksum_get_string(redo->checksum), mark->digest);
}

/* A crash spoils only the last transaction, so one that is followed by another was spoilt later. */
static bool is_followed(struct redo *redo)
{
    bool has_found = false;
    fseeko(redo->file, redo->mark.end + 1, SEEK_SET);
    for (int64_t at = redo->mark.end + 1, length; !has_found && at < redo->size; at += length) {
        if ((length = getline(&redo->line, &redo->room, redo->file)) <= 0)
            break;
        has_found = g_str_has_prefix(redo->line, HEADER_START);
    }
    return has_found;
}

bool redo_next(struct redo *redo, bool spares_last, GError **error)
{
    if (!redo_has_more(redo))
        return false;
    struct redo_mark next = {0};
    const int format = read_header(redo, redo->mark.end, &next);
    if (format > REDO_FORMAT) {
        g_set_error(error, STORE_ERROR, SQLITE_MISMATCH,
                    "%s is of a later format; use a newer campaign", redo->path);
        return false;
    }
    if (spares_last && (!is_sealed(&next) || next.end == redo->size))
        return false;
    if (format && is_sealed(&next) && next.end <= redo->size && has_its_digest(redo, &next)
        && fseeko(redo->file, next.start + HEADER_BYTES, SEEK_SET) == 0) {
        redo->mark = next;
        redo->unread = next.end - next.start - HEADER_BYTES;
        return true;
    }
    const bool is_damaged = is_followed(redo);
    if (ferror(redo->file))
        return system_fail(error, "can't read %s", redo->path);
    return is_damaged && fail_damaged(redo, redo->mark.end, error);
}

bool redo_read(struct redo *redo, struct redo_statement *statement, GError **error)
{
    for (*statement = (struct redo_statement){0}; redo->unread && !statement->sql;) {
        const ssize_t length = getline(&redo->line, &redo->room, redo->file);
        if (length <= 0 || length > redo->unread
            || !redo_lines_parse(redo->lines, redo->line, statement))
            return fail_damaged(redo, redo->mark.start, error);
        redo->unread -= length;
    }
    return statement->sql != NULL;
}

bool redo_cut(struct redo *redo, const struct redo_mark *mark, GError **error)
{
    redo->mark = *mark;
    redo->size = mark->end;
    redo->is_open = false;
    return !redo->file
           || (redo->fence->holds(redo->fence, error)
               && ((ftruncate(fileno(redo->file), mark->end) == 0
                    && fdatasync(fileno(redo->file)) == 0)
                   || system_fail(error, "can't write %s", redo->path)));
}

static bool write_at(const struct redo *redo, const char *bytes, size_t length, int64_t offset,
                     GError **error)
{
    return redo->fence->holds(redo->fence, error)
           && (file_write_at(fileno(redo->file), bytes, length, offset)
               || system_fail(error, "can't write %s", redo->path));
}

static bool write_header(const struct redo *redo, const char *digest, GError **error)
{
    g_autofree char *header =
        g_strdup_printf(HEADER_START "%d %s %0*" PRId64 " %-*s\n", REDO_FORMAT, redo->mark.campaign,
                        LENGTH_DIGITS, redo->written, REDO_DIGEST_DIGITS, digest);
    return write_at(redo, header, HEADER_BYTES, redo->mark.end, error);
}

static bool write_body(struct redo *redo, GError **error)
{
    GString *text = redo->unwritten;
    if (!write_at(redo, text->str, text->len, redo->mark.end + HEADER_BYTES + redo->written, error))
        return false;
    g_checksum_update(redo->checksum, (const guchar *)text->str, (gssize)text->len);
    redo->written += (int64_t)text->len;
    g_string_truncate(text, 0);
    return true;
}

static bool begin_writing(struct redo *redo, GError **error)
{
    if (!redo->file && !(redo->file = fopen(redo->path, "w+xe")))
        return system_fail(error, "can't create %s", redo->path);
    if (!redo->mark.end) {
        snprintf(redo->mark.campaign, sizeof redo->mark.campaign, "%08x%08x", g_random_int(),
                 g_random_int());
        if (!name_sync(redo->path, error))
            return false;
    }
    begin_transaction(redo);
    g_string_truncate(redo->unwritten, 0);
    redo->written = 0;
    redo->is_open = true;
    return write_header(redo, UNSEALED, error);
}

bool redo_add(struct redo *redo, const struct redo_statement *statement, GError **error)
{
    if (!redo->is_open && !begin_writing(redo, error))
        return false;
    redo_lines_append(redo->lines, statement, redo->unwritten);
    return redo->unwritten->len < CHUNK_BYTES || write_body(redo, error);
}

bool redo_is_open(const struct redo *redo)
{
    return redo->is_open;
}

bool redo_seal(struct redo *redo, GError **error)
{
    if (!write_body(redo, error))
        return false;
    const char *digest = g_checksum_get_string(redo->checksum);
    if (!write_header(redo, digest, error))
        return false;
    if (fdatasync(fileno(redo->file)) != 0)
        return system_fail(error, "can't write %s", redo->path);
    g_strlcpy(redo->mark.digest, digest, sizeof redo->mark.digest);
    redo->mark.start = redo->mark.end;
    redo->size = redo->mark.end += HEADER_BYTES + redo->written;
    redo->is_open = false;
    return true;
}
