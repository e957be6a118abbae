/* No launch of a user's source but the default runs on a program's data before it has been checked.
 */
#include "api/context.h"
#include "tests/support/summing.h"

#include <unistd.h>

static void new_scalars_get_one_check_and_a_later_run_needs_none(void **state) {
  (void)state;
  struct summing summing;
  write_sum_source();
  plant(8, "REMAINDER", "count % U");
  summing_open(&summing, LATUNE_POLICY_TUNE, sum_options(1));
  assert_int_equal(summing_launch(&summing, 512), 8);
  assert_int_equal(summing_launch(&summing, 504), 8);
  assert_int_equal(run_sql("SELECT evaluated FROM run WHERE strategy = 'neighbours'"), 2);
  assert_int_equal(summing_launch(&summing, 509), 4);
  assert_int_equal(info_of(summing.context).origin, LATUNE_ORIGIN_TUNED);
  assert_int_equal(summing_launch(&summing, 512), 8);
  summing_close(&summing);
  const int64_t runs = run_sql("SELECT count(*) FROM run");
  assert_int_equal(sum_once(LATUNE_POLICY_ERROR, 1, 504, NULL), 8);
  assert_int_equal(sum_once(LATUNE_POLICY_ERROR, 1, 509, NULL), 4);
  assert_int_equal(run_sql("SELECT count(*) FROM run"), runs);
}

static void a_sweeps_winner_is_exact_once_checked_and_anothers_is_borrowed(void **state) {
  (void)state;
  latune_info info;
  write_sum_source();
  plant(8, "REMAINDER", "count % U");
  assert_int_equal(sweep_sum(1, 512, NULL, 0), 8);
  assert_true(sum_once(LATUNE_POLICY_ERROR, 1, 512, &info) == 8 &&
              info.origin == LATUNE_ORIGIN_EXACT);
  assert_true(sum_once(LATUNE_POLICY_ERROR, 1, 256, &info) == 8 &&
              info.origin == LATUNE_ORIGIN_BORROWED);
  assert_true(sum_once(LATUNE_POLICY_NEAREST, 2, 256, &info) == 8 &&
              info.origin == LATUNE_ORIGIN_BORROWED);
  assert_true(sum_once(LATUNE_POLICY_NEAREST, 2, 509, &info) == 1 &&
              info.origin == LATUNE_ORIGIN_DEFAULT);
  run_sql("UPDATE tuning_key SET device = 'synthetic'");
  assert_int_equal(sum_once(LATUNE_POLICY_NEAREST, 1, 509, NULL), 1);
  assert_int_equal(sum_once(LATUNE_POLICY_NEAREST, 1, 512, NULL), 8);
}

static void a_stored_winner_that_misbehaves_is_passed_over(void **state) {
  (void)state;
  const char *const faults[][2] = {{"OVERRUN", "past the end of argument 1"},
                                   {"CLOBBER", "writes into argument 2"},
                                   {"CRASH", "faulty"},
                                   {"HANG", "deadline"},
                                   {"undeclared", "cannot compile"}};
  write_sum_source();
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    plant(8, "NONE", "0"); /* a mended candidate is tried afresh */
    assert_int_equal(sum_once(LATUNE_POLICY_TUNE, 1, 512, NULL), 8);
    plant(8, faults[i][0], "1"); /* in a header that the default does not read */
    assert_int_equal(sum_once(LATUNE_POLICY_ERROR, 1, 512, NULL), 1);
    require(strstr(last_warning, faults[i][1]), "%s gave: %s", faults[i][0], last_warning);
    assert_int_equal(sum_once(LATUNE_POLICY_ERROR, 1, 512, NULL), 1);
  }
}

static void a_value_that_keeps_changing_is_marked_or_checked_each_time(void **state) {
  (void)state;
  struct summing summing;
  write_sum_source();
  summing_open(&summing, LATUNE_POLICY_TUNE, sum_options(1));
  summing.arguments[3].kind = LATUNE_VALUE | LATUNE_VARYING;
  for (summing.step = 0; summing.step < 50; summing.step++)
    assert_int_equal(summing_launch(&summing, 512), 8);
  assert_true(run_sql("SELECT count(*) FROM run") == 1 && warning_count == 0);
  summing.arguments[3].kind = LATUNE_VALUE;
  for (summing.step = 1; summing.step < 50; summing.step++)
    assert_int_equal(summing_launch(&summing, 512), 8);
  assert_int_equal(warning_count, 0);
  summing_close(&summing);
}

