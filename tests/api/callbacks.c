/* Users' kernels through a callback. It works by copies, so the same test runs on either device,
 * and on a GPU it is a callback that synchronises. */
#include "tests/support/contexts.h"

#include <unistd.h>

enum { WIDTH = 40, HEIGHT = 9, CELLS = WIDTH * HEIGHT };

struct buffers {
  float totals[CELLS];
  int32_t length, list[4];
  char odd[3];
};

static size_t trials; /* of the latest run */

/* Slow unless TILE is 2. Wrong, and fastest, at 16 x 2; refused at 32 x 4. */
static int accumulate(const latune_launch *launch) {
  struct buffers host, *memory = launch->user_data;
  const unsigned *block = launch->block, tile = (unsigned)launch->knobs[0];
  const bool wrong = block[0] == 16 && block[1] == 2;

  if (block[0] == 32 && block[1] == 4) return 7;
  if (launch->shared_bytes != 4 * block[0] || block[0] * tile > 64 ||
      launch->grid[0] != divide_up(WIDTH, block[0] * tile))
    abort();
  if (device_copy_now(device, &host, memory, sizeof host) != LATUNE_OK || host.length != 1) abort();
  for (unsigned i = 0; i + wrong < CELLS; i++)
    if (i / WIDTH < launch->grid[1] * block[1]) host.totals[i] += 1 + (float)block[1] * 1e-7F;
  host.list[1 + tile % 2] = 5, host.list[2 - tile % 2] = 6, host.length = 3;
  host.odd[2]++;
  if (!wrong) usleep(tile == 2 ? 100 : 3000);
  return (int)device_copy_now(device, memory, &host, sizeof host);
}

static latune_kernel_options described(struct buffers *memory) {
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  options.name = "accumulate";
  options.problem[0] = WIDTH, options.problem[1] = HEIGHT;
  options.launcher = accumulate;
  options.user_data = memory;
  options.version = "1";
  options.knobs = "TILE=1,2,4 BLOCK_X=16:32:16 block_y=2,4";
  options.constraint = "BLOCK_X * TILE <= 64";
  options.covers = "BLOCK_X * TILE";
  options.shared_bytes = "4 * BLOCK_X";
  return options;
}

/* One run of a program. The result must be that of exactly one launch. */
static latune_origin program_run(const char *version, const char *knobs) {
  struct buffers host = {.totals = {10}, .length = 1}, *memory;
  latune_options settings = LATUNE_OPTIONS_INIT;
  latune_context *context;
  latune_kernel *kernel;
  settings.device = device->index, settings.database = test_database, settings.tuning_seconds = 60;
  assert_ok(latune_open(&settings, &context));
  assert_ok(device->backend->allocate(device, sizeof host, (void **)&memory));
  assert_ok(device_copy_now(device, memory, &host, sizeof host));
  latune_kernel_options options = described(memory);
  options.version = version;
  if (knobs) options.knobs = knobs;
  const latune_argument arguments[] = {
      {memory->totals, sizeof host.totals, LATUNE_INOUT | LATUNE_FLOATS},
      {&memory->length, 4, LATUNE_INOUT},
      {memory->list, sizeof host.list, LATUNE_OUT | LATUNE_ANY_ORDER},
      {memory->odd, 3, LATUNE_INOUT}};

  assert_ok(latune_kernel_create(context, &options, &kernel));
  assert_ok(latune_kernel_launch(context, kernel, arguments, COUNT_OF(arguments)));
  assert_ok(device_copy_now(device, &host, memory, sizeof host));
  for (int i = 0; i < CELLS; i++) assert_near(host.totals[i], i ? 1 : 11, 1e-5);
  assert_true(host.length == 3 && host.list[0] == 0 && host.list[1] + host.list[2] == 11 &&
              host.odd[2] == 1);
  const latune_origin origin = info_of(context).origin;
  trials = info_of(context).trials;
  latune_close(context);
  device->backend->release(device, memory);
  return origin;
}

