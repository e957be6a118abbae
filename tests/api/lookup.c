/* Where a launch comes from: the database, or the policy for a miss. */
#include "api/context.h"
#include "core/base/files.h"
#include "tests/support/contexts.h"
#include "tests/support/synthetic_run.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct outcome {
  latune_origin origin;
  unsigned block;
  size_t trials;
  double norm;
};

/* One call in a new context, as a run of a program would make it. */
static struct outcome program_run(latune_policy policy, int extent) {
  latune_context *context = open_context(policy);
  double norm;
  assert_ok(latune_axpy_norm(context, 0.75, random_field(context, extent, 1),
                             random_field(context, extent, 2), &norm));
  const latune_info info = info_of(context);
  latune_close(context);
  return (struct outcome){info.origin, info.block, info.trials, norm};
}

static void a_miss_tunes_and_the_next_run_finds_it_with_the_same_answer(void **state) {
  (void)state;
  const struct outcome untuned = program_run(LATUNE_POLICY_DEFAULT, 4),
                       nothing_near = program_run(LATUNE_POLICY_NEAREST, 4);
  assert_true(untuned.origin == LATUNE_ORIGIN_DEFAULT &&
              nothing_near.origin == LATUNE_ORIGIN_DEFAULT);
  assert_int_equal(access(test_database, F_OK), -1);
  const struct outcome tuned = program_run(LATUNE_POLICY_TUNE, 4),
                       cached = program_run(LATUNE_POLICY_ERROR, 4);
  assert_true(tuned.origin == LATUNE_ORIGIN_TUNED && tuned.trials > 1);
  assert_true(cached.origin == LATUNE_ORIGIN_EXACT && cached.trials == 0 &&
              cached.block == tuned.block);
  assert_true(tuned.norm == untuned.norm && cached.norm == untuned.norm);
  assert_int_equal(run_sql("SELECT count(*) FROM trials"), tuned.trials);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE params NOT LIKE '%\"plain\"%'"), 0);
  assert_int_equal(run_sql("SELECT count(*) FROM metrics"), 0);
  assert_int_equal(warning_count, 0);
}

static void the_error_policy_names_the_key_and_the_environment_overrides_it(void **state) {
  (void)state;
  setenv("LATUNE_POLICY", "Error", 1);
  latune_context *context = open_context(LATUNE_POLICY_TUNE), *none;
  setenv("LATUNE_POLICY", "neerest", 1);
  assert_fails(latune_open(NULL, &none), LATUNE_ERROR_ARGUMENT, "did you mean 'nearest'");
  unsetenv("LATUNE_POLICY");
  latune_field *x = random_field(context, 4, 1);
  const uint64_t before = field_checksum(x);
  for (int i = 0; i < 2; i++)
    assert_fails(latune_ax(context, 2, x), LATUNE_ERROR_NOT_TUNED, "ax 4x4x4x4 single");
  assert_true(field_checksum(x) == before);
  latune_close(context);
}

static void nearest_prefers_this_device_then_the_closest_volume(void **state) {
  (void)state;
  for (int extent = 2; extent <= 8; extent *= 2) program_run(LATUNE_POLICY_TUNE, extent);
  run_sql("UPDATE run SET params = json_set(params, '$.block', 32 * id)"); /* 32, 64 and 96 */
  const struct outcome borrowed = program_run(LATUNE_POLICY_NEAREST, 6);
  assert_true(borrowed.origin == LATUNE_ORIGIN_BORROWED && borrowed.block == 96 &&
              borrowed.trials == 0);
  run_sql("UPDATE tuning_key SET device = 'synthetic' WHERE id = 3");
  assert_int_equal(program_run(LATUNE_POLICY_NEAREST, 8).block, 64);
  assert_int_equal(program_run(LATUNE_POLICY_DEFAULT, 8).origin, LATUNE_ORIGIN_DEFAULT);
  run_sql("UPDATE tuning_key SET device = 'synthetic ' || id; UPDATE run SET arch = 'sm_999' WHERE "
          "id > 1");
  const struct outcome from_afar = program_run(LATUNE_POLICY_NEAREST, 8);
  assert_true(from_afar.origin == LATUNE_ORIGIN_BORROWED && from_afar.block == 32);
  assert_int_equal(run_sql("SELECT count(*) FROM run"), 3);
}

