/* A seeded property test: whatever faults are planted in a C kernel's candidates, and in whatever
 * order sweeps, launches and edits come, no launch gives a wrong total or changes other memory. An
 * argument is the number of seeds. */
#include "core/portable/random.h"
#include "tests/support/summing.h"

enum { STEPS = 24 };

static uint64_t random_state;
static int seeds = 4, tuned_launches, failed_trials;

#define PICK(...) PICK_FROM(((const int[]){__VA_ARGS__}))
#define PICK_FROM(array) (array)[random_next(&random_state) % COUNT_OF(array)]

/* Most faults strike for some counts only, so that a candidate can win one problem and fail
 * another. */
static void edit(void) {
  static const char *const faults[] = {"REMAINDER", "REMAINDER", "OVERRUN", "OVERRUN",
                                       "CLOBBER",   "CLOBBER",   "CRASH",   "HANG",
                                       "NONE",      "undeclared"};
  static const char *const conditions[] = {"count % U", "count % U", "count < 510", "count == 512",
                                           "1"};
  const int u = PICK(2, 4, 8, 8);
  const char *fault = PICK_FROM(faults);
  plant(u, fault, PICK_FROM(conditions));
}

static int any_count(void) { return PICK(512, 512, 509, 510, 508); }

static void sweep(void) {
  static const char *const knobs[] = {"U=1,2,4,8", "U=1,2,4,8", "U=1,2", "U=1,8"};
  const size_t volume = (size_t)PICK(1, 1, 2);
  const int count = any_count();
  const char *space = PICK_FROM(knobs);
  sweep_sum(volume, count, space, (unsigned)PICK(0, 0, LATUNE_RETUNE));
}

/* It may be edited under while it runs. */
static void run_program_once(void) {
  const latune_policy policy =
      (latune_policy)PICK(LATUNE_POLICY_TUNE, LATUNE_POLICY_NEAREST, LATUNE_POLICY_DEFAULT);
  struct summing summing;
  summing_open(&summing, policy, sum_options((size_t)PICK(1, 1, 2)));
  for (int calls = PICK(1, 2, 4); calls > 0; calls--) {
    summing_fill(&summing, PICK(1, 2, 3, 0));
    tuned_launches += summing_launch(&summing, any_count()) != 1;
    if (PICK(0, 0, 0, 1)) edit();
  }
  summing_close(&summing);
}

static void no_launch_is_ever_wrong(void **state) {
  (void)state;
  static void (*const steps[])(void) = {edit, sweep, run_program_once, run_program_once};
  for (int seed = 1; seed <= seeds; seed++) {
    random_state = random_stream((uint64_t)seed, 0);
    print_message("seed %d\n", seed);
    write_sum_source();
    edit(), edit(), sweep();
    for (int step = 0; step < STEPS; step++) PICK_FROM(steps)();
    failed_trials += (int)run_sql("SELECT count(*) FROM trials WHERE status <> 'ok'");
    remove(test_database);
  }
  /* Always launching the default would pass too, and so would planting nothing. */
  assert_true(tuned_launches > 5 * seeds && failed_trials > 3 * seeds);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(no_launch_is_ever_wrong)};
  if (argc > 1) seeds = (int)strtol(argv[1], NULL, 10);
  open_test_device(1, argv);
  return close_test_device(cmocka_run_group_tests(tests, NULL, NULL));
}
