/* Reading counters in several batches, on a runner whose counters are synthetic. */
#include "tuner/tune/counting.h"

#include "core/base/words.h"
#include "tests/support/support.h"
#include "tests/support/synthetic_run.h"

enum { TRIALS = 2 * COUNTED_AT_ONCE + 10, FAILED_TRIAL = 2 };

static struct run run;
static size_t batches_left;
static latune_status last_outcome;

/* A checkpoint may be written during any batch. */
static void assert_no_new_counters(void) {
  assert_int_equal(run.metric_names.count, 1);
  assert_int_equal(run.metric_count, 1);
  assert_false(run.metrics_for_all);
}

static latune_status count_synthetic(struct runner *runner, const size_t *points, size_t count,
                                     double *values) {
  (void)runner;
  assert_in_range(count, 1, COUNTED_AT_ONCE);
  assert_no_new_counters();
  for (size_t i = 0; i < count; i++)
    values[2 * i] = (double)points[i], values[2 * i + 1] = INFINITY;
  return --batches_left ? LATUNE_OK : last_outcome;
}

static latune_status count_trials_of(enum counted_trials counted, size_t batches,
                                     latune_status outcome) {
  static const struct runner_methods methods = {.count = count_synthetic};
  struct words names = {0};
  struct runner runner = {.methods = &methods, .counter_names = &names};
  assert_ok(words_split(&names, "synthetic__point,synthetic__infinite", ","));
  run = synthetic_run("axpy", "2026-01-01T00:00:00Z", 1);
  while (run.trial_count < TRIALS) {
    struct trial *trial;
    assert_ok(run_add_trial(&run, run.trial_count, &trial));
    trial->status = TRIAL_OK, trial->finalist = true;
  }
  batches_left = batches, last_outcome = outcome;
  const latune_status status = count_trials(&runner, counted, (struct progress){0}, &run);
  assert_int_equal(batches_left, 0);
  assert_int_equal(!runner.counter_names, outcome == LATUNE_ERROR_UNAVAILABLE);
  words_free(&names);
  return status;
}

static void every_trial_that_worked_gets_its_own_values(void **state) {
  (void)state;
  assert_ok(count_trials_of(COUNTED_ALL, 3, LATUNE_OK));
  assert_true(run.metrics_for_all);
  assert_int_equal(run.metric_count, 1 + 2 * (TRIALS - 1));
  assert_true(run_metric(&run, 1, "synthetic__counter") == 12.5);
  for (size_t i = 0; i < TRIALS; i++) {
    const double point = run_metric(&run, i, "synthetic__point");
    assert_true(i == FAILED_TRIAL ? isnan(point) : point == (double)i);
    assert_true(isnan(run_metric(&run, i, "synthetic__infinite")));
  }
  run_free(&run);
}

static void the_winner_and_the_default_can_be_counted_alone(void **state) {
  (void)state;
  assert_ok(count_trials_of(COUNTED_WINNER, 1, LATUNE_OK));
  assert_false(run.metrics_for_all);
  for (size_t i = 0; i < TRIALS; i++)
    assert_int_equal(!isnan(run_metric(&run, i, "synthetic__point")),
                     i == run.winner || i == run.default_trial);
  run_free(&run);
}

static void an_interrupt_or_a_refusal_leaves_the_run_as_it_was(void **state) {
  (void)state;
  assert_int_equal(count_trials_of(COUNTED_ALL, 2, LATUNE_ERROR_INTERRUPTED),
                   LATUNE_ERROR_INTERRUPTED);
  assert_no_new_counters();
  run_free(&run);
  assert_ok(count_trials_of(COUNTED_ALL, 2, LATUNE_ERROR_UNAVAILABLE));
  assert_no_new_counters();
  run_free(&run);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_trial_that_worked_gets_its_own_values),
      cmocka_unit_test(the_winner_and_the_default_can_be_counted_alone),
      cmocka_unit_test(an_interrupt_or_a_refusal_leaves_the_run_as_it_was)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
