/* What checking a stored winner adds to a program's first call, for a kernel with 100 MB of data.
 */
#include "bench/bench.h"
#include "core/base/replacement.h"
#include "core/base/temporaries.h"

enum { COUNT = 100000000 / (3 * sizeof(float)), ROUNDS = 7 };

/* The default idles, so that another candidate wins. That one rounds otherwise. */
static const char source[] =
    "#ifdef __CUDACC__\n"
    "#define KERNEL __global__\n"
    "#define IDLE __nanosleep(2000)\n"
    "#define EACH(i, n) if (long i = blockIdx.x * blockDim.x + threadIdx.x + 1; i-- <= n)\n"
    "#else\n"
    "#define KERNEL\n"
    "#define IDLE for (volatile int idle = 0; idle < 20; idle = idle + 1) {}\n"
    "#define EACH(i, n) for (long i = 0; i < n; i++)\n"
    "#endif\n"
    "KERNEL void mix(float *z, const float *x, const float *y, float a, int n) {\n"
    "  EACH(i, n) {\n"
    "    if (!FAST) IDLE;\n"
    "    z[i] = FAST ? a * x[i] + a * y[i] : a * (x[i] + y[i]);\n"
    "  }\n"
    "}\n";

/* Returns the seconds of a context's first call, less those of its second. */
static double first_call(const char *folder, latune_policy policy, const float *numbers,
                         double *launch_seconds) {
  const size_t bytes = COUNT * sizeof(float);
  const float factor = 0.3F;
  const int count = COUNT;
  char database[64], path[64], *memory;
  double seconds[2];
  latune_kernel *kernel;
  snprintf(database, sizeof database, "%s/t.db", folder);
  latune_context *context = bench_context(database, policy);
  snprintf(path, sizeof path, "%s/mix.%s", folder, device_is_gpu(context->device) ? "cu" : "c");
  must(file_replace(path, source, strlen(source)));
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  options.name = "mix", options.source_file = path, options.problem[0] = COUNT;
  options.knobs = "FAST=0,1";
  context->runtime.tuning_seconds = 60;
  must(latune_kernel_create(context, &options, &kernel));
  must(latune_memory_allocate(context, 3 * bytes, (void **)&memory));
  must(latune_memory_copy(context, memory + bytes, numbers, 2 * bytes));
  const latune_argument arguments[] = {{memory, bytes, LATUNE_OUT | LATUNE_FLOATS},
                                       {memory + bytes, bytes, LATUNE_IN},
                                       {memory + 2 * bytes, bytes, LATUNE_IN},
                                       {&factor, sizeof factor, LATUNE_VALUE},
                                       {&count, sizeof count, LATUNE_VALUE}};
  for (int i = 0; i < 2; i++) {
    const double start = clock_seconds();
    must(latune_kernel_launch(context, kernel, arguments, COUNT_OF(arguments)));
    must(latune_synchronize(context));
    seconds[i] = clock_seconds() - start;
  }
  if (!strstr(context->last->params, "\"FAST\":1"))
    must(FAIL(LATUNE_ERROR_CHECK, "the default won, so nothing is checked"));
  must(latune_memory_release(context, memory));
  latune_close(context);
  *launch_seconds = seconds[1];
  return seconds[0] - seconds[1];
}

int main(void) {
  char folder[] = "/tmp/latune-bench-XXXXXX";
  double checks[ROUNDS], launches[ROUNDS];
  float *numbers;
  must(mkdtemp(folder) ? NEW(numbers, (size_t)2 * COUNT) : FAIL_MEMORY());
  for (size_t i = 0; i < (size_t)2 * COUNT; i++) numbers[i] = sinf((float)i);
  printf("tuning: %.2f s\n", first_call(folder, LATUNE_POLICY_TUNE, numbers, launches));
  for (int i = 0; i < ROUNDS; i++)
    checks[i] = first_call(folder, LATUNE_POLICY_ERROR, numbers, &launches[i]);
  const double check = summarize(checks, ROUNDS).median,
               launch = summarize(launches, ROUNDS).median;
  printf("a first call adds %.1f ms to a launch of %.3f ms: ratio %.0f\n", 1e3 * check,
         1e3 * launch, check / launch);
  free(numbers);
  remove_tree(folder);
}
