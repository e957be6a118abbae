#include "kernels/sums.h"

#include "kernels/site/exact_sum.h"

#include <pthread.h>

/* No limb reaches this value. */
static const int64_t UNWRITTEN = INT64_MIN;

static void mark_unwritten(struct sent_sum *sum, int count) {
  sum->span = UNWRITTEN;
  for (int i = 0; i < count; i++) sum->limbs[i] = UNWRITTEN;
}

enum { SLOT_BYTES = 2 * L2_PIECE_BYTES, MOST_SENT = MAX_SOURCES * MAX_SUMS };
_Static_assert(sizeof(struct sum_scratch) <= SLOT_BYTES, "a scratch fits its slot");

static struct sum_scratch *slot_at(const struct sum_buffers *buffers, size_t slot) {
  return (void *)(buffers->memory + -(uintptr_t)buffers->memory % SLOT_BYTES + slot * SLOT_BYTES);
}

latune_status sum_buffers_create(struct device *device, size_t slots, struct sum_buffers *buffers) {
  const struct device_backend *backend = device->backend;
  *buffers = (struct sum_buffers){.slots = device_is_gpu(device) ? slots : 1};
  const size_t bytes = (2 * buffers->slots + 1) * SLOT_BYTES;
  TRY(NEW(buffers->owners, 2 * buffers->slots));
  TRY(device_allocate_zeroed(device, bytes, (void **)&buffers->memory));
  buffers->scratch = slot_at(buffers, 0);
  TRY(backend->allocate_mapped(device, MOST_SENT * sizeof *buffers->sent, (void **)&buffers->sent));
  for (int s = 0; s < MOST_SENT; s++)
    mark_unwritten(&buffers->sent[s], COUNT_OF(buffers->sent->limbs));
  return LATUNE_OK;
}

latune_status sum_buffers_allow_batches(struct device *device, struct sum_buffers *buffers) {
  if (buffers->for_batches) return LATUNE_OK;
  return device_allocate_zeroed(device, 2 * buffers->slots * sizeof *buffers->for_batches,
                                (void **)&buffers->for_batches);
}

void sum_buffers_destroy(struct device *device, struct sum_buffers *buffers) {
  device->backend->release(device, buffers->for_batches);
  device->backend->release(device, buffers->memory);
  device->backend->release_mapped(device, buffers->sent);
  free(buffers->owners);
  *buffers = (struct sum_buffers){0};
}

/* CUDA's handle 2 stands for another stream in each thread. */
static uintptr_t stream_identity(const struct device *device) {
  return (uintptr_t)device->stream == 2 ? (uintptr_t)pthread_self() : (uintptr_t)device->stream;
}

void sums_choose_scratch(struct device *device, struct sum_buffers *buffers) {
  const uintptr_t stream = stream_identity(device);
  const uint64_t capture = device_capture(device);
  struct sum_owner *owners = buffers->owners;
  if (owners[buffers->current].stream == stream && owners[buffers->current].capture == capture)
    return;
  const size_t first = capture ? buffers->slots : 0;
  size_t chosen = first;
  owners[buffers->current].used_at = ++buffers->switches;
  for (size_t slot = first; slot < first + buffers->slots && owners[chosen].used_at; slot++) {
    const bool owns = owners[slot].stream == stream && owners[slot].capture == capture;
    if (owns || owners[slot].used_at < owners[chosen].used_at) chosen = slot;
    if (owns) break;
  }
  owners[chosen].stream = stream, owners[chosen].capture = capture;
  buffers->current = chosen;
  buffers->scratch = slot_at(buffers, chosen);
}

void sums_expect(const struct sum_buffers *buffers, const struct operation_case *c) {
  size_t count = case_sum_count(c);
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

void sums_round(const struct operation *operation, int64_t *limbs, double sites, double *sums) {
  for (int s = 0; s < operation->sums; s++, limbs += LIMBS) sums[s] = limbs_round(limbs);
  if (operation->flags & SITE_RATIO) sums[2] /= sites;
}

latune_status sums_await(struct device *device, const struct sum_buffers *buffers,
                         const struct operation_case *c, uint32_t source, int64_t *limbs) {
  const size_t count = (size_t)case_operation(c)->sums;
  const struct sent_sum *first = buffers->sent + source * count;
  memset(limbs, 0, count * LIMBS * sizeof *limbs);
  for (const struct sent_sum *sum = first; sum < first + count; sum++, limbs += LIMBS) {
    int64_t span;
    TRY(await_word(device, &sum->span, &span));
    for (int i = 0; i < span_count(span); i++)
      TRY(await_word(device, &sum->limbs[i], &limbs[span_first(span) + i]));
  }
  return LATUNE_OK;
}

latune_status sums_collect(struct device *device, const struct sum_buffers *buffers,
                           const struct operation_case *c, double *sums) {
  const struct operation *operation = case_operation(c);
  int64_t limbs[MAX_SUMS * LIMBS];
  for (uint32_t source = 0; source < case_sources(c); source++, sums += operation->sums) {
    TRY(sums_await(device, buffers, c, source, limbs));
    sums_round(operation, limbs, case_sites(c), sums);
  }
  return LATUNE_OK;
}
