/* Reading a database, and searching the spaces that it has recorded. Neither needs a device.
 * Include <latune/latune.h>, not this. */
#ifndef LATUNE_RESEARCH_H
#define LATUNE_RESEARCH_H

#include "tune.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Is given a row as a JSON object, which lasts for the call. It returns 0 to go on; anything else
 * ends the reading with LATUNE_ERROR_INTERRUPTED. */
typedef int (*latune_row_callback)(const char *row, void *user_data);

/* Reads one of the views of docs/database.md, such as "trials", from a file of any format or from a
 * directory. `database` is NULL for the usual one, and `kernel` is NULL for all kernels. */
LATUNE_API latune_status latune_read_view(const char *database, const char *view,
                                          const char *kernel, latune_row_callback callback,
                                          void *user_data);

/* Says whether more is better of a measurement with a usual name, such as "GB/s" or "loss", as an
 * import assumes. Any other name is LATUNE_ERROR_ARGUMENT. */
LATUNE_API latune_status latune_objective_is_maximized(const char *name, int *maximized);

/* Names one key's current run. Start from LATUNE_RECORDED_SPACE_INIT. */
typedef struct latune_recorded_space {
  size_t size;
  const char *database; /* NULL for the usual one */
  /* What tells the key from the others; NULL where that is not needed. `device` is part of a name,
   * and `variant` is a list of NAME=VALUE. */
  const char *kernel, *device, *volume, *precision, *variant;
  /* If not NULL, only the points that this kernel's knobs, constraints and filter allow are
   * searched. Its source is not read. */
  const latune_kernel_options *allowed_by;
} latune_recorded_space;

#define LATUNE_RECORDED_SPACE_INIT                                                                 \
  { sizeof(latune_recorded_space), NULL, NULL, NULL, NULL, NULL, NULL, NULL }

/* Searches as latune_tune does, but looks each outcome up, and stores nothing. The result has the
 * trials in the order of asking, and no launch. Its seconds, and the limit on them, are the
 * recorded ones. Of the `options`, which may be NULL, those for the strategy, the limits and the
 * callbacks count. The caller frees `*result`, which is NULL after a failure. */
LATUNE_API latune_status latune_replay(const latune_recorded_space *space,
                                       const latune_tune_options *options, latune_result **result);

#ifdef __cplusplus
}
#endif

#endif
