#include "tuner/check/reference.h"

#include "core/portable/compare.h"
#include "core/portable/random.h"

#include <float.h>

static latune_status keep_copy(struct device *device, const struct written_buffer *buffer,
                               struct expectation *expectation) {
  latune_status status = device->backend->allocate(device, buffer->bytes, &expectation->copy);
  expectation->copy_is_mapped = status == LATUNE_ERROR_MEMORY;
  if (expectation->copy_is_mapped)
    status = device->backend->allocate_mapped(device, buffer->bytes, &expectation->copy);
  TRY(status);
  return device_copy_now(device, expectation->copy,
                         buffer->expected ? buffer->expected : buffer->memory, buffer->bytes);
}

latune_status reference_take(const struct rig *rig, struct reference *reference) {
  *reference = (struct reference){.rig = rig};
  for (size_t i = 0; i < rig->written_count; i++) {
    const struct written_buffer *buffer = &rig->written[i];
    struct expectation *expectation = &reference->each[i];
    expectation->mean_size = NAN;
    if (buffer->comparison == COMPARE_NOTHING) continue;
    if (buffer->comparison != COMPARE_BITS || buffer->expected || rig->compare)
      TRY(keep_copy(rig->device, buffer, expectation));
    TRY(device_checksum(rig->device, buffer->expected ? expectation->copy : buffer->memory,
                        buffer->bytes, &expectation->checksum));
  }
  return LATUNE_OK;
}

void reference_free(struct reference *reference) {
  if (!reference->rig) return;
  struct device *device = reference->rig->device;
  for (size_t i = 0; i < MAX_WRITTEN; i++) {
    const struct expectation *expectation = &reference->each[i];
    if (expectation->copy)
      (expectation->copy_is_mapped ? device->backend->release_mapped
                                   : device->backend->release)(device, expectation->copy);
  }
  if (reference->outcome) device->backend->release(device, reference->outcome);
  *reference = (struct reference){0};
}

/* The copy has whole elements, whatever the size. The caller frees it, whatever the result. */
static latune_status download(struct device *device, const void *memory, size_t bytes,
                              void **copy) {
  TRY(ALLOCATED(*copy = calloc(bytes + sizeof(double), 1)));
  return device_copy_now(device, *copy, memory, bytes);
}

