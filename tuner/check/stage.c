#include "tuner/check/stage.h"

#include "core/base/mappings.h"
#include "core/base/progress.h"
#include "tuner/check/inputs.h"
#include "tuner/check/making.h"

/* Narrowing has to save this much, and leaves a margin for writes that happened to change nothing.
 */
enum { LEAST_SAVING_BYTES = 8 << 20, SLACK_BYTES = 256 << 10 };

static latune_status write_buffer(const struct stage *stage, const struct staged *staged) {
  struct device *device = stage->rig->device;
  const struct rig_buffer *buffer = &staged->buffer;
  if (buffer->role == LATUNE_VALUE) return input_write_value(stage, staged), LATUNE_OK;
  const struct rewrite_arguments recipe = input_recipe(stage, staged);
  if (recipe.manner == MANNER_OWN)
    TRY(device->backend->copy(device, buffer->memory, buffer->original, buffer->bytes));
  return recipe.manner != MANNER_OWN || recipe.move_seed ? pass_rewrite(device, recipe) : LATUNE_OK;
}

/* An input is never written to in place, and so needs no copy there. */
static latune_status save(struct stage *stage, struct staged *staged, bool on_host) {
  struct device *device = stage->rig->device;
  struct rig_buffer *buffer = &staged->buffer;
  if (buffer_is_band(buffer)) return write_buffer(stage, staged);
  if (!buffer->original && buffer->role != LATUNE_VALUE &&
      (buffer->role & LATUNE_OUT || !stage->rig->is_in_place)) {
    TRY(room_copy(device, buffer->memory, buffer->bytes, on_host, &staged->saved));
    buffer->original = staged->saved.memory;
  }
  return LATUNE_OK;
}

/* Trials would show in the file, and stay there if the process were killed. */
static latune_status refuse_shared_memory(const struct rig *rig) {
  struct mapping mapping;
  for (size_t i = 0; rig->is_in_place && !device_is_gpu(rig->device) && i < rig->count; i++)
    if (rig->buffers[i].role & LATUNE_OUT && mapping_find(rig->buffers[i].memory, &mapping) &&
        mapping.is_shared)
      return FAIL(LATUNE_ERROR_CHECK,
                  "it would have to be tried in place, on a mapped file or shared memory");
  return LATUNE_OK;
}

latune_status stage_open(const struct rig *rig, bool on_host, struct stage *stage) {
  *stage = (struct stage){0};
  TRY(refuse_shared_memory(rig));
  TRY(NEW(stage->each, rig->count));
  stage->rig = rig;
  for (size_t i = 0; i < rig->count; i++) {
    stage->each[i].buffer = rig->buffers[i];
    TRY(save(stage, &stage->each[i], on_host));
  }
  return LATUNE_OK;
}

static latune_status restore(const struct stage *stage) {
  struct device *device = stage->rig->device;
  for (size_t i = 0; stage->rig->is_borrowed && i < stage->rig->count; i++) {
    const struct rig_buffer *whole = &stage->rig->buffers[i];
    const struct staged *staged = &stage->each[i];
    if (whole->role == LATUNE_VALUE)
      memcpy(whole->memory, whole->original, whole->bytes);
    else if (staged->buffer.original)
      TRY(device->backend->copy(device, whole->memory,
                                staged->buffer.original - staged->skipped_bytes, whole->bytes));
  }
  return device->backend->synchronize(device);
}

latune_status stage_close(struct stage *stage) {
  if (!stage->rig) return LATUNE_OK;
  const latune_status status = restore(stage);
  for (size_t i = 0; i < stage->rig->count; i++)
    room_free(stage->rig->device, &stage->each[i].saved);
  free(stage->each);
  *stage = (struct stage){0};
  return status;
}