static void an_entry_that_is_stale_imported_or_past_the_limits_is_a_miss(void **state) {
  (void)state;
  const char *const changes[] = {"UPDATE run SET source_hash = 1",
                                 "DELETE FROM run_context; UPDATE run SET source_hash = 1",
                                 "UPDATE run SET origin = 'quda'",
                                 "UPDATE run SET params = 'nonsense'",
                                 "UPDATE run SET params = json_set(params, '$.block', 4096)",
                                 "UPDATE run SET params = json_set(params, '$.block', 48)",
                                 "UPDATE run SET params = json_set(params, '$.code', 'other')"};
  for (size_t i = 0; i < COUNT_OF(changes); i++) {
    remove(test_database);
    program_run(LATUNE_POLICY_TUNE, 2);
    run_sql(changes[i]);
    assert_int_equal(program_run(LATUNE_POLICY_NEAREST, 2).origin, LATUNE_ORIGIN_DEFAULT);
    assert_int_equal(program_run(LATUNE_POLICY_TUNE, 2).origin, LATUNE_ORIGIN_TUNED);
  }
}

static void a_tuning_counts_whatever_knobs_it_names(void **state) {
  (void)state;
  const unsigned default_block = program_run(LATUNE_POLICY_DEFAULT, 2).block;
  program_run(LATUNE_POLICY_TUNE, 2);
  run_sql("UPDATE run SET "
          "params = json_remove(json_set(params, '$.block', 96, '$.retired', 1), '$.code')");
  const struct outcome old = program_run(LATUNE_POLICY_ERROR, 2);
  assert_true(old.origin == LATUNE_ORIGIN_EXACT && old.block == 96);
  run_sql("UPDATE run SET params = json_remove(params, '$.block')");
  assert_int_equal(program_run(LATUNE_POLICY_ERROR, 2).block, default_block);
}

static void an_undisturbed_run_is_launched_before_a_later_disturbed_one(void **state) {
  (void)state;
  program_run(LATUNE_POLICY_TUNE, 2);
  run_sql("UPDATE run SET origin = 'quda'");
  program_run(LATUNE_POLICY_TUNE, 2);
  run_sql("UPDATE run SET origin = 'measured', disturbed = id = 2, "
          "params = json_set(params, '$.block', 32 * id); "
          "UPDATE run_context SET raced_again = run_id = 2");
  assert_int_equal(program_run(LATUNE_POLICY_ERROR, 2).block, 32);
}

static void preparing_tunes_and_changes_no_field(void **state) {
  (void)state;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_field *fields[] = {random_field(context, 4, 1), random_field(context, 4, 2)};
  const uint64_t before = field_checksum(fields[1]);
  assert_fails(latune_prepare(context, "axpy", fields, 1), LATUNE_ERROR_ARGUMENT, "takes 2 fields");
  assert_ok(latune_prepare(context, "AXPY", fields, 2));
  const size_t trials = info_of(context).trials;
  assert_true(trials > 1 && field_checksum(fields[1]) == before);
  assert_ok(latune_axpy(context, 1, fields[0], fields[1]));
  assert_true(info_of(context).trials == trials && field_checksum(fields[1]) != before);
  latune_close(context);
}

static void goes_on_with_one_warning(const char *part) {
  warning_count = 0;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_field *x = random_field(context, 2, 1);
  assert_ok(latune_ax(context, 2, x));
  assert_ok(latune_zero(context, x));
  const size_t trials = info_of(context).trials;
  assert_ok(latune_ax(context, 2, x));
  assert_true(info_of(context).origin == LATUNE_ORIGIN_TUNED && info_of(context).trials == trials);
  latune_close(context);
  require(warning_count == 1 && strstr(last_warning, part), "%d warnings, the last: %s",
          warning_count, last_warning);
}

static void a_locked_damaged_or_unwritable_database_stops_nothing(void **state) {
  (void)state;
  sqlite3 *holder;
  char *data;
  size_t bytes;
  program_run(LATUNE_POLICY_TUNE, 2);
  sqlite3_open(test_database, &holder);
  assert_int_equal(sqlite3_exec(holder, "BEGIN EXCLUSIVE", NULL, NULL, NULL), SQLITE_OK);
  goes_on_with_one_warning("locked");
  sqlite3_close(holder);
  assert_int_equal(truncate(test_database, 6000), 0);
  goes_on_with_one_warning("malformed");
  assert_ok(file_read(test_database, 1 << 20, &data, &bytes));
  assert_int_equal(bytes, 6000);
  free(data);
  char *end = strchr(test_database, '\0');
  memcpy(end, "/x", 3); /* below a file, where not even root can write */
  goes_on_with_one_warning("cannot write");
  *end = '\0';
}

