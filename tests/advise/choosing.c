/* Which launches are captured, and which captures make way at the limit. The program is made up. */
#include "advise/capture/journal.h"
#include "advise/capture/library/choice.h"
#include "advise/capture/library/keeping.h"
#include "tests/support/scratch.h"

#include <sys/wait.h>
#include <unistd.h>

static double now_seconds, held_seconds;

struct pretence {
  const char *symbol;
  unsigned blocks;
  double seconds, cost_seconds; /* of the launch, and of capturing it */
  size_t mib;                   /* of data that no other capture has */
  size_t changed_words;
};

static bool fill(struct launch_shape *shape, size_t mib, struct kept *kept) {
  static uint64_t data[(1 << 20) / 8];
  const uint64_t first = *data;
  for (int pass = 0; pass < 2; pass++) {
    *data = first;
    for (size_t i = 0; i < mib; i++)
      ++*data, assert_ok(holding_put(&kept->holding, i, (char *)data, sizeof data, NULL));
    if (pieces_missing_bytes() && keeping_make_room(shape, pieces_missing_bytes()) != LATUNE_OK) {
      assert_non_null(strstr(error_message(), "raise --limit"));
      return false;
    }
  }
  return true;
}

static struct launch_shape *shape_of(const char *symbol, unsigned blocks) {
  return tally_find(symbol, &(struct extents){{blocks, 1, 1}, {32, 1, 1}});
}

/* Its time is known as soon as it ends. Gives whether capturing it was tried. */
static bool launch(struct pretence launch) {
  struct launch_shape *shape = shape_of(launch.symbol, launch.blocks);
  struct kept kept = {.changed_words = launch.changed_words};
  choice_count_launch(shape, now_seconds);
  const enum motive motive = choice_make(shape, now_seconds);
  if (motive != MOTIVE_NONE) {
    if (fill(shape, launch.mib, &kept) && keeping_wants(shape, &kept)) {
      assert_ok(store_add(STORED_DATA, "", 0, &kept.marker));
      keeping_add(shape, &kept);
    }
    kept_delete(&kept);
    choice_charge(motive, launch.cost_seconds);
    now_seconds += launch.cost_seconds, held_seconds += launch.cost_seconds;
  }
  now_seconds += launch.seconds;
  tally_add_time(launch.symbol, &shape->extents, 1, (unsigned long long)(1e9 * launch.seconds));
  return motive != MOTIVE_NONE;
}

static bool is_kept(const char *symbol, unsigned blocks) {
  return access(shape_of(symbol, blocks)->kept.marker.name, F_OK) == 0;
}

static const char *numbered(const char *stem, int number) {
  static char name[32];
  snprintf(name, sizeof name, "%s%d", stem, number);
  return name;
}

static void the_main_shape_is_captured_however_late_it_comes(void) {
  for (unsigned blocks = 100; blocks < 120; blocks++)
    launch((struct pretence){"work", blocks, 1e-5, .changed_words = 1});
  for (int step = 0; step < 10; step++) {
    launch((struct pretence){"work", 4096, 1e-5, .changed_words = 1});
    launch((struct pretence){"work", 8, 1e-2, .changed_words = 1});
  }
  assert_ptr_equal(kernel_main_kept(shape_of("work", 8)->kernel), shape_of("work", 8));
  assert_true(is_kept("work", 8));
}

static void main_kernels_are_captured_after_slight_ones_have_used_up_the_time(void) {
  launch((struct pretence){"setup", 1, 1e-2, 0.05, .changed_words = 1});
  for (int step = 0; step < 100; step++) {
    for (int k = 0; k < 200; k++)
      launch((struct pretence){numbered("halo", k), 1, 1e-6, 0.05, .changed_words = 1});
    for (int k = 0; k < 10; k++)
      launch((struct pretence){numbered("main", k), 1, 1e-3, 0.05, .changed_words = 1});
  }
  for (int k = 0; k < 10; k++) assert_true(is_kept(numbered("main", k), 1));
  assert_false(is_kept("halo199", 1));
  require(held_seconds < 3, "a program of %g s was held up for %g s", now_seconds - held_seconds,
          held_seconds);
}

static void one_large_input_does_not_keep_the_next_kernel_from_its_capture(void) {
  launch((struct pretence){"fill", 1, 1e-3, 5, .changed_words = 1});
  launch((struct pretence){"solve", 1, 1, 0.5, .changed_words = 1});
  assert_true(is_kept("solve", 1));
}

static void a_capture_gives_way_to_a_later_one_that_changes_more(void) {
  size_t tries = 0;
  for (size_t turn = 1; turn <= 100; turn++)
    tries += launch((struct pretence){"work", 1, 1e-3, .changed_words = turn == 8 ? 50 : turn / 8});
  assert_int_equal(tries, 4);
  assert_int_equal(shape_of("work", 1)->kept.changed_words, 50);
}

static void a_dear_capture_is_renewed_only_in_a_long_program(void) {
  size_t tries = 0;
  for (int turn = 0; turn < 1000; turn++) {
    tries += launch((struct pretence){"work", 1, 1e-2, 1.5, .changed_words = 1});
    if (turn == 500) assert_int_equal(tries, 1);
  }
  assert_int_equal(tries, 2);
}

