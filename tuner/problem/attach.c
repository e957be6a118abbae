/* Telling a problem's tunable which memory its trials write, and which they must leave alone. */
#include "core/problem/call.h"
#include "tuner/measure/margin.h"
#include "tuner/problem/binding.h"

/* The usual tolerance is finer than these types' own steps, so they get two of those. */
static double tolerance_for(const struct problem *problem, enum element_type element) {
  if (problem->tolerance != USUAL_TOLERANCE) return problem->tolerance;
  return element == ELEMENT_HALF ? 0x1p-9 : element == ELEMENT_BFLOAT16 ? 0x1p-6 : USUAL_TOLERANCE;
}

/* Integers may be locks, barriers or cursors into another output, so they get no pattern. One that
 * is the only output can start from its own result, where an overrun of its size does no harm. */
static enum second_start second_start_of(const struct problem *problem,
                                         const struct argument *argument, bool is_copy) {
  size_t outputs = 0;
  if (!argument->is_programs || argument->role != LATUNE_INOUT ||
      argument->comparison > COMPARE_NUMBERS || problem->flags & LATUNE_ALWAYS_COMPARE)
    return SECOND_NONE;
  if (element_is_real(argument->element)) return SECOND_PATTERN;
  for (size_t i = 0; i < problem->argument_count; i++)
    outputs += (problem->arguments[i].role & LATUNE_OUT) != 0;
  return outputs == 1 && (is_copy || (problem->launcher && argument->bytes <= MARGIN_BYTES))
             ? SECOND_OWN_OUTPUT
             : SECOND_NONE;
}

/* A pure output that shares memory with an input is read, and so cannot be poisoned. */
static struct written_buffer written_of(const struct binding *binding, size_t index,
                                        const char *image) {
  const struct problem *problem = binding->problem;
  const struct argument *argument = &problem->arguments[index];
  const bool own_tolerance =
      !isnan(argument->absolute_tolerance) || !isnan(argument->relative_tolerance);
  const bool exact = !own_tolerance && !element_is_real(argument->element);
  struct written_buffer buffer = {
      .memory = (void *)binding->arguments[index].data,
      .bytes = argument->bytes,
      .also_read = argument->role == LATUNE_INOUT,
      .second_start = second_start_of(problem, argument, image),
      .comparison =
          exact && argument->comparison == COMPARE_NUMBERS ? COMPARE_BITS : argument->comparison,
      .element = argument->element,
      .absolute = fmax(argument->absolute_tolerance, 0),
      .relative = own_tolerance ? fmax(argument->relative_tolerance, 0)
                  : exact       ? 0
                                : tolerance_for(problem, argument->element),
      .mean_as_floor = !own_tolerance,
      .expected = image && argument->expected.kind ? image + argument->expected_offset : NULL,
      .argument = index + 1};
  for (size_t i = 0; i < problem->argument_count; i++)
    buffer.also_read |= problem->arguments[i].role & LATUNE_IN &&
                        arguments_overlap(argument, &problem->arguments[i]);
  return buffer;
}

static latune_status add_range(struct tunable *tunable, struct guarded_range range) {
  TRY(GROW(tunable->guarded, tunable->guarded_count));
  tunable->guarded[tunable->guarded_count++] = range;
  return LATUNE_OK;
}

/* Guards the parts of an input, from `start` to `end` in the image, that no output from number
 * `other` on covers. */
static latune_status guard_input(struct binding *binding, size_t index, const char *image,
                                 size_t start, size_t end, size_t other) {
  const struct argument *all = binding->problem->arguments;
  if (start >= end) return LATUNE_OK;
  for (; other < binding->problem->argument_count; other++) {
    const size_t from = all[other].offset, to = from + all[other].bytes;
    if (!(all[other].role & LATUNE_OUT) || from >= end || to <= start) continue;
    TRY(guard_input(binding, index, image, start, from, other + 1));
    return guard_input(binding, index, image, to, end, other + 1);
  }
  char *memory = (char *)binding->arguments[index].data + (start - all[index].offset);
  return add_range(&binding->tunable,
                   (struct guarded_range){memory, end - start, index + 1, PLACE_INPUT,
                                          image ? image + start : NULL, false});
}

/* A margin ends where another argument begins. */
static latune_status guard_margins(struct binding *binding, size_t index) {
  const struct problem *problem = binding->problem;
  char *start = (char *)binding->arguments[index].data;
  const size_t bytes = problem->arguments[index].bytes;
  const uintptr_t first = (uintptr_t)start, end = first + bytes;
  size_t before = MIN(MARGIN_BYTES, first), after = MARGIN_BYTES;
  for (size_t i = 0; i < problem->argument_count; i++) {
    const uintptr_t from = (uintptr_t)binding->arguments[i].data,
                    to = from + problem->arguments[i].bytes;
    if (!argument_is_buffer(&problem->arguments[i])) continue;
    if (from < first) before = MIN(before, first - MIN(to, first));
    if (to > end) after = MIN(after, MAX(from, end) - end);
  }
  TRY(add_range(&binding->tunable,
                (struct guarded_range){start + bytes, after, index + 1, PLACE_AFTER, NULL, true}));
  return add_range(&binding->tunable, (struct guarded_range){start - before, before, index + 1,
                                                             PLACE_BEFORE, NULL, true});
}

latune_status binding_attach(struct binding *binding, const latune_argument *arguments,
                             const char *image, const struct guarded_ranges *bands) {
  struct tunable *tunable = &binding->tunable;
  binding->arguments = arguments;
  tunable->written_count = tunable->guarded_count = 0;
  tunable->has_inputs = false;
  for (size_t i = 0; i < binding->problem->argument_count; i++) {
    const struct argument *argument = &binding->problem->arguments[i];
    if (!argument_is_buffer(argument) || !argument->bytes) continue;
    tunable->has_inputs |= argument->role == LATUNE_IN;
    if (argument->role & LATUNE_OUT)
      tunable->written[tunable->written_count++] = written_of(binding, i, image);
    else
      TRY(guard_input(binding, i, image, argument->offset, argument->offset + argument->bytes, 0));
    if (!bands && !(binding->problem->flags & LATUNE_NO_MARGINS)) TRY(guard_margins(binding, i));
  }
  for (size_t i = 0; bands && i < bands->count; i++) TRY(add_range(tunable, bands->items[i]));
  return LATUNE_OK;
}
