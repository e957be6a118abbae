/* What a large database adds to a program: to latune_open with its first lookup, and to the miss of
 * a size close to a tuned one. It writes a synthetic database to the path given. */
#include "bench/synthetic.h"

#include <unistd.h>

enum { TUNINGS = 20000, ROUNDS = 7, SIZES = 1001, LEAST_BYTES = 4096 };

static double start_up_ms(const char *database, latune_origin expected) {
  const double start = clock_seconds();
  latune_context *context = bench_context(database, LATUNE_POLICY_DEFAULT);
  latune_field *x;
  must(latune_field_create(context, (latune_lattice){{2, 2, 2, 2}}, LATUNE_WILSON, LATUNE_EVEN,
                           LATUNE_SINGLE, &x));
  must(latune_prepare(context, "ax", &x, 1));
  const double time_ms = 1e3 * (clock_seconds() - start);
  if (context->last->origin != expected)
    must(FAIL(LATUNE_ERROR_NOT_TUNED, "the lookup had the wrong origin"));
  latune_close(context);
  return time_ms;
}

static int fill(const latune_launch *launch) {
  memset((void *)launch->arguments->data, 1, launch->arguments->bytes);
  return 0;
}

static latune_kernel *create_kernel(latune_context *context) {
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  latune_kernel *kernel;
  options.name = "fill", options.problem[0] = 1, options.block_size = "1";
  options.knobs = "TILE=1:4", options.launcher = fill, options.version = "1";
  must(latune_kernel_create(context, &options, &kernel));
  return kernel;
}

static double miss_ms(latune_context *context, latune_kernel *kernel, size_t bytes) {
  static char memory[2 * LEAST_BYTES];
  const double start = clock_seconds();
  must(latune_kernel_launch(context, kernel, &(latune_argument){memory, bytes, LATUNE_OUT}, 1));
  return 1e3 * (clock_seconds() - start);
}

static void print_row(const char *name, double *without_ms, double *with_ms, size_t count) {
  const double without = summarize(without_ms, count).median,
               with = summarize(with_ms, count).median;
  printf("%-30s %7.2f ms with no database, %7.2f ms with it: %+7.2f ms, %.1f times\n", name,
         without, with, with - without, with / without);
}

/* The misses are on the CPU device, where the database has the largest part in them. */
static void compare_beside_a_context(const char *path) {
  double misses_ms[2][SIZES], starts_ms[2][SIZES];
  latune_options options = LATUNE_OPTIONS_INIT;
  latune_context *contexts[2];
  latune_kernel *kernels[2];
  for (int with = 0; with < 2; with++) {
    options.database = with ? path : "", options.device = LATUNE_DEVICE_CPU;
    must(latune_open(&options, &contexts[with]));
    kernels[with] = create_kernel(contexts[with]);
  }
  for (size_t i = 0; i < SIZES; i++) {
    for (int with = 0; with < 2; with++)
      misses_ms[with][i] = miss_ms(contexts[with], kernels[with], LEAST_BYTES + 4 * i);
    starts_ms[0][i] = start_up_ms("", LATUNE_ORIGIN_DEFAULT);
    starts_ms[1][i] = start_up_ms(path, LATUNE_ORIGIN_EXACT);
  }
  print_row("another context, after a miss", starts_ms[0], starts_ms[1], SIZES);
  print_row("a close size", misses_ms[0], misses_ms[1], SIZES);
  for (int with = 0; with < 2; with++) latune_close(contexts[with]);
}

int main(int argc, char **argv) {
  double times_ms[2][ROUNDS];
  if (argc != 2 || access(argv[1], F_OK) == 0)
    must(FAIL(LATUNE_ERROR_ARGUMENT, "usage: bench_open NEW_FILE"));
  latune_context *context = bench_context("", LATUNE_POLICY_DEFAULT);
  write_database(context->device, argv[1], TUNINGS);
  for (int i = 0; i < ROUNDS; i++) {
    times_ms[0][i] = start_up_ms("", LATUNE_ORIGIN_DEFAULT);
    times_ms[1][i] = start_up_ms(argv[1], LATUNE_ORIGIN_EXACT);
  }
  printf("%s, %d tunings and %d trials\n", context->device->model.name, TUNINGS,
         TUNINGS * TRIALS_EACH);
  print_row("the first context", times_ms[0], times_ms[1], ROUNDS);
  compare_beside_a_context(argv[1]);
  latune_close(context);
  return remove(argv[1]) != 0;
}
