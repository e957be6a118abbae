#include "db/connection.h"
#include "db/db.h"
#include "db/filter.h"
#include "db/tunings.h"
#include "db/winners.h"
#include "tests/support/support.h"
#include "tests/support/synthetic_run.h"

static struct db *empty_database(void) {
  struct db *db;
  assert_ok(db_open(NULL, DB_WRITE, NULL, &db));
  return db;
}

static int64_t count_rows(struct db *db, const char *sql) {
  sqlite3_stmt *statement;
  assert_int_equal(sqlite3_prepare_v2(db->connection, sql, -1, &statement, NULL), SQLITE_OK);
  int64_t rows = 0;
  while (sqlite3_step(statement) == SQLITE_ROW) rows++;
  sqlite3_finalize(statement);
  return rows;
}

static void a_run_comes_back_as_it_went_in_and_only_once(void **state) {
  (void)state;
  struct db *db = empty_database();
  struct run run = synthetic_run("k'); DROP TABLE run; --", "2020", 3), loaded;
  assert_ok(db_add_run(db, &run));
  assert_ok(db_add_run(db, &run));
  assert_int_equal(count_rows(db, "SELECT 1 FROM trials"), 3);
  assert_int_equal(
      count_rows(db, "SELECT 1 FROM trials WHERE status = 'launch_failed' AND time_us IS NULL"), 1);
  assert_int_equal(
      count_rows(
          db, "SELECT 1 FROM tunings JOIN metrics USING (trial_id) WHERE params = '{\"block\":64}'"
              " AND gbytes_per_s = 2 AND gflops IS NULL AND default_time_us = 6 AND value = 12.5"),
      1);
  assert_ok(db_load_run(db, 1, &loaded));
  assert_string_equal(loaded.id, run.id);
  assert_true(key_equal(&loaded.key, &run.key) && loaded.source_hash == run.source_hash);
  assert_true(space_includes(&loaded.space, &run.space) && run_is_complete(&loaded));
  assert_true(loaded.winner == 1 && loaded.default_trial == 0 && loaded.trials[1].time_us == 3 &&
              isnan(loaded.trials[2].time_us));
  assert_true(loaded.metric_count == 1 && loaded.metrics[0].trial == 1 &&
              loaded.model.processors == 7);
  run_free(&loaded);
  run_free(&run);
  db_close(db);
}

static int count_step(void *steps) { return ++*(int *)steps, 0; }

/* The steps of SQLite's machine in reading the winner of a user's problem, whose last trial failed.
 */
static int steps_to_read_winners(size_t more_trials) {
  struct db *db = empty_database();
  struct run run = synthetic_run("k", "2020", 3);
  struct winner_list list;
  struct trial *trial;
  int steps = 0;
  assert_ok(text_set(&run.problem, "{}"));
  run.trials[2].status = TRIAL_COMPILE_FAILED;
  for (size_t i = 0; i <= more_trials; i++) {
    assert_ok(run_add_trial(&run, 2, &trial));
    trial->status = i < more_trials ? TRIAL_OK : TRIAL_LAUNCH_FAILED;
  }
  assert_ok(db_add_run(db, &run));
  sqlite3_progress_handler(db->connection, 1, count_step, &steps);
  assert_ok(db_winners(db, &list));
  assert_true(list.count == 1 && list.items[0].facts.had_failures);
  winner_list_free(&list);
  run_free(&run);
  db_close(db);
  return steps;
}

static void reading_the_winners_does_not_read_every_trial(void **state) {
  (void)state;
  assert_int_equal(steps_to_read_winners(500), steps_to_read_winners(0));
}

