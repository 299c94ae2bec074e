/*
 * Preloaded into a lasting controller, so that days of waiting take seconds: the wall clock moves
 * only when the controller would sleep, and it never does. After HURRY_PASSES passes it ends.
 * HURRY_FROM sets the clock at the start, in seconds.
 * If HURRY_MEMORY names a file, each hundredth pass adds the resident kilobytes to that.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* GLib's */
int64_t g_get_real_time(void);
int g_poll(void *files, unsigned count, int milliseconds);

static int64_t microseconds;

__attribute__((constructor)) static void begin(void)
{
    /* An hour on, the passes no longer depend on how lately the jobs were submitted. */
    const char *from = getenv("HURRY_FROM");
    microseconds = (from ? strtol(from, NULL, 10) : time(NULL) + 3600) * 1000000;
    unsetenv("LD_PRELOAD");
}

int64_t g_get_real_time(void)
{
    return microseconds;
}

int g_poll(void *files __attribute__((unused)), unsigned count __attribute__((unused)),
           int milliseconds)
{
    microseconds += (int64_t)milliseconds * 1000;
    return 0;
}

static void note_memory(const char *path)
{
    FILE *status = fopen("/proc/self/status", "re");
    FILE *log = fopen(path, "ae");
    if (!status || !log)
        abort();
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, "VmRSS:", strlen("VmRSS:")) == 0)
            fputs(line + strlen("VmRSS:"), log);
    fclose(status);
    fclose(log);
}

/* A pass ends as its lock's folder is removed. */
int rmdir(const char *path)
{
    static long passes;
    int (*real)(const char *);
    *(void **)&real = dlsym(RTLD_NEXT, "rmdir");
    const int result = real(path);
    const char *name = strrchr(path, '/');
    const char *last = getenv("HURRY_PASSES");
    const char *memory = getenv("HURRY_MEMORY");
    if (!name || strcmp(name, "/lock") != 0)
        return result;
    if (++passes % 100 == 0 && memory)
        note_memory(memory);
    if (last && passes == strtol(last, NULL, 10))
        _exit(EXIT_SUCCESS);
    return result;
}
