/* Launches the kernels of kernels.cu on the program's own buffers, tuned.
 *
 *     own_source examples/kernels.cu
 *
 * Their tunings are the same ones that `latune sweep --source` makes. */
#include <cuda_runtime_api.h>
#include <latune/latune.h>

#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 4096, COUNT = SIDE * SIDE };
static latune_context *context;

static void check(int failed) {
  if (!failed) return;
  fprintf(stderr, "own_source: %s (CUDA: %s)\n", latune_error_message(),
          cudaGetErrorString(cudaGetLastError()));
  exit(EXIT_FAILURE);
}

static void launch(const latune_kernel_options *options, latune_argument out, const void *in,
                   int n) {
  const latune_argument arguments[] = {
      out, {in, sizeof(float) * COUNT, LATUNE_IN}, {&n, sizeof n, LATUNE_VALUE}};
  latune_kernel *kernel;
  latune_info info = LATUNE_INFO_INIT;
  check(latune_kernel_create(context, options, &kernel) ||
        latune_kernel_launch(context, kernel, arguments, 3) || latune_get_info(context, &info));
  printf("%s: %s, %s\n", options->name, info.params,
         info.origin == LATUNE_ORIGIN_EXACT ? "from the database" : "not from the database");
}

static int element(const void *array, size_t index) {
  int value;
  check(cudaMemcpy(&value, (const int *)array + index, sizeof value, cudaMemcpyDeviceToHost) !=
        cudaSuccess);
  return value;
}

int main(int argc, char **argv) {
  static int numbers[COUNT];
  void *in = NULL, *out = NULL;
  for (int i = 0; i < COUNT; i++) numbers[i] = (i + 3 * (i / SIDE)) % 256;
  check(latune_open(NULL, &context) || cudaMalloc(&in, sizeof numbers) ||
        cudaMalloc(&out, sizeof numbers) ||
        cudaMemcpy(in, numbers, sizeof numbers, cudaMemcpyHostToDevice));

  latune_kernel_options blur = LATUNE_KERNEL_OPTIONS_INIT;
  blur.source_file = argc > 1 ? argv[1] : "kernels.cu";
  blur.problem[0] = blur.problem[1] = SIDE;
  latune_kernel_options transpose = blur;

  blur.name = "blur";
  blur.knobs = "TILE=1,2,4,8";
  blur.covers = "BLOCK_X,BLOCK_Y*TILE";
  launch(&blur, (latune_argument){out, sizeof numbers, LATUNE_OUT | LATUNE_FLOATS}, in, SIDE);

  transpose.name = "transpose";
  transpose.covers = "BLOCK_X,BLOCK_X";
  transpose.shared_bytes = "4*BLOCK_X*(BLOCK_X+1)";
  transpose.constraint = "BLOCK_Y<=BLOCK_X";
  launch(&transpose, (latune_argument){out, sizeof numbers, LATUNE_OUT}, in, SIDE);
  printf("row 0, column 5 of the transpose: %d\n", element(out, 5));

  latune_close(context);
  return cudaFree(in) || cudaFree(out);
}
