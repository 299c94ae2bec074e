#include "scheduler/control/fresh_stat.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct stat fresh_stat(const char *path)
{
    struct stat status = {0};
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        fstat(file, &status);
        close(file);
    } else if (errno != ENOENT) {
        stat(path, &status);
    }
    return status;
}
