#include "tuner/code/argument_types.h"

#include <stdio.h>

enum { WIDEST_LOAD_BYTES = 16 };

static bool is_byte(enum element_type element) {
  return element == ELEMENT_BYTE || element == ELEMENT_CHAR;
}

static bool is_narrow_real(enum element_type element) {
  return element_is_real(element) && element_bytes(element) < sizeof(float);
}

/* Whether kernels commonly use a `word` of that many lanes for the bits of `content`. Narrow reals
 * go in integers, since many compilers have no type for them, and anything goes in the widest load.
 */
static bool carries(enum element_type word, size_t lanes, enum element_type content) {
  const size_t bytes = element_bytes(word);
  if (element_is_real(word)) return word == ELEMENT_FLOAT && lanes > 1 && is_narrow_real(content);
  return (is_narrow_real(content) && bytes >= element_bytes(content)) ||
         (bytes == sizeof(int32_t) && lanes * bytes == WIDEST_LOAD_BYTES);
}

static bool fits(const struct argument *argument, struct parameter_type type) {
  const enum element_type given = argument->element;
  const size_t bytes = element_bytes(given), needed = element_bytes(type.element);
  if (!type.is_known || !argument->lanes || argument_is_buffer(argument) != type.is_pointer)
    return true;
  if (!type.is_pointer && argument->bytes != type.lanes * needed) return true;
  if (given == type.element || is_byte(given) || is_byte(type.element)) return true;
  if (!element_is_real(given) && !element_is_real(type.element) && bytes == needed) return true;
  if (argument->comparison == COMPARE_ANY_ORDER && bytes == needed) return true; /* mere bits */
  if (!element_is_real(given) && is_narrow_real(type.element))
    return bytes == needed || bytes == type.lanes * needed;
  return carries(type.element, type.lanes, given);
}

static latune_status refuse(const char *kernel_name, size_t number, const struct argument *argument,
                            struct parameter_type type) {
  char given[32], needed[32];
  element_spell(argument->element, argument->lanes, given);
  element_spell(type.element, type.lanes, needed);
  if (!type.is_pointer)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "parameter %zu of %s has the type %s, and its argument %s; give it as %s", number,
                kernel_name, needed, given, needed);
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "parameter %zu of %s points to %s, and its argument holds %s; give an array of %s, "
              "or of bytes if the "
              "kernel means to read the bits",
              number, kernel_name, needed, given, needed);
}

latune_status argument_types_match(const char *kernel_name, const struct binary *binary,
                                   const struct argument_list *list) {
  size_t count = 0;
  for (size_t i = 0; i < list->count; i++) count += list->items[i].is_parameter;
  if (count != binary->parameter_count) return LATUNE_OK;
  for (size_t i = 0, number = 0; i < list->count; i++) {
    if (!list->items[i].is_parameter) continue;
    const struct parameter_type type = binary->parameters[number++];
    if (!fits(&list->items[i], type)) return refuse(kernel_name, number, &list->items[i], type);
  }
  return LATUNE_OK;
}
