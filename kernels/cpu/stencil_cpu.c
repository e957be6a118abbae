/* The stencils on the CPU device; compiled once for each REAL_BYTES. */
#include "kernels/cpu/entries.h"

#include "kernels/site/staggered_dslash.h"
#include "kernels/site/wilson_dslash.h"

void WITH_REAL(cpu_wilson_dslash)(const int *fixed, const void *arguments, uint32_t chunk,
                                  int threads) {
  wilson_dslash(fixed, arguments, chunk, threads);
}

void WITH_REAL(cpu_staggered_dslash)(const int *fixed, const void *arguments, uint32_t chunk,
                                     int threads) {
  staggered_dslash(fixed, arguments, chunk, threads);
}