/* The poison outside the part is taken away again, so that all the rest has its own data. */
static latune_status narrow(const struct rig *rig, struct staged *staged) {
  struct device *device = rig->device;
  struct rig_buffer *buffer = &staged->buffer;
  const bool is_poisoned = buffer->role == LATUNE_OUT;
  struct span_of_bytes span;
  TRY(pass_find_changes(device, buffer->memory, is_poisoned ? NULL : buffer->original, POISON,
                        buffer->bytes, &span));
  const size_t start = (span.start - MIN(span.start, SLACK_BYTES)) / SLACK_BYTES * SLACK_BYTES;
  const size_t end = MIN((span.end / SLACK_BYTES + 2) * SLACK_BYTES, buffer->bytes);
  if (buffer->bytes - (end - start) < MAX(LEAST_SAVING_BYTES, buffer->bytes / 2)) return LATUNE_OK;
  if (is_poisoned) {
    TRY(device->backend->copy(device, buffer->memory, buffer->original, start));
    TRY(device->backend->copy(device, buffer->memory + end, buffer->original + end,
                              buffer->bytes - end));
  }
  buffer->memory += start, buffer->original += start, buffer->bytes = end - start;
  staged->skipped_bytes = start;
  return LATUNE_OK;
}

static bool is_alone(const struct rig *rig, const struct rig_buffer *buffer) {
  for (const struct rig_buffer *other = rig->buffers; other < rig->buffers + rig->count; other++)
    if (other != buffer && other->role & LATUNE_OUT &&
        (uintptr_t)other->memory < (uintptr_t)buffer->memory + buffer->bytes &&
        (uintptr_t)buffer->memory < (uintptr_t)other->memory + other->bytes)
      return false;
  return true;
}

latune_status stage_narrow(struct stage *stage) {
  const struct rig *rig = stage->rig;
  for (size_t i = 0; i < rig->count && !rig->traits.varies_its_work; i++) {
    const struct rig_buffer *buffer = &rig->buffers[i];
    if (stage->each[i].buffer.role & LATUNE_OUT && buffer->bytes > LEAST_SAVING_BYTES &&
        buffer->comparison <= COMPARE_NUMBERS && !buffer->expected && !rig->compare &&
        is_alone(rig, buffer))
      TRY(narrow(rig, &stage->each[i]));
  }
  return LATUNE_OK;
}

void stage_widen(struct stage *stage) {
  for (size_t i = 0; i < stage->rig->count; i++) {
    struct staged *staged = &stage->each[i];
    if (staged->skipped_bytes) staged->buffer.original -= staged->skipped_bytes;
    staged->buffer.memory = stage->rig->buffers[i].memory,
    staged->buffer.bytes = stage->rig->buffers[i].bytes;
    staged->skipped_bytes = 0;
  }
}

static latune_status survey_as(struct device *device, const char *content, struct staged *staged,
                               enum element_type element) {
  const struct survey_arguments arguments = {content, staged->buffer.bytes / element_bytes(element),
                                             .per_quantum = 1, .element = (int)element};
  return pass_survey(device, arguments, &staged->survey);
}

/* Integers, addresses and bytes nearly always have some strange sizes if they are read as reals. An
 * output is known by what the reference has written, which it holds now. */
static latune_status guess_element(struct device *device, struct staged *staged,
                                   enum element_type likely) {
  const enum element_type guesses[] = {likely,
                                       likely == ELEMENT_FLOAT ? ELEMENT_DOUBLE : ELEMENT_FLOAT};
  struct rig_buffer *buffer = &staged->buffer;
  for (size_t i = 0; i < COUNT_OF(guesses); i++) {
    if (((uintptr_t)buffer->memory | buffer->bytes) % element_bytes(guesses[i])) continue;
    TRY(survey_as(device, buffer->role & LATUNE_OUT ? buffer->memory : buffer->original, staged,
                  guesses[i]));
    if (staged->survey.strange || !staged->survey.largest) continue;
    buffer->element = guesses[i];
    if (buffer->comparison == COMPARE_BITS) buffer->comparison = COMPARE_NUMBERS;
    break;
  }
  return LATUNE_OK;
}

/* A few equal integers may be extents or strides, large ones addresses, and zeros in a workspace
 * locks. */
