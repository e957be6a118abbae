/* What a hit adds to a launch: a public call against the bare launch of packed arguments. The
 * driver's launch varies by more than that difference, so the difference is also measured with the
 * launch replaced by one that does nothing. */
#include "bench/bench.h"
#include "kernels/workload.h"

enum { ROUNDS = 15 };

static latune_status no_launch(struct device *device, const struct launch *launch,
                               const void *arguments) {
  (void)device, (void)launch, (void)arguments;
  return LATUNE_OK;
}

static latune_status public_call(latune_context *context, const struct workload *w) {
  if (w->c.operation == OPERATION_axpy)
    return latune_axpy(context, 0.5, w->fields[0], w->fields[1]);
  return latune_wilson_dslash(context, w->links[0], LATUNE_NO_DAGGER, w->fields[STENCIL_IN],
                              w->fields[STENCIL_OUT]);
}

static void compare(latune_context *context, const struct workload *workload, int calls,
                    const char *label) {
  struct device *device = context->device;
  union packed_arguments arguments = {0};
  double times_ns[2][ROUNDS];
  must(public_call(context, workload));
  case_operation(&workload->c)->family->pack(&workload->call, &workload->c, &arguments);
  for (int i = 0; i < 2 * ROUNDS; i++) {
    must(latune_synchronize(context));
    const double start = clock_seconds();
    for (int call = 0; call < calls; call++)
      must(i % 2 ? public_call(context, workload)
                 : device->backend->launch(device, &context->last->launch, &arguments));
    times_ns[i % 2][i / 2] = 1e9 * (clock_seconds() - start) / calls;
  }
  const double bare = summarize(times_ns[0], ROUNDS).median,
               tuned = summarize(times_ns[1], ROUNDS).median;
  printf("%-14s %-12s bare %8.1f ns, through a hit %8.1f ns: %+6.1f ns, ratio %.3f\n",
         case_operation(&workload->c)->name, label, bare, tuned, tuned - bare, tuned / bare);
}

static int do_nothing(const latune_launch *launch) { return (void)launch, 0; }

/* A user's kernel with three buffers and two values, whose two sets of arguments take turns. */
static void time_users_hit(latune_context *context) {
  enum { CALLS = 200000, BYTES = 4096 };
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  const int counts[] = {1000, 1001};
  const float factor = 2;
  latune_kernel *kernel;
  double times_ns[ROUNDS];
  char *memory;
  options.name = "nothing", options.problem[0] = 1000, options.launcher = do_nothing,
  options.version = "";
  must(context->device->backend->allocate(context->device, (size_t)3 * BYTES, (void **)&memory));
  must(latune_kernel_create(context, &options, &kernel));
  latune_argument arguments[] = {{memory + BYTES, BYTES, LATUNE_OUT},
                                 {memory, BYTES, LATUNE_IN},
                                 {memory + BYTES + BYTES, BYTES, LATUNE_IN},
                                 {&factor, sizeof factor, LATUNE_VALUE},
                                 {counts, sizeof *counts, LATUNE_VALUE}};
  for (int i = 0; i < ROUNDS; i++) {
    const double start = clock_seconds();
    for (int call = 0; call < CALLS; call++) {
      arguments[4].data = &counts[call % 2];
      must(latune_kernel_launch(context, kernel, arguments, COUNT_OF(arguments)));
    }
    times_ns[i] = 1e9 * (clock_seconds() - start) / CALLS;
  }
  printf("a user's callback that does nothing, with 5 arguments: %.1f ns\n",
         summarize(times_ns, ROUNDS).median);
  context->device->backend->release(context->device, memory);
}

int main(void) {
  const struct operation_case cases[] = {{.lattice = {{2, 2, 2, 2}},
                                          .operation = OPERATION_axpy,
                                          .precision = LATUNE_SINGLE,
                                          .y_precision = LATUNE_SINGLE,
                                          .spin = LATUNE_WILSON},
                                         {.lattice = {{2, 2, 2, 2}},
                                          .operation = OPERATION_wilson_dslash,
                                          .precision = LATUNE_SINGLE,
                                          .y_precision = LATUNE_SINGLE,
                                          .spin = LATUNE_WILSON,
                                          .recon = 12}};
  latune_context *context = bench_context("", LATUNE_POLICY_DEFAULT);
  const struct device_backend *real = context->device->backend;
  struct device_backend idle = *real;
  idle.launch = no_launch;
  puts(context->device->model.name);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct workload workload;
    must(workload_create(context->device, &cases[i], LAYOUT_PLAIN, &workload));
    compare(context, &workload, 500, "real launch");
    context->device->backend = &idle;
    compare(context, &workload, 200000, "no launch");
    context->device->backend = real;
    workload_destroy(&workload);
  }
  time_users_hit(context);
  latune_close(context);
}
