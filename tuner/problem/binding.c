#include "tuner/problem/binding.h"

#include "core/problem/call.h"
#include "core/problem/identity.h"

#include <limits.h>

/* What a call's argument is for, if the problem does not describe it. */
static const struct argument *description_of(const struct problem *problem, size_t index) {
  static const struct argument parameter = {.is_parameter = true};
  return index < problem->argument_count ? &problem->arguments[index] : &parameter;
}

latune_status binding_check_call(const struct binding *binding, const struct function *function,
                                 const latune_argument *arguments, size_t count) {
  const char *name = binding->problem->source.name;
  size_t parameters = 0, symbols = 0;
  if (!function) return LATUNE_OK;
  for (size_t i = 0; i < count; i++)
    parameters += description_of(binding->problem, i)->is_parameter;
  if (function->parameter_count != parameters)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s has %zu parameters, and %zu arguments were given", name,
                function->parameter_count, parameters);
  parameters = 0;
  for (size_t i = 0; i < count; i++) {
    const struct argument *described = description_of(binding->problem, i);
    const bool by_value = !kind_role(arguments[i].kind);
    const size_t bytes = by_value ? arguments[i].bytes : sizeof(void *);
    if (described->is_parameter && bytes != function->parameter_bytes[parameters++])
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "parameter %zu of %s has %zu bytes, and its argument is %s of %zu", parameters,
                  name, function->parameter_bytes[parameters - 1],
                  by_value ? "a value" : "a pointer", bytes);
    if (described->symbol && arguments[i].bytes > function->symbols[symbols++].bytes)
      return FAIL(LATUNE_ERROR_ARGUMENT, "the symbol %s has %zu bytes, and its argument %zu",
                  described->symbol, function->symbols[symbols - 1].bytes, arguments[i].bytes);
  }
  return LATUNE_OK;
}

static latune_status check_function(const struct binding *binding,
                                    const struct function *function) {
  const struct problem *problem = binding->problem;
  latune_argument sizes[MAX_ARGUMENTS];
  for (size_t i = 0; i < problem->argument_count; i++)
    sizes[i] = (latune_argument){NULL, problem->arguments[i].bytes, problem->arguments[i].role};
  return binding_check_call(binding, function, sizes, problem->argument_count);
}

static latune_status resolve(const struct tunable *tunable, size_t point, struct launch *launch) {
  struct binding *binding = tunable->state;
  const bool is_reference = point == REFERENCE_POINT;
  TRY(shape_launch(&binding->shape,
                   space_point(&tunable->space, is_reference ? tunable->default_point : point),
                   tunable->device->model.processors, launch));
  if (is_reference) TRY(shape_reference_launch(&binding->shape, launch));
  if (binding->problem->launcher) return LATUNE_OK;
  TRY(binding->supply.function(binding->supply.context, point, &launch->function));
  const latune_status status = check_function(binding, launch->function);
  if (status != LATUNE_OK)
    return is_reference || point == tunable->default_point ? status : LATUNE_ERROR_LAUNCH;
  const int most = launch->function->max_block;
  return most && launch->block[0] * launch->block[1] * launch->block[2] > (unsigned)most
             ? FAIL(LATUNE_ERROR_LAUNCH, "the kernel can have at most %d threads in a block", most)
             : LATUNE_OK;
}

static void list_knobs(const struct binding *binding, size_t point, struct bound_launch *bound) {
  const struct space *space = &binding->tunable.space;
  for (size_t k = 0, count = 0; binding->problem->launcher && k < space->knob_count; k++) {
    const struct knob_value *value = space_value(space, point, k);
    const char *name = space->knobs[k].name;
    if (space->knobs[k].role == KNOB_GRID ||
        (space->knobs[k].role == KNOB_BLOCK && text_starts_with(name, "BLOCK_")))
      continue;
    const bool is_int = fabs(value->number) <= -(double)INT_MIN && !strpbrk(value->json, ".e");
    bound->knobs[count] = is_int ? (int)MIN(value->number, INT_MAX)
                          : *value->json == 't' || *value->json == 'f'
                              ? *value->json == 't'
                              : space_point(space, point)[k];
    bound->labels[count++] = value->label;
  }
}

latune_status binding_resolve(struct binding *binding, size_t point, struct bound_launch *bound) {
  list_knobs(binding, point, bound);
  bound->is_default = point == binding->tunable.default_point;
  return resolve(&binding->tunable, point, &bound->launch);
}

