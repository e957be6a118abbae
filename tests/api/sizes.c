/* One tuning serves close sizes, and a winner is exact only for its own. The kernel's times are
 * synthetic. */
#include "api/user_kernels.h"
#include "tests/support/contexts.h"

enum { MOST_BYTES = 1 << 20, TILES = 24 };

static struct program_state {
  latune_context *context;
  latune_kernel *kernel;
  char *memory;
  size_t cliff_bytes; /* from which on another tile is the best */
  bool needs_eights;  /* the tile of 5 drops a remainder */
} program;

/* The clock stands still but for these launches. */
static double now_us, marks_us[2];
static latune_status mark(struct device *unused, int which) {
  return (void)unused, marks_us[which] = now_us, LATUNE_OK;
}
static latune_status elapsed(struct device *unused, double *time_us) {
  return (void)unused, *time_us = marks_us[1] - marks_us[0], LATUNE_OK;
}

static int launch(const latune_launch *launch) {
  const latune_argument *out = launch->arguments;
  const int best = out->bytes < program.cliff_bytes ? 5 : 20;
  memset((void *)out->data, 1,
         program.needs_eights && launch->knobs[0] == 5 ? out->bytes / 8 * 8 : out->bytes);
  now_us += (double)out->bytes * (1 + abs(launch->knobs[0] - best));
  return 0;
}

static void start(latune_policy policy, size_t cliff_bytes) {
  static struct device_backend backend;
  static char memory[MOST_BYTES];
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;

  program =
      (struct program_state){open_context(policy), .memory = memory, .cliff_bytes = cliff_bytes};
  backend = *device->backend, backend.mark = mark, backend.elapsed = elapsed;
  program.context->device->backend = &backend, program.context->runtime.tuning_seconds = 60;
  options.name = "fill", options.problem[0] = 1, options.block_size = "1",
  options.knobs = "TILE=1:24";
  options.launcher = launch, options.version = "1";
  assert_ok(latune_kernel_create(program.context, &options, &program.kernel));
}

struct outcome {
  latune_origin origin;
  long tile;
  size_t trials;
};

static struct outcome call(size_t bytes, int step) {
  const size_t before = info_of(program.context).trials;
  const latune_argument arguments[] = {{program.memory, bytes, LATUNE_OUT},
                                       {&step, sizeof step, LATUNE_VALUE}};
  assert_ok(latune_kernel_launch(program.context, program.kernel, arguments, 2));
  const latune_info info = info_of(program.context);
  return (struct outcome){info.origin, strtol(strchr(info.params, ':') + 1, NULL, 10),
                          info.trials - before};
}

static void require_call(size_t bytes, latune_origin origin, long tile, size_t trials) {
  const struct outcome got = call(bytes, 0);
  require(got.origin == origin && got.tile == tile && got.trials == trials,
          "%zu bytes: origin %d, tile %ld, %zu trials", bytes, got.origin, got.tile, got.trials);
}

static void close_sizes_race_the_winners_and_far_ones_search(void **state) {
  start(LATUNE_POLICY_TUNE, 4000);
  require_call(1000, LATUNE_ORIGIN_TUNED, 5, TILES);
  for (size_t bytes = 1001; bytes <= 1040; bytes++) require_call(bytes, LATUNE_ORIGIN_TUNED, 5, 2);
  require_call(1500, LATUNE_ORIGIN_TUNED, 5, 5); /* the runners-up race too */
  require_call(4500, LATUNE_ORIGIN_TUNED, 20, TILES);
  require_call(3900, LATUNE_ORIGIN_TUNED, 5, 9);
  latune_close(program.context);
  start(LATUNE_POLICY_TUNE, 4000);
  require_call(1500, LATUNE_ORIGIN_EXACT, 5, 0);
  require_call(4400, LATUNE_ORIGIN_TUNED, 20, 2);
  latune_close(program.context);
  (void)state;
}

static void a_close_size_searches_if_the_winners_do_badly(void **state) {
  start(LATUNE_POLICY_TUNE, 1024);
  require_call(1023, LATUNE_ORIGIN_TUNED, 5, TILES);
  require_call(1024, LATUNE_ORIGIN_TUNED, 20, 2 + 5 + TILES);
  latune_close(program.context);
  (void)state;
}

static void what_failed_at_an_odd_size_wins_at_a_round_one(void **state) {
  start(LATUNE_POLICY_TUNE, 4000);
  program.needs_eights = true;
  const size_t sizes[] = {1001, 1024, 1025, 1032, 1201, 1200};
  for (size_t i = 0; i < COUNT_OF(sizes); i++)
    assert_int_equal(call(sizes[i], 0).tile == 5, sizes[i] % 8 == 0);
  latune_close(program.context);
  (void)state;
}

static void without_tuning_the_nearest_size_lends_its_winner(void **state) {
  start(LATUNE_POLICY_TUNE, 4000);
  call(1000, 0), call(8000, 0);
  latune_close(program.context);
  start(LATUNE_POLICY_ERROR, 4000);
  require_call(1000, LATUNE_ORIGIN_EXACT, 5, 0);
  require_call(1200, LATUNE_ORIGIN_BORROWED, 5, 0);
  require_call(MOST_BYTES, LATUNE_ORIGIN_BORROWED, 20, 0);
  assert_int_equal(call(1000, 1).origin, LATUNE_ORIGIN_BORROWED);
  latune_close(program.context);
  (void)state;
}

static void a_step_number_costs_few_searches_and_bounded_memory(void **state) {
  start(LATUNE_POLICY_TUNE, MOST_BYTES);
  assert_ok(text_set(&program.context->runtime.database, NULL));
  for (int step = 0; step < MOST_SIGNATURES; step++)
    assert_int_equal(call(64, step).trials, step > 2 ? 2 : TILES);
  for (int step = MOST_SIGNATURES; step < MOST_SIGNATURES + 40; step++) {
    assert_int_equal(call(64, step).origin, LATUNE_ORIGIN_DEFAULT);
    assert_int_equal(call(64, step).tile, 5);
  }
  assert_true(warning_count == 1 && strstr(last_warning, "LATUNE_VARYING"));
  assert_int_equal(program.context->runtime.winners.count, MOST_SIGNATURES);
  assert_int_equal(call(64, 0).tile, 1);
  assert_int_equal(call(64, 0).origin, LATUNE_ORIGIN_EXACT);
  latune_close(program.context);
  (void)state;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      DATABASE_TEST(close_sizes_race_the_winners_and_far_ones_search),
      DATABASE_TEST(a_close_size_searches_if_the_winners_do_badly),
      DATABASE_TEST(what_failed_at_an_odd_size_wins_at_a_round_one),
      DATABASE_TEST(without_tuning_the_nearest_size_lends_its_winner),
      DATABASE_TEST(a_step_number_costs_few_searches_and_bounded_memory)};
  assert_ok(device_open(LATUNE_DEVICE_CPU, &(struct logger){0}, &device));
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  device_close(device);
  return failures;
}
