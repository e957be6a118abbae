/* The tuner alone, on a synthetic tunable whose launches advance a synthetic clock. */
#include "core/base/words.h"
#include "core/portable/random.h"
#include "core/types/space_json.h"
#include "tests/support/support.h"
#include "tuner/measure/local_runner.h"
#include "tuner/tune/tune.h"

struct synthetic {
  struct tunable tunable;
  struct rig rig;
  struct device device;
  struct device_backend backend;
  uint32_t accumulated[4], output[4];
  uint64_t random;
  double now_us, marks[2], noise, contrast, slowdown, best_us, wrong_us;
  double throttles_at_us; /* from then on, only the tile of 4 keeps its speed; 0 for never */
  bool is_cold;           /* so that the tile of 4 is twice as fast as the others */
  int launches, launches_until_lost, timings, paused_timing;
  enum { NO_SPELL, SPELL_TO_COME, IN_SPELL } spell; /* slows the best until another runs */
};

static struct synthetic synthetic;

static latune_status mark(struct device *unused, int which) {
  (void)unused;
  synthetic.marks[which] = synthetic.now_us;
  return LATUNE_OK;
}

static latune_status elapsed(struct device *unused, double *time_us) {
  (void)unused;
  *time_us = (synthetic.marks[1] - synthetic.marks[0]) *
             (1 + synthetic.noise * random_signed(&synthetic.random));
  if (++synthetic.timings == synthetic.paused_timing) *time_us += 4000;
  return LATUNE_OK;
}

static bool is_point(size_t point, double x, double y, double tile) {
  const struct space *space = &synthetic.tunable.space;
  return space_value(space, point, 0)->number == x && space_value(space, point, 1)->number == y &&
         space_value(space, point, 2)->number == tile;
}

static latune_status make(struct tunable *tunable, size_t point, struct candidate *candidate) {
  if (is_point(point, 8, 1, 4)) return FAIL(LATUNE_ERROR_COMPILE, "a synthetic compile error");
  candidate->callback.knobs[0] = (int)point;
  candidate->launch =
      (struct launch){.block = {(unsigned)space_value(&tunable->space, point, 0)->number,
                                (unsigned)space_value(&tunable->space, point, 1)->number, 1},
                      .grid = {3, 5, 1}};
  return LATUNE_OK;
}

/* The true best is 32 x 4 with tile 2. Two candidates are faster still, by being wrong. */
static latune_status enqueue(const struct rig *rig, const struct candidate *candidate) {
  const size_t point = (size_t)candidate->callback.knobs[0];
  const struct launch *launch = &candidate->launch;
  (void)rig;
  const double tile = space_value(&synthetic.tunable.space, point, 2)->number;
  const double distance = fabs(log2(launch->block[0] / 32.0)) + fabs(log2(launch->block[1] / 4.0)) +
                          fabs(log2(tile / 2));
  const bool miscounts = is_point(point, 16, 2, 1), skips_output = is_point(point, 64, 2, 1);
  if (++synthetic.launches == synthetic.launches_until_lost)
    return FAIL(LATUNE_ERROR_DEVICE, "a synthetic fault");
  if (is_point(point, 64, 8, 4)) return FAIL(LATUNE_ERROR_LAUNCH, "a synthetic refusal");
  synthetic.accumulated[0] += miscounts ? 2 : 1;
  if (!skips_output) synthetic.output[1] = synthetic.accumulated[0];
  if (synthetic.spell == SPELL_TO_COME && distance == 0) synthetic.spell = IN_SPELL;
  if (synthetic.spell == IN_SPELL && distance > 0) synthetic.spell = NO_SPELL;
  const bool is_throttled =
      synthetic.throttles_at_us > 0 && synthetic.now_us > synthetic.throttles_at_us;
  const double factor = (synthetic.spell == IN_SPELL ? 3 : 1 + synthetic.contrast * distance) *
                        ((synthetic.is_cold || is_throttled) && tile < 4 ? 2 : 1);
  synthetic.now_us +=
      (miscounts || skips_output ? synthetic.wrong_us : synthetic.best_us * factor) +
      synthetic.slowdown * synthetic.launches;
  return LATUNE_OK;
}