static void tuning_gives_the_right_result_and_each_candidate_its_status(void **state) {
  (void)state;
  assert_int_equal(program_run("1", NULL), LATUNE_ORIGIN_TUNED);
  assert_int_equal(run_sql("SELECT count(*) FROM trials"), 10 + 1);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE status = 'wrong' AND block = 32"), 3);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE status = 'launch_failed' AND detail "
                           "LIKE '%returned 7'"),
                   2);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE status = 'ok'"), 5 + 1);
  assert_int_equal(run_sql("SELECT block FROM trials WHERE is_default"), 256);
  assert_int_equal(
      run_sql("SELECT json_extract(params, '$.TILE') FROM tunings WHERE volume = '40x9'"), 2);
}

static void a_second_run_searches_nothing_unless_the_tuning_is_stale(void **state) {
  (void)state;
  program_run("1", NULL);
  assert_int_equal(program_run("1", NULL), LATUNE_ORIGIN_EXACT);
  assert_int_equal(trials, 0);
  assert_int_equal(program_run("1", "TILE=3 BLOCK_X=16 BLOCK_Y=4"), LATUNE_ORIGIN_TUNED);
  assert_int_equal(program_run("2", NULL), LATUNE_ORIGIN_TUNED);
}

static int add_in_place(const latune_launch *launch) {
  int32_t value;
  void *memory = (void *)launch->arguments[0].data;
  const bool failed = device_copy_now(device, &value, memory, sizeof value);
  value++;
  return failed || device_copy_now(device, memory, &value, sizeof value);
}

static void a_callback_that_waits_does_not_hang_even_if_declared_repeatable(void **state) {
  (void)state;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  latune_kernel *kernel;
  int32_t value = 41;
  void *memory;
  options.name = "add", options.problem[0] = 1000, options.launcher = add_in_place,
  options.version = "";
  options.flags = LATUNE_REPEATABLE | LATUNE_GRID_STRIDE;
  assert_ok(device->backend->allocate(device, sizeof value, &memory));
  assert_ok(device_copy_now(device, memory, &value, sizeof value));
  assert_ok(latune_kernel_create(context, &options, &kernel));
  assert_ok(latune_kernel_prepare(context, kernel,
                                  &(latune_argument){memory, sizeof value, LATUNE_INOUT}, 1));
  assert_ok(latune_kernel_launch(context, kernel,
                                 &(latune_argument){memory, sizeof value, LATUNE_INOUT}, 1));
  assert_ok(device_copy_now(device, &value, memory, sizeof value));
  assert_int_equal(value, 42);
  assert_fails(latune_kernel_launch(context, kernel, &(latune_argument){NULL, 4, LATUNE_OUT}, 1),
               LATUNE_ERROR_ARGUMENT, "argument 1");
  assert_fails(latune_kernel_launch(NULL, kernel, NULL, 0), LATUNE_ERROR_ARGUMENT, "NULL");
  assert_ok(latune_kernel_destroy(context, kernel));
  latune_close(context);
  device->backend->release(device, memory);
}

static int add_and_count(const latune_launch *launch) {
  return ++*(int *)launch->user_data > 1 || add_in_place(launch);
}

static int forget_count(void *count) { return *(int *)count = 0; }

