/* Adds an array of floats to a total. The default itself rounds otherwise in each launch. */
#include "candidates.cuh"

#define PARAMETERS float *sum, const float *x, int n

CANDIDATE void plain(PARAMETERS) { FOR_EACH(i, n) atomicAdd(sum, x[i]); }

CANDIDATE void thread_totals(PARAMETERS) {
  float total = 0;
  FOR_EACH(i, n) total += x[i];
  atomicAdd(sum, total);
}

CANDIDATE void whole_vectors(PARAMETERS) {
  FOR_EACH(i, n / 4) atomicAdd(sum, (x[4 * i] + x[4 * i + 1]) + (x[4 * i + 2] + x[4 * i + 3]));
}

CANDIDATE void vectors_and_tail(PARAMETERS) {
  whole_vectors(sum, x, n);
  FOR_EACH(i, n % 4) atomicAdd(sum, x[n - 1 - i]);
}

CANDIDATE void first_dropped(PARAMETERS) { thread_totals(sum, x + 1, n - 1); }

extern "C" __global__ void atomic_sum(PARAMETERS) { RUN(sum, x, n); }
