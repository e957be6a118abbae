/* cuBLAS on the same fields, timed in the same way. */
#pragma once

#include "bench/kernels/calls.h"

/* NaN unless the device is a GPU and cuBLAS has the operation: axpy and norm2, as a dot product,
 * in double and single precision. */
latune_status time_cublas(const struct operation_case *c, const struct operands *operands,
                          double loop_seconds, double *call_us);
