/* A context whose program changes directory, or whose files cannot be used for a while. */
#include "api/context.h"
#include "core/base/files.h"
#include "core/base/replacement.h"
#include "core/base/words.h"
#include "core/device/cache.h"
#include "tests/support/summing.h"

#include <signal.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void enter(const char *directory) {
  mkdir(directory, 0777);
  assert_int_equal(chdir(directory), 0);
}

static latune_origin scale(latune_context *context, int extent) {
  assert_ok(latune_ax(context, 2, random_field(context, extent, 1)));
  return info_of(context).origin;
}

static latune_context *open_with_profile(latune_policy policy) {
  setenv("LATUNE_PROFILE", "keys", 1);
  latune_context *context = open_context(policy);
  unsetenv("LATUNE_PROFILE");
  return context;
}

static void the_database_and_the_profile_stay_where_they_were_named(void **state) {
  (void)state;
  const char *const names[] = {"t.db", "parts/"};
  for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
    snprintf(test_database, sizeof test_database, "%s", names[i / 2]);
    latune_context *context = open_with_profile(LATUNE_POLICY_TUNE);
    enter("elsewhere");
    assert_int_equal(scale(context, 2), i % 2 ? LATUNE_ORIGIN_EXACT : LATUNE_ORIGIN_TUNED);
    latune_close(context);
    enter("..");
    assert_int_equal(rmdir("elsewhere"), 0);
    assert_int_equal(remove("keys"), 0);
  }
  new_database(state);
}

static void a_kernel_finds_its_source_headers_and_data_from_another_directory(void **state) {
  (void)state;
  latune_kernel_options options = sum_options(SUM_VALUES);
  latune_tune_options tuning = LATUNE_TUNE_OPTIONS_INIT;
  struct summing summing;
  write_sum_source();
  write_file("include/x", "%s", "");
  assert_int_equal(rename("planted_2.h", "include/planted_2.h"), 0);
  const int values[SUM_VALUES] = {3, 4}, total = 7;
  assert_ok(file_replace("values", values, sizeof values));
  assert_ok(file_replace("total", &total, sizeof total));
  options.compiler_options = (const char *[]){"-Iinclude", NULL};
  options.arguments = (const char *[]){"out:int:1:expect=total", "in:int:512:file=values",
                                       "int:512", "int:0", NULL};
  summing_open(&summing, LATUNE_POLICY_ERROR, options);
  enter("elsewhere");
  assert_ok(latune_tune(summing.context, summing.kernel, &tuning, NULL));
  summing_close(&summing);
  assert_int_equal(run_sql("SELECT count(DISTINCT params) FROM trials WHERE status = 'ok'"), 4);
}

static void the_cache_is_never_under_the_working_directory(void **state) {
  (void)state;
  char *cache = NULL, *home = NULL;
  assert_ok(text_set(&cache, getenv("XDG_CACHE_HOME")));
  assert_ok(text_set(&home, getenv("HOME")));
  setenv("XDG_CACHE_HOME", "cache", 1);
  setenv("HOME", "home", 1);
  const latune_status status = cache_write("entry", "code", 4);
  setenv("XDG_CACHE_HOME", cache ? cache : "", 1);
  setenv("HOME", home ? home : "", 1);
  free(cache);
  free(home);
  assert_fails(status, LATUNE_ERROR_FILE, "HOME is a relative path");
}

/* Not even root can follow a link to itself. */
static void a_database_that_cannot_be_reached_draws_a_warning(void **state) {
  assert_int_equal(symlink("loop", "loop"), 0);
  snprintf(test_database, sizeof test_database, "loop/t.db");
  latune_close(open_context(LATUNE_POLICY_NEAREST));
  assert_true(warning_count == 1 && strstr(last_warning, "loop/t.db: Too many levels"));
  new_database(state);
}

static void what_was_tuned_during_a_lock_is_stored_after_it(void **state) {
  (void)state;
  sqlite3 *holder;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  scale(context, 2);
  sqlite3_open(test_database, &holder);
  assert_int_equal(sqlite3_exec(holder, "BEGIN EXCLUSIVE", NULL, NULL, NULL), SQLITE_OK);
  scale(context, 4);
  scale(context, 6);
  sqlite3_close(holder);
  assert_int_equal(run_sql("SELECT count(*) FROM tunings"), 1);
  scale(context, 8);
  assert_int_equal(run_sql("SELECT count(*) FROM tunings"), 4);
  latune_close(context);
  assert_true(warning_count == 1 && strstr(last_warning, "locked"));
}

static void tunings_that_could_not_be_read_at_first_are_used_once_they_can(void **state) {
  (void)state;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  scale(context, 2);
  latune_close(context);
  assert_int_equal(rename(test_database, "aside"), 0);
  write_file(test_database, "not a database, though long enough to be one");
  context = open_context(LATUNE_POLICY_TUNE);
  assert_int_equal(rename("aside", test_database), 0);
  assert_int_equal(scale(context, 4), LATUNE_ORIGIN_TUNED);
  assert_int_equal(scale(context, 2), LATUNE_ORIGIN_EXACT);
  latune_close(context);
}

static void closing_stores_what_a_directory_could_not_take_before(void **state) {
  write_file("blocked", "%s", "");
  snprintf(test_database, sizeof test_database, "blocked/parts/");
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  scale(context, 2);
  assert_int_equal(remove("blocked"), 0);
  latune_close(context);
  write_file("blocked/parts/damaged.latune", "not a database, though long enough to be one");
  context = open_context(LATUNE_POLICY_ERROR);
  assert_int_equal(scale(context, 2), LATUNE_ORIGIN_EXACT);
  latune_close(context);
  assert_true(warning_count == 2 && strstr(last_warning, "damaged.latune"));
  new_database(state);
}

static void a_profile_that_does_not_fit_is_taken_back_whole(void **state) {
  (void)state;
  static const char earlier[] = "axpy 4^4 single 1000\n";
  struct rlimit usual;
  char *text;
  write_file("keys", earlier);
  latune_context *context = open_with_profile(LATUNE_POLICY_DEFAULT);
  scale(context, 2);
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof earlier + 45, usual.rlim_max});
  latune_close(context);
  setrlimit(RLIMIT_FSIZE, &usual);
  assert_ok(text_file_read("keys", 1 << 10, &text));
  assert_string_equal(text, earlier);
  free(text);
  assert_true(warning_count == 1 && strstr(last_warning, "keys: File too large"));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(the_database_and_the_profile_stay_where_they_were_named),
      ALONE(SCRATCH_TEST(a_kernel_finds_its_source_headers_and_data_from_another_directory)),
      SCRATCH_TEST(the_cache_is_never_under_the_working_directory),
      SCRATCH_TEST(a_database_that_cannot_be_reached_draws_a_warning),
      SCRATCH_TEST(what_was_tuned_during_a_lock_is_stored_after_it),
      SCRATCH_TEST(tunings_that_could_not_be_read_at_first_are_used_once_they_can),
      SCRATCH_TEST(closing_stores_what_a_directory_could_not_take_before),
      SCRATCH_TEST(a_profile_that_does_not_fit_is_taken_back_whole)};
  return RUN_ON_DEVICE(tests);
}
