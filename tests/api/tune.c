/* latune_tune, and its result. */
#include "tests/support/summing.h"

static latune_summary summary_of(const latune_result *result) {
  latune_summary summary = LATUNE_SUMMARY_INIT;
  assert_ok(latune_result_summary(result, &summary));
  return summary;
}

static latune_tune_options on_own_data(struct summing *summing) {
  latune_tune_options options = LATUNE_TUNE_OPTIONS_INIT;
  summing->count = 512;
  options.arguments = summing->arguments, options.argument_count = 4;
  return options;
}

static void the_result_has_every_trial_and_later_launches_use_its_winner(void **state) {
  (void)state;
  const char *const statuses[] = {"ok", "ok", "failed", "wrong"};
  latune_trial trial = LATUNE_TRIAL_INIT;
  latune_result *result;
  struct summing summing;
  write_sum_source();
  plant(4, "CRASH", "1"), plant(8, "OVERRUN", "1");
  summing_open(&summing, LATUNE_POLICY_DEFAULT, sum_options(1));
  assert_int_equal(summing_launch(&summing, 512), 1);
  const latune_tune_options options = on_own_data(&summing);
  assert_ok(latune_tune(summing.context, summing.kernel, &options, NULL));
  assert_int_equal(summing_launch(&summing, 512), 2);
  assert_ok(latune_tune(summing.context, summing.kernel, &options, &result));
  summing_close(&summing);
  const latune_summary summary = summary_of(result);
  assert_true(summary.was_stored && summary.points == 4 && summary.trials == 4 &&
              !summary.stored_params);
  assert_true(summary.default_trial == 0 && summary.winner == 1 && summary.block[0] == 32);
  assert_string_equal(summary.compiler_flags, "-DU=2");
  for (size_t i = 0; i < 4; i++) {
    assert_ok(latune_result_trial(result, i, &trial));
    assert_string_equal(trial.status, statuses[i]);
    assert_true(i < 2 ? trial.time_us > 0 && !trial.detail : isnan(trial.time_us) && trial.detail);
    assert_int_equal(trial.registers > 0, device_is_gpu(device));
  }
  REFUSED(latune_result_trial(result, 4, &trial), "no trial 4");
  latune_result_destroy(result);
}

static int stop_after_three(const latune_progress *progress, void *best_us) {
  *(double *)best_us = progress->best_us;
  return progress->trials >= 3;
}

static void a_callback_stops_it_and_the_same_call_goes_on(void **state) {
  (void)state;
  latune_result *result;
  struct summing summing;
  double best_us = NAN;
  write_sum_source();
  summing_open(&summing, LATUNE_POLICY_ERROR, sum_options(1));
  latune_tune_options options = on_own_data(&summing);
  options.progress = stop_after_three, options.user_data = &best_us;
  assert_int_equal(latune_tune(summing.context, summing.kernel, &options, &result),
                   LATUNE_ERROR_INTERRUPTED);
  assert_true(!result && best_us > 0 && run_sql("SELECT count(*) FROM tunings") == 0);
  run_sql("UPDATE trial SET benchmark_us = 12345");
  options.progress = NULL;
  assert_ok(latune_tune(summing.context, summing.kernel, &options, &result));
  assert_int_equal(run_sql("SELECT count(*) FROM trials"), 4);
  assert_int_equal(
      run_sql("SELECT count(*) FROM trial WHERE benchmark_us >= 12345 AND point IN (1, 2)"), 2);
  latune_result_destroy(result);
  summing_close(&summing);
}

static void a_budget_bounds_it_and_bad_options_are_named(void **state) {
  (void)state;
  latune_result *result;
  struct summing summing;
  write_sum_source();
  summing_open(&summing, LATUNE_POLICY_ERROR, sum_options(1));
  latune_tune_options options = on_own_data(&summing);
  options.strategy = "exhaustiv";
  REFUSED(latune_tune(summing.context, summing.kernel, &options, &result),
          "did you mean 'exhaustive'");
  options.strategy = "exhaustive", options.shard = 1;
  REFUSED(latune_tune(summing.context, summing.kernel, &options, &result), "no shard 1");
  REFUSED(latune_tune(summing.context, NULL, &options, &result), "NULL");
  REFUSED(latune_tune(summing.context, summing.kernel, NULL, &result),
          "4 parameters, and 0 arguments");
  options.shard = 0, options.budget = 2;
  assert_ok(latune_tune(summing.context, summing.kernel, &options, &result));
  assert_true(summary_of(result).trials == 2 && summary_of(result).points == 4);
  latune_result_destroy(result);
  summing_close(&summing);
}

static int within_one(size_t argument, const void *got, const void *expected, size_t bytes,
                      void *calls) {
  ++*(int *)calls;
  return argument != 0 || bytes != sizeof(int) ||
         abs(*(const int *)got - *(const int *)expected) > 1;
}

static void a_comparer_decides_in_place_of_the_tolerance(void **state) {
  (void)state;
  latune_kernel_options described = sum_options(1);
  latune_result *result;
  struct summing summing;
  int calls = 0;
  write_sum_source();
  plant(8, "REMAINDER", "1");
  described.comparer = within_one, described.user_data = &calls;
  summing_open(&summing, LATUNE_POLICY_ERROR, described);
  latune_tune_options options = on_own_data(&summing);
  options.flags = LATUNE_RETUNE;
  for (int value = 1; value <= 2; value++) {
    summing_fill(&summing, value);
    assert_ok(latune_tune(summing.context, summing.kernel, &options, &result));
    assert_string_equal(summary_of(result).compiler_flags, value == 1 ? "-DU=8" : "-DU=4");
    latune_result_destroy(result);
  }
  assert_true(calls >= 2);
  summing_close(&summing);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(the_result_has_every_trial_and_later_launches_use_its_winner),
      SCRATCH_TEST(a_callback_stops_it_and_the_same_call_goes_on),
      SCRATCH_TEST(a_budget_bounds_it_and_bad_options_are_named),
      SCRATCH_TEST(a_comparer_decides_in_place_of_the_tolerance)};
  return RUN_ON_DEVICE(tests);
}
