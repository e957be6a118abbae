/* Making cubins of edited PTX with the toolkit's ptxas, which nvcc will use for the edited source.
 */
#pragma once

#include "advise/ptx/edit.h"
#include "core/base/progress.h"
#include "core/device/binary.h"

/* It borrows all that it points to. */
struct assembly {
  const struct ptx_module *module;
  const struct ptx_function *kernel;
  const struct read_only_loads *loads;
  const char *symbol;
  const char *architecture;    /* the GPU's, as "sm_90" */
  const struct words *options; /* more for ptxas */
  const char *directory;       /* for files, which are gone afterwards */
  double seconds;              /* after which whatever is unfinished is given up */
  struct progress progress;
};

/* Assembles the edits side by side, the first ones first. Each zeroed binary gets its code and
 * facts, or no code if that failed or took too long; the caller frees them, whatever the result. It
 * fails, with the reason, if none gets any. */
latune_status ptx_assemble(const struct assembly *assembly, const struct ptx_edit *edits,
                           size_t count, struct binary *binaries);