static void a_look_up_runs_nothing_and_a_resetter_precedes_each_trial(void **state) {
  (void)state;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  latune_kernel *kernel;
  const char *params;
  int count = 0;
  void *memory;
  options.name = "add", options.problem[0] = 1000, options.version = "";
  options.launcher = add_and_count, options.resetter = forget_count, options.user_data = &count;
  options.knobs = "WAY=1,2", options.block_size = "1", options.flags = LATUNE_OWN_COPIES;
  assert_ok(latune_memory_allocate(context, sizeof(int32_t), &memory));
  assert_ok(latune_memory_copy(context, memory, &(int32_t){41}, sizeof(int32_t)));
  const latune_argument argument = {memory, sizeof(int32_t), LATUNE_INOUT};
  assert_ok(latune_kernel_create(context, &options, &kernel));
  assert_fails(latune_kernel_look_up(context, kernel, &argument, 1, &params),
               LATUNE_ERROR_NEEDS_TRIALS, "add");
  assert_int_equal(count, 0);
  assert_ok(latune_kernel_choose(context, kernel, &argument, 1, &params));
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE status = 'ok'"), 2);
  assert_ok(latune_trim(context));
  assert_ok(latune_kernel_look_up(context, kernel, &argument, 1, &params));
  assert_int_equal(info_of(context).origin, LATUNE_ORIGIN_TUNED);
  options.directory = "relative";
  assert_fails(latune_kernel_create(context, &options, &kernel), LATUNE_ERROR_ARGUMENT, "absolute");
  assert_ok(latune_memory_release(context, memory));
  latune_close(context);
}

/* The first way is slow. The others take magnitudes, and the third must not see a negative. */
static int copy_reals(const latune_launch *launch) {
  float host[CELLS];
  if (device_copy_now(device, host, launch->arguments[1].data, sizeof host) != LATUNE_OK) abort();
  for (size_t i = 0; i < CELLS; i++) {
    if (launch->knobs[0] == 3 && host[i] < 0) abort();
    if (launch->knobs[0] > 1) host[i] = fabsf(host[i]);
  }
  usleep(launch->knobs[0] == 1 ? 4000 : launch->knobs[0] == 3 ? 1500 : 0);
  return (int)device_copy_now(device, (void *)launch->arguments[0].data, host, sizeof host);
}

static int vouch_for_two(const char *const *labels, void *unused) {
  (void)unused;
  return strcmp(labels[0], "3") != 0;
}

static void only_candidates_that_are_vouched_for_meet_other_signs(void **state) {
  (void)state;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  void *memory[2];
  latune_argument arguments[] = {{NULL, sizeof(float[CELLS]), LATUNE_OUT},
                                 {NULL, sizeof(float[CELLS]), LATUNE_IN}};
  latune_kernel *kernel;
  float host[CELLS];
  for (size_t i = 0; i < CELLS; i++) host[i] = 1.5F + (float)i;
  for (size_t i = 0; i < 2; i++) {
    assert_ok(latune_memory_allocate(context, sizeof host, &memory[i]));
    assert_ok(latune_memory_copy(context, memory[i], host, sizeof host));
    arguments[i].data = memory[i];
  }
  options.name = "copy", options.problem[0] = CELLS, options.version = "";
  options.launcher = copy_reals, options.voucher = vouch_for_two;
  options.knobs = "WAY=1,2,3", options.block_size = "1";
  assert_ok(latune_kernel_create(context, &options, &kernel));
  assert_ok(latune_kernel_launch(context, kernel, arguments, 2));
  assert_non_null(strstr(info_of(context).rejection, "WAY=2"));
  assert_non_null(strstr(info_of(context).params, "\"WAY\":3"));
  for (size_t i = 0; i < 2; i++) assert_ok(latune_memory_release(context, memory[i]));
  latune_close(context);
}

/* The second way is the fastest and drops the magnitude. With a table, a negative input makes any
 * way write to it and crash. */
static int take_magnitudes(const latune_launch *launch) {
  float *out = (float *)launch->arguments[0].data;
  const float *in = launch->arguments[1].data;
  int *table = launch->user_data;
  for (size_t i = 0; i < CELLS; i++) {
    if (table && in[i] < 0) table[0] = 1, abort();
    out[i] = launch->knobs[0] == 2 ? in[i] : fabsf(in[i]);
  }
  return usleep(launch->knobs[0] == 1 ? 4000 : launch->knobs[0] == 3 ? 1500 : 0);
}

