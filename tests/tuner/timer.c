/* The timer, on a synthetic device that has a gate, a cache, and a GPU's late start after a copy.
 */
#include "tuner/measure/timer.h"

#include "core/portable/checksum.h"
#include "tests/support/support.h"

static const double HOT_US = 5, COLD_US = 8, LATE_US = 7;

static struct {
  double now_us, marks[2];
  bool has_copied, is_cold;
} synthetic;

static void run_kernel(double time_us) {
  synthetic.now_us += time_us + (synthetic.has_copied ? LATE_US : 0);
  synthetic.has_copied = false;
}

static latune_status launch_timers_kernel(struct device *on, const struct launch *launch,
                                          const void *arguments) {
  (void)on, (void)launch, (void)checksum;
  synthetic.is_cold |= ((const struct checksum_arguments *)arguments)->count > 0;
  run_kernel(40);
  return LATUNE_OK;
}

static latune_status launch_candidate(const struct rig *rig, const struct candidate *candidate) {
  (void)rig, (void)candidate;
  run_kernel(synthetic.is_cold ? COLD_US : HOT_US);
  synthetic.is_cold = false;
  return LATUNE_OK;
}

/* A copy may be the last thing that happened before any gate. */
static latune_status wait_for(struct device *on, void *word, uint32_t value) {
  (void)on, (void)word, (void)value;
  synthetic.has_copied = true;
  return LATUNE_OK;
}

static latune_status mark(struct device *on, int which) {
  (void)on;
  synthetic.marks[which] = synthetic.now_us;
  return LATUNE_OK;
}

static latune_status elapsed(struct device *on, double *time_us) {
  (void)on;
  *time_us = synthetic.marks[1] - synthetic.marks[0];
  return LATUNE_OK;
}

static double measure(struct batch batch, bool is_alone) {
  const struct device_backend *real = device->backend;
  struct device_backend backend = *real;
  const struct rig rig = {
      .device = device, .traits = {.one_at_a_time = is_alone}, .enqueue = launch_candidate};
  struct timer timer;
  double time_us;
  backend.launch = launch_timers_kernel, backend.wait_for = wait_for;
  backend.mark = mark, backend.elapsed = elapsed;
  device->backend = &backend, batch.rig = &rig;
  assert_ok(timer_open(device, false, &timer));
  assert_ok(timer_measure(&timer, &batch, &time_us));
  timer_close(&timer);
  device->backend = real;
  return time_us;
}

static void a_late_start_is_no_part_of_a_hot_time(void **state) {
  (void)state;
  assert_near(measure((struct batch){.launches = 4, .warm_up = true}, false), HOT_US, 1e-9);
  assert_near(measure((struct batch){.launches = 4}, false), HOT_US, 1e-9);
  assert_near(measure((struct batch){.launches = 4, .warm_up = true}, true), HOT_US, 1e-9);
}

static void a_cold_time_has_neither_a_late_start_nor_the_emptying_of_the_cache(void **state) {
  (void)state;
  const struct batch batch = {.launches = 4, .warm_up = true, .is_cold = true};
  assert_near(measure(batch, false), COLD_US, 1e-9);
  assert_near(measure(batch, true), COLD_US, 1e-9);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_late_start_is_no_part_of_a_hot_time),
      cmocka_unit_test(a_cold_time_has_neither_a_late_start_nor_the_emptying_of_the_cache)};
  open_test_device(argc, argv);
  return close_test_device(cmocka_run_group_tests(tests, NULL, NULL));
}
