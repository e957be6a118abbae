#include "tuner/check/totals.h"

#include "core/portable/random.h"

#include <float.h>

latune_status download_pair(struct device *device, const struct rig_buffer *buffer,
                            const void *expected, void *copies[2]) {
  const void *const sources[] = {buffer->memory, expected};
  copies[0] = copies[1] = NULL;
  for (size_t i = 0; i < COUNT_OF(sources); i++) {
    TRY(ALLOCATED(copies[i] = calloc(buffer->bytes + sizeof(long double), 1)));
    TRY(device_copy_now(device, copies[i], sources[i], buffer->bytes));
  }
  return LATUNE_OK;
}

static long double number_at(const void *numbers, enum element_type element, size_t index) {
  if (element == ELEMENT_LONG || element == ELEMENT_ULONG)
    return (long double)((const int64_t *)numbers)[index];
  return element == ELEMENT_LONG_DOUBLE ? ((const long double *)numbers)[index]
                                        : element_read(numbers, (int)element, index);
}

/* An item is a whole element with all its lanes, or a word if the type is not known. */
static uint64_t hash_in_any_order(const struct rig_buffer *buffer, const char *items) {
  const size_t typed = MAX(buffer->lanes, 1) * element_bytes(buffer->element),
               step = typed > 1 ? typed : 4;
  uint64_t sum = 0;
  for (size_t at = 0; at < buffer->bytes; at += step)
    sum += scramble(hash_bytes(HASH_START, items + at, MIN(step, buffer->bytes - at)));
  return sum;
}

latune_status totals_find(struct device *device, const struct rig_buffer *buffer,
                          const void *expected, struct totals *totals) {
  latune_status status;
  void *copies[2];
  *totals = (struct totals){0};
  CHECK(download_pair(device, buffer, expected, copies));
  if (buffer->comparison == COMPARE_ANY_ORDER)
    totals->has_same_items =
        hash_in_any_order(buffer, copies[0]) == hash_in_any_order(buffer, copies[1]);
  for (size_t i = 0; buffer->comparison != COMPARE_ANY_ORDER && i < buffer_elements(buffer); i++) {
    const long double got = number_at(copies[0], buffer->element, i),
                      wanted = number_at(copies[1], buffer->element, i);
    totals->got += got, totals->expected += wanted, totals->size += fabsl(wanted);
    totals->got_nonzero += got != 0, totals->expected_nonzero += wanted != 0;
    if (got != wanted && !(isnan(got) && isnan(wanted))) totals->distance += fabsl(got - wanted);
  }
done:
  free(copies[0]);
  free(copies[1]);
  return status;
}

latune_status totals_show_partial_sums(struct device *device, const struct rig_buffer *buffer,
                                       const void *expected, bool *shows) {
  static const double MOST_BYTES = 16 << 20, MOST_ERROR = 1e-4;
  struct totals totals = {0};
  if ((double)buffer->bytes <= MOST_BYTES) TRY(totals_find(device, buffer, expected, &totals));
  *shows = 4 * MIN(totals.got_nonzero, totals.expected_nonzero) <=
               3 * MAX(totals.got_nonzero, totals.expected_nonzero) &&
           fabsl(totals.got - totals.expected) < MOST_ERROR * fabsl(totals.expected);
  return LATUNE_OK;
}

/* A few huge numbers, such as markers for masked places, must not excuse errors in the rest. So the
 * mean counts only up to this many times the size that a tenth of the nonzero numbers stay below.
 */
static const double MOST_OVER_DECILE = 32;

static double typical_size(const void *numbers, int element, size_t count) {
  enum { LEAST_EXPONENT = DBL_MIN_EXP - DBL_MANT_DIG };
  size_t by_exponent[DBL_MAX_EXP - LEAST_EXPONENT + 1] = {0}, nonzero = 0;
  double mean = 0;
  int exponent;
  for (size_t i = 0; i < count; i++) {
    const double size = fabs(element_read(numbers, element, i));
    if (!isfinite(size) || size == 0) continue;
    mean += size / (double)count;
    frexp(size, &exponent);
    by_exponent[exponent - LEAST_EXPONENT]++, nonzero++;
  }
  exponent = LEAST_EXPONENT;
  for (size_t below = 0; 10 * below < nonzero;) below += by_exponent[++exponent - LEAST_EXPONENT];
  return fmin(mean, ldexp(MOST_OVER_DECILE, exponent));
}

/* A large buffer is sampled in pieces. */
latune_status find_typical_size(struct device *device, const struct rig_buffer *buffer,
                                const char *numbers, double *size) {
  enum { PIECES = 16, PIECE_BYTES = 256 << 10 };
  latune_status status = LATUNE_OK;
  const size_t bytes = MIN(buffer->bytes, (size_t)PIECES * PIECE_BYTES),
               stride = MAX(buffer->bytes / PIECES / 16 * 16, PIECE_BYTES);
  char *sample;
  TRY(NEW(sample, bytes));
  for (size_t at = 0; at < bytes; at += PIECE_BYTES)
    CHECK(device_copy_now(device, sample + at, numbers + at / PIECE_BYTES * stride,
                          MIN(PIECE_BYTES, bytes - at)));
  *size = typical_size(sample, (int)buffer->element, bytes / element_bytes(buffer->element));
done:
  free(sample);
  return status;
}
