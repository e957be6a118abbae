/* latune: kernels that launch in the fastest way known, with the same answer as in any other.
 *
 * Every function that can fail returns a status, and latune_error_message() then says why. NULL for
 * a handle, or a handle of another context, is LATUNE_ERROR_ARGUMENT. One thread at a time may use
 * a context; threads with a context each may share a database.
 *
 * A struct that starts with `size` may gain members at its end, and an enumeration may gain values.
 * Set its members by name after its _INIT macro, and a program keeps working with later releases.
 */
#ifndef LATUNE_LATUNE_H
#define LATUNE_LATUNE_H

#include "custom.h"
#include "fields.h"
#include "kernels.h"
#include "ranks.h"
#include "research.h"
#include "tune.h"
#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The version of these headers. */
#define LATUNE_VERSION_MAJOR 0
#define LATUNE_VERSION_MINOR 3
#define LATUNE_VERSION_PATCH 0

/* The library's version, such as "0.3.0". It may be newer than the headers'. */
LATUNE_API const char *latune_version(void);

/* Why the calling thread's last failed call failed. Valid until its next call into latune. */
LATUNE_API const char *latune_error_message(void);

/* What to do for a launch that the database has no tuning for. $LATUNE_POLICY overrides it. */
typedef enum latune_policy {
  LATUNE_POLICY_TUNE = 0,    /* tune on the call's own fields, and store the result */
  LATUNE_POLICY_NEAREST = 1, /* borrow from the closest volume, else the closest device */
  LATUNE_POLICY_DEFAULT = 2, /* launch as the occupancy API suggests */
  LATUNE_POLICY_ERROR = 3    /* fail with LATUNE_ERROR_NOT_TUNED */
} latune_policy;

/* Start from LATUNE_OPTIONS_INIT. */
typedef struct latune_options {
  size_t size;
  int device;
  latune_policy policy;
  const char *database;  /* NULL: $LATUNE_DB, else the user's. "": none, so nothing is stored. */
  double tuning_seconds; /* roughly the most to spend on a miss, compiling aside */
  double
      deadline_seconds; /* of a candidate; 0: 10 s, or 1,000 times the default's time if longer */
  latune_log_callback log; /* NULL: warnings go to standard error */
  void *log_data;
  /* With more than one rank, opening and reductions are collective, and rank 0 reads the database
   * for all. */
  const latune_ranks *ranks; /* NULL: this process alone */
  /* Which winners to use: "time", "energy", "edp", "energy within 5%" or an expression, as in
   * docs/objectives.md. NULL is the time. $LATUNE_OBJECTIVE overrides it. */
  const char *objective;
} latune_options;

#define LATUNE_OPTIONS_INIT                                                                        \
  {                                                                                                \
    sizeof(latune_options), LATUNE_DEVICE_AUTOMATIC, LATUNE_POLICY_TUNE, NULL, 0.1, 0, NULL, NULL, \
        NULL, NULL                                                                                 \
  }

/* Opens a device and loads the database's tunings. `options` may be NULL. On failure `*context` is
 * NULL. A database that cannot be used is no failure: it costs one warning, and tunings are then
 * kept in memory. */
LATUNE_API latune_status latune_open(const latune_options *options, latune_context **context);

/* Waits for the device, frees the context with its remaining fields and kernels, and adds to
 * $LATUNE_PROFILE. Graphs that captured its launches must not run afterwards. NULL is allowed. */
LATUNE_API void latune_close(latune_context *context);

/* Ends the worker process that a context keeps for its next miss, and tries again to store any
 * tunings that could not be stored. It never waits for the device, and the context stays usable. */
LATUNE_API latune_status latune_trim(latune_context *context);

/* Queues later work on `stream`, a cudaStream_t or CUstream of the context's GPU. At first it is
 * NULL, the default stream. Nothing is waited for, so ordering the two streams is the caller's job.
 */
LATUNE_API latune_status latune_set_stream(latune_context *context, void *stream);

/* Waits for the work on the context's stream. */
LATUNE_API latune_status latune_synchronize(latune_context *context);

/* Compiles built-in kernels on all cores at once, where their first calls would each compile one.
 * `keys` has a line for each, as $LATUNE_PROFILE writes them: "axpy_norm 32^4 half scalars=device".
 */
LATUNE_API latune_status latune_precompile(latune_context *context, const char *keys);

/* Does ahead of time what the first call of a kernel would: compiles it and follows the policy,
 * without changing a field. Use it before capturing a graph. `kernel` is a name such as
 * "axpy_norm", and `fields` are that function's, in its order. */
LATUNE_API latune_status latune_prepare(latune_context *context, const char *kernel,
                                        latune_field *const *fields, size_t field_count);

/* The same for a stencil. `long_links` is NULL for Wilson's, and `x` is NULL unless it is fused. */
LATUNE_API latune_status latune_prepare_dslash(latune_context *context, const latune_gauge *links,
                                               const latune_gauge *long_links, latune_dagger dagger,
                                               const latune_field *x, const latune_field *in,
                                               latune_field *out);

/* Start from LATUNE_INFO_INIT. The strings last until the next call that is given the context. */
typedef struct latune_info {
  size_t size;
  const char *device;
  /* The latest kernel to be launched or prepared. */
  latune_origin origin;
  unsigned block, grid, shared_bytes;
  const char *params; /* its knobs, as JSON */
  /* Since the context was opened. */
  size_t trials, compiles;
  double preparing_seconds; /* spent loading, compiling and tuning kernels */
  const char *rejection;    /* as in latune_summary, of the latest miss that was tuned; or NULL */
  /* Whether later calls like the latest get the same launch with no check: if their real values are
   * the same too, and whatever those are. */
  int is_settled, is_settled_for_any_reals;
} latune_info;

#define LATUNE_INFO_INIT                                                                           \
  { sizeof(latune_info), NULL, LATUNE_ORIGIN_NONE, 0, 0, 0, NULL, 0, 0, 0, NULL, 0, 0 }

/* Fills in the members that `info->size` covers. It never waits for the device. */
LATUNE_API latune_status latune_get_info(latune_context *context, latune_info *info);

/* What the device's card says of itself. Start from LATUNE_CARD_INIT. What cannot be read is NaN.
 */
typedef struct latune_card {
  size_t size;
  double energy_j; /* used so far by the whole card; it moves about every 100 ms */
  double clock_mhz, memory_clock_mhz, temperature_c;
} latune_card;

#define LATUNE_CARD_INIT                                                                           \
  { sizeof(latune_card), 0, 0, 0, 0 }

/* Reads the card through NVML, which takes a few milliseconds, and changes no setting. With no
 * meter this is LATUNE_ERROR_UNAVAILABLE. One thread may read while another launches. */
LATUNE_API latune_status latune_read_card(latune_context *context, latune_card *card);

#ifdef __cplusplus
}
#endif

#endif