static latune_status call_back(const struct binding *binding, const struct bound_launch *bound,
                               const latune_argument *arguments) {
  const struct launch *launch = &bound->launch;
  const latune_launch request = {sizeof request,
                                 binding->tunable.device->stream,
                                 {launch->block[0], launch->block[1], launch->block[2]},
                                 {launch->grid[0], launch->grid[1], launch->grid[2]},
                                 launch->shared_bytes,
                                 bound->knobs,
                                 arguments,
                                 binding->problem->user_data,
                                 bound->labels};
  const int code = binding->problem->launcher(&request);
  if (code == LATUNE_STOP) return FAIL_STOPPED();
  return code ? FAIL(LATUNE_ERROR_LAUNCH, "the launch callback of %s returned %d",
                     binding->problem->source.name, code)
              : LATUNE_OK;
}

/* The problem's arguments may be another call's by now, but only described ones are not parameters,
 * and then all calls have as many. */
static latune_status launch_function(const struct binding *binding, const struct launch *launch,
                                     const latune_argument *arguments, size_t count,
                                     bool fills_symbols) {
  struct device *device = binding->tunable.device;
  const struct problem *problem = binding->problem;
  const void *parameters[MAX_ARGUMENTS];
  for (size_t i = 0, next = 0, symbol = 0; i < count; i++) {
    const struct argument *described = description_of(problem, i);
    if (described->symbol && fills_symbols)
      TRY(device->backend->copy(device, launch->function->symbols[symbol++].memory,
                                arguments[i].data, arguments[i].bytes));
    if (described->is_parameter)
      parameters[next++] = kind_role(arguments[i].kind) ? &arguments[i].data : arguments[i].data;
  }
  return device->backend->launch(device, launch, parameters);
}

latune_status binding_launch(const struct binding *binding, const struct bound_launch *bound,
                             const latune_argument *arguments, size_t count) {
  return binding->problem->launcher
             ? call_back(binding, bound, arguments)
             : launch_function(binding, &bound->launch, arguments, count, true);
}

static latune_status enqueue(const struct tunable *tunable, size_t point,
                             const struct launch *launch) {
  struct binding *binding = tunable->state;
  struct bound_launch bound;
  if (!binding->problem->launcher)
    return launch_function(binding, launch, binding->arguments, binding->problem->argument_count,
                           false);
  bound.launch = *launch;
  list_knobs(binding, point, &bound);
  return call_back(binding, &bound, binding->arguments);
}

/* A trial's symbols are filled here, so that the copies are not timed. */
static latune_status resolve_for_trial(const struct tunable *tunable, size_t point,
                                       struct launch *launch) {
  const struct binding *binding = tunable->state;
  TRY(resolve(tunable, point, launch));
  for (size_t i = 0, symbol = 0; launch->function && i < binding->problem->argument_count; i++) {
    void *memory =
        binding->problem->arguments[i].symbol ? launch->function->symbols[symbol++].memory : NULL;
    if (memory && memory != binding->arguments[i].data)
      TRY(tunable->device->backend->copy(tunable->device, memory, binding->arguments[i].data,
                                         binding->arguments[i].bytes));
  }
  return LATUNE_OK;
}

static latune_status compare(const struct tunable *tunable, const struct written_buffer *buffer,
                             const void *got, const void *expected, bool *agrees) {
  const struct problem *problem = ((const struct binding *)tunable->state)->problem;
  const int answer =
      problem->comparer(buffer->argument - 1, got, expected, buffer->bytes, problem->user_data);
  *agrees = answer == 0;
  return answer == LATUNE_STOP ? FAIL_STOPPED() : LATUNE_OK;
}

latune_status binding_open(struct device *device, const struct problem *problem,
                           struct code_supply supply, struct binding *binding) {
  struct tunable *tunable = &binding->tunable;
  uint16_t present[MAX_KNOBS];
  char volume[64];
  *binding = (struct binding){.problem = problem, .supply = supply};
  *tunable = (struct tunable){.device = device,
                              .flops = problem->flops > 0 ? problem->flops : NAN,
                              .bytes = problem->bytes > 0 ? problem->bytes : NAN,
                              .objective = problem->objective,
                              .untrusted = true,
                              .has_reference_kernel = problem->reference.name,
                              .one_at_a_time = !(problem->flags & LATUNE_REPEATABLE),
                              .is_captured = problem->language == LANGUAGE_BINARY,
                              .any_stream = problem->launcher,
                              .resolve = resolve_for_trial,
                              .enqueue = enqueue,
                              .compare = problem->comparer ? compare : NULL,
                              .always_compares = problem->flags & LATUNE_ALWAYS_COMPARE,
                              .state = binding};
  TRY(key_make(device->model.name, problem->source.name, problem_volume(problem, volume), "unknown",
               "", &tunable->key));
  TRY(shape_open(problem, &binding->shape));
  TRY(shape_knobs(&binding->shape, &tunable->space, present));
  return space_add_point(&tunable->space, present);
}

void binding_close(struct binding *binding) {
  shape_close(&binding->shape);
  key_free(&binding->tunable.key);
  space_free(&binding->tunable.space);
  free(binding->tunable.description);
  free(binding->tunable.guarded);
  binding->tunable = (struct tunable){0};
}
