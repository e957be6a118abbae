/* The GPU's loop for reductions. A warp sums a tile in a fixed order; from there on all is exact,
 * so the launch shape cannot change the result. */
#include "kernels/site/exact_sum.h"
#include "kernels/site/walk.cu"

/* Shared memory has no native 64-bit atomic add, so a limb goes in as three 32-bit pieces. */
enum { PIECES = 3, PIECE_BITS = 22, PIECE_MASK = (1 << PIECE_BITS) - 1 };

union block_sums {
  int pieces[FIXED_SUMS][PIECES][LIMBS];
  int64_t limbs[FIXED_SUMS][LIMBS];
};

SITE_FUNCTION double warp_sum(double value) {
  UNROLL
  for (int distance = LANES / 2; distance; distance /= 2)
    value += __shfl_xor_sync(ALL_LANES, value, distance);
  return value;
}

SITE_FUNCTION void add_to_block(block_sums *block, int s, int limb, int64_t value) {
  if (!value) return;
  atomicAdd(&block->pieces[s][0][limb], (int)value & PIECE_MASK);
  atomicAdd(&block->pieces[s][1][limb], (int)(value >> PIECE_BITS) & PIECE_MASK);
  atomicAdd(&block->pieces[s][2][limb], (int)(value >> 2 * PIECE_BITS));
}

/* Run by a block's first warp. Returns whether this block was the last. */
SITE_FUNCTION bool add_to_grid(const block_sums *block, const blas_arguments &arguments) {
  UNROLL
  for (int i = 0; i < 2 * FIXED_SUMS; i++) {
    const int s = i / 2, limb = i % 2 * LANES + threadIdx.x;
    uint64_t value = 0;
    UNROLL
    for (int p = 0; p < PIECES; p++)
      value += (uint64_t)(int64_t)block->pieces[s][p][limb] << p * PIECE_BITS;
    if (value) atomicAdd(&arguments.limbs[s * LIMBS + limb], value);
  }
  /* One atomic that releases and acquires is quicker than a fence on each side of a plain one. */
  __syncwarp();
  uint32_t earlier = 0;
  if (threadIdx.x == 0)
    asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                 : "=r"(earlier)
                 : "l"((uint32_t *)arguments.limbs + arguments.count_offset), "r"(gridDim.x - 1)
                 : "memory");
  __syncwarp();
  return __shfl_sync(ALL_LANES, earlier, 0) == gridDim.x - 1;
}

/* The span of the limbs that are not zero, of which each lane has two. */
SITE_FUNCTION int64_t used_span(int64_t lower, int64_t upper) {
  const uint64_t used = (uint64_t)__ballot_sync(ALL_LANES, upper != 0) << LANES |
                        __ballot_sync(ALL_LANES, lower != 0);
  return span_of(used ? __ffsll((int64_t)used) - 1 : 0, LIMBS - leading_zeros(used));
}

/* The host polls each word, so no fence or flag has to follow. */
SITE_FUNCTION void send_limbs(int64_t lower, int64_t upper, int64_t span, sent_sum *to) {
  const int first = span_first(span), end = first + span_count(span), lane = threadIdx.x;
  if (lane >= first && lane < end) to->limbs[lane - first] = lower;
  if (lane + LANES >= first && lane + LANES < end) to->limbs[lane + LANES - first] = upper;
  if (lane == 0) to->span = span;
}

SITE_FUNCTION void publish(const blas_arguments &arguments, block_sums *block) {
  int64_t totals[FIXED_SUMS][2], own_span = 0;
  UNROLL
  for (int i = 0; i < 2 * FIXED_SUMS; i++)
    totals[i / 2][i % 2] = (int64_t)atomicExch(&arguments.limbs[i * LANES + threadIdx.x], 0);
  UNROLL
  for (int s = 0; s < FIXED_SUMS; s++) {
    const int64_t span = used_span(totals[s][0], totals[s][1]);
    if (threadIdx.x == s) own_span = span;
    if (arguments.rounded)
      block->limbs[s][threadIdx.x] = totals[s][0],
      block->limbs[s][LANES + threadIdx.x] = totals[s][1];
    else
      send_limbs(totals[s][0], totals[s][1], span, &arguments.sent[s]);
  }
  __syncwarp();
  if (!arguments.rounded || threadIdx.x >= FIXED_SUMS) return;
  const double sum = limbs_round_span(block->limbs[threadIdx.x], own_span);
  arguments.rounded[threadIdx.x] =
      FIXED_SITE_RATIO && threadIdx.x == 2 ? sum / arguments.items : sum;
}

extern "C" __global__ void reduce(const __grid_constant__ launch_arguments launched) {
  __shared__ block_sums block;
  DO_NOT_UNROLL
  for (uint32_t i = threadIdx.x; i < FIXED_SUMS * PIECES * LIMBS; i += blockDim.x)
    ((int *)block.pieces)[i] = 0;

  const uint32_t lane = threadIdx.x % LANES;
  int64_t lower[FIXED_SUMS] = {}, upper[FIXED_SUMS] = {};
  const warp_walk walk = walk_of(first_source(launched));
  await_previous_kernel();
  const blas_arguments &arguments = own_source(launched);
  DO_NOT_UNROLL
  for (uint32_t tile = walk.first; tile < walk.tiles; tile += walk.step) {
    double sums[MAX_SUMS];
    blas_lane(nullptr, FORMULA, &arguments, tile, lane, sums);
    UNROLL
    for (int s = 0; s < FIXED_SUMS; s++) {
      bool is_upper;
      const int64_t part = limb_part(warp_sum(sums[s]), lane, &is_upper);
      lower[s] += is_upper ? 0 : part;
      upper[s] += is_upper ? part : 0;
    }
  }

  __syncthreads();
  UNROLL
  for (int s = 0; s < FIXED_SUMS; s++) {
    add_to_block(&block, s, lane, lower[s]);
    add_to_block(&block, s, lane + LANES, upper[s]);
  }
  __syncthreads();
  if (threadIdx.x < LANES && add_to_grid(&block, arguments)) publish(arguments, &block);
}
