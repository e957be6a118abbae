#include "tuner/check/binding.h"

static struct tolerance tolerance_of(const struct argument *argument, double for_all) {
  if (!isnan(argument->absolute_tolerance) || !isnan(argument->relative_tolerance))
    return (struct tolerance){true, false, argument->bounds_total,
                              fmax(argument->absolute_tolerance, 0),
                              fmax(argument->relative_tolerance, 0)};
  return isnan(for_all) || !element_is_real(argument->element)
             ? (struct tolerance){0}
             : (struct tolerance){true, true, .relative = for_all};
}

/* A pure output that shares memory with an input is read, and so cannot be poisoned. */
static unsigned role_of(const struct argument_list *list, const struct argument *argument) {
  unsigned role = argument->role;
  for (size_t i = 0; role == LATUNE_OUT && i < list->count; i++)
    if (arguments_overlap(argument, &list->items[i])) role |= list->items[i].role;
  return role;
}

static struct rig_buffer buffer_of(const struct call *call, size_t index,
                                   const struct trial_terms *terms) {
  const struct argument *argument = &call->described->items[index];
  const bool is_real = element_is_real(argument->element),
             is_untyped = argument->element == ELEMENT_BYTE && !argument->expression;
  return (struct rig_buffer){
      .memory = (char *)call->arguments[index].data,
      .bytes = argument->bytes,
      .role = role_of(call->described, argument),
      .argument = index + 1,
      .place = argument->is_reached ? PLACE_REACHED : PLACE_ARGUMENT,
      .element = argument->element,
      .guesses_element = is_untyped && (argument->role == LATUNE_IN || argument->guesses_element),
      .may_be_input = argument->may_be_input,
      .lanes = argument->lanes,
      .comparison = terms->traits.compares_nothing ? COMPARE_NOTHING : argument->comparison,
      .tolerance = tolerance_of(argument, terms->tolerance),
      .domain = argument->domain.is_stated ? argument->domain : terms->domain,
      .is_made_up = argument->initial.kind == CONTENT_RANDOM,
      .takes_any_integer = !is_real && argument->element != ELEMENT_BOOL &&
                           argument->initial.kind == CONTENT_RANDOM &&
                           argument->initial.below == 0};
}

/* A trial's symbols are filled here, so that the copies are not timed. */
static latune_status load(const struct rig *rig, struct candidate *candidate) {
  const struct binding *binding = rig->state;
  TRY(candidate_load(candidate, &binding->call));
  return candidate_fill_symbols(candidate, &binding->call);
}

static latune_status enqueue(const struct rig *rig, const struct candidate *candidate) {
  struct binding *binding = rig->state;
  const struct function *function = candidate->launch.function;
  TRY(candidate_launch(candidate, &binding->call));
  if (function && function->result.memory)
    memcpy(&binding->result, function->result.memory,
           MIN(function->result.bytes, sizeof binding->result));
  return LATUNE_OK;
}

void binding_make(struct call call, struct trial_terms terms, const struct copies *copies,
                  const struct image *image, struct binding *binding) {
  struct rig *rig = &binding->rig;
  binding->call = call, binding->call.is_trial = true;
  *rig = (struct rig){call.device,
                      call.name,
                      terms.traits,
                      .is_borrowed = !copies,
                      .is_in_place = !copies && !terms.owns_arguments,
                      .load = load,
                      .enqueue = enqueue,
                      .compare = terms.comparer,
                      .reset = terms.resetter,
                      .collect = terms.collector,
                      .vouch = terms.voucher,
                      .user_data = terms.user_data,
                      .state = binding};
  for (size_t i = 0; i < call.count; i++) {
    const struct argument *argument = &call.described->items[i];
    const bool is_real_value = argument->value && argument->varies && !rig->is_in_place &&
                               argument->lanes && element_is_real(argument->element);
    if (!argument->bytes || (!argument_is_buffer(argument) && !is_real_value)) continue;
    struct rig_buffer *buffer = &rig->buffers[rig->count++];
    *buffer = buffer_of(&call, i, &terms);
    buffer->original = is_real_value ? argument->value : copies ? copies->originals[i] : NULL;
    if (argument->expected.kind)
      buffer->expected =
          image ? image->memory + argument->expected_offset : argument->expected.memory;
  }
  if (terms.result.is_known &&
      terms.result.lanes * element_bytes(terms.result.element) <= sizeof binding->result)
    rig->buffers[rig->count++] = (struct rig_buffer){
        (char *)&binding->result,
        terms.result.lanes * element_bytes(terms.result.element),
        LATUNE_OUT,
        .place = PLACE_RESULT,
        terms.result.element,
        .comparison = COMPARE_NUMBERS,
        .tolerance = tolerance_of(&(struct argument){.element = terms.result.element,
                                                     .absolute_tolerance = NAN,
                                                     .relative_tolerance = NAN},
                                  terms.tolerance)};
  for (size_t i = 0; copies && i < 2 * copies->region_count; i++)
    rig->buffers[rig->count++] = copies->regions[i / 2].bands[i % 2];
}