static void set_up(uint64_t seed, double noise, double contrast) {
  struct tunable *tunable = &synthetic.tunable;
  synthetic = (struct synthetic){.device = *device,
                                 .backend = *device->backend,
                                 .accumulated = {7, 8},
                                 .output = {9, 8},
                                 .random = seed,
                                 .noise = noise,
                                 .contrast = contrast,
                                 .best_us = 50,
                                 .wrong_us = 25};
  synthetic.backend.mark = mark;
  synthetic.backend.elapsed = elapsed;
  synthetic.device.backend = &synthetic.backend;
  static const struct code_methods methods = {.make = make};
  *tunable = (struct tunable){&methods, .device = &synthetic.device};
  synthetic.rig = (struct rig){
      .device = &synthetic.device,
      .name = "synthetic",
      .enqueue = enqueue,
      .is_borrowed = true,
      .is_in_place = true,
      .count = 2,
      .buffers = {
          {(char *)synthetic.accumulated, sizeof synthetic.accumulated, .role = LATUNE_INOUT},
          {(char *)synthetic.output, sizeof synthetic.output, .role = LATUNE_OUT}}};
  assert_ok(key_make("synthetic device", "synthetic", "1", "unknown", "", &tunable->key));
  assert_ok(space_add_knob(&tunable->space, "block_x", KNOB_BLOCK));
  assert_ok(space_add_knob(&tunable->space, "block_y", KNOB_BLOCK));
  assert_ok(space_add_knob(&tunable->space, "tile", KNOB_USER));
  for (int i = 0; i < 48; i++) {
    char params[64];
    snprintf(params, sizeof params, "{\"block_x\":%d,\"block_y\":%d,\"tile\":%d}", 8 << i % 4,
             1 << i / 4 % 4, 1 << i / 16);
    assert_ok(space_adopt(&tunable->space, params, &tunable->space.searched));
  }
  tunable->space.searched = 48;
  tunable->default_point = 21; /* 16 x 2, tile 2 */
}

/* Tunes, and requires the buffers to be as they were, whatever the status. */
static latune_status run_tuner(struct tune_settings settings, struct run *run) {
  struct timer timer;
  struct local_runner local;
  if (!settings.strategy.methods.name)
    assert_ok(strategy_find("exhaustive", NULL, &settings.strategy));
  if (!settings.leaders) settings.leaders = 16;
  assert_ok(timer_open(&synthetic.device, false, &timer));
  local_runner_make(&synthetic.tunable, &synthetic.rig, &timer, NULL,
                    synthetic.launches_until_lost % 2, &local);
  const latune_status status = tune(&local.runner, &settings, run);
  timer_close(&timer);
  assert_memory_equal(synthetic.accumulated, ((uint32_t[]){7, 8, 0, 0}),
                      sizeof synthetic.accumulated);
  assert_memory_equal(synthetic.output, ((uint32_t[]){9, 8, 0, 0}), sizeof synthetic.output);
  return status;
}

static void tear_down(struct run *run) {
  run_free(run);
  key_free(&synthetic.tunable.key);
  space_free(&synthetic.tunable.space);
}

static enum trial_status true_status(size_t point) {
  if (is_point(point, 8, 1, 4)) return TRIAL_COMPILE_FAILED;
  if (is_point(point, 64, 8, 4)) return TRIAL_LAUNCH_FAILED;
  return is_point(point, 16, 2, 1) || is_point(point, 64, 2, 1) ? TRIAL_WRONG : TRIAL_OK;
}

/* The noise is as large as the gap to the runners-up, so one sample each would often choose
 * wrongly. */
static void the_true_best_wins_and_each_candidate_has_its_status(void **state) {
  (void)state;
  for (uint64_t seed = 1; seed <= 30; seed++) {
    struct run run;
    set_up(seed, 0.025, 0.04);
    assert_ok(run_tuner((struct tune_settings){0}, &run));
    const struct trial *winner = &run.trials[run.winner];
    assert_int_equal(run.trial_count, 48);
    assert_true(is_point(winner->point, 32, 4, 2));
    assert_int_equal(winner->block, 128);
    assert_int_equal(winner->grid, 15);
    assert_near(winner->time_us, 50, 1.25);
    assert_true(winner->spread_us > 0 && winner->samples >= 3 && run_is_complete(&run));
    for (const struct trial *trial = run.trials; trial < run.trials + run.trial_count; trial++) {
      assert_int_equal(trial->status, true_status(trial->point));
      assert_int_equal(trial->detail != NULL, trial->status != TRIAL_OK);
    }
    tear_down(&run);
  }
}

