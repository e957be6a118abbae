// An ordinary program that knows nothing of latune, for `latune advise`. It smooths an image, with
// a block that runs down the columns, and counts its bright pixels with too few blocks.
#include <cstdio>
#include <vector>

__constant__ float weights[3];

__global__ void smooth(float *out, const float *in, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || x >= side - 1 || y >= side) return;
  const float *middle = in + y * side + x;
  out[y * side + x] = weights[0] * middle[-1] + weights[1] * middle[0] + weights[2] * middle[1];
}

__global__ void count_bright(unsigned *count, const float *image, int pixels) {
  unsigned own = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < pixels; i += gridDim.x * blockDim.x)
    own += image[i] > 200;
  atomicAdd(count, own);
}

int main() {
  const int side = 4096, pixels = side * side;
  const float given_weights[] = {0.25F, 0.5F, 0.25F};
  std::vector<float> picture(pixels);
  for (int i = 0; i < pixels; i++) picture[i] = float(i % 251);
  float *in, *out;
  unsigned *count, bright = 0;
  cudaMalloc(&in, pixels * sizeof *in);
  cudaMalloc(&out, pixels * sizeof *out);
  cudaMalloc(&count, sizeof *count);
  cudaMemcpy(in, picture.data(), pixels * sizeof *in, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, pixels * sizeof *out);
  cudaMemcpyToSymbol(weights, given_weights, sizeof given_weights);
  for (int frame = 0; frame < 20; frame++) {
    cudaMemset(count, 0, sizeof *count);
    smooth<<<dim3(side / 4, side / 64), dim3(4, 64)>>>(out, in, side);
    count_bright<<<128, 256>>>(count, out, pixels);
  }
  const cudaError_t error = cudaMemcpy(&bright, count, sizeof bright, cudaMemcpyDeviceToHost);
  if (error != cudaSuccess) fprintf(stderr, "%s\n", cudaGetErrorString(error));
  printf("%u pixels are bright\n", bright);
  return error != cudaSuccess;
}
