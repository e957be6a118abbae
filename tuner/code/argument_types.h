/* Whether the arguments' types are those of the kernel's parameters, where both are known.
 *
 * These pairs of an argument and a parameter are no contradiction:
 * - an integer, and one of the same size and the other signedness;
 * - an `append` buffer, and any with elements of the same size;
 * - bytes, a struct or a program's untyped argument, and anything;
 * - anything, and `char *`, `void *`, a struct, a pointer to pointers or `int4 *`;
 * - numbers, vectors or complex numbers, and any of those with the same element;
 * - reals of 16 or 8 bits, and integers at least as wide, or vectors of `float`;
 * - integers, and reals of 16 or 8 bits of the same size, or vectors of them. */
#pragma once

#include "core/data/arguments.h"
#include "core/device/binary.h"

/* Fails for the first argument whose type contradicts its parameter's, with both types and the
 * remedy. A wrong count or size is left for the launch to refuse. */
latune_status argument_types_match(const char *kernel_name, const struct binary *binary,
                                   const struct argument_list *list);