/* These wrong candidates are too slow for the race on time, which therefore never checks them. */
static void whatever_may_win_on_energy_is_checked_first(void **state) {
  const char *meter = getenv("LATUNE_SYNTHETIC_METER");
  (void)state;
  if (!meter) {
    skip();
    return;
  }
  setenv("LATUNE_NVML", meter, 1);
  for (int for_energy = 0; for_energy < 2; for_energy++) {
    struct run run;
    size_t wrong = 0;
    set_up(1, 0.001, 0.04);
    synthetic.wrong_us = 90;
    synthetic.tunable.objective = for_energy ? "energy" : NULL;
    assert_ok(run_tuner((struct tune_settings){0}, &run));
    for (size_t i = 0; i < run.trial_count; i++) wrong += run.trials[i].status == TRIAL_WRONG;
    assert_int_equal(wrong, 2 * for_energy);
    assert_int_equal(true_status(run.trials[run.winner].point), TRIAL_OK);
    tear_down(&run);
  }
  unsetenv("LATUNE_NVML");
}

static void noise_alone_seldom_replaces_the_default(void **state) {
  (void)state;
  int kept = 0;
  for (uint64_t seed = 1; seed <= 50; seed++) {
    struct run run;
    set_up(seed, 0.005, 0);
    assert_ok(run_tuner((struct tune_settings){0}, &run));
    kept += run.winner == run.default_trial;
    assert_false(run.disturbed);
    tear_down(&run);
  }
  assert_in_range(kept, 47, 50);
}

static void few_noisy_samples_do_not_hand_the_win_to_a_far_slower_launch(void **state) {
  (void)state;
  for (uint64_t seed = 1; seed <= 50; seed++) {
    struct run run;
    set_up(seed, 0.2, 0.15);
    assert_ok(run_tuner((struct tune_settings){.trials.most_samples = 3}, &run));
    for (const struct trial *trial = run.trials; trial < run.trials + run.trial_count; trial++)
      assert_true(!trial->finalist || run.trials[run.winner].time_us <= 1.1 * trial->time_us);
    tear_down(&run);
  }
}

static void pause_each_timing_in_turn(struct tune_settings settings) {
  for (int paused = 1; paused == 1 || paused <= synthetic.timings; paused++) {
    struct run run;
    size_t winner;
    set_up(1, 0.001, 0.1);
    synthetic.paused_timing = paused;
    assert_ok(run_tuner(settings, &run));
    assert_ok(run_find_trial(&run, run.winner, &synthetic.tunable.space, &winner));
    const double time_us = run.trials[run.winner].time_us;
    require(is_point(winner, 32, 4, 2) && fabs(time_us - 50) < 1,
            "with timing %d paused, point %zu won with %g us", paused, winner, time_us);
    tear_down(&run);
  }
}

/* The second race has no time left, and so takes one sample in each stage. */
static void one_pause_of_the_cpu_never_changes_the_winner(void **state) {
  (void)state;
  char *best[] = {"{\"block_x\":32,\"block_y\":4,\"tile\":2}"};
  pause_each_timing_in_turn((struct tune_settings){0});
  pause_each_timing_in_turn(
      (struct tune_settings){.seconds = 1e-9, .known = &(struct words){best, 1}});
}

static void set_up_a_users_long_kernel(void) {
  set_up(1, 0.001, 0.5);
  synthetic.best_us = 500;
  synthetic.tunable.untrusted = synthetic.rig.traits.untrusted = true;
}

static void a_slow_spell_of_the_cpu_does_not_make_a_leader_hopeless(void **state) {
  (void)state;
  struct run run;
  size_t winner;
  set_up_a_users_long_kernel();
  synthetic.spell = SPELL_TO_COME;
  assert_ok(run_tuner((struct tune_settings){.leaders = 96}, &run));
  assert_int_equal(synthetic.spell, NO_SPELL);
  assert_ok(run_find_trial(&run, run.winner, &synthetic.tunable.space, &winner));
  assert_true(is_point(winner, 32, 4, 2));
  tear_down(&run);
}

