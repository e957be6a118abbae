#include "bench/kernels/cublas.h"

#include <cublas_v2.h>
#include <math.h>

/* The operands come first, so that a timed call can get from them to the rest. */
struct vectors {
  struct operands operands;
  cublasHandle_t handle;
  void *x, *y;
  int count;
  bool doubles;
};

static latune_status check(cublasStatus_t result) {
  return result ? FAIL(LATUNE_ERROR_DEVICE, "cuBLAS failed: %s", cublasGetStatusString(result))
                : LATUNE_OK;
}

static latune_status axpy(const struct operands *operands) {
  const struct vectors *v = (const struct vectors *)operands;
  return check(v->doubles ? cublasDaxpy(v->handle, v->count, &(double){0.25}, v->x, 1, v->y, 1)
                          : cublasSaxpy(v->handle, v->count, &(float){0.25F}, v->x, 1, v->y, 1));
}

static latune_status dot(const struct operands *operands) {
  const struct vectors *v = (const struct vectors *)operands;
  return check(v->doubles ? cublasDdot(v->handle, v->count, v->x, 1, v->x, 1, &(double){0})
                          : cublasSdot(v->handle, v->count, v->x, 1, v->x, 1, &(float){0}));
}

latune_status time_cublas(const struct operation_case *c, const struct operands *operands,
                          double loop_seconds, double *call_us) {
  latune_status status;
  const struct storage *x = &operands->x->storage;
  struct vectors vectors = {.operands = *operands,
                            .x = x->records.data,
                            .y = operands->y ? operands->y->storage.records.data : NULL,
                            .count = (int)(x->bytes / c->precision),
                            .doubles = c->precision == LATUNE_DOUBLE};
  *call_us = NAN;
  if (!device_is_gpu(operands->x->device) || c->precision == LATUNE_HALF ||
      (c->operation != OPERATION_axpy && c->operation != OPERATION_norm2))
    return LATUNE_OK;
  TRY(check(cublasCreate(&vectors.handle)));
  CHECK(check(cublasSetStream(vectors.handle, operands->x->device->stream)));
  CHECK(time_call(c->operation == OPERATION_axpy ? axpy : dot, &vectors.operands, loop_seconds,
                  call_us));
done:
  cublasDestroy(vectors.handle);
  return status;
}