static const char *tune_magnitudes(latune_context *context, const char *name, int *table) {
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  float out[CELLS] = {0}, in[CELLS];
  const latune_argument arguments[] = {{out, sizeof out, LATUNE_OUT | LATUNE_FLOATS},
                                       {in, sizeof in, LATUNE_IN}};
  latune_kernel *kernel;
  for (size_t i = 0; i < CELLS; i++) in[i] = 1.5F + (float)i;
  options.name = name, options.problem[0] = CELLS, options.version = "";
  options.launcher = take_magnitudes, options.user_data = table;
  options.knobs = "WAY=1,2,3", options.block_size = "1";
  assert_ok(latune_kernel_create(context, &options, &kernel));
  assert_ok(latune_kernel_launch(context, kernel, arguments, 2));
  assert_memory_equal(out, in, sizeof in);
  return info_of(context).params;
}

static void on_the_cpu_a_callback_meets_other_signs_and_its_crash_costs_nothing(void **state) {
  (void)state;
  if (device_is_gpu(device)) skip();
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  int table = 0;
  assert_non_null(strstr(tune_magnitudes(context, "magnitudes", NULL), "\"WAY\":3"));
  assert_non_null(strstr(tune_magnitudes(context, "look_up", &table), "\"WAY\":2"));
  assert_int_equal(table, 0);
  latune_close(context);
}

static void a_winner_that_never_met_the_hard_inputs_meets_them_once(void **state) {
  (void)state;
  if (device_is_gpu(device)) skip();
  int table = 0;
  for (int process = 0; process < 3; process++) {
    latune_context *context = open_context(LATUNE_POLICY_TUNE);
    const char *params = tune_magnitudes(context, "magnitudes", process ? NULL : &table);
    assert_non_null(strstr(params, process ? "\"WAY\":3" : "\"WAY\":2"));
    latune_close(context);
    if (!process) run_sql("DELETE FROM challenged_run");
  }
  assert_int_equal(run_sql("SELECT count(*) FROM run WHERE origin = 'check'"), 1);
}

static void bad_descriptions_name_their_fault(void **state) {
  (void)state;
  const char *const faults[][3] = {{"TILE", "1", "not a knob"},
                                   {"TILE=", "1", "no values"},
                                   {"TILE=1 TILE=2", "1", "two knobs"},
                                   {"TILE=1 BLOCK_Z=2", "1", "too few extents"},
                                   {"TILE=1", "TIEL > 0", "did you mean 'TILE'"},
                                   {"TILE=1", "(1", "ends too soon"},
                                   {"TILE=1", "0", "empty"},
                                   {"TILE=1", "BLOCK_X > 16", "present launch"},
                                   {"TILE=1:2000 B=1:2000 C=1:2000", "1", "combinations"},
                                   {"TILE=1", "((((((((((((((((((((((((((((((((((1", "nested"}};
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_kernel *kernel;
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    latune_kernel_options options = described(NULL);
    options.knobs = faults[i][0], options.constraint = faults[i][1];
    assert_fails(latune_kernel_create(context, &options, &kernel), LATUNE_ERROR_ARGUMENT,
                 faults[i][2]);
  }
  latune_close(context);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      ALONE(DATABASE_TEST(tuning_gives_the_right_result_and_each_candidate_its_status)),
      DATABASE_TEST(a_second_run_searches_nothing_unless_the_tuning_is_stale),
      DATABASE_TEST(a_callback_that_waits_does_not_hang_even_if_declared_repeatable),
      DATABASE_TEST(a_look_up_runs_nothing_and_a_resetter_precedes_each_trial),
      ALONE(DATABASE_TEST(only_candidates_that_are_vouched_for_meet_other_signs)),
      ALONE(DATABASE_TEST(on_the_cpu_a_callback_meets_other_signs_and_its_crash_costs_nothing)),
      ALONE(DATABASE_TEST(a_winner_that_never_met_the_hard_inputs_meets_them_once)),
      DATABASE_TEST(bad_descriptions_name_their_fault)};
  return RUN_ON_DEVICE(tests);
}
