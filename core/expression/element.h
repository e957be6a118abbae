/* The names, sizes and conversions of element types, on the host. */
#pragma once

#include "core/expression/expression.h"
#include "core/portable/element.h"

size_t element_bytes(enum element_type element);
const char *element_name(enum element_type element);
static inline bool element_is_real(enum element_type element) { return element >= ELEMENT_HALF; }

/* Writes a type's name as T1 has it, such as "uint16" or "float4", and returns `text`. */
const char *element_spell(enum element_type element, size_t lanes, char text[32]);

/* Reads a name such as "float", "uint16" or "half2". `*lanes` is the length of a vector type, and
 * else 1. */
latune_status element_parse(const char *name, enum element_type *element, size_t *lanes);

/* Stores an expression's number: an integer exactly, and a real rounded to nearest. It fails if an
 * integer type cannot hold it. */
latune_status element_write_value(void *array, enum element_type element, size_t index,
                                  struct value number);
