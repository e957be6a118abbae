/* The types of a CUDA kernel's parameters. A mangled symbol tells them. That of an `extern "C"`
 * kernel does not, so each compiler is made to give one that does. */
#pragma once

#include "tuner/compile/recipe.h"

/* Sets a binary's parameters by a mangled symbol, unless it has them already. */
latune_status kernel_types_read(const char *symbol, struct binary *binary);

/* Whether the recipe's name could be that of an `extern "C"` kernel. */
bool kernel_types_may_be_hidden(const struct recipe *recipe);

/* For NVRTC: prints what is to follow the source, which adds nothing to the cubin. */
void kernel_types_print_question(FILE *file, const struct recipe *recipe);

/* The name expression whose symbol then has the kernel's parameters, or none if the name is not
 * that of exactly one kernel at file scope. */
#define KERNEL_TYPES_EXPRESSION "(latune_pointer)latune_types"

/* For nvcc: reads the types from the host's stubs, which it writes for every kernel. */
latune_status kernel_types_read_stubs(const char *stubs, struct binary *binary);
