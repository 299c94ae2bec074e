#include "db/store/inside.h"
#include "templates/builtin.h"
#include "tests/unit/unit.h"

enum { STEPS = 1500, NAMES = 40 };

#define KINDS "sweep, pool, state, is_gated, is_named"
#define RECOUNT                                                                                    \
    "SELECT " KINDS ", coalesce(cause, ''), count(*), sum(seconds) FROM run"                       \
    " GROUP BY " KINDS ", cause"
#define TALLIES "SELECT " KINDS ", cause, runs, seconds FROM tally WHERE runs OR seconds"

static const char *const changes[] = {
    ("INSERT OR IGNORE INTO run (name, sweep, pool, seconds, is_gated, parameters, position, repeat,"
     " batch, turn, recipe, home_pool, captures, tries)"
     " VALUES (?1, ?2 % 2, ?2 % 3, ?2, ?2 > 9, '', 0, 0, 0, 0, 0, 0, '', 1)"),
    "UPDATE run SET state = 'running' WHERE name = ?1 AND ?2",
    "UPDATE OR FAIL run SET state = 'done', cause = NULL WHERE name = ?1 AND ?2",
    "UPDATE run SET state = 'failed', cause = 'exit ' || (?2 % 3) WHERE name = ?1",
    "UPDATE run SET state = 'waiting' WHERE id % 12 = ?2",
    "UPDATE run SET cause = nullif(?2 % 3, 0) WHERE name = ?1",
    "UPDATE OR IGNORE run SET pool = ?2 % 3 WHERE name < ?1",
    "UPDATE run SET sweep = ?2 % 2 WHERE name = ?1",
    "UPDATE run SET seconds = ?2 WHERE name = ?1",
    "UPDATE run SET is_gated = ?2 % 2 WHERE name > ?1",
    "UPDATE run SET is_named = ?2 % 2 WHERE name = ?1",
};

TEST(the_tallies_equal_a_recount_after_any_change_of_runs)
{
    sqlite3 *connection;
    sqlite3_open(":memory:", &connection);
    SCOPED(store) store = store_new("memory", connection, NULL);
    store_run_script(store, builtin_text("db/store/migrations/1.sql"));
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int step = 0; step < STEPS; step++) {
        SQL_RUN(store, changes[g_rand_int_range(random, 0, G_N_ELEMENTS(changes))],
                g_rand_int_range(random, 0, NAMES), g_rand_int_range(random, 0, 12));
        assert_false(SQL_NUMBER(store, "SELECT count(*) FROM (" RECOUNT " EXCEPT " TALLIES ")"));
        assert_false(SQL_NUMBER(store, "SELECT count(*) FROM (" TALLIES " EXCEPT " RECOUNT ")"));
        assert_false(SQL_NUMBER(
            store, "SELECT 1 FROM run JOIN tally USING (" KINDS ")"
                   " WHERE tally.cause = coalesce(run.cause, '') AND run.seconds > longest"));
    }
    assert_true(SQL_NUMBER(store, "SELECT sum(runs) FROM tally") > NAMES / 2);
    assert_true(store_ok(store, NULL));
}
