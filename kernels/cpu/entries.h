/* Each kernel's entry on the CPU device, for each working precision. */
#pragma once

#include "core/device/program.h"
#include "kernels/site/blas_arguments.h"
#include "kernels/site/stencil_arguments.h"

enum { BLAS_CONSTANTS(CONSTANT_INDEX) };
enum { STENCIL_CONSTANTS(CONSTANT_INDEX) };

#define OPERATION(name, ...) cpu_function cpu_##name##_float, cpu_##name##_double;
#include "kernels/operations.def"
OPERATION(wilson_dslash, )
OPERATION(staggered_dslash, )
#undef OPERATION
