/* The mechanism, on synthetic steps. tests/cli/test_formats.py opens the stored formats. */
#include "db/connection.h"
#include "db/format.h"
#include "tests/support/contexts.h"

#define FIRST                                                                                      \
  "CREATE TABLE parent (id INTEGER PRIMARY KEY);"                                                  \
  "CREATE TABLE child (parent_id REFERENCES parent ON DELETE CASCADE);"                            \
  "INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1);"

static latune_status migrate(const char *const *steps) {
  struct db *db;
  assert_ok(db_connect(test_database, DB_WRITE, NULL, &db));
  const latune_status status = format_migrate(db, steps);
  db_disconnect(db);
  return status;
}

static void each_step_runs_once(void **state) {
  (void)state;
  const char *const steps[] = {FIRST, "INSERT INTO parent VALUES (NULL)", NULL};
  assert_ok(migrate((const char *const[]){FIRST, NULL}));
  assert_ok(migrate(steps));
  assert_ok(migrate(steps));
  assert_int_equal(run_sql("PRAGMA user_version"), 2);
  assert_int_equal(run_sql("SELECT count(*) FROM parent"), 2);
}

static void rebuilding_a_table_keeps_the_rows_that_refer_to_it(void **state) {
  (void)state;
  assert_ok(migrate((const char *const[]){FIRST, NULL}));
  assert_ok(migrate((const char *const[]){FIRST,
                                          "CREATE TABLE wider (id INTEGER PRIMARY KEY, more); "
                                          "INSERT INTO wider SELECT id, 0 FROM parent;"
                                          "DROP TABLE parent; ALTER TABLE wider RENAME TO parent",
                                          NULL}));
  assert_int_equal(
      run_sql("SELECT count(*) FROM child JOIN parent ON id = parent_id WHERE more = 0"), 1);
}

static void a_failure_or_a_strangers_trigger_leaves_the_file_as_it_was(void **state) {
  (void)state;
  assert_ok(migrate((const char *const[]){FIRST, NULL}));
  assert_int_equal(migrate((const char *const[]){FIRST, "DELETE FROM child", "no SQL", NULL}),
                   LATUNE_ERROR_DATABASE);
  run_sql("CREATE TRIGGER theirs AFTER INSERT ON parent BEGIN DELETE FROM child; END");
  assert_fails(migrate((const char *const[]){FIRST, "INSERT INTO parent VALUES (2)", NULL}),
               LATUNE_ERROR_DATABASE, "tables and views of format 1");
  assert_int_equal(run_sql("PRAGMA user_version"), 1);
  assert_int_equal(run_sql("SELECT count(*) FROM child"), 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      DATABASE_TEST(each_step_runs_once),
      DATABASE_TEST(rebuilding_a_table_keeps_the_rows_that_refer_to_it),
      DATABASE_TEST(a_failure_or_a_strangers_trigger_leaves_the_file_as_it_was)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
