/* How one tuned launch depends on where its Wilson fields lie, and on the order of their sites:
 *
 *     bench_placement EXTENT...
 *
 * Each time is the median of loops of public calls, and the rivals' loops take turns. */
#include "bench/bench.h"

#include <math.h>

enum { ALLOCATIONS = 10, PADDING = 128, ROUNDS = 5, CALLS = 20 };
enum kernel { AXPY, NORM2, CDOT, AXPY_NORM, KERNELS };
enum { PADDED = ALLOCATIONS, FORWARDS, RIVALS };

struct rival {
  void *memory[2];
  latune_field *fields[2];
  double times_us[ROUNDS];
};

static latune_status call(latune_context *context, enum kernel kernel, latune_field *const *f) {
  double sums[2];
  if (kernel == AXPY) return latune_axpy(context, 1e-3, f[0], f[1]);
  if (kernel == NORM2) return latune_norm2(context, f[0], sums);
  if (kernel == CDOT) return latune_cdot(context, f[0], f[1], sums);
  return latune_axpy_norm(context, 1e-3, f[0], f[1], sums);
}

static double time_loop(latune_context *context, enum kernel kernel, latune_field *const *fields,
                        bool only_forwards) {
  double start = 0;
  for (int i = -2; i < CALLS; i++) {
    if (i == 0) must(latune_synchronize(context)), start = clock_seconds();
    if (only_forwards) context->device->went_backwards = true;
    must(call(context, kernel, fields));
  }
  must(latune_synchronize(context));
  return 1e6 * (clock_seconds() - start) / CALLS;
}

static void compare(latune_context *context, enum kernel kernel, struct rival *rivals) {
  double medians[RIVALS], least = INFINITY, most = 0;
  for (int round = 0; round < ROUNDS; round++)
    for (int r = 0; r < RIVALS; r++)
      rivals[r].times_us[round] =
          time_loop(context, kernel, rivals[r == FORWARDS ? 0 : r].fields, r == FORWARDS);
  for (int r = 0; r < RIVALS; r++) medians[r] = summarize(rivals[r].times_us, ROUNDS).median;
  for (int r = 0; r < ALLOCATIONS; r++)
    least = fmin(least, medians[r]), most = fmax(most, medians[r]);
  const double forwards = medians[FORWARDS] / medians[0],
               usual = summarize(medians, ALLOCATIONS).median;
  printf("%9.1f %9.3f %9.3f %9.3f\n", usual, most / least, medians[PADDED] / usual, forwards);
}

static void measure(latune_context *context, int extent, latune_precision precision) {
  static const char *const names[] = {"axpy", "norm2", "cdot", "axpy_norm"};
  const latune_lattice lattice = {{extent, extent, extent, extent}};
  struct device *device = context->device;
  struct rival rivals[RIVALS];
  for (int r = 0; r < FORWARDS; r++)
    for (int f = 0; f < 2; f++) {
      const int padding = r == PADDED ? PADDING : 0;
      must(device->backend->allocate(
          device, latune_field_bytes(lattice, LATUNE_WILSON, LATUNE_EVEN, precision, padding),
          &rivals[r].memory[f]));
      must(latune_field_wrap(context, lattice, LATUNE_WILSON, LATUNE_EVEN, precision, padding,
                             rivals[r].memory[f], &rivals[r].fields[f]));
      must(latune_field_randomize(context, rivals[r].fields[f], (uint64_t)f));
    }
  for (enum kernel kernel = AXPY; kernel < KERNELS; kernel++) {
    printf("%-9s %2d^4 %-6s ", names[kernel], extent, precision_name(precision));
    compare(context, kernel, rivals);
  }
  for (int r = 0; r < FORWARDS; r++)
    for (int f = 0; f < 2; f++) {
      must(latune_field_destroy(context, rivals[r].fields[f]));
      device->backend->release(device, rivals[r].memory[f]);
    }
}

int main(int argc, char **argv) {
  const latune_precision precisions[] = {LATUNE_DOUBLE, LATUNE_SINGLE, LATUNE_HALF};
  if (argc < 2) must(FAIL(LATUNE_ERROR_ARGUMENT, "usage: bench_placement EXTENT..."));
  latune_context *context = bench_context("", LATUNE_POLICY_TUNE);
  printf("%s; the slowest of %d allocations over the fastest, and padded or always forwards over "
         "plain\n%31s addresses    padded  forwards\n",
         context->device->model.name, ALLOCATIONS, "us");
  for (int i = 1; i < argc; i++)
    for (size_t p = 0; p < COUNT_OF(precisions); p++)
      measure(context, (int)strtol(argv[i], NULL, 10), precisions[p]);
  latune_close(context);
}
