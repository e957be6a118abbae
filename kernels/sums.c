#include "kernels/sums.h"

#include "kernels/site/exact_sum.h"

/* No limb reaches this value. */
static const int64_t UNWRITTEN = INT64_MIN;

static void mark_unwritten(struct sent_sum *sum, int count) {
  sum->span = UNWRITTEN;
  for (int i = 0; i < count; i++) sum->limbs[i] = UNWRITTEN;
}

latune_status sum_buffers_create(struct device *device, struct sum_buffers *buffers) {
  const struct device_backend *backend = device->backend;
  const size_t alignment = 2 * (size_t)L2_PIECE_BYTES;
  *buffers = (struct sum_buffers){0};
  TRY(backend->allocate(device, alignment + sizeof *buffers->scratch, (void **)&buffers->memory));
  buffers->scratch = (void *)(buffers->memory + -(uintptr_t)buffers->memory % alignment);
  TRY(backend->allocate_mapped(device, MAX_SUMS * sizeof *buffers->sent, (void **)&buffers->sent));
  for (int s = 0; s < MAX_SUMS; s++)
    mark_unwritten(&buffers->sent[s], COUNT_OF(buffers->sent->limbs));
  TRY(backend->fill(device, buffers->scratch, 0, sizeof *buffers->scratch));
  return backend->synchronize(device);
}

void sum_buffers_destroy(struct device *device, struct sum_buffers *buffers) {
  device->backend->release(device, buffers->memory);
  device->backend->release_mapped(device, buffers->sent);
  *buffers = (struct sum_buffers){0};
}

void sums_expect(const struct sum_buffers *buffers, int count) {
  /* A tuning that lost the device leaves its poison here, so the span is not trusted. */
  for (struct sent_sum *sum = buffers->sent; count-- > 0; sum++)
    if (sum->span != UNWRITTEN) mark_unwritten(sum, MIN(span_count(sum->span), LIMBS));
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

latune_status sums_await(struct device *device, const struct sum_buffers *buffers, int count,
                         int64_t *limbs) {
  memset(limbs, 0, (size_t)count * LIMBS * sizeof *limbs);
  for (const struct sent_sum *sum = buffers->sent; sum < buffers->sent + count;
       sum++, limbs += LIMBS) {
    int64_t span;
    TRY(await_word(device, &sum->span, &span));
    for (int i = 0; i < span_count(span); i++)
      TRY(await_word(device, &sum->limbs[i], &limbs[span_first(span) + i]));
  }
  return LATUNE_OK;
}