/* The second run gains more on a hot cache, and the first over both. */
static void runs_that_raced_on_both_caches_rank_by_both(void **state) {
  (void)state;
  struct db *db = empty_database();
  for (int i = 0; i < 2; i++) {
    struct run run = synthetic_run("k", i ? "2021" : "2020", 3);
    assert_ok(text_set(&run.problem, "{}"));
    run.trials[0].time_us = 6, run.trials[0].cold_us = 12;
    run.trials[1].time_us = i ? 2 : 3, run.trials[1].cold_us = i ? 10 : 6;
    run.is_sustained = !i, run.is_ungated = i;
    assert_ok(db_add_run(db, &run));
    run_free(&run);
  }
  assert_int_equal(count_rows(db, "SELECT 1 FROM tunings WHERE time_us = 3 AND cold_us = 6 AND "
                                  "default_cold_us = 12 AND sustained AND NOT with_host"),
                   1);
  db_close(db);
}

static void a_write_that_fails_at_its_last_row_leaves_nothing(void **state) {
  (void)state;
  struct db *db = empty_database();
  struct run run = synthetic_run("k", "2020", 3);
  assert_ok(run_add_metric(&run, 1, 0, 1)); /* the same counter twice */
  assert_fails(db_add_run(db, &run), LATUNE_ERROR_DATABASE, "UNIQUE");
  assert_int_equal(
      count_rows(
          db, "SELECT 1 FROM run UNION ALL SELECT 1 FROM trial UNION ALL SELECT 1 FROM tuning_key"),
      0);
  run.metric_count--;
  assert_ok(db_add_run(db, &run));
  run_free(&run);
  db_close(db);
}

/* Each run is preferred to those after it, by one rule each. */
static void the_current_tuning_does_not_depend_on_the_order_of_arrival(void **state) {
  (void)state;
  const struct {
    const char *measured_at;
    bool old_source, disturbed, narrowed;
  } ranking[] = {{"2005", 0, 0, 0},
                 {"2004", 0, 0, 0},
                 {"2006", 0, 0, 1},
                 {"2009", 0, 1, 0},
                 {"2008", 1, 0, 0}};
  for (size_t best = 0; best < COUNT_OF(ranking); best++)
    for (size_t rotation = 0, count = COUNT_OF(ranking) - best; rotation < count; rotation++) {
      struct db *db = empty_database();
      struct tuning_list list;
      for (size_t n = 0; n < count; n++) {
        const size_t i = best + (n + rotation) % count;
        struct run run = synthetic_run("k", ranking[i].measured_at, (double)(10 - i));
        run.source_hash += ranking[i].old_source;
        run.disturbed = ranking[i].disturbed;
        run.narrowed = ranking[i].narrowed;
        assert_ok(db_add_run(db, &run));
        run_free(&run);
      }
      assert_ok(db_tunings(db, &(struct filter){0}, &list));
      assert_int_equal(list.count, 1);
      assert_near(list.items[0].time_us, (double)(10 - best), 0);
      tuning_list_free(&list);
      db_close(db);
    }
}

static void damage_inside_a_run_is_an_error(void **state) {
  (void)state;
  const char *const damage[] = {"UPDATE trial SET point = 3", "UPDATE space SET points = x'0900'",
                                "UPDATE space SET knobs = '[7]'",
                                "UPDATE run SET winner_trial = 99",
                                "UPDATE metric SET name = 'other'"};
  for (size_t i = 0; i < COUNT_OF(damage); i++) {
    struct db *db = empty_database();
    struct run run = synthetic_run("k", "2020", 3), loaded;
    assert_ok(db_add_run(db, &run));
    assert_ok(db_execute(db, damage[i]));
    assert_fails(db_load_run(db, 1, &loaded), LATUNE_ERROR_DATABASE, "damaged");
    run_free(&loaded);
    run_free(&run);
    db_close(db);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_run_comes_back_as_it_went_in_and_only_once),
      cmocka_unit_test(reading_the_winners_does_not_read_every_trial),
      cmocka_unit_test(runs_that_raced_on_both_caches_rank_by_both),
      cmocka_unit_test(a_write_that_fails_at_its_last_row_leaves_nothing),
      cmocka_unit_test(the_current_tuning_does_not_depend_on_the_order_of_arrival),
      cmocka_unit_test(damage_inside_a_run_is_an_error)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
