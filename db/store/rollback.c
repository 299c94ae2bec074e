#include "db/store/rollback.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { CHANGE_COUNTER_AT = 24, WORD_BYTES = 4, SMALLEST_SECTOR = 32 };

static const char MAGIC[] = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7";

/* Of a segment. A sector later come its records: a page's number, the page and a checksum. */
struct header {
    char magic[sizeof MAGIC - 1];
    uint32_t records;
    uint32_t nonce;
    uint32_t pages; /* of the database, before the transaction */
    uint32_t sector_bytes;
    uint32_t page_bytes;
};

static bool read_exactly(int file, void *bytes, size_t length, int64_t offset)
{
    return file >= 0 && pread(file, bytes, length, offset) == (ssize_t)length;
}

/* All zero where there is none. */
static struct header read_header(int file, int64_t offset)
{
    struct header header;
    if (!read_exactly(file, &header, sizeof header, offset)
        || GUINT32_FROM_BE(header.sector_bytes) < SMALLEST_SECTOR)
        return (struct header){0};
    header.records = GUINT32_FROM_BE(header.records);
    header.pages = GUINT32_FROM_BE(header.pages);
    header.sector_bytes = GUINT32_FROM_BE(header.sector_bytes);
    header.page_bytes = GUINT32_FROM_BE(header.page_bytes);
    return header;
}

/* SQLite fills in the magic and the count before it overwrites any of the segment's pages. */
static bool is_in_force(const struct header *header)
{
    return memcmp(header->magic, MAGIC, sizeof header->magic) == 0;
}

/* NFS asks its server only when a file is opened, and about a folder's names when that is. */
static int open_afresh(const struct version *version, const char *path)
{
    const int folder = open(version->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0)
        close(folder);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static struct header read_first_header(const struct version *version)
{
    const int file = open_afresh(version, version->rollback);
    const struct header header = read_header(file, 0);
    if (file >= 0)
        close(file);
    return header;
}

static uint32_t read_counter(int file, struct stat *status)
{
    uint32_t counter = 0;
    *status = (struct stat){0};
    if (file < 0)
        return 0;
    read_exactly(file, &counter, sizeof counter, CHANGE_COUNTER_AT);
    fstat(file, status);
    close(file);
    return counter;
}

struct version *version_new(const char *path)
{
    struct version *version = g_new(struct version, 1);
    *version = (struct version){.path = g_strdup(path),
                                .rollback = g_strconcat(path, ROLLBACK_ENDING, NULL),
                                .folder = g_path_get_dirname(path),
                                .records = g_hash_table_new(NULL, NULL),
                                .offsets = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    /* In this order: with no transaction open after the counter was read, a commit changes it. */
    version->counter = read_counter(open_afresh(version, path), &version->status);
    const struct header header = read_first_header(version);
    version->is_in_transaction = header.page_bytes != 0;
    version->nonce = header.nonce;
    version->size =
        header.page_bytes ? (int64_t)header.pages * header.page_bytes : version->status.st_size;
    return version;
}

void version_free(struct version *version)
{
    g_free(version->path);
    g_free(version->rollback);
    g_free(version->folder);
    g_hash_table_unref(version->records);
    g_array_unref(version->offsets);
    g_free(version);
}

/* The counter comes last here, to tell of a transaction that ended before the header was read. */
bool version_holds(const struct version *version)
{
    const struct header header = read_first_header(version);
    struct stat now;
    const uint32_t counter = read_counter(open(version->path, O_RDONLY | O_CLOEXEC), &now);
    if (now.st_ino != version->status.st_ino)
        return false;
    if (version->is_in_transaction)
        return header.page_bytes && header.nonce == version->nonce;
    /* One that was rolled back shows only in the time. */
    return !is_in_force(&header) && counter == version->counter
           && now.st_mtim.tv_sec == version->status.st_mtim.tv_sec
           && now.st_mtim.tv_nsec == version->status.st_mtim.tv_nsec;
}

/* Goes on from where it stopped, as the file grows. */
static bool index_records(struct version *version, int file, const struct header *first)
{
    const int64_t sector = first->sector_bytes;
    const int64_t stride = (int64_t)first->page_bytes + WORD_BYTES + WORD_BYTES;
    for (struct header header = read_header(file, version->segment); is_in_force(&header);) {
        int64_t at = version->segment + sector + version->indexed * stride;
        for (; version->indexed < header.records; version->indexed++, at += stride) {
            uint32_t page;
            /* A client that never syncs leaves the count open, and ends up here too. */
            if (!read_exactly(file, &page, sizeof page, at))
                return false;
            const int64_t offset = at + WORD_BYTES;
            g_array_append_val(version->offsets, offset);
            g_hash_table_insert(version->records, GUINT_TO_POINTER(GUINT32_FROM_BE(page)),
                                GUINT_TO_POINTER(version->offsets->len));
        }
        const int64_t next = (at + sector - 1) / sector * sector;
        header = read_header(file, next);
        if (is_in_force(&header)) {
            version->segment = next;
            version->indexed = 0;
        }
    }
    return true;
}

static bool read_old_bytes(const struct version *version, int file, uint32_t page_bytes,
                           void *bytes, size_t length, int64_t offset)
{
    const unsigned page = (unsigned)(offset / page_bytes) + 1;
    const unsigned record =
        GPOINTER_TO_UINT(g_hash_table_lookup(version->records, GUINT_TO_POINTER(page)));
    return !record
           || read_exactly(file, bytes, length,
                           g_array_index(version->offsets, int64_t, record - 1)
                               + offset % page_bytes);
}

bool version_restore(struct version *version, void *bytes, size_t length, int64_t offset)
{
    if (!version->is_in_transaction)
        return version_holds(version);
    const int file = open_afresh(version, version->rollback);
    if (file < 0)
        return false;
    const struct header first = read_header(file, 0);
    const bool is_restored =
        first.page_bytes && index_records(version, file, &first)
        && read_old_bytes(version, file, first.page_bytes, bytes, length, offset);
    close(file);
    return is_restored && version_holds(version);
}
