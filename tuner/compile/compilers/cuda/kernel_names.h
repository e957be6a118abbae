/* Finding a user's kernel in its PTX, where C++ has mangled its name. */
#pragma once

#include "core/base/text.h"

/* Gives the symbol of the kernel that its source calls `name`, which the caller frees. If there is
 * no such kernel, the message lists those that there are. */
latune_status ptx_find_kernel(const char *ptx, const char *name, char **symbol);