static void a_slow_default_gets_the_samples_asked_for_in_a_disturbed_run(void **state) {
  (void)state;
  struct run run;
  set_up_a_users_long_kernel();
  synthetic.slowdown = 0.3;
  assert_ok(run_tuner((struct tune_settings){.trials.samples = 8}, &run));
  assert_true(run.disturbed);
  assert_int_equal(run.trials[run.default_trial].samples, 8);
  tear_down(&run);
}

static void a_budget_bounds_the_search_and_known_winners_are_timed_too(void **state) {
  (void)state;
  char *known[] = {"{\"block_x\":32,\"block_y\":4,\"tile\":2}", "{\"threads\":2}"};
  struct tune_settings settings = {.limits = {.budget = 5, .seed = 3},
                                   .known = &(struct words){known, 2}};
  struct run run;
  set_up(1, 0.001, 0.1);
  assert_ok(strategy_find("Random", NULL, &settings.strategy));
  assert_ok(run_tuner(settings, &run));
  assert_in_range(run.trial_count, 5, 7);
  size_t winner;
  assert_ok(run_find_trial(&run, run.winner, &synthetic.tunable.space, &winner));
  assert_true(is_point(winner, 32, 4, 2));
  assert_false(run_is_complete(&run));
  tear_down(&run);
}

static latune_status (*measure_locally)(struct runner *, enum trial_step, struct trial *, double *);

static latune_status measure_cheaply(struct runner *runner, enum trial_step step,
                                     struct trial *trial, double *time_us) {
  synthetic.is_cold = step == STEP_SAMPLE_COLD;
  return measure_locally(runner, synthetic.is_cold ? STEP_SAMPLE : step, trial, time_us);
}

static void tune_on_both_caches(step_taker *measure, size_t leaders, uint64_t seed,
                                struct run *run) {
  struct timer timer;
  struct local_runner local;
  struct tune_settings settings = {.leaders = leaders};
  set_up(seed, 0.001, 0.1);
  synthetic.tunable.weighs_cold = true;
  assert_ok(strategy_find("exhaustive", NULL, &settings.strategy));
  assert_ok(timer_open(&synthetic.device, false, &timer));
  local_runner_make(&synthetic.tunable, &synthetic.rig, &timer, NULL, false, &local);
  struct runner_methods methods = *local.runner.methods;
  measure_locally = methods.measure, methods.measure = measure, local.runner.methods = &methods;
  assert_ok(tune(&local.runner, &settings, run));
  timer_close(&timer);
}

static void the_best_over_both_caches_wins_and_has_both_times(void **state) {
  (void)state;
  struct run run;
  tune_on_both_caches(measure_cheaply, 16, 1, &run);
  assert_true(is_point(run.trials[run.winner].point, 32, 4, 4));
  assert_near(run.trials[run.winner].cold_us, 55, 0.1);
  assert_near(run.trials[run.default_trial].cold_us, 2 * run.trials[run.default_trial].time_us,
              0.5);
  tear_down(&run);
}

static latune_status measure_with_a_pause(struct runner *runner, enum trial_step step,
                                          struct trial *trial, double *time_us) {
  TRY(measure_locally(runner, step == STEP_SAMPLE_COLD ? STEP_SAMPLE : step, trial, time_us));
  if (step == STEP_SAMPLE_COLD && is_point(trial->point, 32, 4, 2) && !(trial->cold_us > 0))
    *time_us *= 3;
  return LATUNE_OK;
}

static void one_slow_cold_sample_does_not_cost_the_best_its_win(void **state) {
  (void)state;
  struct run run;
  tune_on_both_caches(measure_with_a_pause, 8, 1, &run);
  assert_true(is_point(run.trials[run.winner].point, 32, 4, 2));
  tear_down(&run);
}

