/* Buffers that a program zeroes before its first call, and that later calls add to. */
#include "api/context.h"
#include "tests/support/scratch.h"

#include <unistd.h>

/* Adds 1, but the fast candidate stores it. */
static int add_or_store(const latune_launch *launch) {
  void *memory = (void *)launch->arguments[0].data;
  union {
    float real;
    int whole;
  } value = {0};
  if (!launch->knobs[0]) {
    usleep(2000);
    if (device_copy_now(device, &value, memory, sizeof value) != LATUNE_OK) return 1;
  }
  if (launch->arguments[0].kind & LATUNE_FLOATS)
    value.real++;
  else
    value.whole++;
  return (int)device_copy_now(device, memory, &value, sizeof value);
}

/* Launches `calls` times on `bytes` of zeros, which it reads back, and gives the origin. */
static latune_origin run(latune_kernel_options options, unsigned kind, int calls, void *result,
                         size_t bytes) {
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_kernel *kernel;
  char *memory;
  int beyond;
  context->runtime.tuning_seconds = 60;
  options.name = "add", options.problem[0] = 1, options.block_size = "1";
  options.knobs = "STORES=0,1";
  assert_ok(latune_kernel_create(context, &options, &kernel));
  assert_ok(device->backend->allocate(device, bytes + sizeof beyond, (void **)&memory));
  assert_ok(device->backend->fill(device, memory, 0, bytes + sizeof beyond));
  const latune_argument argument = {memory, bytes, kind};
  while (calls--) assert_ok(latune_kernel_launch(context, kernel, &argument, 1));
  assert_ok(device_copy_now(device, result, memory, bytes));
  assert_ok(device_copy_now(device, &beyond, memory + bytes, sizeof beyond));
  assert_int_equal(beyond, 0);
  const latune_origin origin = info_of(context).origin;
  device->backend->release(device, memory);
  latune_close(context);
  return origin;
}

static latune_kernel_options source_with(const char *body) {
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  options.source_file = device_is_gpu(device) ? "add.cu" : "add.c";
  write_file(options.source_file,
             "%s void add(int *total) {\n"
             "  if (!STORES) for (%s) {}\n"
             "  %s\n}\n",
             device_is_gpu(device) ? "__global__" : "",
             device_is_gpu(device) ? "long long end = clock64() + 200000; clock64() < end;"
                                   : "volatile int i = 0; i < 200000; i = i + 1",
             body);
  return options;
}

static void a_callback_that_stores_where_it_should_add_is_wrong(void **state) {
  (void)state;
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  float real;
  int whole;
  options.version = "1", options.launcher = add_or_store;
  assert_int_equal(run(options, LATUNE_INOUT | LATUNE_FLOATS, 3, &real, sizeof real),
                   LATUNE_ORIGIN_TUNED);
  options.version = "2";
  assert_int_equal(run(options, LATUNE_INOUT, 3, &whole, sizeof whole), LATUNE_ORIGIN_TUNED);
  assert_true(real == 3 && whole == 3);
}

/* It is right for a sweep that keeps to its zeroed output, and so wins that problem first. */
static void nor_does_such_a_stored_winner_pass_its_check(void **state) {
  (void)state;
  int total[2];
  const latune_kernel_options options = source_with("*total = STORES ? 1 : *total + 1;");
  latune_kernel_options swept = options;
  swept.name = "add", swept.problem[0] = 1, swept.block_size = "1", swept.knobs = "STORES=0,1";
  swept.domain = "given";
  swept.arguments = (const char *[]){"out:int:2", NULL};
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_kernel *kernel;
  assert_ok(latune_kernel_create(context, &swept, &kernel));
  assert_ok(latune_tune(context, kernel, NULL, NULL));
  latune_close(context);
  assert_int_equal(run_sql("SELECT json_extract(params, '$.STORES') FROM tunings"), 1);
  run(options, LATUNE_INOUT, 3, total, sizeof total);
  assert_int_equal(total[0], 3);
}

static int append(const latune_launch *launch) {
  int *list = (int *)launch->arguments[0].data, count;
  if (device_copy_now(device, &count, list, sizeof count) != LATUNE_OK) return 1;
  count++;
  return device_copy_now(device, list, &count, sizeof count) ||
         device_copy_now(device, list + count, &(int){7}, sizeof(int));
}

static void a_list_with_room_for_one_call_is_still_tuned(void **state) {
  (void)state;
  int list[2];
  assert_int_equal(run(source_with("total[++*total] = 7;"), LATUNE_INOUT, 1, list, sizeof list),
                   LATUNE_ORIGIN_TUNED);
  assert_true(list[0] == 1 && list[1] == 7);
  assert_int_equal(run_sql("SELECT json_extract(params, '$.STORES') FROM tunings"), 1);
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  options.version = "1", options.launcher = append;
  assert_int_equal(run(options, LATUNE_INOUT, 1, list, sizeof list), LATUNE_ORIGIN_TUNED);
  assert_true(list[0] == 1 && list[1] == 7);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_callback_that_stores_where_it_should_add_is_wrong),
      ALONE(SCRATCH_TEST(nor_does_such_a_stored_winner_pass_its_check)),
      ALONE(SCRATCH_TEST(a_list_with_room_for_one_call_is_still_tuned))};
  return RUN_ON_DEVICE(tests);
}
