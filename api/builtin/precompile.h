/* Compiling built-in kernels side by side, before each is needed. */
#pragma once

#include "api/context.h"

/* For a case that is about to be planned. If it needs a compile, and the device has a program's
 * worth of stored tunings on its lattice, this compiles the kernels of them all. */
latune_status precompile_stored(latune_context *context, const struct operation_case *c);

/* Compiles the parts of a split stencil side by side. */
latune_status precompile_parts(latune_context *context, const struct operation_case *c);
