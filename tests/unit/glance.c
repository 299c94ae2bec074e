#include "db/store/glance.h"
#include "db/store/snapshot.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>

/* 300 pages, of which the writer's cache holds 10, so an open transaction reaches the file. */
#define FILL                                                                                       \
    "PRAGMA cache_size = 10; CREATE TABLE t (id INTEGER PRIMARY KEY, v, padding);"                 \
    " WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)"              \
    " INSERT INTO t SELECT i, 1, zeroblob(1000) FROM n"
#define FIRST_HALF "SELECT sum(v) FROM t WHERE id <= 600"
#define SECOND_HALF "SELECT sum(v) FROM t WHERE id > 600"

enum { HALF = 600, REFUSED = -1 };

struct scene {
    char *folder, *path;
    sqlite3 *writer, *reader;
    struct glance *glance;
};

static void write_sql(const struct scene *scene, const char *sql)
{
    assert_int_equal(sqlite3_exec(scene->writer, sql, NULL, NULL, NULL), SQLITE_OK);
}

static int answer_of(sqlite3 *connection, const char *sql)
{
    sqlite3_stmt *statement;
    sqlite3_prepare_v2(connection, sql, -1, &statement, NULL);
    const int answer =
        sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : REFUSED;
    sqlite3_finalize(statement);
    return answer;
}

static struct scene begin_scene(const char *sql)
{
    struct scene scene = {.folder = g_dir_make_tmp(NULL, NULL)};
    scene.path = g_build_filename(scene.folder, "db", NULL);
    sqlite3_open(scene.path, &scene.writer);
    write_sql(&scene, FILL);
    write_sql(&scene, sql);
    scene.glance = glance_new(scene.path);
    scene.reader = glance_connect(scene.glance);
    return scene;
}

static void end_scene(const struct scene *scene)
{
    sqlite3_close(scene->reader);
    glance_free(scene->glance);
    sqlite3_close(scene->writer);
    g_unlink(scene->path);
    assert_int_equal(g_rmdir(scene->folder), 0);
    g_free(scene->path);
    g_free(scene->folder);
}

TEST(a_glance_sees_nothing_of_an_open_transaction_however_far_it_gets)
{
    const struct scene scene = begin_scene("BEGIN; UPDATE t SET v = 2 WHERE id <= 600");
    g_autofree char *uri = g_strconcat("file:", scene.path, "?immutable=1", NULL);
    sqlite3 *careless;
    sqlite3_open_v2(uri, &careless, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
    assert_true(answer_of(careless, FIRST_HALF) > HALF);
    sqlite3_close(careless);

    assert_int_equal(answer_of(scene.reader, FIRST_HALF), HALF);
    write_sql(&scene, "DELETE FROM t WHERE id % 2; UPDATE t SET v = 3, padding = zeroblob(5000)");
    assert_int_equal(answer_of(scene.reader, SECOND_HALF), HALF);
    sqlite3 *copy = snapshot_take(scene.path, false, NULL);
    assert_int_equal(answer_of(copy, SECOND_HALF), HALF);
    sqlite3_close(copy);
    end_scene(&scene);
}

TEST(a_glance_outlasts_a_transaction_that_has_not_reached_the_file)
{
    const struct scene scene = begin_scene("");
    assert_int_equal(answer_of(scene.reader, FIRST_HALF), HALF);
    write_sql(&scene, "BEGIN; UPDATE t SET v = 2 WHERE id = 1000");
    assert_int_equal(answer_of(scene.reader, SECOND_HALF), HALF);
    end_scene(&scene);
}

TEST(a_glance_ends_rather_than_mix_two_states)
{
    static const char *const stories[][2] = {
        {"", "UPDATE t SET v = 2"},
        {"", "BEGIN; UPDATE t SET v = 2"},
        {"BEGIN; UPDATE t SET v = 2", "COMMIT"},
        {"BEGIN; UPDATE t SET v = 2", "COMMIT; BEGIN; UPDATE t SET v = 3"}};
    for (size_t i = 0; i < G_N_ELEMENTS(stories); i++) {
        const struct scene scene = begin_scene(stories[i][0]);
        assert_int_equal(answer_of(scene.reader, FIRST_HALF), HALF);
        write_sql(&scene, stories[i][1]);
        assert_int_equal(answer_of(scene.reader, SECOND_HALF), REFUSED);
        assert_true(glance_has_ended(scene.glance) && glance_is_overtaken(scene.glance));
        end_scene(&scene);
    }
}

TEST(a_glance_that_is_not_brief_ends_without_asking_for_another)
{
    const struct scene scene = begin_scene("UPDATE t SET padding = zeroblob(4000)");
    assert_int_equal(answer_of(scene.reader, "SELECT sum(v) FROM t"), REFUSED);
    assert_true(glance_has_ended(scene.glance) && !glance_is_overtaken(scene.glance));
    end_scene(&scene);
}
