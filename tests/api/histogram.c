/* A kernel that adds to its output, atomically and for any grid, as source on either device. */
#include "tests/support/contexts.h"

enum { BINS = 256, COUNT = 4096 * BINS };

static const char cuda_source[] =
    "__global__ void histogram(unsigned *bins, const int *values, int n) {\n"
    "  __shared__ unsigned counts[256];\n"
    "  for (int i = threadIdx.x; i < 256; i += blockDim.x) counts[i] = 0;\n"
    "  __syncthreads();\n"
    "  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)\n"
    "    atomicAdd(&counts[values[i]], 1);\n"
    "  __syncthreads();\n"
    "  for (int i = threadIdx.x; i < 256; i += blockDim.x) atomicAdd(&bins[i], counts[i]);\n"
    "}\n";
static const char c_source[] = "void histogram(unsigned *bins, const int *values, int n) {\n"
                               "  for (int first = 0; first < STRIDE; first++)\n"
                               "    for (int i = first; i < n; i += STRIDE) bins[values[i]]++;\n"
                               "}\n";

static void the_call_that_tunes_counts_each_value_once(void **state) {
  (void)state;
  static int values[COUNT];
  const int count = COUNT;
  unsigned bins[BINS] = {0};
  void *in, *out;
  latune_kernel *kernel;
  latune_context *context = open_context(LATUNE_POLICY_TUNE);
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  options.name = "histogram", options.problem[0] = COUNT;
  if (device_is_gpu(device))
    options.source_text = cuda_source, options.flags = LATUNE_GRID_STRIDE;
  else
    options.source_text = c_source, options.knobs = "STRIDE=2,1";
  for (int i = 0; i < COUNT; i++) values[i] = i % BINS;
  assert_ok(latune_memory_allocate(context, sizeof values, &in));
  assert_ok(latune_memory_allocate(context, sizeof bins, &out));
  assert_ok(latune_memory_copy(context, in, values, sizeof values));
  assert_ok(latune_memory_copy(context, out, bins, sizeof bins));
  const latune_argument arguments[] = {{out, sizeof bins, LATUNE_INOUT},
                                       {in, sizeof values, LATUNE_IN},
                                       {&count, sizeof count, LATUNE_VALUE}};
  assert_ok(latune_kernel_create(context, &options, &kernel));
  assert_ok(latune_kernel_launch(context, kernel, arguments, 3));
  assert_ok(latune_memory_copy(context, bins, out, sizeof bins));
  for (int bin = 0; bin < BINS; bin++) assert_int_equal(bins[bin], COUNT / BINS);
  assert_int_equal(run_sql("SELECT count(*) FROM tunings"), 1);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE status = 'wrong'"), 0);
  assert_ok(latune_memory_release(context, in));
  assert_ok(latune_memory_release(context, out));
  latune_close(context);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {DATABASE_TEST(the_call_that_tunes_counts_each_value_once)};
  return RUN_ON_DEVICE(tests);
}
