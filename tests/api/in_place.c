/* Callbacks whose candidates stray: on copies, and in place if they use pointers of their own. */
#include "api/context.h"
#include "tests/support/contexts.h"

#include <unistd.h>

enum { COUNT = 100 };

struct memory {
  int before[64], out[COUNT], after[64], in[COUNT];
};

static int add_to(const int *place, int amount) {
  int value;
  const bool failed = device_copy_now(device, &value, place, sizeof value);
  value += amount;
  return failed || device_copy_now(device, (int *)place, &value, sizeof value);
}

/* Doubles `in`, through `user_data` if that is set. A MODE above 1 is faster, and misbehaves. */
static int twice(const latune_launch *launch) {
  const struct memory *own = launch->user_data;
  const int *out = own ? own->out : launch->arguments[0].data,
            *in = own ? own->in : launch->arguments[1].data;
  const int *const strays[] = {NULL, NULL, out + COUNT, out + COUNT + 9, out - 1, in + 5};
  const int mode = launch->knobs[0];
  int host[COUNT];
  if (device_copy_now(device, host, in, sizeof host) != LATUNE_OK) return 1;
  for (int i = 0; i < COUNT; i++) host[i] *= 2;
  if (mode < 2) usleep(mode ? 300 : 3000);
  return (mode > 1 && add_to(strays[mode], 1)) ||
         device_copy_now(device, (int *)out, host, sizeof host);
}

static latune_kernel_options described(struct memory *memory) {
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  options.name = "twice", options.problem[0] = COUNT, options.knobs = "MODE=0:5 BLOCK_X=256";
  options.launcher = twice, options.user_data = memory, options.version = "1";
  return options;
}

static latune_origin program_run(latune_policy policy, int *mode) {
  struct memory expected = {0}, got, *memory;
  latune_context *context = open_context(policy);
  latune_kernel *kernel;
  context->runtime.tuning_seconds = 60;
  for (int i = 0; i < COUNT; i++)
    expected.in[i] = expected.before[i % 64] = expected.after[i % 64] = i + 1;
  assert_ok(device->backend->allocate(device, sizeof got, (void **)&memory));
  assert_ok(device_copy_now(device, memory, &expected, sizeof got));
  const latune_kernel_options options = described(NULL);
  const latune_argument arguments[] = {{memory->out, sizeof got.out, LATUNE_OUT},
                                       {memory->in, sizeof got.in, LATUNE_IN}};
  assert_ok(latune_kernel_create(context, &options, &kernel));
  assert_ok(latune_kernel_launch(context, kernel, arguments, 2));
  assert_ok(device_copy_now(device, &got, memory, sizeof got));
  for (int i = 0; i < COUNT; i++) expected.out[i] = 2 * (i + 1);
  assert_memory_equal(&got, &expected, sizeof got);
  const latune_info info = info_of(context);
  *mode = strstr(info.params, "MODE")[6] - '0';
  latune_close(context);
  device->backend->release(device, memory);
  return info.origin;
}

static void a_candidate_that_strays_is_wrong_and_harms_nothing(void **state) {
  (void)state;
  int mode;
  assert_true(program_run(LATUNE_POLICY_TUNE, &mode) == LATUNE_ORIGIN_TUNED && mode == 1);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE status = 'wrong'"), 4);
  assert_int_equal(
      run_sql("SELECT count(*) FROM trials WHERE detail LIKE '%past the end of argument 1'"), 2);
  assert_int_equal(
      run_sql("SELECT count(*) FROM trials WHERE detail LIKE '%before the start of argument 1'"),
      1);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE detail LIKE '%into argument 2%'"), 1);
}

static void another_problems_winner_is_found_and_checked(void **state) {
  (void)state;
  int mode;
  program_run(LATUNE_POLICY_TUNE, &mode);
  run_sql("DELETE FROM run_context; UPDATE tuning_key SET variant = ''");
  assert_true(program_run(LATUNE_POLICY_ERROR, &mode) == LATUNE_ORIGIN_EXACT && mode == 1);
  run_sql("UPDATE run SET params = json_set(params, '$.MODE', 2) WHERE origin = 'measured'");
  assert_true(program_run(LATUNE_POLICY_ERROR, &mode) == LATUNE_ORIGIN_DEFAULT && mode == 0);
}

/* Launches through the callback's own pointers, and reads the memory back. */
static latune_status launch_in_place(const char *knobs, struct memory *got) {
  struct memory *memory;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_kernel *kernel;
  context->runtime.tuning_seconds = 60;
  for (int i = 0; i < COUNT; i++) got->in[i] = i + 1;
  assert_ok(device->backend->allocate(device, sizeof *got, (void **)&memory));
  assert_ok(device_copy_now(device, memory, got, sizeof *got));
  latune_kernel_options options = described(memory);
  options.knobs = knobs;
  const latune_argument arguments[] = {{memory->out, sizeof got->out, LATUNE_OUT},
                                       {memory->in, sizeof got->in, LATUNE_IN}};
  assert_ok(latune_kernel_create(context, &options, &kernel));
  const latune_status status = latune_kernel_launch(context, kernel, arguments, 2);
  latune_close(context);
  assert_ok(device_copy_now(device, got, memory, sizeof *got));
  device->backend->release(device, memory);
  return status;
}

/* The change could as well be another thread's, so it is not undone. */
static void in_place_a_change_beside_an_output_costs_the_candidate_and_stays(void **state) {
  (void)state;
  struct memory got = {0};
  assert_ok(launch_in_place("MODE=0,2 BLOCK_X=256", &got));
  assert_true(got.out[COUNT - 1] == 2 * COUNT && got.after[0] == 1);
  assert_true(warning_count == 1 && strstr(last_warning, "past the end of argument 1"));
  assert_int_equal(run_sql("SELECT json_extract(params, '$.MODE') FROM tunings"), 0);
}

static void in_place_a_changed_input_is_an_error(void **state) {
  (void)state;
  struct memory got = {0};
  assert_fails(launch_in_place("MODE=0,5 BLOCK_X=256", &got), LATUNE_ERROR_ARGUMENT,
               "into argument 2");
  assert_true(got.out[0] == 0 && got.in[5] == 7);
}

static int dawdle(const latune_launch *launch) {
  usleep(20000);
  return (int)device->backend->fill(device, (void *)launch->arguments[0].data, 1, 4);
}

static void too_short_a_search_asks_for_a_sweep_and_is_not_stored(void **state) {
  (void)state;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_kernel_options options = described(NULL);
  latune_kernel *kernel;
  void *memory;
  options.launcher = dawdle, options.knobs = NULL, context->runtime.tuning_seconds = 1e-3;
  assert_ok(device->backend->allocate(device, 4, &memory));
  assert_ok(latune_kernel_create(context, &options, &kernel));
  assert_ok(latune_kernel_launch(context, kernel, &(latune_argument){memory, 4, LATUNE_OUT}, 1));
  assert_true(warning_count == 1 && strstr(last_warning, "needs a sweep"));
  assert_int_not_equal(access(test_database, F_OK), 0);
  latune_close(context);
  device->backend->release(device, memory);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      ALONE(DATABASE_TEST(a_candidate_that_strays_is_wrong_and_harms_nothing)),
      ALONE(DATABASE_TEST(another_problems_winner_is_found_and_checked)),
      DATABASE_TEST(in_place_a_change_beside_an_output_costs_the_candidate_and_stays),
      DATABASE_TEST(in_place_a_changed_input_is_an_error),
      DATABASE_TEST(too_short_a_search_asks_for_a_sweep_and_is_not_stored)};
  return RUN_ON_DEVICE(tests);
}