static const struct winner_list *stored_list(const latune_context *context) {
  const struct winner_list *list = context->runtime.winners.rest;
  while (list->rest) list = list->rest;
  return list;
}

static void store_in_a_child(void) {
  int status;
  const pid_t child = fork();
  if (!child) {
    latune_context *context = open_context(LATUNE_POLICY_DEFAULT);
    struct run run = synthetic_run("other", "2020", 3);
    _exit(runtime_record(&context->runtime, &run) != LATUNE_OK || warning_count);
  }
  assert_true(waitpid(child, &status, 0) == child && status == 0);
}

static size_t winners_at_opening(void) {
  latune_context *context = open_context(LATUNE_POLICY_DEFAULT);
  struct winner_walk walk = {.list = &context->runtime.winners};
  size_t count = 0;
  while (winner_next(&walk)) count++;
  latune_close(context);
  return count;
}

static void require_one_copy_that_follows_changes(void) {
  program_run(LATUNE_POLICY_TUNE, 2);
  latune_context *first = open_context(LATUNE_POLICY_DEFAULT);
  program_run(LATUNE_POLICY_TUNE, 4);
  assert_int_equal(program_run(LATUNE_POLICY_ERROR, 4).origin, LATUNE_ORIGIN_EXACT);
  latune_context *second = open_context(LATUNE_POLICY_DEFAULT);
  assert_ptr_equal(stored_list(first), stored_list(second));
  latune_close(first);
  const size_t before = winners_at_opening();
  if (!device_is_gpu(device)) store_in_a_child();
  assert_int_equal(winners_at_opening(), before + !device_is_gpu(device));
  latune_close(second);
}

static void contexts_share_the_winners_and_see_what_others_store(void **state) {
  (void)state;
  require_one_copy_that_follows_changes();
  latune_context *open = open_context(LATUNE_POLICY_DEFAULT);
  run_sql("UPDATE run SET source_hash = 1");
  assert_int_equal(program_run(LATUNE_POLICY_DEFAULT, 4).origin, LATUNE_ORIGIN_DEFAULT);
  assert_int_equal(unlink(test_database), 0);
  assert_int_equal(winners_at_opening(), 0);
  assert_int_equal(mkdir(test_database, 0700), 0);
  require_one_copy_that_follows_changes();
  latune_close(open);
}

static void *run_in_thread(void *extent) {
  latune_options options = LATUNE_OPTIONS_INIT;
  latune_context *context;
  latune_field *x;
  options.device = device->index;
  options.database = test_database;
  const bool failed = latune_open(&options, &context) ||
                      latune_field_create(context, (latune_lattice){{2, 2, 2, *(int *)extent}},
                                          LATUNE_WILSON, LATUNE_EVEN, LATUNE_HALF, &x) ||
                      latune_ax(context, 2, x) || latune_zero(context, x);
  latune_close(context);
  return failed ? extent : NULL;
}

static void threads_with_a_context_each_share_a_new_database(void **state) {
  (void)state;
  int extents[] = {2, 4, 6, 8};
  pthread_t threads[COUNT_OF(extents)];
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    assert_int_equal(pthread_create(&threads[i], NULL, run_in_thread, &extents[i]), 0);
  for (size_t i = 0; i < COUNT_OF(threads); i++) {
    void *failure;
    pthread_join(threads[i], &failure);
    assert_null(failure);
  }
  assert_int_equal(run_sql("SELECT count(*) FROM tunings"), 2 * COUNT_OF(extents));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      ALONE(DATABASE_TEST(a_miss_tunes_and_the_next_run_finds_it_with_the_same_answer)),
      DATABASE_TEST(the_error_policy_names_the_key_and_the_environment_overrides_it),
      DATABASE_TEST(nearest_prefers_this_device_then_the_closest_volume),
      DATABASE_TEST(an_entry_that_is_stale_imported_or_past_the_limits_is_a_miss),
      DATABASE_TEST(a_tuning_counts_whatever_knobs_it_names),
      DATABASE_TEST(an_undisturbed_run_is_launched_before_a_later_disturbed_one),
      ALONE(DATABASE_TEST(preparing_tunes_and_changes_no_field)),
      DATABASE_TEST(a_locked_damaged_or_unwritable_database_stops_nothing),
      DATABASE_TEST(contexts_share_the_winners_and_see_what_others_store),
      DATABASE_TEST(threads_with_a_context_each_share_a_new_database)};
  return RUN_ON_DEVICE(tests);
}
