/* Which captures make way when the limit is reached. They are empty files of synthetic sizes. */
#include "advise/capture/journal.h"
#include "advise/capture/library/kernels.h"
#include "core/base/files.h"
#include "tests/support/scratch.h"

/* Sizes are in MiB. The limit is 10, and a half for the journal. */
static void open_store(void) {
  setenv(DIRECTORY_VARIABLE, ".", 1);
  setenv(LIMIT_VARIABLE, "11010048", 1);
  assert_true(store_open());
  assert_ok(kernels_open());
}

/* Adds to a kernel's time, and captures a launch. The name is empty if there was no room. */
static struct stored_file capture(const char *symbol, unsigned long long nanoseconds,
                                  unsigned blocks, size_t size) {
  struct kept kept = {.grid = {blocks, 1, 1}, .block = {32, 1, 1}, .changed_words = 1};
  kernels_add_time(symbol, nanoseconds);
  struct kernel *kernel = kernels_count_launch(symbol, &kept);
  require(kernel, "%s was not due", symbol);
  assert_ok(store_create(&kept.data));
  if (kernels_reserve(kernel, &kept.data, size << 20) == LATUNE_OK) {
    store_close(&kept.data);
    kernel_keep(kernel, &kept);
  } else {
    assert_non_null(strstr(error_message(), "raise --limit"));
    store_delete(&kept.data);
  }
  return kept.data;
}

static bool is_kept(struct stored_file file) { return *file.name && !file_is_absent(file.name); }

static void the_slightest_kernel_makes_way_and_no_other(void **state) {
  (void)state;
  open_store();
  const struct stored_file slight = capture("slight", 100, 1, 4);
  const struct stored_file middling = capture("middling", 200, 1, 4);
  assert_true(is_kept(slight));
  assert_true(is_kept(capture("heavy", 300, 1, 6)));
  assert_false(is_kept(slight));
  assert_true(is_kept(middling));
}

static void nothing_makes_way_for_a_capture_that_still_would_not_fit(void **state) {
  (void)state;
  open_store();
  const struct stored_file longest = capture("longest", 300, 1, 6);
  const struct stored_file shortest = capture("shortest", 100, 2, 2);
  const struct stored_file second_shape = capture("shortest", 0, 1, 1);
  assert_false(is_kept(capture("too_large", 200, 1, 5)));
  assert_false(is_kept(capture("beyond_the_limit", 400, 1, 11)));
  assert_true(is_kept(longest) && is_kept(shortest) && is_kept(second_shape));

  assert_true(is_kept(capture("just_fitting", 200, 1, 4)));
  assert_true(is_kept(longest));
  assert_false(is_kept(shortest) || is_kept(second_shape));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(the_slightest_kernel_makes_way_and_no_other),
      SCRATCH_TEST(nothing_makes_way_for_a_capture_that_still_would_not_fit)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
