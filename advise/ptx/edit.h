/* Changing a kernel's PTX as a change in its source would. */
#pragma once

#include "advise/ptx/read_only.h"

/* Zero changes nothing. */
struct ptx_edit {
  bool is_read_only;
  int registers; /* as __maxnreg__ takes them */
  int blocks;    /* the second argument of __launch_bounds__ */
};

/* The first argument of the kernel's __launch_bounds__; 0 if it has none. CUDA allows no
 * __maxnreg__ beside those. */
int ptx_bounded_threads(const struct ptx_function *kernel);

/* Gives the whole module's text with that kernel edited. The caller frees it. */
latune_status ptx_edited(const struct ptx_module *module, const struct ptx_function *kernel,
                         const struct read_only_loads *loads, struct ptx_edit edit, char **text);
