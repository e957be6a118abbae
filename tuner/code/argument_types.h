/* Whether the arguments' types are those of the kernel's parameters, where both are known. */
#pragma once

#include "core/data/arguments.h"
#include "core/device/binary.h"

/* Fails for the first argument whose type contradicts its parameter's, with both types and the
 * remedy. A wrong count or size is left for the launch to refuse. */
latune_status argument_types_match(const char *kernel_name, const struct binary *binary,
                                   const struct argument_list *list);
