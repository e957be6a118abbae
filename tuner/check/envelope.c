#include "tuner/check/envelope.h"

static const double MUCH_LARGER = 2;

latune_status envelope_widen(struct device *device, const latune_argument *arguments,
                             struct envelope *envelope, bool *has_grown) {
  *has_grown = false;
  for (size_t i = 0; i < envelope->count; i++) {
    struct envelope_input *input = &envelope->inputs[i];
    const latune_argument *argument = &arguments[input->argument];
    const struct survey_arguments numbers = {argument->data,
                                             argument->bytes / element_bytes(input->element),
                                             .per_quantum = 1, .element = (int)input->element};
    struct survey survey;
    if ((uintptr_t)argument->data >= LATUNE_PLACEHOLDERS) continue;
    TRY(pass_survey(device, numbers, &survey));
    const bool is_larger = bits_double(survey.largest) > MUCH_LARGER * input->largest;
    *has_grown |= is_larger || (survey.positive && !input->has_positive) ||
                  (survey.negative && !input->has_negative);
    if (is_larger) input->largest = bits_double(survey.largest);
    input->has_positive |= survey.positive > 0, input->has_negative |= survey.negative > 0;
  }
  return LATUNE_OK;
}
