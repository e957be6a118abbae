/* `latune check --arch`: compiling the built-in kernels for a GPU that need not be there. */
#pragma once

#include "kernels/selection.h"

/* Prints the compiler and a line for each kernel. `code_list` names code variants, and may be
 * empty. */
latune_status check_arch(const char *arch_text, const char *code_list,
                         const struct case_list *cases);
