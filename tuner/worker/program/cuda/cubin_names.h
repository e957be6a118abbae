/* Finding a user's kernel in a cubin, where C++ has mangled its name. */
#pragma once

#include "core/device/cuda/compiler.h"

/* Points `*symbol` into the cubin, at the symbol of the kernel that its source calls `name`. If
 * there is no such kernel, the message lists those that there are. */
latune_status cubin_find_kernel(const struct cubin *cubin, const char *name, const char **symbol);
