/* How long made-up kernels are tuned, where the user has set no limit. */
#include "advise/budget.h"
#include "tests/support/scratch.h"

struct outcome {
  double seconds, covered_share, first_search_seconds, last_search_seconds;
  size_t tuned;
};

/* Kernel k has 1 / k of the first one's time, and uses up all that it is given. */
static struct outcome tune_all(size_t count, double program_seconds, double launch_seconds,
                               double fixed_seconds) {
  struct schedule schedule = schedule_after(program_seconds);
  struct outcome outcome = {.seconds = program_seconds};
  double all = 0;
  for (size_t k = 1; k <= count; k++) schedule_add(&schedule, 1 / (double)k), all += 1 / (double)k;
  for (size_t k = 1; k <= count; k++) {
    struct budget budget;
    if (budget_of_allowance(schedule_turn(&schedule, 1 / (double)k), launch_seconds, &budget)) {
      assert_non_null(strstr(error_message(), "--kernel"));
      continue;
    }
    const double code_seconds = fmin(budget.assembly_seconds, 0.2);
    budget_spend(&budget, code_seconds);
    const double searching = code_seconds + budget.search_seconds;
    const double seconds = searching + fixed_seconds + 14 * launch_seconds;
    schedule_charge(&schedule, seconds, searching);
    outcome.seconds += seconds, outcome.covered_share += 1 / (double)k / all;
    if (!outcome.tuned++) outcome.first_search_seconds = budget.search_seconds;
    outcome.last_search_seconds = budget.search_seconds;
  }
  return outcome;
}

static void a_few_kernels_get_their_whole_search(void **state) {
  (void)state;
  const struct outcome outcome = tune_all(5, 1, 1e-4, 0.6);
  assert_int_equal(outcome.tuned, 5);
  assert_true(outcome.first_search_seconds == 1.2 && outcome.last_search_seconds == 1.2);
}

static void dozens_of_kernels_are_all_tuned_within_45_seconds(void **state) {
  (void)state;
  const struct outcome outcome = tune_all(30, 6, 5e-3, 0.5);
  assert_int_equal(outcome.tuned, 30);
  require(outcome.seconds < 42, "it took %g s", outcome.seconds);
  assert_true(outcome.first_search_seconds > 2 * outcome.last_search_seconds);
}

static void the_least_kernels_go_without_if_the_data_are_dear(void **state) {
  (void)state;
  const struct outcome outcome = tune_all(60, 6, 1e-3, 1.5);
  require(outcome.seconds < 42 && outcome.tuned < 60 && outcome.covered_share > 0.7,
          "%zu kernels with %g of the time took %g s", outcome.tuned, outcome.covered_share,
          outcome.seconds);
}

static void the_longest_kernel_is_tuned_however_slow_it_and_the_program_are(void **state) {
  (void)state;
  assert_int_equal(tune_all(3, 1000, 10, 1).tuned, 1);
  assert_int_equal(tune_all(10, 1000, 1e-3, 0.6).tuned, 10);
}

/* As in CloverLeaf, the searches are soon over, and the counters take longer than all else. */
static void a_late_stall_costs_counters_and_no_kernels(void **state) {
  enum { COUNT = 28 };
  struct schedule schedule = schedule_after(4);
  double whole_seconds = 4;
  (void)state;
  for (size_t k = 0; k < COUNT; k++) schedule_add(&schedule, 1 / (7 + (double)k));
  for (size_t k = 0; k < COUNT; k++) {
    struct budget budget;
    assert_ok(budget_of_allowance(schedule_turn(&schedule, 1 / (7 + (double)k)), 3e-4, &budget));
    assert_true(budget.reads_counters || k >= COUNT / 3);
    const double seconds = (budget.reads_counters ? 1.25 : 0.55) + (k == 23 || k == 24 ? 2.5 : 0);
    schedule_charge(&schedule, seconds, 0.4);
    whole_seconds += seconds;
  }
  require(whole_seconds < 42, "it took %g s", whole_seconds);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_few_kernels_get_their_whole_search),
      cmocka_unit_test(dozens_of_kernels_are_all_tuned_within_45_seconds),
      cmocka_unit_test(the_least_kernels_go_without_if_the_data_are_dear),
      cmocka_unit_test(a_late_stall_costs_counters_and_no_kernels),
      cmocka_unit_test(the_longest_kernel_is_tuned_however_slow_it_and_the_program_are)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