static void the_gpu_is_waited_for_only_while_a_shape_lacks_times_and_a_capture(void) {
  struct launch_shape *queued = shape_of("queued", 1), *timed = shape_of("timed", 1);
  int waits = 0;
  for (int turn = 0; turn < 100; turn++) {
    waits += choice_count_launch(queued, 0);
    assert_false(choice_count_launch(timed, 0));
    tally_add_time("timed", &timed->extents, 1, 1000);
  }
  assert_int_equal(waits, 3);
}

static void a_kernel_that_has_not_run_yet_displaces_all_but_the_longest(void) {
  launch((struct pretence){"slight", 1, 1, .mib = 3});
  launch((struct pretence){"longest", 1, 3, .mib = 3});
  launch((struct pretence){"middling", 1, 2, .mib = 3});
  launch((struct pretence){"newcomer", 1, 1.5, .mib = 4});
  assert_true(is_kept("longest", 1) && is_kept("middling", 1) && is_kept("newcomer", 1));
  assert_false(is_kept("slight", 1));
  launch((struct pretence){"too_large", 1, 9, .mib = 8});
  assert_true(is_kept("longest", 1) && is_kept("middling", 1) && is_kept("newcomer", 1));
  assert_false(is_kept("too_large", 1));
  launch((struct pretence){"too_large", 1, 9, .mib = 8});
  assert_true(is_kept("too_large", 1));
  assert_false(is_kept("longest", 1));
}

static void of_kernels_with_equal_times_only_one_is_safe_from_a_newcomer(void) {
  launch((struct pretence){"first", 1, 1, .mib = 4});
  launch((struct pretence){"second", 1, 1, .mib = 4});
  launch((struct pretence){"newcomer", 1, 100, .mib = 4});
  assert_true(is_kept("newcomer", 1));
  assert_true(is_kept("first", 1) != is_kept("second", 1));
}

static void a_second_shape_displaces_no_other_kernel(void) {
  launch((struct pretence){"longest", 1, 3, .mib = 4});
  launch((struct pretence){"shorter", 1, 1, .mib = 4});
  assert_true(launch((struct pretence){"longest", 2, 1, .mib = 4}));
  assert_true(is_kept("longest", 1) && is_kept("shorter", 1));
  assert_false(is_kept("longest", 2));
}

static void equal_contents_are_stored_once_and_last_as_long_as_a_holder(void) {
  struct holding first = {0}, second = {0};
  const size_t empty = store_free_bytes();
  char data[100] = "abc", stored[100];
  assert_ok(holding_put(&first, 0, data, sizeof data, NULL));
  assert_ok(holding_put(&second, 1, data, sizeof data, NULL));
  assert_int_equal(empty - store_free_bytes(), sizeof data);
  for (size_t bit = 0; bit < 8 * sizeof data; bit++) {
    memcpy(stored, data, sizeof data);
    ((unsigned char *)stored)[bit / 8] ^= (unsigned char)(1U << bit % 8);
    assert_ok(holding_put(&first, 1, stored, sizeof stored, NULL));
    assert_ptr_not_equal(first.items[0], first.items[1]);
  }
  assert_int_equal(holdings_own_bytes((struct holding *[]){&first}, 1), sizeof data);
  holding_free(&first);
  assert_ok(store_read(&second.items[1]->file, stored));
  assert_memory_equal(stored, data, sizeof data);
  holding_free(&second);
  assert_int_equal(store_free_bytes(), empty);
}

/* The library's state lasts as long as a process. The limit leaves data 10 MiB and a bit. */
static void run_apart(void **state, void (*test)(void)) {
  int status;
  (void)state;
  fflush(NULL);
  if (fork() == 0) {
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    setenv(DIRECTORY_VARIABLE, ".", 1);
    setenv(LIMIT_VARIABLE, "11534336", 1);
    assert_true(store_open());
    assert_ok(tally_open());
    test();
    _exit(EXIT_SUCCESS);
  }
  assert_true(wait(&status) > 0 && status == 0);
}

#define TESTS(X)                                                                                   \
  X(the_main_shape_is_captured_however_late_it_comes)                                              \
  X(main_kernels_are_captured_after_slight_ones_have_used_up_the_time)                             \
  X(one_large_input_does_not_keep_the_next_kernel_from_its_capture)                                \
  X(a_capture_gives_way_to_a_later_one_that_changes_more)                                          \
  X(a_dear_capture_is_renewed_only_in_a_long_program)                                              \
  X(the_gpu_is_waited_for_only_while_a_shape_lacks_times_and_a_capture)                            \
  X(a_kernel_that_has_not_run_yet_displaces_all_but_the_longest)                                   \
  X(of_kernels_with_equal_times_only_one_is_safe_from_a_newcomer)                                  \
  X(a_second_shape_displaces_no_other_kernel)                                                      \
  X(equal_contents_are_stored_once_and_last_as_long_as_a_holder)

#define DEFINE(test)                                                                               \
  static void test_##test(void **state) { run_apart(state, test); }
#define LIST(test) SCRATCH_TEST(test_##test),
TESTS(DEFINE)

int main(void) {
  const struct CMUnitTest tests[] = {TESTS(LIST)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
