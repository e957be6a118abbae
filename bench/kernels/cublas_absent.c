/* For a build with no cuBLAS. */
#include "bench/kernels/cublas.h"

#include <math.h>

latune_status time_cublas(const struct operation_case *c, const struct operands *operands,
                          double loop_seconds, double *call_us) {
  (void)c, (void)operands, (void)loop_seconds;
  *call_us = NAN;
  return LATUNE_OK;
}
