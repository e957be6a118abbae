/* What a binding for another language needs of the API. */
#include "tests/support/contexts.h"

static int launches, polls, last_poll;

static int add_one(const latune_launch *launch) {
  void *memory = (void *)launch->arguments->data;
  float value;
  launches++;
  if (device_copy_now(device, &value, memory, sizeof value) != LATUNE_OK) return 1;
  value++;
  return (int)device_copy_now(device, memory, &value, sizeof value);
}

static int stop_at_last_poll(const latune_progress *progress, void *user_data) {
  assert_ptr_equal(user_data, &polls);
  assert_true(progress->fraction >= 0 && progress->fraction <= 1);
  return ++polls == last_poll;
}

static int count_row(const char *row, void *count) {
  assert_non_null(strstr(row, "\"add_one\""));
  return ++*(int *)count == 2;
}

static latune_kernel *create(latune_context **context) {
  latune_options settings = LATUNE_OPTIONS_INIT;
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  latune_kernel *kernel;
  settings.device = device->index, settings.database = test_database, settings.tuning_seconds = 60;
  options.name = "add_one", options.version = "1", options.problem[0] = 1;
  options.launcher = add_one, options.knobs = "BLOCK_X=256,32,64";
  options.progress = stop_at_last_poll, options.user_data = &polls;
  assert_ok(latune_open(&settings, context));
  assert_ok(latune_kernel_create(*context, &options, &kernel));
  return kernel;
}

static void a_miss_that_is_stopped_at_any_step_makes_no_launch(void **state) {
  latune_context *context;
  latune_kernel *kernel = create(&context);
  latune_argument argument = {NULL, sizeof(float), LATUNE_INOUT | LATUNE_FLOATS};
  latune_status status = LATUNE_ERROR_INTERRUPTED;
  float value = 5;
  void *memory;
  const char *params;
  (void)state;
  assert_ok(latune_memory_allocate(context, sizeof value, &memory));
  assert_ok(latune_memory_copy(context, memory, &value, sizeof value));
  argument.data = memory;
  for (last_poll = 1; status == LATUNE_ERROR_INTERRUPTED; last_poll++) {
    polls = 0;
    status = latune_kernel_launch(context, kernel, &argument, 1);
    assert_ok(latune_memory_copy(context, &value, memory, sizeof value));
    assert_true(value == (status == LATUNE_OK ? 6.0F : 5.0F));
  }
  assert_ok(status);
  assert_true(last_poll > 4);
  polls = launches = 0;
  assert_ok(latune_kernel_choose(context, kernel, &argument, 1, &params));
  assert_non_null(strstr(params, "BLOCK_X"));
  assert_int_equal(polls + launches, 0);
  assert_ok(latune_memory_release(context, memory));
  latune_close(context);

  latune_recorded_space recording = LATUNE_RECORDED_SPACE_INIT;
  latune_summary summary = LATUNE_SUMMARY_INIT;
  latune_result *result;
  int rows = 0;
  assert_int_equal(latune_read_view(test_database, "trials", NULL, count_row, &rows),
                   LATUNE_ERROR_INTERRUPTED);
  assert_int_equal(rows, 2);
  recording.database = test_database;
  assert_ok(latune_replay(&recording, NULL, &result));
  assert_ok(latune_result_summary(result, &summary));
  assert_int_equal(summary.trials, 3);
  latune_result_destroy(result);
}

static void null_is_refused(void **state) {
  latune_context *context;
  latune_kernel *kernel = create(&context);
  void *memory;
  (void)state;
  const latune_status statuses[] = {latune_kernel_choose(context, kernel, NULL, 0, NULL),
                                    latune_memory_allocate(NULL, 1, &memory),
                                    latune_memory_allocate(context, 0, &memory),
                                    latune_memory_copy(context, NULL, &memory, 1),
                                    latune_read_view(test_database, NULL, NULL, count_row, NULL),
                                    latune_replay(NULL, NULL, NULL)};
  for (size_t i = 0; i < COUNT_OF(statuses); i++)
    assert_int_equal(statuses[i], LATUNE_ERROR_ARGUMENT);
  latune_close(context);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      DATABASE_TEST(a_miss_that_is_stopped_at_any_step_makes_no_launch),
      DATABASE_TEST(null_is_refused)};
  return RUN_ON_DEVICE(tests);
}
