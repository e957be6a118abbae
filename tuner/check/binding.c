#include "tuner/check/binding.h"

#include "tuner/check/margin.h"

/* The usual tolerance is finer than these types' own steps, so they get two of those. */
static double tolerance_for(const struct binding *binding, enum element_type element) {
  if (binding->terms.tolerance != USUAL_TOLERANCE) return binding->terms.tolerance;
  return element == ELEMENT_HALF ? 0x1p-9 : element == ELEMENT_BFLOAT16 ? 0x1p-6 : USUAL_TOLERANCE;
}

/* Integers may be locks, barriers or cursors into another output, so they get no pattern. One that
 * is the only output can start from its own result, where an overrun of its size does no harm. */
static enum second_start second_start_of(const struct binding *binding,
                                         const struct argument *argument, bool is_copy) {
  const struct argument_list *list = binding->call.described;
  size_t outputs = 0;
  if (!argument->is_programs || argument->role != LATUNE_INOUT ||
      argument->comparison > COMPARE_NUMBERS || binding->terms.traits.always_compares)
    return SECOND_NONE;
  if (element_is_real(argument->element)) return SECOND_PATTERN;
  for (size_t i = 0; i < list->count; i++) outputs += (list->items[i].role & LATUNE_OUT) != 0;
  return outputs == 1 &&
                 (is_copy || (binding->terms.traits.any_stream && argument->bytes <= MARGIN_BYTES))
             ? SECOND_OWN_OUTPUT
             : SECOND_NONE;
}

/* A pure output that shares memory with an input is read, and so cannot be poisoned. */
static struct written_buffer written_of(const struct binding *binding, size_t index,
                                        const char *image) {
  const struct argument_list *list = binding->call.described;
  const struct argument *argument = &list->items[index];
  const bool own_tolerance =
      !isnan(argument->absolute_tolerance) || !isnan(argument->relative_tolerance);
  const bool exact = !own_tolerance && !element_is_real(argument->element);
  struct written_buffer buffer = {
      .memory = (void *)binding->call.arguments[index].data,
      .bytes = argument->bytes,
      .also_read = argument->role == LATUNE_INOUT,
      .second_start = second_start_of(binding, argument, image),
      .comparison =
          exact && argument->comparison == COMPARE_NUMBERS ? COMPARE_BITS : argument->comparison,
      .element = argument->element,
      .absolute = fmax(argument->absolute_tolerance, 0),
      .relative = own_tolerance ? fmax(argument->relative_tolerance, 0)
                  : exact       ? 0
                                : tolerance_for(binding, argument->element),
      .mean_as_floor = !own_tolerance,
      .expected = image && argument->expected.kind ? image + argument->expected_offset : NULL,
      .argument = index + 1};
  for (size_t i = 0; i < list->count; i++)
    buffer.also_read |=
        list->items[i].role & LATUNE_IN && arguments_overlap(argument, &list->items[i]);
  return buffer;
}

static latune_status add_range(struct rig *rig, struct guarded_range range) {
  TRY(GROW(rig->guarded, rig->guarded_count));
  rig->guarded[rig->guarded_count++] = range;
  return LATUNE_OK;
}

/* Guards the parts of an input, from `start` to `end` in the image, that no output from number
 * `other` on covers. */
static latune_status guard_input(struct binding *binding, size_t index, const char *image,
                                 size_t start, size_t end, size_t other) {
  const struct argument *all = binding->call.described->items;
  if (start >= end) return LATUNE_OK;
  for (; other < binding->call.described->count; other++) {
    const size_t from = all[other].offset, to = from + all[other].bytes;
    if (!(all[other].role & LATUNE_OUT) || from >= end || to <= start) continue;
    TRY(guard_input(binding, index, image, start, from, other + 1));
    return guard_input(binding, index, image, to, end, other + 1);
  }
  char *memory = (char *)binding->call.arguments[index].data + (start - all[index].offset);
  return add_range(&binding->rig,
                   (struct guarded_range){memory, end - start, index + 1, PLACE_INPUT,
                                          image ? image + start : NULL, false});
}

/* A margin ends where another argument begins. */
static latune_status guard_margins(struct binding *binding, size_t index) {
  const struct argument_list *list = binding->call.described;
  char *start = (char *)binding->call.arguments[index].data;
  const size_t bytes = list->items[index].bytes;
  const uintptr_t first = (uintptr_t)start, end = first + bytes;
  size_t before = MIN(MARGIN_BYTES, first), after = MARGIN_BYTES;
  for (size_t i = 0; i < list->count; i++) {
    const uintptr_t from = (uintptr_t)binding->call.arguments[i].data,
                    to = from + list->items[i].bytes;
    if (!argument_is_buffer(&list->items[i])) continue;
    if (from < first) before = MIN(before, first - MIN(to, first));
    if (to > end) after = MIN(after, MAX(from, end) - end);
  }
  TRY(add_range(&binding->rig,
                (struct guarded_range){start + bytes, after, index + 1, PLACE_AFTER, NULL, true}));
  return add_range(&binding->rig, (struct guarded_range){start - before, before, index + 1,
                                                         PLACE_BEFORE, NULL, true});
}

/* A trial's symbols are filled here, so that the copies are not timed. */
static latune_status load(const struct rig *rig, struct candidate *candidate) {
  TRY(candidate_load(candidate, rig->state));
  return candidate_fill_symbols(candidate, rig->state);
}

static latune_status enqueue(const struct rig *rig, const struct candidate *candidate) {
  return candidate_launch(candidate, rig->state);
}

latune_status binding_open(struct call call, struct trial_terms terms, const char *image,
                           const struct guarded_ranges *bands, struct binding *binding) {
  struct rig *rig = &binding->rig;
  binding->call = call, binding->terms = terms;
  *rig = (struct rig){call.device,
                      call.name,
                      terms.traits,
                      .load = load,
                      .enqueue = enqueue,
                      .compare = terms.comparer,
                      .compare_data = terms.user_data,
                      .state = &binding->call};
  for (size_t i = 0; i < call.count; i++) {
    const struct argument *argument = &call.described->items[i];
    if (!argument_is_buffer(argument) || !argument->bytes) continue;
    rig->has_inputs |= argument->role == LATUNE_IN;
    if (argument->role & LATUNE_OUT)
      rig->written[rig->written_count++] = written_of(binding, i, image);
    else
      TRY(guard_input(binding, i, image, argument->offset, argument->offset + argument->bytes, 0));
    if (!bands && terms.has_margins) TRY(guard_margins(binding, i));
  }
  for (size_t i = 0; bands && i < bands->count; i++) TRY(add_range(rig, bands->items[i]));
  return LATUNE_OK;
}

void binding_close(struct binding *binding) {
  free(binding->rig.guarded);
  binding->rig = (struct rig){0};
}
