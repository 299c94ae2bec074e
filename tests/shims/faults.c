/*
 * Preloaded, it gives a program the file system or the fate that these variables ask for.
 *
 *   FAULT_LOCKS   "local": fcntl locks exclude only the same host. A number: the errno of each.
 *   FAULT_AT      N: the fault comes just before the Nth durable write of this one process.
 *   FAULT_ON      ENDING: only writes to such a path count.
 *   FAULT         "kill", "stop", or "full": from then on, whatever needs room fails.
 *   FAULT_TRACE   a file that gets a line for each write that counts.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

static long writes_left;
static bool is_full;

__attribute__((constructor)) static void arm(void)
{
    const char *at = getenv("FAULT_AT");
    writes_left = at ? strtol(at, NULL, 10) : 0;
    unsetenv("FAULT_AT");
}

static bool has_ending(const char *path, const char *ending)
{
    return strlen(path) >= strlen(ending)
           && strcmp(path + strlen(path) - strlen(ending), ending) == 0;
}

static void count_write(const char *call, const char *path)
{
    const char *ending = getenv("FAULT_ON");
    const char *trace = getenv("FAULT_TRACE");
    const char *fault = getenv("FAULT");
    if (writes_left <= 0 || (ending && !has_ending(path, ending)))
        return;
    FILE *file = trace ? fopen(trace, "ae") : NULL;
    if (file) {
        fprintf(file, "%s %s\n", call, path);
        fclose(file);
    }
    if (--writes_left || !fault)
        return;
    is_full = strcmp(fault, "full") == 0;
    if (!is_full)
        raise(strcmp(fault, "stop") == 0 ? SIGSTOP : SIGKILL);
}

static void count_sync(int file)
{
    char name[32];
    char path[PATH_MAX] = "";
    snprintf(name, sizeof name, "/proc/self/fd/%d", file);
    if (readlink(name, path, sizeof path - 1) > 0)
        count_write("sync", path);
}

static bool has_room(void)
{
    if (is_full)
        errno = ENOSPC;
    return !is_full;
}

/* The parameters have other names in libc's headers. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int fsync(int file)
{
    count_sync(file);
    return has_room() ? REAL(fsync)(file) : -1;
}

int fdatasync(int file)
{
    count_sync(file);
    return has_room() ? REAL(fdatasync)(file) : -1;
}

int rename(const char *from, const char *to)
{
    count_write("rename", to);
    return has_room() ? REAL(rename)(from, to) : -1;
}

int link(const char *from, const char *to)
{
    count_write("link", to);
    return has_room() ? REAL(link)(from, to) : -1;
}

int unlink(const char *path)
{
    count_write("unlink", path);
    return REAL(unlink)(path);
}

int mkdir(const char *path, mode_t mode)
{
    return has_room() ? REAL(mkdir)(path, mode) : -1;
}

ssize_t pwrite(int file, const void *bytes, size_t length, off_t offset)
{
    return has_room() ? REAL(pwrite)(file, bytes, length, offset) : -1;
}

ssize_t pwrite64(int file, const void *bytes, size_t length, off64_t offset)
{
    return pwrite(file, bytes, length, offset);
}

/* Each host's locks lie in a range of their own, far beyond the end of the file. */
static off_t range_of_host(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    unsigned short hash = 0;
    for (const char *letter = host; *letter; letter++)
        hash = (unsigned short)(hash * 31 + *letter);
    return (off_t)hash << 40;
}

static int control_file(int file, int command, void *argument)
{
    const char *locks = getenv("FAULT_LOCKS");
    const bool is_lock =
        command == F_SETLK || command == F_SETLKW || command == F_GETLK || command == F_OFD_SETLK;
    if (!locks || !is_lock)
        return REAL(fcntl)(file, command, argument);
    if (strcmp(locks, "local") != 0) {
        errno = (int)strtol(locks, NULL, 10);
        return -1;
    }
    struct flock *lock = argument;
    struct flock moved = *lock;
    moved.l_start += range_of_host();
    moved.l_len = moved.l_len ? moved.l_len : (off_t)1 << 32;
    const int status = REAL(fcntl)(file, command, &moved);
    lock->l_type = moved.l_type;
    return status;
}

int fcntl(int file, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    return control_file(file, command, argument);
}

int fcntl64(int file, int command, ...) __attribute__((alias("fcntl")));

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
