/* One failure at a time in a program that tunes and stores, an import and a merge: at each of the
 * library's allocations, through the linker's --wrap, and at each of SQLite's allocations and
 * writes. A sanitized build finds the leaks. */
#include "db/db.h"
#include "db/filter.h"
#include "db/merge.h"
#include "db/tunings.h"
#include "formats/formats.h"
#include "tests/support/contexts.h"
#include "tests/support/synthetic_run.h"

#include <errno.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <unistd.h>

enum { EXTENT = 2, REALS = EXTENT * EXTENT * EXTENT * EXTENT / 2 * 24 };

/* The call that counts one of these down to 0 fails. */
static _Thread_local long allocations_left, sqlite_allocations_left, writes_left;

static bool due(long *left) { return *left > 0 && --*left == 0; }

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(type, name, parameters, arguments, failure)                                           \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters;                                                                   \
  type __wrap_##name parameters {                                                                  \
    return due(&allocations_left) ? (errno = ENOMEM, (failure)) : __real_##name arguments;         \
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

/* Some builds of SQLite seek and then write. */
static ssize_t write_here_or_fail(int file, const void *data, size_t bytes) {
  return write_or_fail(file, data, bytes, lseek(file, 0, SEEK_CUR));
}

static sqlite3_mem_methods sqlite_memory;

static void *sqlite_allocate(int bytes) {
  return due(&sqlite_allocations_left) ? NULL : sqlite_memory.xMalloc(bytes);
}

static void *sqlite_reallocate(void *old, int bytes) {
  return due(&sqlite_allocations_left) ? NULL : sqlite_memory.xRealloc(old, bytes);
}

/* SQLite allocates thousands of times, so only $LATUNE_ALL_FAILURES tries each of those. */
static long step_of(const long *left) {
  return left == &sqlite_allocations_left && !getenv("LATUNE_ALL_FAILURES") ? 37 : 1;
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
  for (; program_run(left, n); n += step_of(left)) {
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

static void any_of_sqlites_allocations_may_fail(void **state) {
  (void)state;
  fail_each_in_turn(&sqlite_allocations_left, 1000);
}

static void any_write_may_fail(void **state) {
  (void)state;
  fail_each_in_turn(&writes_left, 10);
}

/* What `import` and `merge` do, to a file or a directory at `path`. */
typedef latune_status addition(const char *path);

static char *exported;
static struct db *other;

static latune_status offer_runs(void *import, run_visitor *store, void *store_context) {
  return import_each_run(import, store, store_context);
}

static latune_status import_into(const char *path) {
  latune_status status;
  struct import import = {0};
  struct db *db = NULL;
  CHECK(import_text(exported, strlen(exported), &(struct import_labels){0}, &(struct logger){0},
                    &import));
  CHECK(db_open(path, DB_WRITE, NULL, &db));
  CHECK(db_add_from(db, offer_runs, &import));
done:
  db_close(db);
  import_free(&import);
  return status;
}

static latune_status merge_into(const char *path) {
  latune_status status;
  struct db *db = NULL;
  size_t added;
  CHECK(db_open(path, DB_WRITE, NULL, &db));
  CHECK(db_merge(db, other, &added));
  CHECK(db_compact(db));
done:
  db_close(db);
  return status;
}

static void store(const char *path, const char *kernel, struct db **db) {
  struct run run = synthetic_run(kernel, "2020-01-01T00:00:00Z", 5);
  assert_ok(db_open(path, DB_WRITE, NULL, db));
  assert_ok(db_add_run(*db, &run));
  run_free(&run);
}

/* All that `path` holds, as exported. The caller frees it. */
static char *contents(const char *path) {
  struct db *db;
  struct tuning_list list;
  struct text_builder text;
  char *all;
  assert_ok(builder_open(&text));
  assert_ok(db_open(path, DB_READ, NULL, &db));
  assert_ok(db_tunings(db, &(struct filter){0}, &list));
  for (size_t i = 0; i < list.count; i++) {
    struct run run;
    assert_ok(db_load_run(db, list.items[i].run_id, &run));
    assert_int_equal(run.trial_count, 3);
    assert_ok(write_t4(&run, true, text.file));
    run_free(&run);
  }
  tuning_list_free(&list);
  db_close(db);
  assert_ok(builder_finish(&text, &all));
  return all;
}

static void start_afresh(const char *path) {
  struct db *db;
  remove_database(NULL);
  store(path, "earlier", &db);
  db_close(db);
}

/* SQLite gets by without some allocations, and a directory has the run as soon as its file is in
 * place, whatever fails after that. So a failure may leave either state, but no third. */
static void add_with_each_failure(addition *add, const char *path, long *left, const char *cause) {
  start_afresh(path);
  char *before = contents(path);
  assert_ok(add(path));
  char *after = contents(path);
  assert_true(strlen(after) > strlen(before));
  long failures = 0;
  for (long n = 1, added = true, injected = true; injected; n += step_of(left)) {
    if (added) start_afresh(path);
    *left = n;
    const latune_status status = add(path);
    injected = *left == 0;
    *left = 0;
    require(status == LATUNE_OK || (injected && strstr(error_message(), cause)),
            "failure %ld gave: %s", n, error_message());
    char *now = contents(path);
    added = status == LATUNE_OK || (path[strlen(path) - 1] == '/' && strcmp(now, before) != 0);
    assert_string_equal(now, added ? after : before);
    failures += status != LATUNE_OK;
    free(now);
  }
  assert_true(failures > 5);
  free(before);
  free(after);
}

static void an_import_or_a_merge_adds_all_or_nothing(void **state) {
  (void)state;
  char directory[sizeof test_database + 1], file[sizeof test_database + 8];
  snprintf(directory, sizeof directory, "%s/", test_database);
  snprintf(file, sizeof file, "%s/file.db", test_database);
  const struct {
    const char *path, *cause;
    long *left;
  } cases[] = {{file, "memory", &allocations_left},
               {file, "memory", &sqlite_allocations_left},
               {file, "full", &writes_left},
               {directory, "memory", &allocations_left},
               {directory, "memory", &sqlite_allocations_left}};
  struct run run = synthetic_run("imported", "2020-01-01T00:00:00Z", 5);
  struct text_builder text;
  assert_ok(builder_open(&text));
  assert_ok(write_t4(&run, true, text.file));
  assert_ok(builder_finish(&text, &exported));
  store(NULL, "merged", &other);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    add_with_each_failure(import_into, cases[i].path, cases[i].left, cases[i].cause);
    add_with_each_failure(merge_into, cases[i].path, cases[i].left, cases[i].cause);
  }
  db_close(other);
  free(exported);
  run_free(&run);
}

int main(void) {
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_memory);
  sqlite3_mem_methods failing = sqlite_memory;
  failing.xMalloc = sqlite_allocate, failing.xRealloc = sqlite_reallocate;
  if (sqlite3_config(SQLITE_CONFIG_MALLOC, &failing) != SQLITE_OK) return 1;
  sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
  if (vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr)write_or_fail) != SQLITE_OK ||
      vfs->xSetSystemCall(vfs, "write", (sqlite3_syscall_ptr)write_here_or_fail) != SQLITE_OK)
    return 1;
  const struct CMUnitTest tests[] = {DATABASE_TEST(an_import_or_a_merge_adds_all_or_nothing),
                                     DATABASE_TEST(any_allocation_may_fail),
                                     DATABASE_TEST(any_of_sqlites_allocations_may_fail),
                                     DATABASE_TEST(any_write_may_fail)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
