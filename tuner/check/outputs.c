#include "tuner/check/outputs.h"

#include "tuner/check/evidence.h"
#include "tuner/check/launching.h"

/* A function may return the time that it took, which is no part of its answer. */
static latune_status drop_fickle_result(struct checker *checker) {
  static const double MOST_ROUNDING = 1e-5;
  double unused;
  for (size_t i = 0; i < checker->stage.rig->count; i++) {
    struct rig_buffer *result = &checker->stage.each[i].buffer;
    for (int again = 0; result->place == PLACE_RESULT && buffer_is_compared(result) && again < 2;
         again++) {
      const double before = element_read(result->memory, (int)result->element, 0);
      TRY(launch_once(checker, &checker->truth, INPUT_OWN, 0, &unused));
      if (fabs(element_read(result->memory, (int)result->element, 0) - before) >
          MOST_ROUNDING * fabs(before))
        result->comparison = COMPARE_NOTHING;
    }
  }
  return LATUNE_OK;
}

static latune_status renew_guards(struct checker *checker) {
  checker->stage.is_surveyed = false;
  guards_close(&checker->guards);
  return guards_open(&checker->stage, &checker->guards);
}

static bool guesses_roles(const struct rig *rig) {
  for (size_t i = 0; i < rig->count; i++)
    if (rig->buffers[i].may_be_input) return true;
  return false;
}

/* Zeros are more often an output that only other data would fill. */
static latune_status presume_inputs(struct checker *checker, bool with_zeros) {
  struct stage *stage = &checker->stage;
  struct device *device = stage->rig->device;
  if (!guesses_roles(stage->rig)) return LATUNE_OK;
  for (struct staged *staged = stage->each; staged < stage->each + stage->rig->count; staged++) {
    struct rig_buffer *buffer = &staged->buffer;
    struct span_of_bytes span;
    bool is_zero = false;
    if (!buffer->may_be_input || buffer->role == LATUNE_IN) continue;
    if (buffer_is_compared(buffer) && !with_zeros)
      TRY(memory_is_zero(device, buffer->memory, buffer->bytes, &is_zero));
    if (is_zero) continue;
    TRY(pass_find_changes(device, buffer->memory, buffer->original, 0, buffer->bytes, &span));
    if (!span.end) buffer->role = LATUNE_IN, buffer->comparison = COMPARE_NUMBERS;
  }
  return renew_guards(checker);
}

latune_status outputs_admit(struct checker *checker, bool *has_more) {
  struct stage *stage = &checker->stage;
  double unused;
  *has_more = false;
  if (checker->breach != BREACH_INSIDE) return LATUNE_OK;
  TRY(stage_set(stage, INPUT_OWN, 0, false));
  for (size_t i = 0; i < stage->rig->count; i++) {
    struct rig_buffer *buffer = &stage->each[i].buffer;
    if (!buffer->may_be_input || !guards_saw_write(&checker->guards, buffer)) continue;
    buffer->role = stage->rig->buffers[i].role;
    buffer->comparison = stage->rig->buffers[i].comparison;
    *has_more = true;
  }
  if (!*has_more) return LATUNE_OK;
  TRY(renew_guards(checker));
  TRY(launch_once(checker, &checker->truth, INPUT_OWN, 0, &unused));
  return stage_survey(stage);
}

static bool has_real_inputs(const struct stage *stage, bool with_zeros) {
  for (const struct staged *staged = stage->each; staged < stage->each + stage->rig->count;
       staged++)
    if (staged->buffer.role == LATUNE_IN && input_has_reals(stage, staged) &&
        (with_zeros || staged->survey.largest))
      return true;
  return false;
}

static size_t count_compared(const struct stage *stage) {
  size_t count = 0;
  for (size_t i = 0; i < stage->rig->count; i++)
    count += buffer_is_compared(&stage->each[i].buffer);
  return count;
}

/* Known outputs keep their own data, so that what is written to them shows. */
static latune_status require_evidence_on(struct checker *checker, enum input input) {
  struct stage *stage = &checker->stage;
  const size_t compared = count_compared(stage);
  bool has_more, is_unchanged;
  double unused;
  stage_widen(stage);
  stage->spares_outputs = true;
  const latune_status status = launch_once(checker, &checker->truth, input, 0, &unused);
  stage->spares_outputs = false;
  if (status != LATUNE_ERROR_CHECK) TRY(status);
  TRY(outputs_admit(checker, &has_more));
  if (has_more)
    return count_compared(stage) > compared ? LATUNE_OK : require_evidence_on(checker, input);
  TRY(status);
  TRY(stage_narrow(stage));
  return evidence_require(stage, &is_unchanged);
}

/* The outputs may hold the right answer already, from an earlier call. A script that does not say
 * which arrays are outputs often has nothing but zeros. */
static latune_status prove_on_other_data(struct checker *checker) {
  struct stage *stage = &checker->stage;
  double unused;
  checker->proving = INPUT_POSITIVE;
  latune_status status = require_evidence_on(checker, checker->proving);
  if (status == LATUNE_ERROR_CHECK && !checker->breach)
    status = require_evidence_on(checker, checker->proving = INPUT_SIGNED);
  TRY(status);
  TRY(launch_once(checker, &checker->truth, INPUT_OWN, 0, &unused));
  if (!input_applies(stage, checker->proving)) checker->proving = INPUT_FILLED_OUTPUTS;
  stage->is_surveyed = false;
  return LATUNE_OK;
}

latune_status outputs_find(struct checker *checker) {
  struct stage *stage = &checker->stage;
  const bool guesses = guesses_roles(stage->rig);
  bool is_unchanged;
  TRY(presume_inputs(checker, false));
  TRY(drop_fickle_result(checker));
  TRY(stage_narrow(stage));
  if (stage->rig->traits.is_proven) return LATUNE_OK;
  const latune_status status = evidence_require(stage, &is_unchanged);
  if (status != LATUNE_ERROR_CHECK || !(is_unchanged || guesses) ||
      stage->rig->traits.keeps_to_own_data)
    return status;
  stage_widen(stage);
  TRY(presume_inputs(checker, true));
  TRY(stage_survey(stage));
  return has_real_inputs(stage, guesses) ? prove_on_other_data(checker) : status;
}
