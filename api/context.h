/* What stands behind the public interface. */
#pragma once

#include "api/builtin/halos/state.h"
#include "api/builtin/plans.h"
#include "core/base/sized.h"
#include "kernels/sums.h"
#include "latune/latune.h"
#include "tuner/measure/nvml.h"
#include "tuner/runtime/runtime.h"

struct latune_context {
  struct device *device;
  struct runtime runtime;
  bool only_sweeps;        /* it has no winners, and nothing is launched through it */
  struct sum_buffers sums; /* from its first field on */
  struct plan_table plans;
  const struct plan *last;
  latune_ranks ranks;
  struct place place; /* in their grid */
  struct halo_state halos;
  struct nvml nvml; /* open from the first reading on */
  char *profile;    /* an absolute path; NULL if no profile is kept */

  struct owned {
    struct latune_field *field;
    struct latune_gauge *gauge;
  } * owned;
  size_t owned_count;

  latune_kernel *kernels; /* the user's own, as a list */
};

/* Opens a context that serves only latune_tune on described arguments. That makes a bad database an
 * error of the tuning. */
latune_status context_open_for_sweeps(const latune_options *options, latune_context **context);

/* Makes the device current for work that may wait or allocate, which a capturing stream does not
 * allow. `owner` is the device of the handle that `action` is on. If it succeeds, context_leave
 * must follow; that returns `status`. */
latune_status context_enter(latune_context *context, const struct device *owner, const char *action,
                            bool *switched);
latune_status context_leave(latune_context *context, bool switched, latune_status status);
