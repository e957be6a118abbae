/* Synthetic faults: the device's backend is told to report them, so the context survives. */
#include "api/context.h"
#include "tests/support/contexts.h"
#include "tuner/measure/timer.h"

#include <unistd.h>

static const struct device_backend *real;
static int bad_launches;
static bool faulting, overrunning;

/* An overrun lasts until the moment that its deadline is reported. */
static latune_status query(struct device *own, bool *idle) {
  if (faulting && overrunning && strstr(error_message(), "deadline")) faulting = false;
  if (!faulting) return real->query(own, idle);
  *idle = false;
  faulting = overrunning;
  return overrunning ? LATUNE_OK : FAIL(LATUNE_ERROR_DEVICE, "a synthetic fault");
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
  faulty.query = query, context->device->backend = &faulty, context->runtime.tuning_seconds = 60;
  context->runtime.deadline_seconds = 0.5;
  error_format("%s", "");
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

static void an_overrun_that_ends_leaves_the_buffers_restored(void **state) {
  (void)state;
  int32_t value = 5;
  overrunning = true;
  assert_fails(program_run(&value), LATUNE_ERROR_DEVICE, "deadline of 0.5 s");
  overrunning = false;
  assert_int_equal(value, 5);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE status = 'timeout'"), 1);
}

static int pauses_left;

/* The process is stopped just after it has found the stream busy. */
static latune_status query_and_pause(struct device *own, bool *idle) {
  if (!pauses_left) return real->query(own, idle);
  pauses_left--, *idle = false;
  usleep(300000);
  return LATUNE_OK;
}

static void time_spent_suspended_is_no_overrun(void **state) {
  (void)state;
  struct device paused = *device;
  struct device_backend backend = *(real = device->backend);
  backend.query = query_and_pause, paused.backend = &backend, pauses_left = 1;
  assert_ok(timer_wait(&(struct timer){.device = &paused, .deadline_seconds = 0.2}));
  assert_int_equal(pauses_left, 0);
}

/* One candidate holds the stream until the word at `user_data` is set. */
static int hold_stream(const latune_launch *launch) {
  return device->backend->fill(device, (void *)launch->arguments[0].data, 1, 4) ||
         (launch->block[0] == 64 && device->backend->wait_for(device, launch->user_data, 1));
}

static void a_candidate_that_never_ends_is_an_error_and_no_hang(void **state) {
  (void)state;
  if (!device->backend->wait_for) skip();
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_field *x = random_field(context, 4, 1);
  const latune_argument written = {x->storage.records.data, x->storage.bytes, LATUNE_INOUT};
  latune_kernel *kernel;
  context->runtime.tuning_seconds = 60, context->runtime.deadline_seconds = 0.2;
  options.name = "hold", options.problem[0] = 1000, options.launcher = hold_stream;
  options.version = "1", options.knobs = "BLOCK_X=32,64";
  assert_ok(device->backend->allocate_mapped(device, sizeof(uint32_t), &options.user_data));
  volatile uint32_t *released = options.user_data;
  *released = 0;
  assert_ok(latune_kernel_create(context, &options, &kernel));
  assert_fails(latune_kernel_launch(context, kernel, &written, 1), LATUNE_ERROR_DEVICE,
               "hold faulted with {\"BLOCK_X\":64}");
  assert_non_null(strstr(latune_error_message(), "not restored"));
  assert_int_equal(latune_synchronize(context), LATUNE_ERROR_DEVICE);
  latune_close(context);
  *released = 1;
  assert_ok(device->backend->synchronize(device));
  device->backend->release_mapped(device, options.user_data);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE status = 'timeout'"), 1);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      DATABASE_TEST(a_candidate_that_never_ends_is_an_error_and_no_hang),
      cmocka_unit_test(time_spent_suspended_is_no_overrun),
      DATABASE_TEST(a_fault_is_named_stored_and_never_launched_again),
      DATABASE_TEST(an_overrun_that_ends_leaves_the_buffers_restored)};
  return RUN_ON_DEVICE(tests);
}
