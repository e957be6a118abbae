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
  if (w->c.kernel == KERNEL_axpy) return latune_axpy(context, 0.5, w->fields[0], w->fields[1]);
  return latune_wilson_dslash(context, w->links[0], LATUNE_NO_DAGGER, w->fields[STENCIL_IN],
                              w->fields[STENCIL_OUT]);
}

static void compare(latune_context *context, const struct workload *workload, int calls,
                    const char *label) {
  struct device *device = context->device;
  union kernel_arguments arguments = {0};
  double times_ns[2][ROUNDS];
  must(public_call(context, workload));
  case_kernel(&workload->c)->family->pack(&workload->call, &workload->c, &arguments);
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
         case_kernel(&workload->c)->name, label, bare, tuned, tuned - bare, tuned / bare);
}

int main(void) {
  const struct kernel_case cases[] = {
      {{{2, 2, 2, 2}}, KERNEL_axpy, LATUNE_SINGLE, LATUNE_SINGLE, LATUNE_WILSON, 0, 0, 0, 0},
      {{{2, 2, 2, 2}},
       KERNEL_wilson_dslash,
       LATUNE_SINGLE,
       LATUNE_SINGLE,
       LATUNE_WILSON,
       0,
       12,
       0,
       0}};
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
  latune_close(context);
}
