#include "kernels/sums.h"

#include "kernels/site/exact_sum.h"

/* No limb reaches this value. */
static const int64_t UNWRITTEN = INT64_MIN;

latune_status sum_buffers_create(struct device *device, struct sum_buffers *buffers) {
  const struct device_backend *backend = device->backend;
  *buffers = (struct sum_buffers){0};
  TRY(backend->allocate(device, sizeof *buffers->scratch, (void **)&buffers->scratch));
  TRY(backend->allocate_mapped(device, sizeof buffers->scratch->limbs, (void **)&buffers->limbs));
  sums_expect(buffers, MAX_SUMS);
  TRY(backend->fill(device, buffers->scratch, 0, sizeof *buffers->scratch));
  return backend->synchronize(device);
}

void sum_buffers_destroy(struct device *device, struct sum_buffers *buffers) {
  device->backend->release(device, buffers->scratch);
  device->backend->release_mapped(device, buffers->limbs);
  *buffers = (struct sum_buffers){0};
}

void sums_expect(const struct sum_buffers *buffers, int count) {
  for (int i = 0; i < count * LIMBS; i++) buffers->limbs[i] = UNWRITTEN;
}

/* Polling memory returns microseconds sooner than synchronising the stream. The stream is asked
 * now and then all the same, since a kernel that faults writes nothing. */
static latune_status await_word(struct device *device, const volatile int64_t *word,
                                int64_t *value) {
  enum { POLLS_PER_QUERY = 1 << 20 };
  bool idle = false;
  for (unsigned polls = 1; (*value = *word) == UNWRITTEN; polls++) {
    if (idle) return FAIL(LATUNE_ERROR_DEVICE, "a reduction ended without writing its result");
    if (polls % POLLS_PER_QUERY == 0) TRY(device->backend->query(device, &idle));
  }
  return LATUNE_OK;
}

void sums_round(const struct kernel *kernel, int64_t *limbs, double sites, double *sums) {
  for (int s = 0; s < kernel->sums; s++, limbs += LIMBS) sums[s] = limbs_round(limbs);
  if (kernel->flags & SITE_RATIO) sums[2] /= sites;
}

latune_status sums_collect(struct device *device, const struct sum_buffers *buffers,
                           const struct kernel_case *c, double *sums) {
  const struct kernel *kernel = case_kernel(c);
  int64_t limbs[MAX_SUMS * LIMBS] = {0};
  for (int i = 0; i < kernel->sums * LIMBS; i++)
    TRY(await_word(device, &buffers->limbs[i], &limbs[i]));
  sums_round(kernel, limbs, case_sites(c), sums);
  return LATUNE_OK;
}
