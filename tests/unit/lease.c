#include "scheduler/control/lease.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>
#include <utime.h>

struct far_owner {
    char *file;
    int is_done;
};

static void *beat_decades_late(void *data)
{
    struct far_owner *owner = data;
    for (time_t now = 2; !g_atomic_int_get(&owner->is_done); now++, g_usleep(10000))
        utime(owner->file, &(struct utimbuf){now, now});
    return NULL;
}

TEST(an_owner_whose_clock_is_slow_keeps_its_lease)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "lock", NULL);
    g_autofree char *file = g_build_filename(path, "7.1@far.invalid", NULL);
    assert_int_equal(g_mkdir(path, 0700), 0);
    assert_true(g_file_set_contents(file, "", 0, NULL));
    assert_int_equal(utime(file, &(struct utimbuf){1, 1}), 0);
    struct far_owner owner = {file, false};
    GThread *heartbeat = g_thread_new("far", beat_decades_late, &owner);

    g_autoptr(GError) error = NULL;
    const struct lease *lease = lease_take(path, &(struct lease_terms){0, 300}, &error);
    g_atomic_int_set(&owner.is_done, true);
    g_thread_join(heartbeat);
    assert_null(lease);
    assert_non_null(strstr(error->message, "held by process 7 on far.invalid"));
    assert_int_equal(g_remove(file), 0);
    assert_int_equal(g_remove(path), 0);
    assert_int_equal(g_remove(folder), 0);
}
