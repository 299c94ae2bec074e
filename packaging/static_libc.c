/*
 * What the static campaign has in place of glibc's calls that load libraries. Those would be the
 * host's, made for another glibc, and can crash it. install.mk has the linker put these in.
 */
#include <errno.h>
#include <glib.h>
#include <nss.h>
#include <pwd.h>
#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

int __wrap_getpwnam_r(const char *name, struct passwd *entry, char *buffer, size_t size,
                      struct passwd **found);
int __wrap_getpwuid_r(uid_t id, struct passwd *entry, char *buffer, size_t size,
                      struct passwd **found);
struct passwd *__wrap_getpwuid(uid_t id);
void *__wrap_dlopen(const char *path, int flags);

/* For look-ups inside glibc, such as glob's of a tilde, which the linker can't divert. */
__attribute__((constructor)) static void keep_to_files(void)
{
    __nss_configure_lookup("passwd", "files");
}

/* The host's getent also knows the users of LDAP or SSSD. */
int __wrap_getpwnam_r(const char *name, struct passwd *entry, char *buffer, size_t size,
                      struct passwd **found)
{
    const char *const argv[] = {"getent", "passwd", "--", name, NULL};
    g_autofree char *line = NULL;
    *found = NULL;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &line, NULL, NULL,
                      NULL))
        return ENOENT;
    FILE *stream = fmemopen(line, strlen(line), "r");
    if (!stream)
        return errno;
    const int fault = fgetpwent_r(stream, entry, buffer, size, found);
    fclose(stream);
    return fault;
}

int __wrap_getpwuid_r(uid_t id, struct passwd *entry, char *buffer, size_t size,
                      struct passwd **found)
{
    g_autofree char *number = g_strdup_printf("%u", id);
    return __wrap_getpwnam_r(number, entry, buffer, size, found);
}

struct passwd *__wrap_getpwuid(uid_t id)
{
    static struct passwd entry;
    static char buffer[NSS_BUFLEN_PASSWD];
    struct passwd *found;
    __wrap_getpwuid_r(id, &entry, buffer, sizeof buffer, &found);
    return found;
}

/* Only SQLite calls it, for extensions, which campaign never enables. */
void *__wrap_dlopen(const char *path G_GNUC_UNUSED, int flags G_GNUC_UNUSED)
{
    return NULL;
}

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