static latune_status survey_integers(struct device *device, bool may_be_scratch,
                                     struct staged *staged) {
  enum { LEAST_COUNT = 16, SAMPLE_COUNT = 4096, WORD_BYTES = 8 };
  const struct rig_buffer *buffer = &staged->buffer;
  const size_t count = MIN(buffer_elements(buffer), SAMPLE_COUNT);
  struct span_of_bytes span;
  if (count < LEAST_COUNT) return LATUNE_OK;
  TRY(pass_survey(device,
                  (struct survey_arguments){buffer->original, count, .per_quantum = 1,
                                            .element = (int)buffer->element},
                  &staged->survey));
  if (staged->survey.positive % count || staged->survey.negative ||
      bits_double(staged->survey.largest) > INT16_MAX)
    return LATUNE_OK;
  TRY(pass_find_changes(device, buffer->original + WORD_BYTES, buffer->original, 0,
                        buffer->bytes - WORD_BYTES, &span));
  staged->is_constant = !span.end && (staged->survey.positive || !may_be_scratch);
  return LATUNE_OK;
}

latune_status stage_survey(struct stage *stage) {
  const struct rig *rig = stage->rig;
  enum element_type likely = ELEMENT_FLOAT;
  for (size_t i = 0; i < rig->count; i++)
    if (rig->buffers[i].role & LATUNE_OUT && rig->buffers[i].element == ELEMENT_DOUBLE)
      likely = ELEMENT_DOUBLE;
  for (size_t i = 0; !stage->is_surveyed && i < rig->count; i++) {
    struct staged *staged = &stage->each[i];
    const struct rig_buffer *buffer = &staged->buffer;
    if (buffer->role == LATUNE_VALUE || !buffer->original) continue;
    if (buffer->role == LATUNE_INOUT)
      TRY(memory_is_zero(rig->device, buffer->original, buffer->bytes, &staged->starts_at_zero));
    if (buffer->guesses_element) TRY(guess_element(rig->device, staged, likely));
    if (input_has_reals(stage, staged))
      TRY(survey_as(rig->device, buffer->original, staged, buffer->element));
    if (buffer->role == LATUNE_IN && buffer->place == PLACE_ARGUMENT && !rig->is_in_place &&
        !element_is_real(buffer->element))
      TRY(survey_integers(rig->device, rig->buffers[i].comparison == COMPARE_NOTHING, staged));
    if (staged->starts_at_zero &&
        element_is_real(buffer->element)) /* for the size of a start that would show */
      TRY(survey_as(rig->device, buffer->memory, staged, buffer->element));
  }
  stage->is_surveyed = true;
  return LATUNE_OK;
}

latune_status stage_set(struct stage *stage, int input, int move, bool repairs) {
  const struct stage before = *stage;
  stage->input = input, stage->move = move;
  for (size_t i = 0; !stage->rig->is_in_place && i < stage->rig->count; i++) {
    const struct staged *staged = &stage->each[i];
    if (!(staged->buffer.role & LATUNE_OUT) && (repairs || input_differs(&before, stage, staged)))
      TRY(write_buffer(stage, staged));
  }
  return LATUNE_OK;
}

latune_status stage_reset(struct stage *stage, enum stage_use use) {
  struct device *device = stage->rig->device;
  for (const struct staged *staged = stage->each; staged < stage->each + stage->rig->count;
       staged++) {
    const struct rig_buffer *buffer = &staged->buffer;
    if (!(buffer->role & LATUNE_OUT) || (buffer->role == LATUNE_OUT && use == FOR_REPEATS))
      continue;
    if (buffer->role == LATUNE_OUT && use == FOR_CHECK)
      TRY(device->backend->fill(device, buffer->memory, POISON, buffer->bytes));
    else
      TRY(write_buffer(stage, staged));
  }
  return stage->rig->reset && stage->rig->reset(stage->rig->user_data) ? FAIL_STOPPED() : LATUNE_OK;
}
