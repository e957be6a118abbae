/* Objectives over counters, which the CPU device lacks, on a runner whose counters are synthetic.
 */
#include "tuner/tune/costs.h"

#include "core/base/words.h"
#include "tests/support/support.h"

static size_t readings;

static latune_status count_synthetic(struct runner *runner, const size_t *points, size_t count,
                                     double *values) {
  assert_int_equal(count, 1);
  assert_int_equal(runner->counter_names->count, 2);
  values[0] = 7, values[1] = 100 * (double)(*points + 1);
  readings++;
  return LATUNE_OK;
}

static void an_objective_reads_counters_and_knobs_by_name(void **state) {
  static const struct runner_methods methods = {.count = count_synthetic};
  static const char *const types[] = {"\"half\"", "\"float\""};
  static const double expected[] = {3 * 100 / 2.0, 3 * 200 / 4.0};
  struct tunable tunable = {.objective = "time*dram__bytes_read.sum/(T==half?2:4)"};
  struct words names = {0};
  struct runner runner = {.methods = &methods, .tunable = &tunable, .counter_names = &names};
  struct costs costs;
  (void)state;
  assert_ok(words_add(&names, "smsp__inst_executed.sum"));
  assert_ok(objective_add_counters(tunable.objective, &names));
  assert_ok(space_add_knob(&tunable.space, "T", KNOB_USER));
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    uint16_t index;
    assert_ok(knob_intern(tunable.space.knobs, types[i], &index));
    assert_ok(space_add_point(&tunable.space, &index));
  }
  assert_ok(costs_open(&runner, &costs));
  for (size_t i = 0; i < 4; i++) {
    struct trial trial = trial_at(i % 2);
    double cost;
    trial.time_us = 3 * (double)(1 + (i > 1));
    assert_ok(cost_of(&costs, &trial, &cost));
    assert_true(cost == expected[i % 2] * (double)(1 + (i > 1)));
  }
  assert_int_equal(readings, 2);
  costs_close(&costs);
  space_free(&tunable.space);
  words_free(&names);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_objective_reads_counters_and_knobs_by_name)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
