#include "core/data/call.h"

#include "core/data/image.h"

static latune_status take_value(struct argument *argument, struct device *device,
                                const latune_argument *given) {
  free(argument->value);
  TRY(NEW(argument->value, given->bytes));
  memcpy(argument->value, given->data, given->bytes);
  argument->varies |= (given->kind & (unsigned)KIND_MANNERS) != 0;
  for (size_t at = 0; at + sizeof(void *) <= given->bytes; at += sizeof(void *)) {
    const char *address;
    memcpy(&address, argument->value + at, sizeof address);
    if (address && device->backend->find_allocation(device, address).exists)
      memset(argument->value + at, 0, sizeof address);
  }
  return LATUNE_OK;
}

static void take_manner(struct argument *argument, unsigned kind) {
  if (kind & (LATUNE_FLOATS | LATUNE_DOUBLES) && !argument->expression) {
    argument->element = kind & LATUNE_FLOATS ? ELEMENT_FLOAT : ELEMENT_DOUBLE;
    argument->comparison = COMPARE_NUMBERS;
  }
  if (kind & LATUNE_ANY_ORDER) argument->comparison = COMPARE_ANY_ORDER;
  if (kind & LATUNE_SCRATCH) argument->comparison = COMPARE_NOTHING;
}

static latune_status take_argument(struct argument *argument, const struct call *call,
                                   const latune_argument *given) {
  struct device *device = call->device;
  const unsigned role = kind_role(given->kind);
  if (argument->expression && argument_is_buffer(argument) != (role != LATUNE_VALUE))
    return FAIL(LATUNE_ERROR_ARGUMENT, "one is a buffer, and the other a value");
  if (argument_is_map(argument) && given->kind & LATUNE_REACHED)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a tensor map is a parameter, and not LATUNE_REACHED");
  argument->role = role, argument->is_programs = true;
  if (given->kind & LATUNE_REACHED) argument->is_parameter = false;
  argument->bytes = given->data ? given->bytes : 0;
  argument->initial.kind = argument->expected.kind = CONTENT_NONE;
  argument->offset = argument->expected_offset = 0;
  take_manner(argument, given->kind);
  if (!given->data) return LATUNE_OK;
  if (role == LATUNE_VALUE) return take_value(argument, device, given);
  const bool reachable =
      given->bytes && (call->trusts_memory || device->backend->check_memory(
                                                  device, given->data, given->bytes) == LATUNE_OK);

  if (!reachable && role == LATUNE_IN) argument->bytes = 0; /* so that nothing tries to read it */
  return LATUNE_OK;
}

static int by_address(const void *a, const void *b, void *arguments) {
  const latune_argument *all = arguments;
  return COMPARE((uintptr_t)all[*(const size_t *)a].data, (uintptr_t)all[*(const size_t *)b].data);
}

void arguments_lay_out_like(struct argument_list *list, const latune_argument *arguments) {
  size_t order[MAX_ARGUMENTS], count = 0, end_offset = 0;
  uintptr_t end = 0;
  for (size_t i = 0; i < list->count; i++)
    if (argument_is_buffer(&list->items[i]) && list->items[i].bytes) order[count++] = i;
  qsort_r(order, count, sizeof *order, by_address, (void *)arguments);
  for (size_t n = 0; n < count; n++) {
    struct argument *argument = &list->items[order[n]];
    const uintptr_t start = (uintptr_t)arguments[order[n]].data;
    argument->offset = start < end ? end_offset - (end - start)
                                   : image_align(end_offset) + start % IMAGE_ALIGNMENT;
    end_offset = MAX(end_offset, argument->offset + argument->bytes);
    end = MAX(end, start + argument->bytes);
  }
  for (struct argument *argument = list->items; argument < list->items + list->count; argument++) {
    if (!argument->expected.kind) continue;
    argument->expected_offset = image_align(end_offset);
    end_offset = argument->expected_offset + argument->bytes;
  }
}

latune_status arguments_of_call(const struct call *call, struct argument_list *list) {
  struct argument *added;

  TRY(arguments_copy(call->described, list));
  list->address_count = 0; /* the program's own pointers are found in its data */
  if (list->count && list->count != call->count)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s describes %zu arguments, and %zu were given", call->name,
                list->count, call->count);
  while (list->count < call->count) TRY(arguments_add(list, &added));
  for (size_t i = 0; i < call->count; i++) {
    const latune_status status = take_argument(&list->items[i], call, &call->arguments[i]);
    if (status == LATUNE_ERROR_ARGUMENT)
      error_format("argument %zu of %s is unlike its description: %s", i + 1, call->name,
                   error_message());
    TRY(status);
  }
  arguments_lay_out_like(list, call->arguments);
  return LATUNE_OK;
}

static void take_content(struct content *content, const void *memory) {
  if (memory) content->kind = CONTENT_MEMORY, content->memory = memory;
}

latune_status arguments_take_contents(struct argument_list *list, const latune_content *contents) {
  for (size_t i = 0; i < list->count; i++) {
    struct argument *argument = &list->items[i];
    if (contents[i].initial && !argument_is_buffer(argument))
      return FAIL(LATUNE_ERROR_ARGUMENT, "argument %zu is a value, and takes no content", i + 1);
    if (contents[i].expected &&
        (!(argument->role & LATUNE_OUT) || argument->comparison == COMPARE_NOTHING))
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "argument %zu has an expected content, but is not written and compared", i + 1);
    take_content(&argument->initial, contents[i].initial);
    take_content(&argument->expected, contents[i].expected);
  }
  image_lay_out(list);
  return LATUNE_OK;
}

void arguments_take_types(struct argument_list *list, const struct binary *binary) {
  for (size_t i = 0, next = 0; i < list->count && next < binary->parameter_count; i++) {
    struct argument *argument = &list->items[i];
    const struct parameter_type *type = argument->is_parameter ? &binary->parameters[next++] : NULL;
    if (!type || !type->is_known || type->is_pointer != argument_is_buffer(argument) ||
        argument->expression || argument->element != ELEMENT_BYTE)
      continue;
    if ((argument->bytes | argument->offset) % element_bytes(type->element) == 0)
      argument->element = type->element, argument->lanes = type->lanes;
  }
}