static void zeroed_buffers_put_tuning_off_for_a_few_calls(void **state) {
  (void)state;
  struct summing summing;
  int calls = 0;
  write_sum_source();
  plant(8, "REMAINDER", "1");
  summing_open(&summing, LATUNE_POLICY_TUNE, sum_options(1));
  summing_fill(&summing, 0);
  for (int i = 0; i < 10; i++) assert_int_equal(summing_launch(&summing, 512), 1);
  assert_true(warning_count == 1 && strstr(last_warning, "proves nothing"));
  assert_int_not_equal(access(test_database, F_OK), 0);
  summing_fill(&summing, 3);
  while (summing_launch(&summing, 512) == 1) assert_in_range(++calls, 1, 10);
  assert_true(summing_launch(&summing, 512) == 4 && warning_count == 1);
  summing_close(&summing);
}

static void a_context_remembers_what_it_has_tuned_with_no_database(void **state) {
  (void)state;
  const latune_kernel_options options = sum_options(1);
  struct summing summing;
  write_sum_source();
  summing_open(&summing, LATUNE_POLICY_TUNE, options);
  assert_ok(text_set(&summing.context->runtime.database, NULL));
  assert_int_equal(summing_launch(&summing, 512), 8);
  const size_t trials = info_of(summing.context).trials;
  assert_ok(latune_kernel_destroy(summing.context, summing.kernel));
  assert_ok(latune_kernel_create(summing.context, &options, &summing.kernel));
  assert_true(summing_launch(&summing, 512) == 8 && info_of(summing.context).trials == trials);
  summing_close(&summing);
}

static uint64_t always(struct device *unused) { return (void)unused, 1; }

/* The CPU stands in for a capturing stream. */
static void a_capture_runs_the_default_unless_the_winner_has_been_checked(void **state) {
  (void)state;
  if (device_is_gpu(device)) skip();
  struct summing summing;
  write_sum_source();
  assert_int_equal(sum_once(LATUNE_POLICY_TUNE, 1, 512, NULL), 8);
  summing_open(&summing, LATUNE_POLICY_ERROR, sum_options(1));
  struct device_backend capturing = *summing.context->device->backend;
  capturing.capture = always, summing.context->device->backend = &capturing;
  assert_ok(latune_set_stream(summing.context, &capturing));
  assert_int_equal(summing_launch(&summing, 512), 8);
  assert_int_equal(summing_launch(&summing, 256), 1);
  assert_ok(latune_set_stream(summing.context, NULL));
  assert_int_equal(summing_launch(&summing, 256), 8);
  summing_close(&summing);
}

/* The total takes the place of a value, which the kernel has read by then. */
static void an_output_inside_an_input_gives_the_same_on_the_run_that_tunes(void **state) {
  (void)state;
  struct summing summing;
  int totals[2];
  write_sum_source();
  summing_open(&summing, LATUNE_POLICY_TUNE, sum_options(1));
  summing.arguments[0].data = summing.memory->values, summing.count = 512;
  for (int i = 0; i < 2; i++) {
    assert_ok(latune_kernel_launch(summing.context, summing.kernel, summing.arguments, 4));
    assert_ok(device_copy_now(device, &totals[i], summing.memory->values, sizeof *totals));
  }
  assert_true(totals[0] == 512 && totals[1] == 512 + 511);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE status = 'ok'"), 4);
  summing_close(&summing);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(new_scalars_get_one_check_and_a_later_run_needs_none),
      SCRATCH_TEST(a_sweeps_winner_is_exact_once_checked_and_anothers_is_borrowed),
      SCRATCH_TEST(a_stored_winner_that_misbehaves_is_passed_over),
      SCRATCH_TEST(a_value_that_keeps_changing_is_marked_or_checked_each_time),
      SCRATCH_TEST(zeroed_buffers_put_tuning_off_for_a_few_calls),
      SCRATCH_TEST(a_context_remembers_what_it_has_tuned_with_no_database),
      SCRATCH_TEST(a_capture_runs_the_default_unless_the_winner_has_been_checked),
      SCRATCH_TEST(an_output_inside_an_input_gives_the_same_on_the_run_that_tunes)};
  return RUN_ON_DEVICE(tests);
}