static latune_status measure_with_cold_noise(struct runner *runner, enum trial_step step,
                                             struct trial *trial, double *time_us) {
  synthetic.noise = step == STEP_SAMPLE_COLD ? 0.25 : 0.001;
  return measure_locally(runner, step == STEP_SAMPLE_COLD ? STEP_SAMPLE : step, trial, time_us);
}

static void noise_on_a_cold_cache_alone_prolongs_the_race(void **state) {
  (void)state;
  int right = 0;
  for (uint64_t seed = 1; seed <= 40; seed++) {
    struct run run;
    tune_on_both_caches(measure_with_cold_noise, 16, seed, &run);
    right += is_point(run.trials[run.winner].point, 32, 4, 2);
    tear_down(&run);
  }
  assert_in_range(right, 38, 40);
}

static void finalists_race_again_at_the_clock_that_a_load_leaves(void **state) {
  (void)state;
  for (int throttles = 0; throttles < 2; throttles++) {
    struct run run;
    set_up(1, 0.001, 0.05);
    synthetic.best_us = synthetic.wrong_us = 120, synthetic.throttles_at_us = throttles * 1e5;
    synthetic.tunable.untrusted = synthetic.rig.traits.untrusted = true;
    synthetic.device.index = 0; /* as only a GPU is put under load */
    assert_ok(run_tuner((struct tune_settings){0}, &run));
    assert_int_equal(run.is_sustained, throttles);
    assert_true(!run.disturbed && is_point(run.trials[run.winner].point, 32, 4, throttles ? 4 : 2));
    tear_down(&run);
  }
}

static void a_default_that_drifts_marks_the_run_disturbed(void **state) {
  (void)state;
  struct run run;
  set_up(1, 0.001, 0.1);
  synthetic.slowdown = 0.1;
  assert_ok(run_tuner((struct tune_settings){0}, &run));
  assert_true(run.disturbed);
  tear_down(&run);
}

static bool until_half_way(void *context, const struct progress_state *state) {
  (void)context;
  return state->fraction < 0.5;
}

static void buffers_are_restored_after_an_error_or_an_interruption(void **state) {
  (void)state;
  struct run run;
  for (int launches = 1; launches < 600; launches += 23) {
    set_up(1, 0.01, 0.1);
    synthetic.launches_until_lost = launches;
    assert_fails(run_tuner((struct tune_settings){0}, &run), LATUNE_ERROR_DEVICE,
                 "synthetic fault");
    tear_down(&run);
  }
  set_up(1, 0.01, 0.1);
  assert_fails(run_tuner((struct tune_settings){.progress = {until_half_way, NULL}}, &run),
               LATUNE_ERROR_INTERRUPTED, "interrupted");
  tear_down(&run);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_true_best_wins_and_each_candidate_has_its_status),
      cmocka_unit_test(whatever_may_win_on_energy_is_checked_first),
      cmocka_unit_test(few_noisy_samples_do_not_hand_the_win_to_a_far_slower_launch),
      cmocka_unit_test(noise_alone_seldom_replaces_the_default),
      cmocka_unit_test(one_pause_of_the_cpu_never_changes_the_winner),
      cmocka_unit_test(a_slow_spell_of_the_cpu_does_not_make_a_leader_hopeless),
      cmocka_unit_test(a_slow_default_gets_the_samples_asked_for_in_a_disturbed_run),
      cmocka_unit_test(a_budget_bounds_the_search_and_known_winners_are_timed_too),
      cmocka_unit_test(the_best_over_both_caches_wins_and_has_both_times),
      cmocka_unit_test(one_slow_cold_sample_does_not_cost_the_best_its_win),
      cmocka_unit_test(noise_on_a_cold_cache_alone_prolongs_the_race),
      cmocka_unit_test(finalists_race_again_at_the_clock_that_a_load_leaves),
      cmocka_unit_test(a_default_that_drifts_marks_the_run_disturbed),
      cmocka_unit_test(buffers_are_restored_after_an_error_or_an_interruption)};
  open_test_device(argc, argv);
  uint64_t unused; /* the copies of the device share what its first checksum allocates */
  if (device_checksum(device, synthetic.output, sizeof synthetic.output, &unused) != LATUNE_OK)
    return 1;
  return close_test_device(cmocka_run_group_tests(tests, NULL, NULL));
}
