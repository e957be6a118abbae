#include "core/types/candidate.h"

static const struct argument *description_of(const struct call *call, size_t index) {
  static const struct argument parameter = {.is_parameter = true}, reached = {0};
  if (call->arguments[index].kind & LATUNE_REACHED) return &reached;
  return index < call->described->count ? &call->described->items[index] : &parameter;
}

static latune_status match_parameter(const struct call *call, size_t index, size_t number,
                                     size_t needed_bytes) {
  const struct argument *described = description_of(call, index);
  const latune_argument *given = &call->arguments[index];
  const bool is_map = argument_is_map(described), by_value = !kind_role(given->kind);
  const size_t bytes = is_map     ? sizeof(union encoded_map)
                       : by_value ? given->bytes
                                  : sizeof(void *);
  if (bytes != needed_bytes)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "parameter %zu of %s has %zu bytes, and its argument is %s of %zu%s", number,
                call->name, needed_bytes,
                is_map     ? "a tensor map"
                : by_value ? "a value"
                           : "a pointer",
                bytes,
                !by_value && needed_bytes == sizeof(union encoded_map)
                    ? "; for a tensor map, describe it with :box=, or in Python give a TensorMap"
                    : "");
  if (is_map && tensor_map_check_memory(&described->map, described->element, given) != LATUNE_OK)
    return FAIL(LATUNE_ERROR_ARGUMENT, "argument %zu of %s: %s", index + 1, call->name,
                error_message());
  return LATUNE_OK;
}

static latune_status match(const struct function *function, const struct call *call) {
  size_t parameters = 0, symbols = 0;
  for (size_t i = 0; i < call->count; i++) parameters += description_of(call, i)->is_parameter;
  if (function->parameter_count != parameters)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s has %zu parameters, and %zu arguments were given",
                call->name, function->parameter_count, parameters);
  parameters = 0;
  for (size_t i = 0; i < call->count; i++) {
    const struct argument *described = description_of(call, i);
    const latune_argument *given = &call->arguments[i];
    if (described->is_parameter)
      TRY(match_parameter(call, i, parameters + 1, function->parameter_bytes[parameters]));
    parameters += described->is_parameter;
    if (described->symbol && given->bytes > function->symbols[symbols++].bytes)
      return FAIL(LATUNE_ERROR_ARGUMENT, "the symbol %s has %zu bytes, and its argument %zu",
                  described->symbol, function->symbols[symbols - 1].bytes, given->bytes);
  }
  return LATUNE_OK;
}

/* Parameters that the default has and another candidate lacks cost only that candidate. */
latune_status candidate_load(struct candidate *candidate, const struct call *call) {
  struct launch *launch = &candidate->launch;
  if (candidate->binary)
    TRY(device_binary_function(call->device, candidate->binary, call->is_trial, &launch->function));
  candidate->binary = NULL;
  if (!launch->function) return LATUNE_OK;
  const latune_status status = match(launch->function, call);
  if (status != LATUNE_OK) return candidate->is_default ? status : LATUNE_ERROR_LAUNCH;
  const int most = launch->function->max_block;
  return most && launch->block[0] * launch->block[1] * launch->block[2] > (unsigned)most
             ? FAIL(LATUNE_ERROR_LAUNCH, "the kernel can have at most %d threads in a block", most)
             : LATUNE_OK;
}

latune_status candidate_fill_symbols(const struct candidate *candidate, const struct call *call) {
  const struct function *function = candidate->launch.function;
  for (size_t i = 0, next = 0; function && i < call->described->count; i++) {
    void *memory = call->described->items[i].symbol ? function->symbols[next++].memory : NULL;
    if (memory && memory != call->arguments[i].data)
      TRY(call->device->backend->copy(call->device, memory, call->arguments[i].data,
                                      call->arguments[i].bytes));
  }
  return LATUNE_OK;
}

static latune_status call_back(const struct callback *callback, const struct launch *launch,
                               const struct call *call) {
  char reason[LATUNE_REASON_BYTES];
  const latune_launch request = {sizeof request,
                                 call->device->stream,
                                 {launch->block[0], launch->block[1], launch->block[2]},
                                 {launch->grid[0], launch->grid[1], launch->grid[2]},
                                 launch->shared_bytes,
                                 callback->knobs,
                                 call->arguments,
                                 callback->user_data,
                                 callback->labels,
                                 reason};
  *reason = 0;
  const int code = callback->launcher(&request);
  if (code == LATUNE_STOP) return FAIL_STOPPED();
  if (code && *reason) return FAIL(LATUNE_ERROR_LAUNCH, "%.*s", LATUNE_REASON_BYTES, reason);
  return code ? FAIL(LATUNE_ERROR_LAUNCH, "the launch callback of %s returned %d", call->name, code)
              : LATUNE_OK;
}

latune_status candidate_launch(const struct candidate *candidate, const struct call *call) {
  const void *parameters[MAX_ARGUMENTS];
  union encoded_map maps[MAX_TENSOR_MAPS];
  if (candidate->callback.launcher)
    return call_back(&candidate->callback, &candidate->launch, call);
  for (size_t i = 0, next = 0, map_count = 0; i < call->count; i++) {
    const struct argument *described = description_of(call, i);
    const latune_argument *given = &call->arguments[i];
    if (argument_is_map(described)) {
      const latune_tensor_map map = tensor_map_at(&described->map, described->element,
                                                  &candidate->tiles[map_count], given->data);
      TRY(call->device->backend->encode_map(call->device, &map, described->element,
                                            &maps[map_count]));
      parameters[next++] = &maps[map_count++];
    } else if (described->is_parameter) {
      parameters[next++] = kind_role(given->kind) ? &given->data : given->data;
    }
  }
  return call->device->backend->launch(call->device, &candidate->launch, parameters);
}
