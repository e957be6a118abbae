/* The mechanism, on synthetic steps. tests/cli/test_formats.py opens the stored formats. */
#include "db/migrate.h"
#include "tests/support/contexts.h"

static const char *const steps[] = {"CREATE TABLE synthetic (x)",
                                    "INSERT INTO synthetic VALUES (1)", NULL};

static struct db *opened(void) {
  struct db *db;
  assert_ok(db_open(test_database, DB_WRITE, 0, &db));
  return db;
}

static void each_step_runs_once(void **state) {
  (void)state;
  struct db *db = opened();
  assert_ok(db_migrate(db, (const char *const[]){steps[0], NULL}, true));
  assert_ok(db_migrate(db, steps, true));
  assert_ok(db_migrate(db, steps, true));
  db_close(db);
  assert_int_equal(run_sql("PRAGMA user_version"), 3);
  assert_int_equal(run_sql("SELECT count(*) FROM synthetic"), 1);
}

static void a_reader_or_a_failure_leaves_the_file_as_it_was(void **state) {
  (void)state;
  struct db *db = opened();
  const char *const broken[] = {steps[0], "no SQL", NULL}, *const later[] = {"", "",
                                                                             "DROP TABLE synthetic",
                                                                             NULL};
  assert_int_equal(db_migrate(db, broken, true), LATUNE_ERROR_DATABASE);
  assert_ok(db_migrate(db, steps, false));
  assert_ok(db_migrate(db, later, true)); /* so the copy has the table */
  db_close(db);
  assert_int_equal(run_sql("PRAGMA user_version"), 1);
  assert_int_equal(run_sql("SELECT count(*) FROM sqlite_schema WHERE name = 'synthetic'"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      DATABASE_TEST(each_step_runs_once),
      DATABASE_TEST(a_reader_or_a_failure_leaves_the_file_as_it_was)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
