/* What NVRTC's and nvcc's output says of a kernel before it is ever loaded. */
#pragma once

#include "core/base/words.h"
#include "tuner/compile/compilers/compilers.h"

/* Completes a binary that has its cubin and the assembler's log. If it has no entry yet, that is
 * found by the recipe's name. The log is left with only the warnings. */
latune_status inspect_kernel(const struct recipe *recipe, const char *ptx, struct binary *binary);

/* Appends the options that both compilers take: the recipe's, but for the point's macros unless
 * `with_macros`, and with one architecture. */
latune_status add_cuda_options(const struct recipe *recipe, bool with_macros,
                               struct words *options);
