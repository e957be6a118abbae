/* Synthetic faults: the device's backend is told to report them, so the context survives. */
#include "tests/support/contexts.h"
#include "tuner/runtime/context.h"

static const struct device_backend *real;
static int bad_launches;
static bool faulting;

static latune_status query(struct device *own, bool *idle) {
  if (!faulting) return real->query(own, idle);
  faulting = false;
  return FAIL(LATUNE_ERROR_DEVICE, "a synthetic fault");
}

static int count_up(const latune_launch *launch) {
  int32_t value;
  void *memory = (void *)launch->arguments[0].data;
  if (launch->block[0] == 64) faulting = true, bad_launches++;
  const bool failed = device_copy_now(device, &value, memory, sizeof value);
  value++;
  return failed || device_copy_now(device, memory, &value, sizeof value);
}

static latune_status program_run(int32_t *value) {
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  struct device_backend faulty = *(real = context->device->backend);
  latune_kernel *kernel;
  void *memory;
  faulty.query = query, context->device->backend = &faulty, context->tuning_seconds = 60;
  options.name = "count_up", options.problem[0] = 1000, options.launcher = count_up;
  options.version = "1", options.knobs = "BLOCK_X=32,64,128";
  assert_ok(real->allocate(device, sizeof *value, &memory));
  assert_ok(device_copy_now(device, memory, value, sizeof *value));
  assert_ok(latune_kernel_create(context, &options, &kernel));
  const latune_status status = latune_kernel_launch(
      context, kernel, &(latune_argument){memory, sizeof *value, LATUNE_INOUT}, 1);
  assert_ok(device_copy_now(device, value, memory, sizeof *value));
  real->release(device, memory);
  latune_close(context);
  return status;
}

static void a_fault_is_named_stored_and_never_launched_again(void **state) {
  (void)state;
  int32_t value = 5;
  assert_int_equal(program_run(&value), LATUNE_ERROR_DEVICE);
  assert_non_null(strstr(latune_error_message(), "count_up faulted with {\"BLOCK_X\":64}"));
  assert_int_equal(value, 5);
  assert_int_equal(run_sql("SELECT count(*) FROM tunings"), 0);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE status = 'failed'"), 1);
  assert_ok(program_run(&value));
  assert_int_equal(value, 6);
  assert_int_equal(bad_launches, 1);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE detail LIKE 'skipped%'"), 1);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      DATABASE_TEST(a_fault_is_named_stored_and_never_launched_again)};
  return RUN_ON_DEVICE(tests);
}
