// A program for test_advise_gpu.py. Its arguments name the scenes to play, in turn.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

const int COUNT = 1 << 22;

#define INDEX int(blockIdx.x * blockDim.x + threadIdx.x)

struct halves {
  int count;
  float *upper;
  const float *lower;
};

__device__ float mirror[COUNT / 2];

namespace space {
template <int FACTOR> __global__ void in_a_struct(halves given) {
  if (INDEX < given.count) mirror[INDEX] = given.upper[INDEX] = FACTOR * given.lower[INDEX];
}
} // namespace space

// A larger block overruns the tile, which goes unnoticed where there is more shared memory behind
// it.
__global__ void fixed_tile(float *out, const float *in) {
  __shared__ volatile float tile[32];
  tile[threadIdx.x] = in[INDEX];
  __syncthreads();
  out[INDEX] = tile[threadIdx.x ^ 1];
}

__global__ void fixed_stride(float *out, const float *in) {
  out[blockIdx.x * 32 + threadIdx.x] = in[blockIdx.x * 32 + threadIdx.x] + 1;
}

__global__ void only_the_first(float *out, const float *in) {
  if (blockIdx.x * 32 + threadIdx.x == 0) *out = *in + 5;
}

__global__ void add_atomically(float *sums, const float *in) {
  if (INDEX < COUNT) atomicAdd(&sums[INDEX % 1024], in[INDEX]);
}

extern "C" __global__ void copy(float *out, const float *in, int count) {
  if (INDEX < count) out[INDEX] = in[INDEX];
}

// It moves the pointer that it follows, so that has to keep the program's bits.
__global__ void through_a_cursor(float *out, float **cursor) { *out = *(*cursor)++ + 1; }

__global__ void from_a_texture(float *out, cudaTextureObject_t in) {
  out[INDEX] = tex1Dfetch<float>(in, INDEX) + 2;
}
__global__ void in_a_graph(float *out) { out[INDEX]++; }
__global__ void on_the_host(float *out) { out[INDEX]++; }
__global__ void with_a_stream(float *out) { out[INDEX]++; }

__global__ void together(float *out) {
  cooperative_groups::this_grid().sync();
  out[INDEX]++;
}

__global__ void talkative(float *out) {
  if (++out[INDEX] > 0 && INDEX == 0) printf("from the GPU\n");
}

__global__ void far_out_of_bounds(float *out) { out[size_t{1} << 40] = 1; }

float *filled(float offset) {
  std::vector<float> values(COUNT);
  for (int i = 0; i < COUNT; i++) values[i] = offset + float(i % 997) / 7;
  float *memory;
  cudaMalloc(&memory, COUNT * sizeof *memory);
  cudaMemcpy(memory, values.data(), COUNT * sizeof *memory, cudaMemcpyHostToDevice);
  return memory;
}

void shapes(float *out, float *in) {
  space::in_a_struct<3><<<COUNT / 64, 32>>>({COUNT / 2, out + COUNT / 2, out});
  fixed_tile<<<COUNT / 32, 32>>>(out, in);
  fixed_stride<<<COUNT / 32, 32>>>(out, in);
  only_the_first<<<COUNT / 32, 32>>>(out, in);
  add_atomically<<<COUNT / 32, 32>>>(filled(0), in);
  copy<<<COUNT / 32, 32>>>(filled(1), in, COUNT);
}

void out_of_reach(float *out, float *in) {
  float **table, *pinned;
  cudaMalloc(&table, sizeof in);
  cudaMemcpy(table, &in, sizeof in, cudaMemcpyHostToDevice);
  through_a_cursor<<<1, 1>>>(out, table);

  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {in, cudaCreateChannelDesc<float>(), COUNT * sizeof *in};
  const cudaTextureDesc reading = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
  from_a_texture<<<64, 64>>>(out, texture);

  cudaMallocHost(&pinned, COUNT * sizeof *pinned);
  on_the_host<<<1, 64>>>(pinned);
  void *parameters[] = {&out};
  cudaLaunchCooperativeKernel(together, 4, 64, parameters);

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  in_a_graph<<<64, 64, 0, stream>>>(out);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  for (int i = 0; i < 3; i++) cudaGraphLaunch(ready, stream);
}

void threads(float *out) {
  std::vector<std::thread> all;
  for (int part = 0; part < 4; part++)
    all.emplace_back([=] {
      for (int i = 0; i < 50; i++)
        with_a_stream<<<COUNT / 1024, 256, 0, cudaStreamPerThread>>>(out + part * COUNT / 4);
      cudaStreamSynchronize(cudaStreamPerThread);
    });
  for (std::thread &each : all) each.join();
}

int main(int argc, char **argv) {
  float *out = filled(2), *in = filled(1);
  for (int i = 1; i < argc; i++) {
    const std::string scene = argv[i];
    if (scene == "shapes") shapes(out, in);
    if (scene == "out_of_reach") out_of_reach(out, in);
    if (scene == "threads") threads(out);
    if (scene == "talk") talkative<<<64, 64>>>(out);
    if (scene == "fault") far_out_of_bounds<<<1, 1>>>(out);
    if (scene == "crash") cudaDeviceSynchronize(), fflush(stdout), usleep(300000), abort();
  }
  std::vector<float> values(COUNT);
  double sum = 0;
  cudaDeviceSynchronize();
  cudaMemcpy(values.data(), out, COUNT * sizeof *out, cudaMemcpyDeviceToHost);
  for (const float value : values) sum += value;
  printf("%.17g, %s\n", sum, cudaGetErrorString(cudaGetLastError()));
  cudaDeviceReset();
  return 3;
}
