/* A stored winner meets the program's data once more: at its first call, and when values change. */
#include "api/context.h"
#include "tests/support/scratch.h"

/* The fast candidate is wrong only where the factor or the input is 7, which no hard input gives.
 * Both count their launches in a variable of their own. */
static const char source[] =
    "%s int launches;\n"
    "%s void scale(float *out, int *count, const float *in, float factor) {\n"
    "  if (!FAST) for (%s) {}\n"
    "  *out = factor * *in + (FAST && (factor == 7 || *in == 7)), *count = ++launches;\n"
    "}\n";

struct caller {
  latune_context *context;
  latune_kernel *kernel;
  struct memory {
    float out, in;
    int count;
  } * memory, host;
};

static struct caller start(latune_policy policy) {
  const bool on_gpu = device_is_gpu(device);
  struct caller program = {.context = open_context(policy)};
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  options.name = "scale", options.problem[0] = 1, options.block_size = "1",
  options.knobs = "FAST=0,1";
  options.source_file = on_gpu ? "scale.cu" : "scale.c";
  write_file(options.source_file, source, on_gpu ? "__device__" : "static",
             on_gpu ? "__global__" : "",
             on_gpu ? "long long end = clock64() + 200000; clock64() < end;"
                    : "volatile int i = 0; i < 200000; i = i + 1");
  program.context->runtime.tuning_seconds = 60;
  assert_ok(latune_kernel_create(program.context, &options, &program.kernel));
  assert_ok(latune_memory_allocate(program.context, sizeof program.host, (void **)&program.memory));
  return program;
}

static void end(struct caller *program) {
  assert_ok(latune_memory_release(program->context, program->memory));
  latune_close(program->context);
}

/* Requires the right result, and returns whether the fast candidate gave it. */
static bool launch(struct caller *program, float in, float factor) {
  struct memory *memory = program->memory;
  const latune_argument arguments[] = {{&memory->out, sizeof(float), LATUNE_OUT | LATUNE_FLOATS},
                                       {&memory->count, sizeof(int), LATUNE_OUT | LATUNE_SCRATCH},
                                       {&memory->in, sizeof(float), LATUNE_IN},
                                       {&factor, sizeof factor, LATUNE_VALUE | LATUNE_FLOATS}};
  program->host.in = in;
  assert_ok(latune_memory_copy(program->context, memory, &program->host, sizeof *memory));
  assert_ok(
      latune_kernel_launch(program->context, program->kernel, arguments, COUNT_OF(arguments)));
  assert_ok(latune_memory_copy(program->context, &program->host, memory, sizeof *memory));
  assert_true(program->host.out == factor * in);
  return strstr(info_of(program->context).params, "\"FAST\":1");
}

static void a_winner_is_checked_at_its_first_call_in_each_process(void **state) {
  (void)state;
  struct caller program = start(LATUNE_POLICY_TUNE);
  assert_true(launch(&program, 3, 2));
  end(&program);
  program = start(LATUNE_POLICY_ERROR);
  assert_true(launch(&program, 5, 2));
  assert_int_equal(program.host.count, 1);
  assert_int_equal(program.context->runtime.worker.process, 0);
  end(&program);
  program = start(LATUNE_POLICY_ERROR);
  assert_false(launch(&program, 7, 2));
  assert_true(info_of(program.context).trials == 0 && strstr(last_warning, "passing over"));
  end(&program);
}

static void it_is_checked_at_the_first_changes_of_a_value_and_then_no_more(void **state) {
  (void)state;
  struct caller program = start(LATUNE_POLICY_TUNE);
  for (int factor = 10; factor < 16; factor++) assert_true(launch(&program, 3, (float)factor));
  const double seconds = info_of(program.context).preparing_seconds;
  assert_true(launch(&program, 3, 20) && info_of(program.context).preparing_seconds == seconds);
  assert_int_equal(program.host.count, 7);
  end(&program);
  program = start(LATUNE_POLICY_TUNE);
  assert_true(launch(&program, 3, 2) && launch(&program, 3, 2) && launch(&program, 3, 4));
  assert_false(launch(&program, 3, 7));
  end(&program);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_winner_is_checked_at_its_first_call_in_each_process),
      SCRATCH_TEST(it_is_checked_at_the_first_changes_of_a_value_and_then_no_more)};
  return RUN_ON_DEVICE(tests);
}
