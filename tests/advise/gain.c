/* Gains between synthetic trials. */
#include "advise/gain.h"
#include "tests/support/support.h"

static struct gain between(double present_us, double best_us, double spread_us,
                           double overhead_us) {
  const struct trial present = {.time_us = present_us, .spread_us = spread_us, .samples = 16},
                     best = {.time_us = best_us, .spread_us = spread_us, .samples = 16};
  return gain_between(&present, &best, overhead_us);
}

static void the_events_time_is_no_part_of_the_gain(void **state) {
  (void)state;
  const struct gain gain = between(42, 6, 0.1, 2);
  assert_near(gain.present_us, 40, 1e-12);
  assert_near(gain.best_us, 4, 1e-12);
  assert_near(gain.ratio, 10, 1e-12);
  assert_near(gain.uncertainty, 0.15744, 1e-4);
  assert_true(gain.is_worthwhile);
}

static void an_overhead_beyond_the_sample_leaves_a_time(void **state) {
  (void)state;
  assert_near(between(5, 4, 0, 9).ratio, 2, 1e-12);
}

static void slight_or_doubtful_gains_are_not_advised(void **state) {
  (void)state;
  assert_false(between(3.2, 3, 0, 2).is_worthwhile);
  assert_false(between(102, 100, 0, 2).is_worthwhile);
  assert_false(between(110, 100, 15, 2).is_worthwhile);
  assert_true(between(110, 100, 5, 2).is_worthwhile);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_events_time_is_no_part_of_the_gain),
                                     cmocka_unit_test(an_overhead_beyond_the_sample_leaves_a_time),
                                     cmocka_unit_test(slight_or_doubtful_gains_are_not_advised)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
