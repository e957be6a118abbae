/* Finding a kernel's PTX in the files of the program that ran it. */
#pragma once

#include "advise/ptx/module.h"
#include "core/base/words.h"

struct wanted_kernel {
  const char *symbol;
  struct span cubin;     /* that ran; it tells apart kernels of one name in several source files */
  unsigned architecture; /* of the GPU: 90 for sm_90 */
};

/* Zero is a valid one to free. */
struct found_ptx {
  char *text;           /* of the whole module; NULL if the program has none for this kernel */
  struct words options; /* that ptxas had when the program was built */
};

/* Each file is a program, a library or a text of PTX; others are passed over. It fails if there may
 * be PTX that cannot be read. Whatever the result, found_ptx_free must follow. */
latune_status ptx_find(const struct words *files, const struct wanted_kernel *wanted,
                       struct found_ptx *found);
void found_ptx_free(struct found_ptx *found);
