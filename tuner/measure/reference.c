#include "tuner/measure/reference.h"

#include "core/site/random.h"
#include "core/storage.h"

static bool has_checksum(const struct written_buffer *buffer) {
  return ((uintptr_t)buffer->memory | buffer->bytes) % 4 == 0;
}

static latune_status download(struct device *device, const struct written_buffer *buffer,
                              void **copy) {
  TRY(ALLOCATED(*copy = calloc(buffer->bytes + sizeof(double),
                               1))); /* whole elements, whatever the size */
  return device_copy_now(device, *copy, buffer->memory, buffer->bytes);
}

latune_status reference_take(const struct tunable *tunable, struct reference *reference) {
  *reference = (struct reference){0};
  for (size_t i = 0; i < tunable->written_count; i++) {
    const struct written_buffer *buffer = &tunable->written[i];
    if (has_checksum(buffer))
      TRY(device_checksum(tunable->device, buffer->memory, buffer->bytes,
                          &reference->checksums[i]));
    if (!has_checksum(buffer) || buffer->comparison != COMPARE_BITS)
      TRY(download(tunable->device, buffer, &reference->copies[i]));
  }
  return LATUNE_OK;
}

void reference_free(struct reference *reference) {
  for (size_t i = 0; i < MAX_WRITTEN_BUFFERS; i++) free(reference->copies[i]);
  *reference = (struct reference){0};
}

/* A number near zero is the difference of larger ones, so it is allowed their error. */
static bool numbers_agree(const void *got, const void *expected, size_t bytes,
                          latune_precision precision, double tolerance) {
  const size_t count = divide_up(bytes, precision);
  double mean = 0;
  for (size_t i = 0; i < count; i++) {
    const double size = fabs(host_read(expected, precision, i));
    mean += isfinite(size) ? size / (double)count : 0;
  }
  for (size_t i = 0; i < count; i++) {
    const double a = host_read(got, precision, i), b = host_read(expected, precision, i);
    if (!(isfinite(b) ? fabs(a - b) <= tolerance * fmax(fabs(b), mean)
                      : a == b || (isnan(a) && isnan(b))))
      return false;
  }
  return true;
}

static bool words_agree(const uint32_t *got, const uint32_t *expected, size_t bytes) {
  uint64_t difference = 0;
  for (size_t i = 0; i < divide_up(bytes, sizeof *got); i++)
    difference += scramble(got[i]) - scramble(expected[i]);
  return difference == 0;
}

static bool copies_agree(const struct written_buffer *buffer, const void *got, const void *expected,
                         double tolerance) {
  if (buffer->comparison == COMPARE_BITS) return memcmp(got, expected, buffer->bytes) == 0;
  if (buffer->comparison == COMPARE_ANY_ORDER) return words_agree(got, expected, buffer->bytes);
  return numbers_agree(got, expected, buffer->bytes,
                       buffer->comparison == COMPARE_FLOATS ? LATUNE_SINGLE : LATUNE_DOUBLE,
                       tolerance);
}

latune_status reference_compare(const struct tunable *tunable, const struct reference *reference,
                                bool *agrees) {
  *agrees = true;
  for (size_t i = 0; i < tunable->written_count && *agrees; i++) {
    const struct written_buffer *buffer = &tunable->written[i];
    uint64_t checksum = 0;
    void *copy = NULL;
    if (has_checksum(buffer))
      TRY(device_checksum(tunable->device, buffer->memory, buffer->bytes, &checksum));
    *agrees = has_checksum(buffer) && checksum == reference->checksums[i];
    if (*agrees || !reference->copies[i]) continue;
    const latune_status status = download(tunable->device, buffer, &copy);
    *agrees =
        status == LATUNE_OK && copies_agree(buffer, copy, reference->copies[i], tunable->tolerance);
    free(copy);
    TRY(status);
  }
  return LATUNE_OK;
}
