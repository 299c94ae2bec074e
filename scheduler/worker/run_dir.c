/* An attempt's RUN_DIR, and the files that it begins with. */
#include "scheduler/worker/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool make_parent(char *path);

/* From the last part up, since the others are usually there. */
static bool make_folder(char *path)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    if (errno == ENOENT && !make_parent(path))
        return false;
    return mkdir(path, 0777) == 0 || errno == EEXIST || complain("can't make %s", path);
}

static bool make_parent(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return true;
    *slash = '\0';
    const bool is_made = make_folder(path);
    *slash = '/';
    return is_made;
}

static bool write_run_file(const char *run_dir, const char *field)
{
    const char *text = strchrnul(field, '\n');
    const size_t name_length = (size_t)(text - field);
    char path[PATH_MAX];
    if (!make_path(path, "%s/%.*s", run_dir, (int)name_length, field)
        || (memchr(field, '/', name_length) && !make_parent(path)))
        return false;
    text += *text == '\n';
    const bool is_script = strncmp(text, "#!", 2) == 0;
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, is_script ? 0777 : 0666);
    return (file >= 0 && write_all(file, text, strlen(text)) && close(file) == 0)
           || complain("can't write %s", path);
}

bool run_dir_fill(const struct attempt *attempt)
{
    char path[PATH_MAX];
    bool is_filled = make_path(path, "%s", attempt->run_dir) && make_folder(path);
    size_t index = 0;
    for (const char *field; is_filled && (field = task_next(attempt->task, FIELD_FILE, &index));)
        is_filled = write_run_file(attempt->run_dir, field);
    return is_filled;
}
