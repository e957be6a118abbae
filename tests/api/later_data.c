/* A callback that has to run in its program's process cannot be given inputs that might make it
 * fault. Its winner is checked when the program itself passes such data. */
#include "tests/support/scratch.h"

#include <unistd.h>

enum { COUNT = 64 };

struct caller {
  latune_context *context;
  latune_kernel *kernel;
  float *out, *in;
  pid_t process;
  float least_met, most_met;
};

/* It clamps to 0..100, but the fast candidate leaves that out. */
static int clamp(const latune_launch *launch) {
  struct caller *caller = launch->user_data;
  float host[COUNT];
  if (getpid() != caller->process) return 1;
  assert_ok(device_copy_now(device, host, launch->arguments[1].data, sizeof host));
  for (float *x = host; x < host + COUNT; x++) {
    caller->least_met = fminf(caller->least_met, *x),
    caller->most_met = fmaxf(caller->most_met, *x);
    if (!launch->knobs[0]) *x = fminf(fmaxf(*x, 0), 100);
  }
  if (!launch->knobs[0]) usleep(3000);
  return (int)device_copy_now(device, (void *)launch->arguments[0].data, host, sizeof host);
}

static void start(struct caller *caller, const char *domain) {
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  *caller = (struct caller){open_context(LATUNE_POLICY_TUNE), .process = getpid()};
  options.name = "clamp", options.problem[0] = 1, options.block_size = "1";
  options.knobs = "FAST=0,1", options.version = "1", options.domain = domain;
  options.launcher = clamp, options.user_data = caller;
  assert_ok(latune_kernel_create(caller->context, &options, &caller->kernel));
  assert_ok(
      latune_memory_allocate(caller->context, sizeof(float[2 * COUNT]), (void **)&caller->out));
  caller->in = caller->out + COUNT;
}

static void end(struct caller *caller) {
  assert_ok(latune_memory_release(caller->context, caller->out));
  latune_close(caller->context);
}

/* Requires the right result, and returns whether the fast candidate gave it. */
static bool launch(struct caller *caller, float last) {
  float host[COUNT];
  const latune_argument arguments[] = {{caller->out, sizeof host, LATUNE_OUT | LATUNE_FLOATS},
                                       {caller->in, sizeof host, LATUNE_IN}};
  for (int i = 0; i < COUNT; i++) host[i] = i < COUNT - 1 ? 1 + (float)i / COUNT : last;
  assert_ok(device_copy_now(device, caller->in, host, sizeof host));
  assert_ok(latune_kernel_launch(caller->context, caller->kernel, arguments, COUNT_OF(arguments)));
  assert_ok(latune_memory_copy(caller->context, host, caller->out, sizeof host));
  assert_true(host[COUNT - 1] == fminf(fmaxf(last, 0), 100));
  return strstr(info_of(caller->context).params, "\"FAST\":1");
}

static void after_a_warm_up_it_is_checked_on(float unmet) {
  struct caller caller;
  start(&caller, NULL);
  for (int call = 0; call < 20; call++) assert_true(launch(&caller, 1));
  assert_true(caller.least_met >= 0 && caller.most_met <= 2);
  assert_true(launch(&caller, 50));
  assert_false(launch(&caller, unmet));
  end(&caller);
}

static void a_new_sign_calls_for_a_check(void **state) {
  (void)state;
  after_a_warm_up_it_is_checked_on(-1);
}

static void so_does_a_much_larger_number(void **state) {
  (void)state;
  after_a_warm_up_it_is_checked_on(1000);
}

static void the_looking_ends_and_a_domain_spares_it(void **state) {
  (void)state;
  struct caller caller;
  start(&caller, NULL);
  assert_true(launch(&caller, 1) && !info_of(caller.context).is_settled);
  const double seconds = info_of(caller.context).preparing_seconds;
  for (int call = 0; call < 32; call++) launch(&caller, 1.5F);
  assert_true(info_of(caller.context).is_settled);
  assert_true(info_of(caller.context).preparing_seconds == seconds);
  end(&caller);
  start(&caller, "0..100");
  assert_true(launch(&caller, 1) && info_of(caller.context).is_settled);
  end(&caller);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(a_new_sign_calls_for_a_check),
                                     SCRATCH_TEST(so_does_a_much_larger_number),
                                     SCRATCH_TEST(the_looking_ends_and_a_domain_spares_it)};
  return RUN_ON_DEVICE(tests);
}
