// Tunes a kernel that nvcc has compiled, through a callback around its launch.
#include <latune/latune.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int COUNT = 1 << 22;

// Appends the indices of the multiples of 100 to a list, and adds 1 to every value.
template <int EACH> __global__ void collect(int *values, int *list, int *length) {
  for (int k = 0; k < EACH; k++) {
    const int i = (blockIdx.x * EACH + k) * blockDim.x + threadIdx.x;
    if (i < COUNT && values[i]++ % 100 == 0) list[atomicAdd(length, 1)] = i;
  }
}

static int launch_collect(const latune_launch *launch) {
  const auto buffer = [launch](int i) { return (int *)launch->arguments[i].data; };
  const auto kernel = launch->knobs[0] == 1 ? collect<1> : collect<4>;
  kernel<<<launch->grid[0], launch->block[0], 0, (cudaStream_t)launch->stream>>>(
      buffer(0), buffer(1), buffer(2));
  return cudaGetLastError();
}

static void check(bool failed) {
  if (!failed) return;
  std::fprintf(stderr, "own_callback: %s (CUDA: %s)\n", latune_error_message(),
               cudaGetErrorString(cudaGetLastError()));
  std::exit(EXIT_FAILURE);
}

int main() {
  std::vector<int> host(COUNT);
  const size_t bytes = COUNT * sizeof(int);
  int *values, *list, *length, found;
  for (int i = 0; i < COUNT; i++) host[(size_t)i] = i;
  check(cudaMalloc(&values, bytes) || cudaMalloc(&list, bytes) ||
        cudaMalloc(&length, sizeof(int)) ||
        cudaMemcpy(values, host.data(), bytes, cudaMemcpyHostToDevice) ||
        cudaMemset(length, 0, sizeof(int)));

  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  options.name = "collect";
  options.problem[0] = COUNT;
  options.launcher = launch_collect;
  options.version = "1";
  options.knobs = "EACH=1,4";
  options.covers = "BLOCK_X*EACH";
  const latune_argument arguments[] = {{values, bytes, LATUNE_INOUT},
                                       {list, bytes, LATUNE_OUT | LATUNE_ANY_ORDER},
                                       {length, sizeof(int), LATUNE_INOUT}};
  latune_context *context;
  latune_kernel *kernel;
  latune_info info = LATUNE_INFO_INIT;
  check(latune_open(nullptr, &context) || latune_kernel_create(context, &options, &kernel) ||
        latune_kernel_launch(context, kernel, arguments, 3) || latune_get_info(context, &info));
  std::printf("launched with %s after %zu trials\n", info.params, info.trials);

  check(cudaMemcpy(&found, length, sizeof found, cudaMemcpyDeviceToHost) ||
        cudaMemcpy(host.data(), values, bytes, cudaMemcpyDeviceToHost));
  std::printf("values run from %d to %d\n", host.front(), host.back());
  check(cudaMemcpy(host.data(), list, bytes, cudaMemcpyDeviceToHost));
  std::printf("%d multiples of 100, up to %d\n", found,
              *std::max_element(host.begin(), host.begin() + found));
  latune_close(context);
}
