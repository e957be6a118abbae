/* One failure at a time in a program that tunes and stores: at each of the library's allocations,
 * through the linker's --wrap, and at each of SQLite's writes. A sanitized build finds the leaks.
 */
#include "tests/support/contexts.h"

#include <errno.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <unistd.h>

enum { EXTENT = 2, REALS = EXTENT * EXTENT * EXTENT * EXTENT / 2 * 24 };

/* The call that counts one of these down to 0 fails. */
static _Thread_local long allocations_left, writes_left;

static bool due(long *left) { return *left > 0 && --*left == 0; }

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(type, name, parameters, arguments, failure)                                           \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters;                                                                   \
  type __wrap_##name parameters {                                                                  \
    return due(&allocations_left) ? (failure) : __real_##name arguments;                           \
  }
WRAP(void *, malloc, (size_t bytes), (bytes), NULL)
WRAP(void *, calloc, (size_t count, size_t bytes), (count, bytes), NULL)
WRAP(void *, realloc, (void *old, size_t bytes), (old, bytes), NULL)
WRAP(void *, reallocarray, (void *old, size_t count, size_t bytes), (old, count, bytes), NULL)
WRAP(char *, strndup, (const char *text, size_t most), (text, most), NULL)
WRAP(void *, aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes), NULL)
WRAP(char *, strdup, (const char *text), (text), NULL)
WRAP(FILE *, open_memstream, (char **text, size_t *bytes), (text, bytes), NULL)
WRAP(int, vasprintf, (char **text, const char *format, va_list list), (text, format, list), -1)
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static ssize_t write_or_fail(int file, const void *data, size_t bytes, off_t offset) {
  if (!due(&writes_left)) return pwrite(file, data, bytes, offset);
  errno = ENOSPC;
  return -1;
}

static void count_warning(latune_log_level level, const char *message, void *count) {
  *(int *)count += level == LATUNE_LOG_WARNING && *message;
}

/* Doubles a field, with failure number `n` of one kind. Returns whether the run got that far. */
static bool program_run(long *left, long n) {
  const latune_lattice lattice = {{EXTENT, EXTENT, EXTENT, EXTENT}};
  latune_options options = LATUNE_OPTIONS_INIT;
  latune_context *context;
  latune_field *x = NULL;
  float reals[REALS];
  int warnings = 0;
  for (int i = 0; i < REALS; i++) reals[i] = (float)i;
  options.device = LATUNE_DEVICE_CPU, options.database = test_database,
  options.tuning_seconds = 1e-6;
  options.log = count_warning, options.log_data = &warnings;
  error_format("%s", "");
  *left = n;
  const bool ready =
      !latune_open(&options, &context) &&
      !latune_field_create(context, lattice, LATUNE_WILSON, LATUNE_EVEN, LATUNE_SINGLE, &x) &&
      !latune_field_upload(context, x, reals, LATUNE_SINGLE);
  const bool done = ready && !latune_ax(context, 2, x), injected = *left == 0;
  *left = 0;
  assert_true(done || (injected && strstr(latune_error_message(), "memory")));
  if (left == &writes_left) assert_true(done && warnings == injected);
  if (ready) assert_ok(latune_field_download(context, x, reals, LATUNE_SINGLE));
  for (int i = 0; i < REALS; i++) assert_true(reals[i] == (float)(done ? 2 * i : i));
  latune_close(context);
  return injected;
}

static void fail_each_in_turn(long *left, long at_least) {
  long n = 1;
  assert_false(program_run(left, LONG_MAX));
  run_sql("UPDATE tuning_key SET kernel = 'earlier'");
  const int64_t trials = run_sql("SELECT count(*) FROM trials");
  for (; program_run(left, n); n++) {
    assert_int_equal(run_sql("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
    assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE kernel = 'earlier'"), trials);
    assert_int_equal(
        run_sql("SELECT count(*) FROM run WHERE winner_trial NOT IN (SELECT id FROM trial)"), 0);
    run_sql("PRAGMA foreign_keys = ON; DELETE FROM run WHERE id > 1");
  }
  assert_true(n > at_least);
}

static void any_allocation_may_fail(void **state) {
  (void)state;
  fail_each_in_turn(&allocations_left, 50);
}

static void any_write_may_fail(void **state) {
  (void)state;
  sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
  assert_int_equal(vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr)write_or_fail),
                   SQLITE_OK);
  fail_each_in_turn(&writes_left, 10);
}

int main(void) {
  const struct CMUnitTest tests[] = {DATABASE_TEST(any_allocation_may_fail),
                                     DATABASE_TEST(any_write_may_fail)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
