// A CUDA runtime program that captures latune calls into a graph, on memory of its own.
//
//     graph [prepare]
//
// A capture never tunes, so `prepare` tunes first. The answer is the same either way.
#include <cuda_runtime_api.h>
#include <latune/latune.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(latune_status status) {
  if (status == LATUNE_OK) return;
  std::fprintf(stderr, "graph: %s\n", latune_error_message());
  std::exit(EXIT_FAILURE);
}

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "graph: %s\n", cudaGetErrorString(error));
  std::exit(EXIT_FAILURE);
}

int main(int argc, char **) {
  const latune_lattice lattice = {{16, 16, 16, 16}};
  const size_t bytes = latune_field_bytes(lattice, LATUNE_WILSON, LATUNE_EVEN, LATUNE_SINGLE, 0);
  const std::vector<float> ones(bytes / sizeof(float), 1);
  cudaStream_t stream;
  void *memory, *device_norm;
  check(cudaStreamCreate(&stream));
  check(cudaMalloc(&memory, bytes));
  check(cudaMalloc(&device_norm, sizeof(double)));
  check(cudaMemset(memory, 0, bytes));

  latune_context *context;
  latune_field *x, *y;
  check(latune_open(nullptr, &context));
  check(latune_set_stream(context, stream));
  check(latune_field_create(context, lattice, LATUNE_WILSON, LATUNE_EVEN, LATUNE_SINGLE, &x));
  check(latune_field_wrap(context, lattice, LATUNE_WILSON, LATUNE_EVEN, LATUNE_SINGLE, 0, memory,
                          &y));
  check(latune_field_upload(context, x, ones.data(), LATUNE_SINGLE));
  if (argc > 1) {
    latune_field *const fields[] = {x, y};
    check(latune_prepare(context, "axpy", fields, 2));
    check(latune_prepare(context, "norm2", &y, 1));
  }

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  double norm;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(latune_axpy(context, 0.5, x, y));
  if (latune_norm2(context, y, &norm) == LATUNE_ERROR_CAPTURE)
    std::printf("refused, as it should be: %s\n", latune_error_message());
  check(latune_norm2_async(context, y, static_cast<double *>(device_norm)));
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph, 0));

  for (int launch = 1; launch <= 4; launch++) {
    check(cudaGraphLaunch(executable, stream));
    check(cudaMemcpy(&norm, device_norm, sizeof norm, cudaMemcpyDeviceToHost));
    std::printf("launch %d: mean square of y = %g\n", launch,
                norm / static_cast<double>(ones.size()));
  }
  latune_info info = LATUNE_INFO_INIT;
  check(latune_get_info(context, &info));
  std::printf("%zu trials\n", info.trials);

  check(cudaGraphExecDestroy(executable));
  check(cudaGraphDestroy(graph));
  latune_close(context);
  check(cudaFree(memory));
  check(cudaFree(device_norm));
  check(cudaStreamDestroy(stream));
}