static size_t element_count(const struct written_buffer *buffer) {
  return buffer->bytes / element_bytes(buffer->element);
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

/* A number near zero is the difference of larger ones, so it is allowed their error. */
static latune_status find_mean_size(struct device *device, const struct written_buffer *buffer,
                                    struct expectation *expectation) {
  void *copy;
  const latune_status status = download(device, expectation->copy, buffer->bytes, &copy);
  if (status == LATUNE_OK)
    expectation->mean_size = typical_size(copy, (int)buffer->element, element_count(buffer));
  free(copy);
  return status;
}

static latune_status differs(const struct written_buffer *buffer) {
  return buffer->argument
             ? FAIL(LATUNE_ERROR_CHECK, "argument %zu differs from the reference", buffer->argument)
             : FAIL(LATUNE_ERROR_CHECK, "its output differs from the default's");
}

static latune_status explain(struct device *device, const struct written_buffer *buffer,
                             const void *expected, struct compare_outcome outcome) {
  const size_t size = element_bytes(buffer->element), at = outcome.index * size;
  uint64_t got = 0, wanted = 0;
  TRY(device_copy_now(device, &got, (const char *)buffer->memory + at, size));
  TRY(device_copy_now(device, &wanted, (const char *)expected + at, size));
  const latune_status status = differs(buffer);
  return FAIL(status, "%s in %llu of %zu elements" SHOWN_ONLY "number %llu is %.9g, not %.9g",
              error_message(), (unsigned long long)outcome.count, element_count(buffer),
              (unsigned long long)outcome.index, element_read(&got, (int)buffer->element, 0),
              element_read(&wanted, (int)buffer->element, 0));
}

static latune_status compare_on_device(struct reference *reference, size_t index) {
  static const struct program program = {.entry = "compare_numbers",
                                         .files = {"core/portable/compare.h"},
                                         .cpu_entry = compare_numbers};
  struct device *device = reference->rig->device;
  const struct written_buffer *buffer = &reference->rig->written[index];
  struct expectation *expectation = &reference->each[index];
  const struct runs runs = device_runs(device, element_count(buffer));
  struct compare_outcome outcome;
  if (!reference->outcome)
    TRY(device->backend->allocate(device, sizeof outcome, (void **)&reference->outcome));
  if (buffer->mean_as_floor && isnan(expectation->mean_size))
    TRY(find_mean_size(device, buffer, expectation));
  const struct compare_arguments arguments = {.got = buffer->memory,
                                              .expected = expectation->copy,
                                              .count = element_count(buffer),
                                              .absolute = buffer->absolute,
                                              .relative = buffer->relative,
                                              .least_size = fmax(expectation->mean_size, 0),
                                              .outcome = reference->outcome,
                                              .items = runs.items,
                                              .run = runs.length,
                                              .element = (int)buffer->element};
  TRY(device->backend->fill(device, reference->outcome, 0, sizeof outcome));
  TRY(device_run(device, &program, arguments.items, &arguments));
  TRY(device_copy_now(device, &outcome, reference->outcome, sizeof outcome));
  return outcome.count ? explain(device, buffer, expectation->copy, outcome) : LATUNE_OK;
}

static bool words_agree(const uint32_t *got, const uint32_t *expected, size_t bytes) {
  uint64_t difference = 0;
  for (size_t i = 0; i < divide_up(bytes, sizeof *got); i++)
    difference += scramble(got[i]) - scramble(expected[i]);
  return difference == 0;
}

/* A long double holds any 64-bit integer, so integers add up exactly while their sum is one. */
static latune_status compare_sums(const struct written_buffer *buffer, const void *got,
                                  const void *expected) {
  long double sums[2] = {0}, size = 0;
  for (size_t i = 0; i < element_count(buffer); i++) {
    const bool is_long = buffer->element == ELEMENT_LONG || buffer->element == ELEMENT_ULONG;
    const long double wanted = is_long ? (long double)((const int64_t *)expected)[i]
                                       : element_read(expected, (int)buffer->element, i);
    sums[0] += is_long ? (long double)((const int64_t *)got)[i]
                       : element_read(got, (int)buffer->element, i);
    sums[1] += wanted;
    size += fabsl(wanted);
  }
  if (fabsl(sums[0] - sums[1]) <=
      buffer->absolute + buffer->relative * (buffer->mean_as_floor ? size : fabsl(sums[1])))
    return LATUNE_OK;
  const latune_status status = differs(buffer);
  return FAIL(status, "%s" SHOWN_ONLY "it adds up to %.12Lg, not %.12Lg", error_message(), sums[0],
              sums[1]);
}

static latune_status compare_on_host(const struct reference *reference, size_t index) {
  latune_status status;
  const struct rig *rig = reference->rig;
  const struct written_buffer *buffer = &rig->written[index];
  void *got = NULL, *expected = NULL;
  int objection = 0;
  CHECK(download(rig->device, buffer->memory, buffer->bytes, &got));
  CHECK(download(rig->device, reference->each[index].copy, buffer->bytes, &expected));
  if (rig->compare)
    objection = rig->compare(buffer->argument - 1, got, expected, buffer->bytes, rig->compare_data);
  else if (buffer->comparison == COMPARE_SUM)
    CHECK(compare_sums(buffer, got, expected));
  else
    objection = !words_agree(got, expected, buffer->bytes);
  if (objection) status = objection == LATUNE_STOP ? FAIL_STOPPED() : differs(buffer);
done:
  free(expected);
  free(got);
  return status;
}

latune_status reference_compare(struct reference *reference) {
  const struct rig *rig = reference->rig;
  for (size_t i = 0; i < rig->written_count; i++) {
    const struct written_buffer *buffer = &rig->written[i];
    uint64_t checksum;
    if (buffer->comparison == COMPARE_NOTHING) continue;
    TRY(device_checksum(rig->device, buffer->memory, buffer->bytes, &checksum));
    if (checksum == reference->each[i].checksum && !rig->traits.always_compares) continue;
    if (buffer->comparison == COMPARE_BITS && !rig->compare) return differs(buffer);
    TRY(buffer->comparison == COMPARE_NUMBERS && !rig->compare ? compare_on_device(reference, i)
                                                               : compare_on_host(reference, i));
  }
  return LATUNE_OK;
}
