/* Taking a block for oneself, and hearing that some of its runs are no longer wanted. */
#include "scheduler/worker/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Short runs would otherwise each cost the file server a look-up. */
static const double REVOKED_FRESH_SECONDS = 0.25;

/* Moving the bookmark costs a file server more than the few look-ups of its lagging behind. */
enum { BOOKMARK_STRIDE = 8 };

static bool owner_path(const struct worker *worker, char path[PATH_MAX])
{
    return make_path(path, "%s.owner", worker->stem);
}

static bool claim_path(const struct worker *worker, long number, char path[PATH_MAX])
{
    return make_path(path, "%s/%ld" CLAIM_ENDING, worker->pool, number);
}

static bool write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    const bool is_written =
        file && fputs(text, file) >= 0 && fflush(file) == 0 && fdatasync(fileno(file)) == 0;
    return file && fclose(file) == 0 && is_written;
}

/* Any failure but a rival's will show when the journal is made. */
bool claim_element(const struct worker *worker)
{
    char own[PATH_MAX];
    char claim[PATH_MAX];
    if (!worker->job_id || !make_path(claim, "%s/%s.id", worker->submission, worker->element)
        || !make_path(own, "%s.%s", claim, worker->job_id))
        return true;
    const bool is_taken = write_text(own, worker->job_id) && link(own, claim) != 0;
    unlink(own);
    size_t length = 0;
    char *first = is_taken ? read_file(claim, &length) : NULL;
    const bool is_own = !first || !length || strcmp(first, worker->job_id) == 0;
    free(first);
    return is_own;
}

bool claims_begin(struct worker *worker)
{
    /* Its name is the last two parts of its stem: "SUBMISSION/ELEMENT.START". */
    const char *slash = strrchr(worker->submission, '/');
    const char *name = worker->stem + (slash ? slash + 1 - worker->submission : 0);
    char path[PATH_MAX];
    return (owner_path(worker, path) && write_text(path, name)) || complain("can't write %s", path);
}

void claims_end(struct worker *worker)
{
    char path[PATH_MAX];
    if (owner_path(worker, path))
        unlink(path);
    free(worker->revoked);
    worker->revoked = NULL;
}

bool block_is_claimed(const struct worker *worker, long number)
{
    char path[PATH_MAX];
    return claim_path(worker, number, path) && access(path, F_OK) == 0;
}

/* A slow worker may move it back, or fail to move it, which only costs others some look-ups. */
static void move_bookmark(struct worker *worker, long number)
{
    char target[PATH_MAX];
    char draft[PATH_MAX];
    char path[PATH_MAX];
    if (make_path(target, "%ld" CLAIM_ENDING, number)
        && make_path(draft, "%s/%ld." BOOKMARK_FILE, worker->pool, number)
        && make_path(path, "%s/" BOOKMARK_FILE, worker->pool) && symlink(target, draft) == 0)
        rename(draft, path);
    worker->bookmark = number;
}

static void read_bookmark(struct worker *worker)
{
    char path[PATH_MAX];
    char target[32] = "";
    if (make_path(path, "%s/" BOOKMARK_FILE, worker->pool)
        && readlink(path, target, sizeof target - 1) > 0)
        worker->bookmark = strtol(target, NULL, 10);
}

/* Workers go through the blocks in order, so all up to this one are taken. */
long block_after(struct worker *worker, long number)
{
    if (number - worker->bookmark >= BOOKMARK_STRIDE)
        read_bookmark(worker);
    if (number - worker->bookmark >= BOOKMARK_STRIDE)
        move_bookmark(worker, number);
    return (worker->bookmark > number ? worker->bookmark : number) + 1;
}

enum claim claim_block(struct worker *worker, long number)
{
    char owner[PATH_MAX];
    char claim[PATH_MAX];
    if (!owner_path(worker, owner) || !claim_path(worker, number, claim))
        return CLAIM_FAILED;
    if (link(owner, claim) != 0) {
        struct stat mine;
        struct stat theirs;
        if (errno != EEXIST || stat(owner, &mine) != 0 || stat(claim, &theirs) != 0) {
            complain("can't make the hard link %s", claim);
            return CLAIM_FAILED;
        }
        /* NFS may send the request twice, and report the second one's failure. */
        if (mine.st_ino != theirs.st_ino)
            return CLAIM_LOST;
    }
    worker->block = number;
    worker->revoked_read_at = -REVOKED_FRESH_SECONDS;
    return CLAIM_WON;
}

bool task_is_revoked(struct worker *worker, const struct task *task, bool look_now)
{
    char path[PATH_MAX];
    if ((look_now || clock_now() - worker->revoked_read_at >= REVOKED_FRESH_SECONDS)
        && make_path(path, "%s/%ld" REVOKED_ENDING, worker->pool, worker->block)) {
        size_t length;
        free(worker->revoked);
        worker->revoked = read_file(path, &length);
        worker->revoked_read_at = clock_now();
    }
    return worker->revoked && strstr(worker->revoked, task->run);
}
