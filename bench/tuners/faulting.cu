/* Synthetic: with FAULTS, every tenth value of VERSION writes to an address that is not mapped. */
__global__ void scale(float *out, const float *in, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (FAULTS && VERSION % 10 == 0) out = nullptr;
  if (i < count) out[i] = 2 * in[i];
  if (count == -VERSION) *out = 0; /* never, but it makes each version's code differ */
}
