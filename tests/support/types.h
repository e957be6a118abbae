/* What a compiler tells of a kernel's types, as text. */
#pragma once

#include "api/user_kernels.h"

/* Compiles the default of the kernel that the options name, which must succeed. `*binary` is valid
 * until the caller closes the kernel. */
void compile_default(struct device *target, latune_kernel_options options,
                     struct user_kernel *kernel, const struct binary **binary);

/* Gives the parameters and any result, as in "const float2*, int, ? -> double". The text lasts
 * until the next call. */
const char *compiled_types(struct device *target, latune_kernel_options options);
