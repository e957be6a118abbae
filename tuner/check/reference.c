#include "tuner/check/reference.h"

#include "tuner/check/inputs.h"
#include "tuner/check/making.h"
#include "tuner/check/totals.h"

static latune_status take(const struct stage *stage, const struct rig_buffer *buffer,
                          struct reference *reference, struct expectation *expectation) {
  const struct rig *rig = stage->rig;
  struct device *device = rig->device;
  struct survey survey;
  expectation->typical_size = NAN;
  TRY(device_checksum(device, buffer->memory, buffer->bytes, &expectation->checksum));
  if (buffer->comparison != COMPARE_BITS || rig->compare)
    TRY(room_copy(device, buffer->memory, buffer->bytes, false, &expectation->copy));
  if (buffer->expected && stage->input == INPUT_OWN) {
    TRY(room_make(device, buffer->bytes, buffer->memory, false, &expectation->given));
    TRY(device_copy_now(device, expectation->given.memory, buffer->expected, buffer->bytes));
    TRY(device_checksum(device, expectation->given.memory, buffer->bytes,
                        &expectation->given_checksum));
  }
  if (!element_is_real(buffer->element)) return LATUNE_OK;
  TRY(pass_survey(device,
                  (struct survey_arguments){buffer->memory, buffer_elements(buffer),
                                            1 / input_quantum(stage),
                                            .element = (int)buffer->element},
                  &survey));
  reference->not_finite += (double)survey.not_finite;
  expectation->is_exact = stage->input == INPUT_WHOLE && !survey.fractional &&
                          bits_double(survey.largest) < 0x1p23 * input_quantum(stage);
  return LATUNE_OK;
}

latune_status reference_take(const struct stage *stage, struct reference *reference) {
  *reference = (struct reference){0};
  TRY(NEW(reference->each, stage->rig->count));
  reference->stage = stage;
  for (size_t i = 0; i < stage->rig->count; i++)
    if (buffer_is_compared(&stage->each[i].buffer))
      TRY(take(stage, &stage->each[i].buffer, reference, &reference->each[i]));
  return LATUNE_OK;
}

void reference_free(struct reference *reference) {
  for (size_t i = 0; reference->stage && i < reference->stage->rig->count; i++) {
    struct device *device = reference->stage->rig->device;
    room_free(device, &reference->each[i].copy);
    room_free(device, &reference->each[i].given);
    room_free(device, &reference->each[i].noise);
    room_free(device, &reference->each[i].opposite);
  }
  free(reference->each);
  *reference = (struct reference){0};
}

/* A move is gross if it takes half the digits of the narrowest input. */
static double gross_share(const struct stage *stage) {
  int digits = 64;
  for (const struct staged *staged = stage->each; staged < stage->each + stage->rig->count;
       staged++)
    if (element_is_real(staged->buffer.element))
      digits = MIN(digits, element_digits((int)staged->buffer.element));
  return ldexp(1, -digits / 2);
}

static latune_status add_noise(const struct stage *stage, const struct rig_buffer *buffer,
                               bool anew, struct expectation *expectation) {
  struct device *device = stage->rig->device;
  const size_t bytes = divide_up(buffer_elements(buffer), NEIGHBOURS) * sizeof(double);
  struct compare_outcome outcome;
  if (!expectation->noise.memory) TRY(room_make(device, bytes, NULL, false, &expectation->noise));
  if (anew) TRY(device->backend->fill(device, expectation->noise.memory, 0, bytes));
  TRY(pass_compare(
      device,
      (struct compare_arguments){buffer->memory, expectation->copy.memory,
                                 (double *)expectation->noise.memory, buffer_elements(buffer),
                                 .relative = gross_share(stage), .element = (int)buffer->element,
                                 .measures = true, expectation->opposite.memory},
      &outcome));
  expectation->largest_move = fmax(expectation->largest_move, bits_double(outcome.worst));
  expectation->moved_count += (double)outcome.count,
      expectation->gross_count += (double)outcome.gross;
  return LATUNE_OK;
}

latune_status reference_add_noise(struct reference *reference, bool anew) {
  const struct stage *stage = reference->stage;
  for (size_t i = 0; i < stage->rig->count; i++) {
    const struct rig_buffer *buffer = &stage->each[i].buffer;
    struct expectation *expectation = &reference->each[i];
    struct totals totals;
    if (anew) expectation->largest_move = expectation->moved_count = expectation->gross_count = 0;
    if (!buffer_is_compared(buffer)) continue;
    if (buffer->comparison == COMPARE_NUMBERS) TRY(add_noise(stage, buffer, anew, expectation));
    if (buffer->comparison != COMPARE_SUM) continue;
    TRY(totals_find(stage->rig->device, buffer, expectation->copy.memory, &totals));
    expectation->largest_move =
        fmax(expectation->largest_move, (double)fabsl(totals.got - totals.expected));
  }
  return LATUNE_OK;
}

static latune_status add_wide_noise(const struct stage *stage, const struct rig_buffer *buffer,
                                    struct expectation *expectation) {
  struct totals first, second;
  if (buffer->comparison == COMPARE_NUMBERS) return add_noise(stage, buffer, false, expectation);
  TRY(totals_find(stage->rig->device, buffer, expectation->opposite.memory, &first));
  TRY(totals_find(stage->rig->device, buffer, expectation->copy.memory, &second));
  expectation->largest_move = fmax(
      expectation->largest_move, (double)fabsl(first.expected + second.got - 2 * second.expected));
  return LATUNE_OK;
}

latune_status reference_add_wide_noise(struct reference *reference, bool is_second) {
  const struct stage *stage = reference->stage;
  for (size_t i = 0; i < stage->rig->count; i++) {
    const struct rig_buffer *buffer = &stage->each[i].buffer;
    struct expectation *expectation = &reference->each[i];
    if (!buffer_is_compared(buffer) || !element_is_real(buffer->element) ||
        (buffer->comparison != COMPARE_NUMBERS && buffer->comparison != COMPARE_SUM))
      continue;
    if (is_second) TRY(add_wide_noise(stage, buffer, expectation));
    room_free(stage->rig->device, &expectation->opposite);
    if (!is_second)
      TRY(room_copy(stage->rig->device, buffer->memory, buffer->bytes, false,
                    &expectation->opposite));
  }
  return LATUNE_OK;
}

bool reference_is_exact(const struct reference *reference) {
  for (size_t i = 0; reference->stage && i < reference->stage->rig->count; i++) {
    const struct rig_buffer *buffer = &reference->stage->each[i].buffer;
    if (buffer_is_compared(buffer) && element_is_real(buffer->element) &&
        !reference->each[i].is_exact)
      return false;
  }
  return reference->stage;
}

bool reference_noise_is_gross(const struct reference *reference) {
  for (size_t i = 0; i < reference->stage->rig->count; i++)
    if (element_is_real(reference->stage->each[i].buffer.element) &&
        4 * reference->each[i].gross_count > reference->each[i].moved_count)
      return true;
  return false;
}
