/* The pointers that lie inside a problem file's structs and buffers. */
#include "formats/t1/sections.h"

static latune_status read_place(struct t1_field field, size_t *place) {
  double number = 0;
  TRY(field_number(field, 0, &number));
  if (number != floor(number) || number > 0x1p48)
    return FIELD_FAIL(field, "%s", "is not a whole number of bytes");
  *place = (size_t)number;
  return LATUNE_OK;
}

static latune_status read_pointer(struct t1_reader *reader, struct t1_field entry, size_t holder,
                                  const struct words *names) {
  struct argument_list *list = &reader->problem->arguments;
  const struct t1_field target = field_member(entry, "TargetName");
  struct address address = {.value = holder};
  const char *name;
  TRY(field_check_object(
      reader, entry, (struct members){"At TargetName Offset", .required = true, .strict = true}));
  TRY(field_text(target, true, &name));
  address.buffer = words_find(names, name);
  if (address.buffer == names->count || !argument_is_buffer(&list->items[address.buffer]))
    return FIELD_FAIL(target, "is '%.100s', which is not a buffer among the arguments", name);
  TRY(read_place(field_member(entry, "At"), &address.at));
  TRY(read_place(field_member(entry, "Offset"), &address.offset));
  return arguments_add_address(list, address);
}

latune_status t1_read_pointers(struct t1_reader *reader, struct t1_field entry, size_t holder,
                               const struct words *names) {
  const struct t1_field pointers = field_member(entry, "Pointers");
  for (size_t i = 0; i < field_length(pointers); i++)
    TRY(read_pointer(reader, field_item(pointers, i), holder, names));
  return LATUNE_OK;
}
