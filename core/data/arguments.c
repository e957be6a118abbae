#include "core/data/arguments.h"

latune_status arguments_add(struct argument_list *list, struct argument **added) {
  if (list->count == MAX_ARGUMENTS)
    return FAIL(LATUNE_ERROR_ARGUMENT, "there are more than %d arguments, which is the limit",
                MAX_ARGUMENTS);
  TRY(GROW(list->items, list->count));
  *added = &list->items[list->count++];
  **added = (struct argument){
      .lanes = 1, .absolute_tolerance = NAN, .relative_tolerance = NAN, .is_parameter = true};
  return LATUNE_OK;
}

latune_status arguments_add_address(struct argument_list *list, struct address address) {
  TRY(GROW(list->addresses, list->address_count));
  list->addresses[list->address_count++] = address;
  return LATUNE_OK;
}

void arguments_free(struct argument_list *list) {
  while (list->count) {
    struct argument *argument = &list->items[--list->count];
    free(argument->symbol);
    free(argument->expression);
    free(argument->initial.text);
    free(argument->expected.text);
    free(argument->value);
    for (size_t i = 0; i < MAP_SETTINGS; i++) free(argument->map.expressions[i]);
  }
  free(list->items);
  free(list->addresses);
  *list = (struct argument_list){0};
}

static void argument_pack(struct packet *packet, struct argument *argument) {
  PACKET_VALUE(packet, *argument); /* its pointers are replaced below */
  size_t value_bytes = argument->value ? argument->bytes : 0;
  packet_text(packet, &argument->symbol);
  packet_text(packet, &argument->expression);
  packet_text(packet, &argument->initial.text);
  packet_text(packet, &argument->expected.text);
  for (size_t i = 0; i < MAP_SETTINGS; i++) packet_text(packet, &argument->map.expressions[i]);
  packet_blob(packet, &argument->value, &value_bytes);
}

void arguments_pack(struct packet *packet, struct argument_list *list) {
  PACKET_ARRAY(packet, list->items, list->count);
  for (size_t i = 0; i < list->count; i++) argument_pack(packet, &list->items[i]);
  PACKET_ARRAY(packet, list->addresses, list->address_count);
  for (size_t i = 0; i < list->address_count; i++) PACKET_VALUE(packet, list->addresses[i]);
}

latune_status arguments_copy(const struct argument_list *from, struct argument_list *to) {
  struct packet packet = {0};
  *to = (struct argument_list){0};
  arguments_pack(&packet, (struct argument_list *)from);
  packet_rewind(&packet);
  arguments_pack(&packet, to);
  const latune_status status = packet_status(&packet);
  packet_free(&packet);
  return status;
}

size_t arguments_bytes(const struct argument_list *list) {
  size_t bytes = 0;
  for (size_t i = 0; i < list->count; i++)
    if (argument_is_buffer(&list->items[i])) bytes += list->items[i].bytes;
  return bytes;
}
